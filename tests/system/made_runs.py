"""Run folders and mpiGraph logs with chosen values, for tests of what reads them."""
import json

import numpy
from fabric_files import mpigraph_text

RATE = 12e9
ODD_NAMES = ["</script><b>", "it's\"q\"", "$(touch${IFS}ran)`touch${IFS}ran`", "=1+2", "back\\slash", "bücher"]


def names(count):
    return [f"n{i:02d}" for i in range(count)]


def rates(hosts, slow=None, seed=1):
    """A healthy matrix with half a percent of noise; `slow` gives some hosts' share of the rate."""
    shares = numpy.array([(slow or {}).get(host, 1) for host in hosts])
    values = RATE * numpy.minimum.outer(shares, shares)
    values *= numpy.random.default_rng(seed).normal(1, 0.005, values.shape)
    numpy.fill_diagonal(values, numpy.nan)
    return values


def write_run(folder, hosts, bandwidth, latency=2e-6, status=None, sizes=(1 << 20,), facts=None, **top):
    """One MPI map for each size. `facts` is by host, and `top` replaces keys of run.json."""
    (folder / "maps").mkdir(parents=True)
    matrices = {"bandwidth": bandwidth, "spread": bandwidth * 0.01, "latency": bandwidth * 0 + latency,
                "status": ~numpy.isnan(bandwidth) if status is None else status}
    maps = []
    for index, size in enumerate(sizes):
        files = {name: f"maps/mpi-{index}-{name}.npy" for name in matrices}
        for name, values in matrices.items():
            numpy.save(folder / files[name], values.astype("u1" if name == "status" else "f4"))
        maps.append({"layer": "mpi", "rail": "", "pattern": "shift", "both_ways": False, "seed": 1, "size": size,
                     "window": 30, "endpoints": list(range(len(hosts))), "files": files})
    (folder / "run.json").write_text(json.dumps({
        "format": 1, "complete": True, "started": "2025-03-01T12:00:00Z", "seconds": 42.5, "maps": maps,
        "hosts": [{"name": host, "facts": (facts or {}).get(host, {})} for host in hosts],
        "endpoints": [{"name": host, "host": i, "slot": 0} for i, host in enumerate(hosts)],
        "observations": [], "notes": [], **top}))
    return folder


def write_mpigraph(path, hosts, bandwidth):
    """A name's lone surrogates become bytes that are not UTF-8."""
    path.write_bytes(mpigraph_text(hosts, numpy.nan_to_num(bandwidth) / 2**20).encode(errors="surrogateescape"))
    return path
