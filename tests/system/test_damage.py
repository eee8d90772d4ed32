"""Run folders that are damaged, or come from another version."""
import json
import shutil

import numpy
import pytest
from harness import TOP, diagnosis, local, matrix, report, rows, succeeded

KEPT = TOP / "tests/runs/format-1"
BANDWIDTH = "maps/mpi-0-bandwidth.npy"

pytestmark = pytest.mark.sanitize


def test_a_format_1_run_opens_whole(tmp_path):
    """The folder was written by fabricmap 1.0 on the shaped network. It must never be changed."""
    succeeded(report(KEPT, "--output", tmp_path))
    found = diagnosis(tmp_path)
    assert sorted((f["kind"], f["problem"], sorted(f["parts"])) for f in found["findings"]) == [
        ("endpoint", "slow", ["n01"]), ("pair", "dead", ["n02", "n05"])]
    exported = rows(KEPT)
    assert [row["status"] for row in exported].count("timeout") == 2
    measured = matrix(KEPT)[~numpy.isnan(matrix(KEPT))]
    assert [float(row["bytes_per_second"]) for row in exported if row["status"] == "ok"] == pytest.approx(measured)
    assert "leaf1" in (tmp_path / "index.html").read_text()


def truncate(length):
    return lambda path: path.write_bytes(path.read_bytes()[:length])


def replace_with(array):
    return lambda path: numpy.save(path, array)


def edit(change):
    def apply(path):
        saved = json.loads(path.read_text())
        change(saved)
        path.write_text(json.dumps(saved))
    return apply


@pytest.mark.parametrize("name, damage, words", [
    (BANDWIDTH, lambda path: path.unlink(), "No such file"),
    (BANDWIDTH, truncate(0), ""),
    (BANDWIDTH, truncate(40), ""),
    (BANDWIDTH, truncate(-1), ""),
    (BANDWIDTH, replace_with(numpy.ones((5, 5), "f4")), ""),
    (BANDWIDTH, replace_with(numpy.ones(64, "f4")), ""),
    (BANDWIDTH, replace_with(numpy.ones((8, 8), "f8")), ""),
    (BANDWIDTH, replace_with(numpy.asfortranarray(numpy.ones((8, 8), "f4"))), ""),
    ("maps/mpi-0-status.npy", replace_with(numpy.ones((8, 8), "f4")), ""),
    ("run.json", lambda path: path.unlink(), ""),
    ("run.json", truncate(0), ""),
    ("run.json", truncate(700), ""),
    ("run.json", edit(lambda saved: saved.update(format=2)), "use a later fabricmap"),
    ("run.json", edit(lambda saved: saved.pop("hosts")), "hosts"),
    ("run.json", edit(lambda saved: saved["endpoints"][2].update(host=99)), "no host 99"),
    ("run.json", edit(lambda saved: saved["maps"][0].update(endpoints=[0, -1])), "no endpoint -1"),
    ("run.json", edit(lambda saved: saved["observations"][0].update(to=8)), "no column 8"),
])
def test_damage_is_named_with_its_file(out, name, damage, words):
    shutil.copytree(KEPT, out)
    damage(out / name)
    for command in ([out], ["export", out, "--format", "csv"], ["diff", KEPT, out, "--output", out / "diff"]):
        message = succeeded(report(*command), 2).stderr
        assert name in message and words in message and message.count("\n") == 1


def test_a_damaged_run_is_not_resumed(out):
    shutil.copytree(KEPT, out)
    truncate(-1)(out / BANDWIDTH)
    assert succeeded(local(2, "--resume", out), 2).stderr.count(BANDWIDTH) == 1
