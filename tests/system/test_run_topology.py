"""A run and the topology that it is given."""
import random
import shutil
import socket

import numpy
import pytest

from fabric_files import Fabric, mpigraph_text, saved, trace
from harness import both_mpis, diagnosis, local, manifest, netlab, report, succeeded

SMALL = "--size", "4K", "--window", 2, "--iters", 1, "--layers", "mpi", "--confirm-time", 1


def notes(folder, kind):
    return [note["text"] for note in diagnosis(folder)["notes"] if note["kind"] == kind]


def drawn(folder, name):
    return name in (folder / "index.html").read_text()


@pytest.fixture
def files(tmp_path):
    """A dump in which this host is one of four, and its routes with one line damaged."""
    fabric = Fabric(2, 2)
    fabric.nodes["n000 mlx5_0"].name = f"{socket.gethostname().upper()} mlx5_0"
    fabric.choose_routes(random.Random(1))
    (tmp_path / "given").mkdir()
    return (saved(tmp_path, fabric.records(), "given/dump"),
            saved(tmp_path, "".join(fabric.tables("ibroute")).replace(" 001 ", " 0?1 ", 1), "given/lfts"))


@pytest.mark.sanitize
def test_the_folder_stands_alone(tmp_path, out, files):
    given = trace(*files)
    succeeded(local(2, *SMALL, "--topology", files[0], "--routes", files[1], "--output", out))
    shutil.rmtree(tmp_path / "given")
    succeeded(local(2, "--resume", out))
    kept = trace(out / "run-topology.txt", out / "run-routes.txt")
    assert (kept.cables, kept.routes) == (given.cables, given.routes)

    succeeded(report(out, "--output", tmp_path / "again"))
    assert notes(tmp_path / "again", "routes") == given.notes != []
    assert notes(tmp_path / "again", "unmatched") == []

    other = saved(tmp_path, "SwitchName=s0 Nodes=elsewhere[1-2]\n")
    succeeded(report(out, "--topology", other))
    assert notes(out, "routes") == [] and notes(out, "unmatched")[0].startswith("2 of 2 endpoints did not match")
    assert trace(out / "run-topology.txt").cables == given.cables


def test_the_users_own_files_in_the_output_folder_are_left_alone(tmp_path):
    text = f"SwitchName=s0 Nodes={socket.gethostname()} # as typed\n"
    own = [saved(tmp_path, text, name) for name in ("topology.txt", "routes.txt")]
    succeeded(local(2, *SMALL, "--topology", own[0], "--output", tmp_path))
    assert [path.read_text() for path in own] == [text, text]


@both_mpis
def test_a_bad_file_stops_the_run_before_it_measures(tmp_path, out, mpi):
    path = saved(tmp_path, "SwitchName=s0 Nodes=n1\nSwitchName=s1 Nodes=n[2-\n")
    result = succeeded(local(3, "--topology", path, "--output", out, mpi=mpi), 2)
    assert result.stderr.count(f"{path}:2: bad hostlist") == 1
    assert not out.exists()


@pytest.mark.sanitize
def test_hosts_match_in_any_case_with_or_without_their_domain(tmp_path, out):
    log = saved(tmp_path, mpigraph_text(["N1.lab", "n2", "n3.lab", "n4", "n5"], numpy.full((5, 5), 100.0)))
    conf = saved(tmp_path, "SwitchName=a Nodes=n1,N2.lab,n3.office,n5\nSwitchName=b Nodes=n5", "conf")
    succeeded(report(log, "--topology", conf, "--output", out))
    unmatched, guessed = notes(out, "unmatched")
    assert unmatched.startswith("2 of 5 endpoints did not match the topology: n3.lab, n4.")
    assert guessed.startswith("1 of 5 endpoints could be any of several ports") and "n5" in guessed


def test_slurms_address_stands_in_for_a_file(tmp_path, out):
    script = 'h=$(hostname); SLURM_TOPOLOGY_ADDR=top.rack$((${h#n0} / 2)).$h exec "$@"'
    succeeded(netlab("--hosts 4", *SMALL, "--output", out, wrapper=["sh", saved(tmp_path, script)]))
    assert manifest(out)["hosts"][2]["facts"]["slurm_address"] == "top.rack1.n02"
    assert drawn(out, '"rack1"') and notes(out, "unmatched") == []
    succeeded(report(out, "--output", tmp_path / "again"))
    assert drawn(tmp_path / "again", '"rack1"')
