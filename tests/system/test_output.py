"""The output folder, held against docs/output.md."""

import fcntl
import json
import math
import re
import shutil
import signal
import struct
import time
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from harness import (
    CONSERVED,
    ENDLESS,
    ROOT,
    brisant,
    checkpoint,
    contents,
    history,
    names,
    report,
    run,
    sets,
    snapshot,
    start,
)


def digest_of(words):
    """The definition in docs/output.md."""

    def mix(x):
        x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return x ^ (x >> np.uint64(31))

    key = np.arange(1, words.size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    hashes = mix(words ^ key)
    return f"{int(hashes.sum()):016x}{int(mix(hashes + key).sum()):016x}"


def read(path):
    with h5py.File(path) as file:
        arrays = {name: values[...] for name, values in file["VTKHDF/CellData"].items()}
        return arrays, dict(file["brisant"].attrs), dict(file["VTKHDF"].attrs)


def test_a_snapshot_has_the_documented_layout():
    run(*sets("mesh.lower=[-1.3, 0, 0]", 'output.derived=["pressure", "velocity_y", "temperature"]')).done()
    arrays, ours, image = read("out/final.vtkhdf")
    assert sorted(arrays) == sorted([*CONSERVED, "pressure", "velocity_y", "temperature"])
    assert {(values.shape, values.dtype.str) for values in arrays.values()} == {((7, 11, 13), "<f8")}
    assert image.pop("Type") == b"ImageData"
    assert {name: list(values) for name, values in image.items()} == {
        "Version": [1, 0],
        "WholeExtent": [0, 13, 0, 11, 0, 7],
        "Origin": [-1.3, 0, 0],
        "Spacing": [2.6 / 13, 1 / 11, 0.5 / 7],
        "Direction": [1, 0, 0, 0, 1, 0, 0, 0, 1],
    }
    assert (ours["format_version"], ours["step"], ours["time"]) == (1, 40, report()["time"])
    assert tomllib.loads(ours["input"].decode())["gas"] == {"gamma": 1.4}
    assert json.loads(ours["build"]) == report()["build"]

    kinetic = sum(arrays[f"momentum_{axis}"] ** 2 for axis in "xyz") / (2 * arrays["density"])
    pressure = (1.4 - 1) * (arrays["energy"] - kinetic)
    # A few roundings; the flow is subsonic, so the subtraction loses under a digit.
    np.testing.assert_allclose(arrays["pressure"], pressure, rtol=1e-14)
    np.testing.assert_allclose(arrays["temperature"], pressure / arrays["density"], rtol=1e-14)
    np.testing.assert_allclose(arrays["velocity_y"], arrays["momentum_y"] / arrays["density"], rtol=1e-14)


def test_both_digests_and_the_totals_follow_their_definitions():
    result = run().done()
    arrays, ours, image = read("out/final.vtkhdf")
    digest = digest_of(np.stack([arrays[name] for name in CONSERVED], axis=-1).ravel().view(np.uint64))
    assert digest == ours["digest"].decode() == report()["digest"] == result.figure("digest")

    now, dt = struct.unpack("2Q", struct.pack("2d", ours["time"], ours["dt"]))
    numbers = [
        ours["step"],
        now,
        dt,
        ours["shortened"],
        ours["floored_cells"],
        ours["conduction_iterations"],
    ]
    header = b" ".join(
        [*(b"%d" % number for number in numbers), ours["digest"], ours["input"], ours["build"]]
    )
    assert ours["header_digest"].decode() == digest_of(np.frombuffer(header, np.uint8).astype(np.uint64))

    volume = math.prod(image["Spacing"])
    for total, name in zip(["mass", *CONSERVED[1:]], CONSERVED, strict=True):
        assert report()["totals"][total] == math.fsum(arrays[name].ravel()) * volume
        assert float(history()[-1][total]) == report()["totals"][total]
    assert float(history()[-1]["max_density"]) == arrays["density"].max()


@pytest.mark.parametrize("background", ["true", "false"])
def test_files_bear_no_trace_of_the_split_and_output_changes_no_step(background):
    digest = run(output="plain").done().figure("digest")
    flags = sets(f"output.background={background}", "output.every_steps=15", "checkpoint.every_steps=8")
    assert run(*flags).done().figure("digest") == digest
    run(*flags, *sets("parallel.ranks=[2,1,2]"), ranks=4, output="four").done()
    files = [checkpoint(32), checkpoint(40), snapshot(0), snapshot(15), snapshot(30)]
    others = [
        "final.vtkhdf",
        "final.xmf",
        "history.csv",
        "report.json",
        "snapshots.vtkhdf.series",
        "snapshots.xmf",
    ]
    assert names() == sorted([path.name for path in files] + others)
    one, four = contents(), contents("four")
    assert [name for name in one if one[name] != four[name]] == ["report.json"]
    for step in [0, 15, 30]:  # each holds its own step's state, though the run had moved on
        short = run("--overwrite", *sets(f"time.max_steps={step}"), output="plain").done()
        assert read(snapshot(step))[1]["digest"].decode() == short.figure("digest")


def test_snapshots_by_time_come_at_the_first_step_past_each_multiple():
    run(*sets("output.every_time=0.05", "output.history_steps=1")).done()
    times = [float(row["time"]) for row in history()]
    multiples = np.arange(0, times[-1], 0.05)
    steps = np.searchsorted(times, multiples)
    assert len(steps) > 3
    assert json.loads(Path("out/snapshots.vtkhdf.series").read_text()) == {
        "file-series-version": "1.0",
        "files": [{"name": snapshot(step).name, "time": times[step]} for step in steps],
    }
    assert names(pattern="snapshot_*") == [snapshot(step).name for step in steps]


def test_history_has_each_multiple_and_the_end():
    run(*sets("output.history_steps=16", "output.final=false")).done()
    assert [row["step"] for row in history()] == ["0", "16", "32", "40"]
    assert names() == ["history.csv", "report.json"]


def test_the_report_has_its_keys_and_the_manual_names_them():
    result = run(*sets("conduction.conductivity=0.01"), ranks=2).done()
    found = report()
    assert (found["steps"], found["ranks"], found["backend"], found["floored_cells"]) == (40, 2, "cpu", 0)
    assert found["halo"] in ["staged", "direct"]
    assert found["cell_updates_per_second"] == 13 * 11 * 7 * 40 / found["timers"]["loop"]["max"]
    assert found["memory"]["peak_bytes"] > 80 * 7 * 11 * 7
    assert found["memory"]["allocations_after_warmup"] == 0
    assert found["conduction"]["iterations"] >= 40
    assert found["conduction"]["seconds"] > 0
    manual = (ROOT / "docs/output.md").read_text()
    assert [key for key in [*found, *history()[0]] if not re.search(rf"`{key}[`.]", manual)] == []
    assert re.search(r"^step 40  time \S+  dt \S+  \S+ cells/s  0:00:00 left$", result.out, re.MULTILINE)
    assert "\r" not in result.out


def test_earlier_results_need_overwrite_which_spares_other_files():
    run(*sets("output.every_steps=10", "checkpoint.every_steps=10")).done()
    Path("out/notes.txt").write_text("mine")
    before = contents()
    run().failed(2, "out holds the results of another run", "--overwrite")
    run("--overwrite", *sets("gas.gamma=0")).failed(2, "gas.gamma")
    assert contents() == before
    run("--overwrite", *sets("time.max_steps=5")).done()
    assert names() == ["final.vtkhdf", "final.xmf", "history.csv", "notes.txt", "report.json"]
    assert [row["step"] for row in history()] == ["0", "5"]


def test_two_runs_cannot_share_a_folder():
    with start(*ENDLESS, *sets("output.history_steps=1000000")) as first:
        first.wait_until(lambda: Path("out/history.csv").exists())
        for flags in [["--overwrite"], ["--restart", "latest"]]:
            run(*flags).failed(2, "another run is using the output folder out", "out/.lock")
        first.process.terminate()
        first.result().stopped()
    assert history()[0]["step"] == "0"


def test_a_run_waits_for_the_lock_of_a_node_that_may_be_dead():
    Path("out").mkdir()
    with open("out/.lock", "w") as lock:
        print("node17 4242", file=lock, flush=True)
        fcntl.flock(lock, fcntl.LOCK_EX)
        with start("--restart", "latest") as job:
            assert "out/.lock is held by process 4242 on node17" in job.process.stderr.readline()
            time.sleep(0.3)
            assert names() == []
            fcntl.flock(lock, fcntl.LOCK_UN)
            job.result().done()


@pytest.mark.parametrize("moved", [True, False], ids=["moved", "removed"])
def test_a_run_never_writes_into_another_that_took_its_folders_name(moved):
    flags = sets("output.history_steps=100")
    with start(*ENDLESS, *flags, ranks=2) as first:
        # The first row is there before the run has opened all its files.
        first.wait_until(lambda: Path("out/history.csv").exists() and len(history()) > 1)
        if moved:
            Path("out").rename("kept")
        else:
            shutil.rmtree("out")
        run(*sets("gas.gamma=1.5")).done()
        second = contents()
        first.process.send_signal(signal.SIGUSR1)
        result = first.result()
    assert contents() == second
    if moved:
        (warning,) = result.stopped().messages("warning")
        assert f"out has been moved to {Path('kept').resolve()}" in warning
        assert names("kept") == [checkpoint(report("kept")["steps"]).name, "history.csv", "report.json"]
    else:
        result.failed(3, "out/.lock has been removed or replaced")


def test_xdmf_points_to_every_array_of_each_snapshot_across_a_restart():
    flags = sets("output.every_steps=20", "output.history_steps=20")
    run(*flags, *sets("time.max_steps=20", "output.derived=['pressure']")).done()
    run(*flags, "--restart", "latest").done()
    files = {
        "snapshots.xmf": [snapshot(step) for step in [0, 20, 40]],
        "final.xmf": [Path("out/final.vtkhdf")],
    }
    for name, paths in files.items():
        grids = ElementTree.parse(Path("out", name)).findall(".//Grid/Grid")
        for grid, path in zip(grids, paths, strict=True):
            arrays, ours, _ = read(path)
            assert float(grid.find("Time").get("Value")) == ours["time"]
            # VisIt and ParaView agree on these, and not on the order of an origin's numbers.
            faces = [np.array(item.text.split(), float) for item in grid.find("*[@GeometryType='VXVYVZ']")]
            assert [(len(along), along[-1]) for along in faces] == [(14, 1.3), (12, 1), (8, 0.5)]
            found = {item.text for item in grid.findall(".//DataItem[@Format='HDF']")}
            assert found == {f"{path.name}:/VTKHDF/CellData/{array}" for array in arrays}


@pytest.mark.parametrize("ranks", [1, 2])
def test_odd_names_stay_text(ranks):
    name = """ufs:it's "é" $HOME %s {}"""
    Path("input.toml").rename(f"{name}.toml")
    brisant("run", f"{name}.toml", "--backend", "cpu", "--threads", 1, ranks=ranks).done()
    assert report(Path("out", name))["input"] == f"{name}.toml"
    assert read(Path("out", name, "final.vtkhdf"))[1]["step"] == 40


def test_a_deep_folder_works():
    folder = Path(*["d" * 200] * 5)
    run(ranks=2, output=folder).done()
    assert "final.vtkhdf" in names(folder)
