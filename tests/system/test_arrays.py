"""Initial states from the user's HDF5 arrays."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import brisant, run, sets

SHAPE = (5, 7, 11)


@pytest.fixture(autouse=True)
def input_with_arrays(workplace):
    text = '[mesh]\ncells = [11, 7, 5]\n[time]\nmax_steps = 0\n[initial]\nfile = "my start.h5"\n'
    (workplace / "input.toml").write_text(text)


def rough_state():
    random = np.random.default_rng(1)
    state = {name: random.uniform(0.5, 2, SHAPE) for name in ["density", "pressure"]}
    return state | {f"velocity_{axis}": random.uniform(-1, 1, SHAPE) for axis in "xyz"}


def save(state, **options):
    with h5py.File("my start.h5", "w") as file:
        for name, values in state.items():
            file.create_dataset(name, data=values, **options)


def final(name):
    with h5py.File("out/final.vtkhdf") as file:
        return file["VTKHDF/CellData"][name][...]


@pytest.mark.parametrize("ranks", [1, 4])
def test_each_value_lands_in_its_cell(ranks):
    state = rough_state()
    save(state)
    run(ranks=ranks).done()
    assert np.array_equal(final("density"), state["density"])
    for axis in "xyz":
        assert np.array_equal(final(f"momentum_{axis}"), state["density"] * state[f"velocity_{axis}"])
    kinetic = state["density"] * sum(state[f"velocity_{axis}"] ** 2 for axis in "xyz") / 2
    # A dozen roundings of 1e-16 in sums of positive terms.
    np.testing.assert_allclose(final("energy"), state["pressure"] / (1.4 - 1) + kinetic, rtol=2e-15)


@pytest.mark.parametrize(("kind", "compression"), [("f4", None), (">f8", "gzip"), ("i8", None), ("u1", None)])
def test_any_type_of_number_will_do_and_velocities_default_to_zero(kind, compression):
    values = np.random.default_rng(2).uniform(1, 200, SHAPE).astype(kind)
    save({"density": values, "pressure": values}, compression=compression)
    run().done()
    assert np.array_equal(final("density"), values.astype("f8"))
    assert not final("momentum_y").any()


def test_the_path_is_relative_to_the_input():
    save(rough_state())
    Path("elsewhere").mkdir()
    for name in ["input.toml", "my start.h5"]:
        Path(name).rename(Path("elsewhere", name))
    brisant("check", "elsewhere/input.toml").expect(0, "PASS")


def test_a_restart_no_longer_needs_the_arrays():
    save(rough_state())
    digest = run(*sets("time.max_steps=9"), output="unbroken").done().figure("digest")
    run(*sets("time.max_steps=4")).done()
    Path("my start.h5").unlink()
    assert run("--restart", "latest", *sets("time.max_steps=9")).done().figure("digest") == digest


def refused(*parts, ranks=1):
    run(ranks=ranks).failed(2, "input.toml:6: initial.file: my start.h5: ", *parts)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("name", "value", "ranks"),
    [("density", 0, 1), ("density", -1, 4), ("pressure", np.nan, 1), ("velocity_y", np.inf, 1)],
)
def test_a_bad_value_is_named_with_its_cell(name, value, ranks):
    state = rough_state()
    state[name][4, 5, 9] = value
    save(state)
    refused(f"{name} is {value} at cell (x, y, z) = (9, 5, 4)", ranks=ranks)
    brisant("check", "input.toml").failed(2, "(9, 5, 4)")


def test_a_file_of_the_wrong_form_is_refused():
    refused("No such file")
    Path("my start.h5").write_text("density,pressure\n1,1\n")
    refused("cannot open it as HDF5")
    save({"density": np.ones(SHAPE)})
    refused("no dataset pressure")
    save(rough_state() | {"velocity_z": np.ones(SHAPE[::-1])})
    refused("velocity_z has the shape (11, 7, 5)", "(nz, ny, nx) = (5, 7, 11)")
    save(rough_state() | {"density": np.ones(SHAPE, complex)})
    refused("density must hold integers or reals")
