#!/usr/bin/python3
"""Plants seeded faults in the shaped network, and checks that a live run names exactly those parts. Needs root.

Even seeds have 16 hosts on 4 leaves and 4 spines; odd ones are oversubscribed, with 12 on 3 and 2. Arguments that
this script does not know go to fabricmap."""
import argparse
import random
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from harness import diagnosis, manifest, netlab, succeeded  # noqa: E402

SHAPES = [(16, 4, 4), (12, 3, 2)]
DIRECTIONS = {"": "both", ".tx": "send", ".rx": "receive"}


def draw_faults(chance, hosts, leaves, spines):
    """One to three, as {(kind, part): (netlab's cable, ratio, direction)}. No two slow uplinks share a spine, as
    no measurement could then tell the second one's leaf from a third."""
    faults, free_spines = {}, chance.sample(range(spines), min(spines, leaves - 1))
    for _ in range(chance.randint(1, 3)):
        ratio = chance.choice([0.25, 0.4, 0.5, 0.6, 0.7])
        if free_spines and chance.random() < 0.5:
            leaf = f"leaf{chance.randrange(leaves)}"
            faults["switch", leaf] = (f"{leaf}:spine{free_spines.pop()}", ratio, "both")
        else:
            host, end = f"n{chance.randrange(hosts):02d}", chance.choice(list(DIRECTIONS))
            faults["endpoint", host] = (host + end, ratio, DIRECTIONS[end])
    return faults


def errors(faults, findings):
    found = {(f["kind"], *(part.split("/")[0] for part in f["parts"])): f for f in findings}
    yield from (f"missed {faults[key][0]}" for key in faults.keys() - found.keys())
    for key, finding in found.items():
        if key not in faults:
            yield f"false: {finding['summary']}"
        elif (finding["problem"], finding["direction"]) != ("slow", faults[key][2]) or abs(
                finding["ratio"] - faults[key][1]) > 0.1:
            yield f"inexact: {finding['summary']}"


def try_seed(seed, options, extra, folder):
    hosts, leaves, spines = SHAPES[seed % 2]
    faults = {} if options.healthy else draw_faults(random.Random(seed), hosts, leaves, spines)
    slow = " ".join(f"--slow {cable}={ratio}" for cable, ratio, _ in faults.values())
    conf, out = folder / f"topology-{seed}.conf", folder / f"run-{seed}"
    network = f"--mbit 50 --hosts {hosts} --leaves {leaves} --spines {spines} --ppn {options.ppn} --conf {conf} {slow}"
    succeeded(netlab(network, "--size", "256K", "--window", 4, "--topology", conf, "--output", out, *extra))
    wrong, run = list(errors(faults, diagnosis(out)["findings"])), manifest(out)
    print(f"seed {seed:2}: {hosts} hosts, {run['seconds']:4.1f} s, {len(run['observations']):2} probes, "
          f"{slow or 'healthy'}", *wrong, sep="\n    ", flush=True)
    return not wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--healthy", action="store_true", help="plant nothing")
    parser.add_argument("--ppn", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for the runs")
    options, extra = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        exact = sum(try_seed(options.first_seed + i, options, extra, folder) for i in range(options.runs))
    print(f"{exact} of {options.runs} runs exact")
    return exact < options.runs


if __name__ == "__main__":
    sys.exit(main())
