"""Slips that leave an input valid get the result that was meant, or a warning."""

import json
import random
import re
from fractions import Fraction
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import BLAST, brisant, history, names, report, run, sets, snapshot

BACKGROUND = '[time]\nmax_steps = 0\n[[region]]\nshape = "all"\ndensity = 1\npressure = 1\n'


def toml(value):
    """Fractions as the decimals that a user would type."""
    return json.dumps(value, default=float)


def paint(mesh, *shapes):
    """The shapes have the densities 2, 3 and so on."""
    text = "[mesh]\n" + "".join(f"{key} = {toml(value)}\n" for key, value in mesh.items()) + BACKGROUND
    for density, shape in enumerate(shapes, 2):
        text += f"[[region]]\ndensity = {density}\npressure = 1\n"
        text += "".join(f"{key} = {toml(value)}\n" for key, value in shape.items())
    Path("input.toml").write_text(text)


def read(path, name):
    with h5py.File(path) as file:
        return file["VTKHDF/CellData"][name][...]


def final(name):
    return read("out/final.vtkhdf", name)


def warnings(**where):
    """Those of a run, which are the report's and those of `check` too."""
    result = run("--overwrite", **where).done()
    assert report()["warnings"] == re.findall(r"^brisant: warning: .*", result.err, re.MULTILINE)
    assert brisant("check", "input.toml").expect(0, "PASS").messages("warning") == result.messages("warning")
    return result.messages("warning")


@pytest.mark.parametrize("seed", range(6))
def test_cells_on_a_surface_are_inside_it_as_in_exact_arithmetic(seed):
    choose = random.Random(seed)
    cells = [41, 37, choose.choice([1, 29])]
    spacing = Fraction(choose.choice([1, 3, 7]), choose.choice([10, 100, 10**9]))
    lower = [spacing * Fraction(choose.randrange(-(10**seed) - 50, 10**seed), 2) for _ in cells]

    def centre(cell):
        return [low + (index + Fraction(1, 2)) * spacing for low, index in zip(lower, cell, strict=True)]

    middle = [n // 2 for n in cells]
    paint(
        {
            "cells": cells,
            "lower": lower,
            "upper": [low + n * spacing for low, n in zip(lower, cells, strict=True)],
        },
        {
            "shape": "sphere",
            "center": centre(middle),
            "radius": 13 * spacing,
        },  # 13² = 5² + 12² = 3² + 4² + 12²
        {"shape": "box", "lower": centre([m - 3 for m in middle]), "upper": centre([m + 3 for m in middle])},
    )
    assert run().done().messages("warning") == []
    offsets = np.moveaxis(np.indices(cells[::-1]), 0, -1) - middle[::-1]
    expected = np.where(abs(offsets).max(axis=-1) <= 3, 3, np.where((offsets**2).sum(axis=-1) <= 13**2, 2, 1))
    assert np.array_equal(final("density"), expected)


def test_an_energy_is_spread_over_the_very_cells_that_are_painted():
    mesh = {"cells": [101, 101, 1], "lower": [-0.505, -0.505, 0], "upper": [0.505, 0.505, 1]}
    paint(mesh, {"shape": "sphere", "center": [0, 0, 0.5], "radius": 0.1})
    Path("input.toml").write_text(Path("input.toml").read_text().replace("2\npressure = 1", "2\nenergy = 7"))
    run().done()
    inside = final("density") == 2
    assert inside.sum() == 317  # the lattice points within 10 of the origin
    assert final("energy")[inside].sum() * 0.01**2 == pytest.approx(7, rel=1e-14)


def ball(*center, radius):
    return {"shape": "sphere", "center": center, "radius": radius}


def slab(low, high):
    return {"shape": "box", "lower": [low, 0, 0], "upper": [high, 1, 1]}


@pytest.mark.parametrize(
    ("shapes", "why"),
    [
        ([ball(0.5, 0.5, 0, radius=0.2)], "with one cell along z every centre lies at z = 0.5"),
        ([ball(0.5, 7, 0.5, radius=0.2)], "it spans y = 6.8 to 7.2, outside the mesh's 0 to 1"),
        ([slab(0.46, 0.54)], "it spans x = 0.46 to 0.54, between centres that are 0.1 apart"),
        ([ball(0.5, 0.5, 0.5, radius=0.06)], "the nearest is further from its center than its radius"),
        ([ball(0.5, 0.5, 0.5, radius=0.2), slab(0.3, 0.5), slab(0.5, 0.7)], "later regions paint over all"),
    ],
)
def test_a_region_without_a_cell_is_named_with_the_reason(shapes, why):
    paint({"cells": [10, 10, 1]}, *shapes)
    (warning,) = warnings(ranks=2 if len(shapes) > 1 else 1)
    assert warning.startswith("input.toml:9: region[1]: ")
    assert why in warning
    assert not (final("density") == 2).any()


def test_a_background_that_comes_last_hides_the_rest():
    Path("input.toml").write_text(BLAST + '[[region]]\nshape = "all"\ndensity = 1\npressure = 1\n')
    assert [re.search(r"region\[(\d)\]", line)[1] for line in warnings()] == ["0", "1"]


STILL = "[mesh]\ncells = [2, 1, 1]\nupper = [10, 1, 1]\n" + BACKGROUND.replace("max_steps = 0", "end = 10")


def test_snapshots_by_time_and_the_end_allow_for_round_off():
    Path("input.toml").write_text(STILL)
    flags = sets("time.max_dt=0.01", "output.every_time=1")
    run(*flags).done()
    assert names(pattern="snapshot_*") == [snapshot(step).name for step in range(0, 1001, 100)]
    # The clock reads a little over 1 at step 100, and a little under 4 at step 400.
    for step, end in [(100, 1), (400, 4)]:
        run(*flags, "--restart", snapshot(step), *sets(f"time.end={end}"), output=end).done()
        assert report(str(end))["steps"] == step


def random_flow(cells, mach):
    """Each cell has its own density and velocity. The mean density has a sound speed of 1."""
    choose = np.random.default_rng(1)
    with h5py.File("start.h5", "w") as file:
        file["density"] = choose.uniform(0.5, 2, cells[::-1])
        file["pressure"] = np.full(cells[::-1], 1.25 / 1.4)
        for axis in "xyz":
            file[f"velocity_{axis}"] = choose.normal(0, mach / 3**0.5, cells[::-1])
    Path("input.toml").write_text(f'mesh.cells = {cells}\ntime.max_steps = 100\ninitial.file = "start.h5"\n')


@pytest.mark.parametrize(("mach", "most"), [(3, 1e-14), (5, 1.2e-4), (14, 1e-3), (42, 2e-3)])
def test_the_energy_that_floors_add_is_as_documented_and_never_silent(mach, most):
    random_flow([64, 64, 1], mach)
    result = run().done()
    assert abs(float(history()[-1]["energy"]) / float(history()[0]["energy"]) - 1) < most
    assert len(result.messages("warning")) == (report()["floored_cells"] > 0) == (mach > 3)


@pytest.mark.parametrize(("cells", "split"), [([13, 11, 7], [2, 2, 1]), ([1, 23, 19], [1, 2, 2])])
def test_the_first_floor_is_announced_once_with_its_step_and_cell(cells, split):
    random_flow(cells, 14)
    flags = sets(
        "time.max_steps=6", "output.history_steps=1", "output.every_steps=1", "output.derived=['pressure']"
    )
    (warning,) = run(*flags).done().messages("warning")
    assert report()["warnings"] == [f"brisant: warning: {warning}"]
    step, *cell = map(int, re.match(r"at step (\d+), cell \((\d+), (\d+), (\d+)\)", warning).groups())
    counts = [int(row["floored_cells"]) for row in history()]
    assert counts[step - 1] == 0 < counts[step] < counts[-1]
    # A floor leaves 2^-44 of the kinetic energy as heat, or a drained cell with its earlier temperature.
    cold = read(snapshot(step), "pressure") < 2**-43 * read(snapshot(step), "energy")
    before, after = (read(snapshot(n), "pressure") / read(snapshot(n), "density") for n in [step - 1, step])
    floored = np.argwhere(cold | (abs(after / before - 1) < 1e-10))
    assert len(floored) == counts[step]
    assert list(floored[0]) == cell[::-1]

    assert run(*sets(f"parallel.ranks={split}"), ranks=4, output="four").done().messages("warning") == [
        warning
    ]
    assert run("--restart", snapshot(step), output="later").done().messages("warning") == []


@pytest.mark.parametrize("axis", range(3))
def test_a_cylinder_holds_the_cells_within_its_radius_and_its_length(axis):
    cylinder = {"shape": "cylinder", "axis": "xyz"[axis], "center": [0.55] * 3, "radius": 0.5}
    offsets = np.indices([12] * 3)[::-1] - 5
    within = (np.delete(offsets, axis, axis=0) ** 2).sum(axis=0) <= 25
    for ends, inside in [({}, within), ({"length": 0.6}, within & (abs(offsets[axis]) <= 3))]:
        paint({"cells": [12] * 3, "upper": [1.2] * 3}, cylinder | ends)
        Path("input.toml").write_text(
            Path("input.toml").read_text().replace("density = 2\npressure = 1", "density = 2\nenergy = 7")
        )
        assert warnings() == []
        assert np.array_equal(final("density") == 2, inside)
        assert final("energy")[inside].sum() * 0.1**3 == pytest.approx(7, rel=1e-13)


def test_a_cylinder_between_two_layers_of_cells_gets_a_warning():
    paint(
        {"cells": [4] * 3},
        {"shape": "cylinder", "axis": "y", "center": [0.5] * 3, "radius": 1, "length": 0.1},
    )
    (warning,) = warnings()
    assert "it spans y = 0.45 to 0.55, between centres" in warning


INLET = 'inlet = [{wall = "x_upper", shape = "all", density = 1, pressure = 1}]'
NOZZLE = INLET.replace('"all"', '"sphere", center = [1, 0.5, 0.5], radius = 0.3, velocity = [-2, 0, 0]')


@pytest.mark.parametrize(
    "lines, expected",
    [
        (["gravity.acceleration = [-1, 0, 0]"], "in through the outflow boundary at x_upper"),
        (["gravity.acceleration = [1, 0, 0]"], "in through the outflow boundary at x_lower"),
        (["gravity.acceleration = [0, -1, 0]"], None),
        (["gravity.acceleration = [0, -1, 0]", 'boundary.y = "hydrostatic"'], "y_lower lies under the gas"),
        (["gravity.acceleration = [-1, 0, 0]", INLET], None),
        (['hydro.scheme = "hybrid"', NOZZLE], '"robust" does not'),
        (['hydro.scheme = "hybrid"', NOZZLE.replace("-2", "-1")], None),
        (['hydro.scheme = "hybrid"', INLET], None),
        (['hydro.scheme = "robust"', NOZZLE], None),
        ([INLET.replace("}]", "}, " + INLET.partition("[")[2])], "inlet[0]: is left with no face at x_upper"),
        (["gravity.balanced = true"], "gravity.balanced: has no effect"),
        (['gravity.work = "momentum"'], "gravity.work: has no effect"),
        (["initial.balance = true"], "initial.balance: has no effect"),
    ],
)
def test_choices_that_go_badly_together_get_a_warning(lines, expected):
    Path("input.toml").write_text(
        "\n".join(['mesh.cells = [4, 4, 1]\nboundary.x = "outflow"', *lines, BACKGROUND])
    )
    assert [expected in warning for warning in warnings()] == ([True] if expected else [])


# The hybrid scheme drains the cell beside this nozzle, and heats it without end.
JET = """\
mesh = {cells = [20, 20, 1], upper = [0.1, 0.1, 1]}
boundary = {x = ["inflow", "outflow"], y = ["reflecting", "outflow"]}
gas.gamma = 1.6666666666666667
hydro.scheme = "hybrid"
time.max_steps = 1000
inflow = {density = 0.5, pressure = 0.4127}
region = [{shape = "all", density = 0.5, pressure = 0.4127}]
[[inlet]]
wall = "x_lower"
shape = "box"
lower = [0, 0, 0]
upper = [0, 0.05, 1]
density = 5
velocity = [800, 0, 0]
pressure = 0.4127
"""


def collapses(*flags, **where):
    return [line for line in run(*flags, **where).done().messages("warning") if "collapsed" in line]


def test_a_collapsed_step_is_reported_once_with_its_cell_on_any_split_and_after_a_restart():
    Path("input.toml").write_text(JET)
    (warning,) = collapses(*sets("output.every_steps=5"))
    step, before, now, i, j = re.search(
        r"step (\d+) .* from (\S+) to (\S+); it is set by cell \((\d+), (\d+), 0\)", warning
    ).groups()
    assert float(before) / float(now) == pytest.approx(100, rel=0.02)
    path = snapshot(int(step) // 5 * 5)
    temperature = read(path, "energy")[0] / read(path, "density")[0]
    assert np.unravel_index(temperature.argmax(), temperature.shape) == (int(j), int(i))
    assert collapses(output="split", ranks=4) == [warning]
    assert len(collapses("--restart", snapshot(5), output="restarted")) == 1
    assert collapses(*sets("hydro.scheme=robust"), output="robust") == []


def test_free_fall_is_no_collapse():
    Path("input.toml").write_text(
        "mesh.cells = [8, 1, 1]\ngravity = {acceleration = [-1, 0, 0], work = 'momentum'}\n"
        "time.max_steps = 12000\nregion = [{shape = 'all', density = 1, pressure = 1e-4}]\n"
    )
    assert collapses(*sets("output.history_steps=1000")) == []
    assert float(history()[-1]["dt"]) < 0.01 * (1 / 8) ** 0.5


def test_a_last_step_that_is_cut_short_is_no_collapse():
    Path("input.toml").write_text(BLAST)
    steps = sets("time.max_dt=0.001")
    assert collapses(*steps, *sets("time.end=0.002000001")) == []
    assert float(history()[-1]["dt"]) < 1e-8
    assert collapses(*steps, "--restart", "latest") == []
