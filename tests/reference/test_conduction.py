"""The implicit solve against exact solutions."""

import pytest
from problems import ROUND_OFF, attempt, drift, order, region, shipped, solve, table, walls


def error(name, cells, dt, end):
    result = solve(shipped(name), f"mesh.cells={cells}", f"time.max_dt={dt}", f"time.end={end}")
    return result["errors"]["pressure_error"]


@pytest.mark.parametrize(
    "name, cells",
    [
        ("decaying_mode", [32, 1, 1]),
        ("decaying_mode", [1, 16, 24]),
        ("decaying_mode", [12, 12, 10]),
        ("gaussian", [32, 32, 1]),
    ],
)
def test_second_order_in_space(name, cells):
    """The step falls as the square of the spacing, so a lower order in space would show."""
    finer = [2 * n if n > 1 else 1 for n in cells]
    assert order(error(name, cells, 0.02, 0.2), error(name, finer, 0.005, 0.2)) == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize("name", ["decaying_mode", "gaussian"])
def test_first_order_in_time(name):
    """The mesh is so fine that its own error is under 1% of the step's."""
    coarse, fine = (error(name, [1024, 1, 1], dt, 1) for dt in (0.1, 0.05))
    assert order(coarse, fine) == pytest.approx(1, abs=0.1)


def test_a_gaussian_that_reaches_the_walls_follows_its_images():
    for kind in ["periodic", "reflecting"]:
        text = shipped("gaussian").replace("[time]", walls(kind) + "[time]")
        coarse, fine = (
            solve(text, "mesh.cells=[1,1,256]", "time.end=10", f"time.max_dt={dt}")["errors"][
                "pressure_error"
            ]
            for dt in (0.2, 0.1)
        )
        assert order(coarse, fine) == pytest.approx(1, abs=0.1)  # against a wrong solution it would be 0


def test_heat_spreads_more_slowly_in_denser_gas():
    """Only conductivity over density counts, and scaling by four rounds nothing."""

    def hottest(density):
        result = solve(
            table("mesh", cells=[16, 12, 1])
            + table("time", max_steps=5, max_dt=0.01)
            + table("hydro", enabled=False)
            + table("conduction", conductivity=density)
            + region("all", density, density)
            + region("sphere", 3 * density, 30 * density, center=[0.4, 0.5, 0.5], radius=0.25)
        )
        return result["extrema"]["max_pressure"] / density

    assert hottest(4) == hottest(1) < 29


@pytest.mark.parametrize("tolerance", [1e-2, 1e-10])
@pytest.mark.parametrize("name", ["conducting_blast", "conduction_benchmark"])
def test_energy_is_conserved_whatever_the_tolerance(name, tolerance):
    result = solve(
        shipped(name), "mesh.cells=[17,13,11]", f"conduction.tolerance={tolerance}", "output.history_steps=1"
    )
    assert result["conduction"]["iterations"] > 0
    assert result["floored_cells"] == 0
    assert drift("energy") <= ROUND_OFF


def test_a_uniform_temperature_takes_no_iterations_and_stays_as_it_is():
    text = (
        table("mesh", cells=[12, 10, 8])
        + table("time", max_dt=1)
        + table("hydro", enabled=False)
        + table("conduction", conductivity=1)
        + region("all", 1, 2)
        + region("sphere", 4, 8, center=[0.5, 0.5, 0.5], radius=0.3)
    )
    before, after = (solve(text, f"time.max_steps={steps}") for steps in (0, 3))
    assert after["conduction"]["iterations"] == 0
    assert after["digest"] == before["digest"]


def test_iterations_are_the_same_on_any_split():
    one, five = (solve(shipped("conducting_blast"), "mesh.cells=[17,13,11]", ranks=ranks) for ranks in (1, 5))
    assert one["conduction"]["iterations"] == five["conduction"]["iterations"]
    assert one["digest"] == five["digest"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_solve_that_does_not_converge_stops_with_a_hint(ranks):
    result = attempt(shipped("gaussian"), "conduction.max_iterations=2", ranks=ranks)
    result.failed(3, "did not converge", "residual", "conduction.max_iterations")


def test_impossible_conduction_is_bad_input():
    attempt(shipped("gaussian"), "conduction.conductivity=-1").failed(2, "conduction.conductivity")
    attempt(shipped("gaussian").replace("max_dt", "# max_dt")).failed(2, "time.max_dt")
