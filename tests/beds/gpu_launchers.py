"""How the GPU tests and benchmarks start their ranks. tests/gpu.sh describes the variables."""
import os
import shlex
from pathlib import Path

AS_HOST = Path(__file__).resolve().parent / "as_host.sh"


def plain(ranks):
    return [*shlex.split(os.environ.get("MPIRUN", "mpirun")), "-n", str(ranks)]


def as_hosts(ranks, *variables):
    """Ranks that NCCL takes for separate hosts, which lets them share a GPU."""
    return [*plain(ranks), "env", *variables, str(AS_HOST)]


def cuda_aware(ranks):
    """None unless the user has a CUDA-aware MPI."""
    launcher = os.environ.get("MPIRUN_CUDA")
    return launcher and [*shlex.split(launcher), "-n", str(ranks)]
