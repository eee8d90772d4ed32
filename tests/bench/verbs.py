#!/usr/bin/python3
"""The verbs layer beside ib_write_bw, on one shaped Soft-RoCE link. Needs perftest. Fails beyond 5%."""
import argparse
import re
import sys
import tempfile
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / folder) for folder in ("system", "beds")]
from guest import Guest  # noqa: E402
from harness import BUILD, matrix, succeeded  # noqa: E402

SIZE, WINDOW = 65536, 8


def by_perftest(guest):
    """From n00 to n01 on the first rail, with our ACK timeout: its own is too short for so slow a link."""
    common = f"ib_write_bw -F -x 1 -u 18 -s {SIZE} -t {WINDOW} -Q 1 -n {8 * WINDOW} --output bandwidth"
    result = guest.run(f"""{common} -d rxe1 >/dev/null &
                           until ss -ltn | grep -q :18515; do sleep 0.2; done
                           {common} -d rxe0 127.0.0.1 && wait""")
    return float(re.findall(r"[\d.]+", succeeded(result).stdout)[-1]) * 2**20


def by_fabricmap(guest, name):
    succeeded(guest.run(f"HOST_COUNT=2 ranks 1 $FABRICMAP --layers verbs --size {SIZE} --window {WINDOW} "
                        f"--output {name}"))
    return float(matrix(guest.scratch / name)[0, 1])


def compare(guest, mbit):
    succeeded(guest.run(f"mend; shape_all {mbit}mbit"))
    ours, theirs = by_fabricmap(guest, f"run-{mbit}"), by_perftest(guest)
    print(f"{mbit} Mbit/s: fabricmap {ours / 1e3:.1f} kB/s, ib_write_bw {theirs / 1e3:.1f} kB/s, "
          f"ratio {ours / theirs:.3f}", flush=True)
    return abs(ours / theirs - 1) <= 0.05


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mbit", type=int, nargs="+", default=[4, 8])
    rates = parser.parse_args().mbit
    with tempfile.TemporaryDirectory() as scratch:
        guest = Guest(scratch, BUILD)
        try:
            return not all([compare(guest, mbit) for mbit in rates])
        finally:
            guest.close()


if __name__ == "__main__":
    sys.exit(main())
