#!/usr/bin/python3
"""Times the report on a large mpiGraph log, diagnosis and drawing included, beside mpiGraph's own script."""
import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from fabric_files import mpigraph_text  # noqa: E402

SLOW_HOST = 7


def make_log(path, count):
    """Leaves of 32 hosts, contention between them, 1% noise, and one host that sends at half its rate."""
    chance = numpy.random.default_rng(1)
    leaf = numpy.arange(count) // 32
    sharers = numpy.where(leaf[:, None] == leaf, 1, chance.choice([1, 1, 1, 2, 3], (count, count)))
    rates = 11500 / sharers
    rates[SLOW_HOST] = numpy.minimum(rates[SLOW_HOST], 5750)
    rates *= chance.normal(1, 0.01, rates.shape)
    path.write_text(mpigraph_text([f"node{number}" for number in range(count)], rates))


def measure(command, folder, runs):
    """The median seconds by the clock and of the processor, and the most memory in MB."""
    figures = []
    for _ in range(runs):
        start = time.perf_counter()
        # A child of this large process would inherit its peak memory, so GNU time stands between.
        subprocess.run(["time", "-o", "usage", "-f", "%U %S %M", *command], cwd=folder, check=True,
                       stdout=subprocess.DEVNULL)
        user, system, kibibytes = map(float, (folder / "usage").read_text().split())
        figures.append((time.perf_counter() - start, user + system, kibibytes * 1024 / 1e6))
    wall, processor, memory = zip(*figures)
    print(f"{Path(command[0]).name:18} {statistics.median(wall):7.2f} s {statistics.median(processor):7.2f} s of CPU "
          f"{max(memory):6.0f} MB")
    return statistics.median(wall), statistics.median(processor)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fabricmap_report", type=os.path.abspath)
    parser.add_argument("crunch_mpigraph", type=os.path.abspath, nargs="?")
    parser.add_argument("--hosts", type=int, default=1024)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        make_log(folder / "log", options.hosts)
        ours = measure([options.fabricmap_report, "log"], folder, options.runs)
        found = [each["parts"] for each in json.loads((folder / "log-report/findings.json").read_text())["findings"]]
        if found != [[f"node{SLOW_HOST}"]]:
            sys.exit(f"the diagnosis is wrong: {found}")
        if options.crunch_mpigraph:
            os.environ["PERL5LIB"] = os.path.dirname(options.crunch_mpigraph)
            theirs = measure([options.crunch_mpigraph, "log"], folder, options.runs)
            print(f"{theirs[0] / ours[0]:.0f} times faster, with {theirs[1] / ours[1]:.0f} times less CPU")


if __name__ == "__main__":
    main()
