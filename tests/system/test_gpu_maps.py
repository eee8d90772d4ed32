"""How several GPUs a host become ranks, rails and maps. The GPUs are pretended: tests/beds/pretend_gpus.c."""
import os

import numpy
import pytest
from harness import blamed, fabricmap, manifest, matrix, mpirun, run, succeeded

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="giving ranks host names needs root")
RAILS = {f"gpu{gpu}": [f"n0/gpu{gpu}", f"n1/gpu{gpu}"] for gpu in range(4)}


def measure(ranks_a_host, out, *arguments):
    """Returns each map's members, by its rail, once all are seen to be whole."""
    rename = f'hostname n$((OMPI_COMM_WORLD_RANK / {ranks_a_host})) && exec "$@"'
    succeeded(run(*mpirun(2 * ranks_a_host), "unshare", "--uts", "sh", "-c", rename, "sh",
                  fabricmap()[-1].parent / "tests/fabricmap-pretend-gpus", "--layers", "mpi-gpu",
                  "--cuda-aware", "yes", "--size", "1K", "--window", "3", "--output", out, *arguments))
    saved = manifest(out)
    for index, each in enumerate(saved["maps"]):
        assert (matrix(out, "status", index) == ~numpy.eye(len(each["endpoints"]), dtype=bool)).all()
    assert saved["complete"] and not blamed(out)
    return {each["rail"]: [saved["endpoints"][i]["name"] for i in each["endpoints"]] for each in saved["maps"]}


def test_one_rank_a_host_covers_every_gpu(out):
    assert measure(1, out, "--mpi-all-gpus") == RAILS


def test_mpi_gets_one_gpu_a_rank_unasked(out):
    assert measure(1, out) == {"gpu0": ["n0", "n1"]}


@pytest.mark.parametrize("pattern", ["shift", "serial"])
def test_a_rank_for_each_gpu_also_maps_the_inside_of_each_host(pattern, out):
    inside = {f"inside {host}": [f"{host}/gpu{gpu}" for gpu in range(4)] for host in ("n0", "n1")}
    assert measure(4, out, "--pattern", pattern) == RAILS | inside


def test_split_ranks_share_all_gpus(out):
    assert measure(2, out, "--split", "--mpi-all-gpus") == RAILS
