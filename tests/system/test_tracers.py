"""Passive tracers, from the input to the files."""

import os
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import BLAST, ROOT, assert_same_run, brisant, checkpoint, history, report, run, sets

BACKEND = os.environ.get("BRISANT_BACKEND", "cpu")
DYED = (
    BLAST
    + """tracers = {dye = 1, Ink = 0.25}
[[inlet]]
wall = "x_lower"
shape = "sphere"
center = [0, 0.5, 0.25]
radius = 0.2
drift = [0, 0.2, 0]
density = 2
velocity = [4, 0, 0]
pressure = 0.5
tracers = {jet = 1}
[tracers]
names = ["dye", "Ink", "jet"]
"""
)
FROM_FILE = 'initial.file = "start.h5"\ntime.max_steps = 10\ntime.cfl = 1\n'


@pytest.fixture(scope="module", autouse=True)
def needs_its_back_end():
    if (
        BACKEND == "cuda"
        and "has no GPU" in brisant("check", ROOT / "inputs/sod.toml", "--backend", "cuda").err
    ):
        pytest.skip("there is no GPU")


def go(*flags, verdict="DONE", **where):
    """On the back end under test."""
    folder = ["--output", where.pop("output", "out"), "--overwrite"]
    return brisant(
        "run", "input.toml", "--backend", BACKEND, "--threads", "1", *folder, *flags, **where
    ).expect(0, verdict)


def digests(folder="out"):
    return report(folder)["digest"], report(folder)["tracer_digest"]


def fraction(name, folder="out"):
    with h5py.File(Path(folder, "final.vtkhdf")) as file:
        cells = file["VTKHDF/CellData"]
        return cells[f"tracer_{name}"][...].astype(float) / cells["density"][...]


def write_start(**arrays):
    with h5py.File("start.h5", "w") as file:
        file.update(arrays)


def write_rough(cells, contrast=6.0, speed=5.0, names=("one", "third", "noise", "steps", "a", "b")):
    """Jumps from cell to cell, in supersonic flow. More tracers than a halo's five components."""
    random, shape = np.random.default_rng(7), cells[::-1]
    write_start(
        density=np.exp(random.uniform(-contrast, 0, shape)),
        pressure=np.exp(random.uniform(-contrast, 0, shape)),
        **{f"velocity_{axis}": random.uniform(-speed, speed, shape) for axis in "xyz"},
        one=np.ones(shape),
        third=np.full(shape, 1 / 3),
        noise=random.uniform(0.25, 0.75, shape),
        steps=random.choice([0.25, 0.75], shape),
        a=random.choice([0, 1], shape),
        b=random.uniform(0, 1, shape),
    )
    tracers = f"tracers.names = {list(names)}\n" if names else ""
    Path("input.toml").write_text(f"{FROM_FILE}mesh.cells = {list(cells)}\n{tracers}")


@pytest.mark.parametrize(("precision", "round_off"), [("double", 1e-14), ("single", 5e-6)])
def test_rough_flow_keeps_totals_ranges_and_uniform_fractions(precision, round_off):
    write_rough((33, 14, 11))
    go(*sets(f"hydro.precision={precision}"))
    first, last = history()[0], history()[-1]
    assert float(last["mass"]) == pytest.approx(float(first["mass"]), rel=round_off)
    for name in ["one", "third", "noise", "steps", "a", "b"]:
        assert float(last[f"tracer_{name}"]) == pytest.approx(float(first[f"tracer_{name}"]), rel=round_off)
        assert 0 <= fraction(name).min() <= fraction(name).max() <= 1
    assert (fraction("one") == 1).all()
    assert np.abs(fraction("third") - 1 / 3).max() < round_off
    for name in ["noise", "steps"]:
        assert 0.1 < np.abs(fraction(name) - 0.5).max() < 0.25 + round_off


@pytest.mark.parametrize(
    ("cells", "choices"),
    [
        ((33, 14, 11), ["boundary.y=['reflecting', 'outflow']"]),
        ((9, 17, 7), ["hydro.precision=single", "hydro.scheme=hybrid", "boundary.x=reflecting"]),
        ((1, 259, 9), ["boundary.z=['reflecting', 'hydrostatic']", "gravity.acceleration=[0, 0, -1]"]),
        ((1, 1, 41), ["conduction.conductivity=1e-3"]),
    ],
)
def test_kernels_and_splits_give_the_same_bits_and_the_gas_its_own(cells, choices):
    choices = [*choices, "time.max_steps=4"]
    write_rough(cells, names=())
    run(*sets(*choices), output="bare").done()
    write_rough(cells)
    run(*sets(*choices, "hydro.kernel=plain"), output="plain").done()
    assert report("plain")["digest"] == report("bare")["digest"]
    split = {3: [2, 2, 1], 2: [1, 2, 2], 1: [1, 1, 4]}[sum(count > 1 for count in cells)]
    for ranks, way in [
        (1, "hydro.kernel=tiled"),
        (1, "parallel.self_messages=true"),
        (4, f"parallel.ranks={split}"),
    ]:
        go(*sets(*choices, way), ranks=ranks)
        assert digests() == digests("plain"), way


@pytest.mark.parametrize(
    ("choices", "digest"),
    [
        (["tracers.names=['dye']", "mesh.cells=[61,45,29]"], "c6b658b691f6b25f65a853011a903464"),
        (
            ["tracers.names=['a','dye']", "boundary.x=periodic", "boundary.y=periodic", "boundary.z=outflow"],
            "e686a594729f8d1c3a50c67aa2e938ba",
        ),
        (
            ["tracers.names=['a','b','c','d','dye']", "hydro.precision=single", "hydro.scheme=robust"],
            "8ea9ad4df3b9a9c19bece214a667aec5",
        ),
        (
            ["tracers.names=['dye']", "mesh.cells=[270,9,1]", "gravity.acceleration=[0,-1,0]"],
            "d1d439b4133810be1a074e28ff93df81",
        ),
    ],
)
def test_tracers_keep_the_bits_of_release_1_2(choices, digest):
    """Each digest is the `tracer_digest` that the release's `run` reported."""
    Path("input.toml").write_text(BLAST + "tracers = {dye = 1}\n")
    go(*sets(*choices))
    assert report()["tracer_digest"] == digest


def test_the_tiled_kernel_keeps_the_signs_of_the_gas_s_zeros():
    """On the CPU it takes its instance with gravity for tracers. Walls mirror the zeros of gas at rest."""
    Path("input.toml").write_text(BLAST.replace("velocity = [0.1, -0.2, 0.3]\n", ""))
    go(*sets("time.max_steps=4", "hydro.scheme=robust"), output="bare")
    go(*sets("time.max_steps=4", "hydro.scheme=robust", "hydro.kernel=tiled", "tracers.names=['dye']"))
    assert report()["digest"] == report("bare")["digest"]


@pytest.mark.parametrize(("precision", "round_off"), [("double", 1e-13), ("single", 1e-5)])
def test_a_tracer_in_thin_gas_keeps_its_total_when_dense_gas_runs_into_it(precision, round_off):
    is_thin = np.arange(64) < 32
    gas = np.where(is_thin, 1e-12, 1)
    write_start(density=gas, pressure=gas, velocity_x=np.where(is_thin, 0, -3), thin=is_thin)
    Path("input.toml").write_text(f"{FROM_FILE}mesh.cells = [64, 1, 1]\ntracers.names = ['thin']\n")
    go(*sets(f"hydro.precision={precision}", "time.max_steps=100", "time.cfl=0.8"))
    assert report()["totals"]["tracer_thin"] == pytest.approx(0.5e-12, rel=round_off, abs=0)


def test_smooth_advection_converges_at_second_order():
    errors = []
    for n in [32, 64]:
        y, x = (np.mgrid[:n, :n] + 0.5) / n * 2 * np.pi
        dye, one = 0.5 + 0.4 * np.sin(x) * np.cos(y), np.ones((n, n))
        write_start(
            density=1 + 0.3 * np.sin(x + y), pressure=0.01 * one, velocity_x=one, velocity_y=-one, dye=dye
        )
        Path("input.toml").write_text(
            f"mesh.cells = [{n}, {n}, 1]\ntime.end = 1\ninitial.file = 'start.h5'\ntracers.names = ['dye']\n"
        )
        go()
        errors.append(np.abs(fraction("dye")[0] - dye).mean())
    assert errors[0] / errors[1] > 2**1.8
    assert errors[1] < 2e-3  # half a percent of the amplitude


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_restart_on_other_ranks_goes_on_with_inlets_and_profiles(precision):
    Path("input.toml").write_text(DYED)
    flags = sets(f"hydro.precision={precision}", "hydro.scheme=robust", "profiles.every_steps=20")
    run(*flags, *sets("output.every_steps=20"), output="whole").done()
    go(*flags, *sets("output.every_steps=20", "time.max_steps=20"))
    run(
        *flags, *sets("output.every_steps=20", "parallel.ranks=[2, 2, 1]"), "--restart", "latest", ranks=4
    ).done()
    assert_same_run("out", "whole")
    assert digests() == digests("whole")
    assert fraction("jet").max() > 0.9
    assert "tracer_Ink" in Path("out/final.xmf").read_text()
    assert Path("out/snapshots.xmf").read_text().count('Name="tracer_jet"') == 3
    with h5py.File("out/final.vtkhdf") as file, h5py.File("out/profiles_final.h5") as profiles:
        assert file["brisant"].attrs["format_version"] == 2
        assert file["VTKHDF/CellData/tracer_dye"].dtype == file["VTKHDF/CellData/density"].dtype
        assert profiles["planes/x/fraction_dye"][...] == pytest.approx(fraction("dye").mean(axis=(0, 1)))
        filled = profiles["shells/cells"][...] > 0
        mass = (
            (profiles["shells/cells"][...] * profiles["shells/tracer_dye"][...])[filled].sum() * 0.65 / 1001
        )
        assert mass == pytest.approx(report()["totals"]["tracer_dye"])


def test_an_inflow_boundary_brings_its_fraction():
    Path("input.toml").write_text(
        "mesh.cells = [32, 1, 1]\nboundary.x = ['inflow', 'outflow']\ntime.end = 0.25\n"
        "tracers.names = ['dye']\n"
        "inflow = {density = 2, velocity = [2, 0, 0], pressure = 1, tracers = {dye = 0.5}}\n"
        "[[region]]\nshape = 'all'\ndensity = 2\nvelocity = [2, 0, 0]\npressure = 1\n"
    )
    go()
    assert report()["totals"]["tracer_dye"] == pytest.approx(0.5 * 2 * 2 * 0.25, rel=1e-13)


def test_copies_of_a_mesh_carry_the_same_tracers():
    write_rough((7, 5, 4))
    go(output="single")
    go(*sets("mesh.repeat=[2, 1, 3]"), verdict="PASS")
    assert (fraction("noise") == np.tile(fraction("noise", "single"), (3, 1, 2))).all()


def test_a_restart_may_turn_the_kinetic_energy_on_or_off():
    Path("input.toml").write_text(DYED)
    for first, second in [("true", "false"), ("false", "true")]:
        go(*sets(f"output.kinetic_energy={first}", "time.max_steps=10"))
        assert list(history()[0])[-3:] == ["tracer_dye", "tracer_Ink", "tracer_jet"]
        assert (
            not run("--restart", "latest", *sets(f"output.kinetic_energy={second}"))
            .done()
            .messages("warning")
        )
        assert [row["kinetic_energy"] == "nan" for row in history()[::4]] == [
            first == "false",
            second == "false",
        ]
        assert float(history()[-1]["tracer_jet"]) == report()["totals"]["tracer_jet"]


def test_a_changed_tracer_is_found_in_a_file():
    Path("input.toml").write_text(DYED)
    go(*sets("checkpoint.every_steps=40"))
    with h5py.File(checkpoint(40), "r+") as file:
        file["VTKHDF/CellData/tracer_jet"][1, 2, 3] += 0.125
    compared = brisant("compare", checkpoint(40), "out/final.vtkhdf").expect(1, "FAIL")
    assert "tracer_jet: 1 cells differ" in compared.out
    run("--restart", checkpoint(40), output="again").failed(2, "damaged", "tracers have the digest")
    brisant("check", "input.toml", *sets(f"initial.file={checkpoint(40)}")).failed(2, "damaged")
    other = sets("region[1].tracers.dye=0.5")
    run("--restart", "out/final.vtkhdf", *other, output="again").failed(2, "region[1].tracers")


def test_a_snapshot_gives_its_tracers_by_name():
    Path("input.toml").write_text(DYED)
    go(output="first")
    names = "tracers.names=['jet', 'new', 'dye']"
    warnings = go(*sets("initial.file=first/final.vtkhdf", names, "time.max_steps=0")).messages("warning")
    assert "no tracer new" in warnings[0] and "Ink" in warnings[1]
    assert (fraction("dye") == fraction("dye", "first")).all()
    assert not fraction("new").any()


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("tracers.names=['dye', 'Ink', 'jet', 'a b']", "letters, digits or underscores"),
        ("tracers.names=['dye', 'Ink', 'jet', 'Density']", "name of something else"),
        ("tracers.names=['dye', 'Ink', 'jet', 'ink']", "twice"),
        (f"tracers.names={[f't{n}' for n in range(17)]}", "the limit is 16"),
        ("region[0].tracers={smoke=1}", '"smoke" is not among'),
        ("inlet[0].tracers.jet=1.5", "from 0 up to 1"),
        ("region[0].tracers={dye=nan}", "from 0 up to 1"),
        ("region[0].tracers=1", "a table of numbers"),
        ("initial.file=start.h5", "mass fraction from 0 to 1"),
    ],
)
def test_bad_input_is_refused(assignment, message):
    Path("input.toml").write_text(DYED)
    one = np.ones((7, 11, 13))
    write_start(density=one, pressure=one, dye=one, ink=-0.1 * one, jet=one)
    brisant("check", "input.toml", *sets(assignment)).failed(2, message)


def test_check_counts_their_memory():
    def need(*flags):
        result = brisant("check", "input.toml", *sets("mesh.cells=[64, 64, 64]", *flags))
        return int(result.figure("cuda_device_memory_per_rank"))

    assert need("tracers.names=['a', 'b']") * 10 == need() * (10 + 3 + 2 * 2)
