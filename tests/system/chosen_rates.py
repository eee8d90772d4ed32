"""One chosen matrix, as a run folder or as an mpiGraph log."""
import numpy
from fabric_files import mpigraph_text
from made_up_runs import RATE, MadeUpRun

ODD_NAMES = ["</script><b>", "it's\"q\"", "$(touch ran)`touch ran`", "=1+2", "back\\slash", "bücher"]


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
    run = MadeUpRun(hosts)
    endpoints = run.add_endpoints()
    for size in sizes:
        run.add_map(endpoints, size=size).update(
            bandwidth=bandwidth, spread=bandwidth * 0.01, latency=bandwidth * 0 + latency,
            status=~numpy.isnan(bandwidth) if status is None else status)
    for host in run.manifest["hosts"]:
        host["facts"] = (facts or {}).get(host["name"], {})
    run.manifest.update(top)
    return run.save(folder)


def write_mpigraph(path, hosts, bandwidth):
    """A name's lone surrogates become bytes that are not UTF-8."""
    path.write_bytes(mpigraph_text(hosts, numpy.nan_to_num(bandwidth) / 2**20).encode(errors="surrogateescape"))
    return path
