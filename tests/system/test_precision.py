"""hydro.precision = "single", from the input to the files."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import CONSERVED, assert_same_run, brisant, checkpoint, report, run, sets

SINGLE = sets("hydro.precision=single")

TUBE = """\
mesh = {{ cells = [64, 1, 1], upper = [{length!r}, 1, 1] }}
boundary = {{ x = "reflecting" }}
time = {{ max_steps = 30 }}
gravity = {{ acceleration = [{gravity!r}, 0, 0] }}
[[region]]
shape = "all"
density = {thin!r}
velocity = [{speed!r}, 0, 0]
pressure = {low!r}
[[region]]
shape = "half_space"
point = [{middle!r}, 0, 0]
normal = [1, 0, 0]
density = {density!r}
velocity = [{speed!r}, 0, 0]
pressure = {pressure!r}
"""


def write_tube(density=1.0, velocity=1.0, length=1.0, speed=0.25, contrast=8):
    pressure = density * velocity**2
    Path("input.toml").write_text(
        TUBE.format(
            length=length,
            middle=length / 2,
            gravity=-(velocity**2) / length,
            density=density,
            thin=density / contrast,
            pressure=pressure,
            low=pressure / contrast,
            speed=speed * velocity,
        )
    )


def arrays(folder="out"):
    with h5py.File(Path(folder, "final.vtkhdf")) as file:
        return {name: values[...] for name, values in file["VTKHDF/CellData"].items()}


def assert_close(single, double):
    # Each step rounds to 6e-8 a few times, and a shock amplifies that.
    for name in CONSERVED:
        assert np.abs(single[name] - double[name]).max() <= 2e-5 * np.abs(double[name]).max(), name


def test_the_files_hold_floats_close_to_the_doubles():
    run(output="double").done()
    assert run(*SINGLE, *sets("output.every_steps=20")).done().messages("warning") == []
    assert (report()["precision"], report("double")["precision"]) == ("single", "double")
    assert {values.dtype for values in arrays().values()} == {np.dtype("f4")}
    assert_close(arrays(), arrays("double"))
    with h5py.File("out/final.vtkhdf") as file:
        assert file["brisant"].attrs["format_version"] == 2
    for path in Path("out").glob("*.xmf"):
        assert set(re.findall(r'Format="HDF".*Precision="(.)"', path.read_text())) == {"4"}
    brisant("compare", "out/final.vtkhdf", "out/snapshot_00000040.vtkhdf").expect(0, "PASS")
    brisant("compare", "out/final.vtkhdf", "double/final.vtkhdf").expect(1, "FAIL")


def test_a_restart_on_other_ranks_changes_nothing_and_refuses_another_precision():
    flags = [*SINGLE, *sets("conduction.conductivity=0.01", "profiles.every_steps=20")]
    run(*flags, *sets("checkpoint.every_steps=25"), output="unbroken").done()
    run(*flags, *sets("time.max_steps=20")).done()
    run(*flags, "--restart", "latest", ranks=3).done()
    assert_same_run("out", "unbroken")
    run(*flags[2:], "--restart", checkpoint(25, "unbroken"), output="other").failed(2, "hydro.precision")


def test_subnormal_momenta_survive_a_restart():
    write_tube(density=1e-34, speed=1e-7)
    flags = [*SINGLE, *sets("gravity.acceleration=[0,0,0]", "time.max_steps=8")]
    run(*flags, *sets("checkpoint.every_steps=3"), output="unbroken").done()
    momentum = np.abs(arrays("unbroken")["momentum_x"])
    assert ((momentum > 0) & (momentum < np.finfo("f4").tiny)).any()
    run(*flags, "--restart", checkpoint(3, "unbroken")).done()
    assert report()["digest"] == report("unbroken")["digest"]


def test_a_snapshot_starts_a_run_of_either_precision():
    run(output="double").done()
    at_once = sets("time.max_steps=0")
    rounded = run(*SINGLE, *at_once, *sets("initial.file=double/final.vtkhdf")).done()
    assert "its values are rounded" in rounded.messages("warning")[0]
    assert (arrays()["energy"] == arrays("double")["energy"].astype("f4")).all()
    run(*at_once, *sets("initial.file=out/final.vtkhdf"), output="widened").done()
    assert report("widened")["digest"] == report()["digest"]


@pytest.mark.parametrize(("density", "velocity", "length"), [(1e-24, 1e6, 3e21), (1e9, 1e10, 1e-5)])
def test_any_sensible_units_work(density, velocity, length):
    write_tube(density, velocity, length)
    run(output="double").done()
    assert run(*SINGLE).done().messages("warning") == []
    assert_close(arrays(), arrays("double"))


def test_units_that_leave_little_room_above_the_floor_are_warned_of():
    write_tube(1e-35)
    [warning] = run(*SINGLE).done().messages("warning")
    assert "floors it at about 2e-38" in warning


@pytest.mark.parametrize(
    ("tube", "cause"),
    [
        ({"density": 1e-42}, "initial density"),
        ({"velocity": 1e20}, "initial energy"),
        ({"contrast": 1e17}, "a ratio"),
    ],
)
def test_what_a_float_cannot_hold_is_refused(tube, cause):
    write_tube(**tube)
    run(*SINGLE).failed(2, "hydro.precision", cause)
    brisant("check", "input.toml", *SINGLE).failed(2, "hydro.precision", cause)


def test_a_refusal_names_the_gravity_or_the_inflow_that_causes_it():
    write_tube()
    run(*SINGLE, *sets("gravity.acceleration=[1e30,0,0]")).failed(
        2, "hydro.precision", "gravity.acceleration"
    )
    inflow = sets("boundary.x=['inflow','outflow']", "inflow.density=1e20", "inflow.pressure=1")
    run(*SINGLE, *inflow).failed(2, "hydro.precision", "density, with that of the inflowing gas")


@pytest.mark.parametrize(("density", "velocity"), [(1e-24, 1e21), (1e24, 1e-21)])
def test_a_derived_field_past_a_float_is_warned_of_once(density, velocity):
    write_tube(density, velocity)
    result = run(
        *SINGLE, *sets("output.derived=['pressure','temperature']", "output.every_steps=15"), ranks=2
    )
    (warning,) = result.done().messages("warning")
    assert "at step 0, the derived field temperature" in warning


def test_outgrowing_a_float_ends_the_run():
    write_tube(density=1e37, velocity=0.1, contrast=1)
    inflow = sets("boundary.x=['inflow','reflecting']", "inflow.density=1e37", "inflow.pressure=1e35")
    result = run(*SINGLE, *inflow, *sets("inflow.velocity=[1,0,0]", "gas.gamma=1.1", "time.max_steps=500"))
    result.failed(3, "single precision can hold")


@pytest.mark.parametrize(("mach", "warnings"), [(30, 0), (120, 1)])
def test_a_drowned_internal_energy_is_warned_of_once(mach, warnings):
    write_tube(speed=mach * 1.4**0.5)
    found = run(*SINGLE, *sets("boundary.x=periodic")).done().messages("warning")
    assert ["Mach 100" in text for text in found] == [True] * warnings
