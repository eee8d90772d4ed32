#!/usr/bin/python3
"""Compares pairs of healthy runs on the shaped network, the second with its ranks shuffled. Needs root.

Any finding, or any earlier fault left unsettled, is a false alarm and fails the benchmark.
"""
import argparse
import random
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from chosen_rates import names  # noqa: E402
from harness import diagnosis, netlab, report, succeeded  # noqa: E402


def compare_pair(folder, options, seed):
    hosts = names(options.hosts)
    network = f"--hosts {options.hosts} --leaves {options.leaves} --spines {options.spines} --mbit {options.mbit}"
    for name, order in (("before", hosts), ("after", random.Random(seed).sample(hosts, len(hosts)))):
        succeeded(netlab(f"{network} --conf {folder}/topology.conf --order {','.join(order)}", "--size", "256K",
                         "--window", 4, "--topology", folder / "topology.conf", "--output", folder / name))
    code = report("diff", folder / "before", folder / "after", "--output", folder / "diff", "--check").returncode
    found = diagnosis(folder / "diff")
    alarms = [f"{finding['change']}: {finding['summary']}" for finding in found["findings"]]
    alarms += [note["text"] for note in found["notes"] if note["kind"] == "unsettled"]
    [match] = found["comparison"]["maps"]
    print(f"pair {seed:2}: exit {code}, median ratio {match['ratio']}, noise {match['noise']}", *alarms, sep="\n  ",
          flush=True)
    return code == 0 and not alarms


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, preset in (("pairs", 10), ("first", 1), ("hosts", 8), ("leaves", 2), ("spines", 2), ("mbit", 100)):
        parser.add_argument(f"--{name}", type=int, default=preset)
    options = parser.parse_args()
    quiet = 0
    for seed in range(options.first, options.first + options.pairs):
        with tempfile.TemporaryDirectory() as scratch:
            quiet += compare_pair(Path(scratch), options, seed)
    print(f"{quiet} of {options.pairs} pairs show no change")
    return quiet != options.pairs


if __name__ == "__main__":
    sys.exit(main())
