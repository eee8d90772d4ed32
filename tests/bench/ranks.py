#!/usr/bin/python3
"""Counts each rank's MPI sends and memory in whole maps of more and more real ranks, all on this machine."""
import re
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from harness import local, meddling, succeeded  # noqa: E402


def counts(ranks):
    with tempfile.TemporaryDirectory() as scratch:
        result = local(ranks, "--size", "64K", "--window", 4, "--iters", 2, "--layers", "mpi", "--timeout", 120,
                       "--output", Path(scratch, "run"), wrapper=meddling("count"), timeout=1800)
    lines = re.findall(r"^meddler (.*)", succeeded(result).stderr, re.MULTILINE)
    return sorted(({name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", line)} for line in lines),
                  key=lambda each: each["rank"])


print("ranks   most control sends a round   most sends a round   KiB allocated: rank 0   other ranks")
for ranks in map(int, sys.argv[1:] or (8, 16, 32, 64, 128)):
    seen, rounds = counts(ranks), ranks - 1
    print(f"{ranks:5} {max(each['calls'] for each in seen) / rounds:28.1f} "
          f"{max(each['sends'] for each in seen) / rounds:20.1f} {seen[0]['kib']:23} "
          f"{statistics.median(each['kib'] for each in seen[1:]):13.0f}", flush=True)
