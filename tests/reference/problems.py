"""Builds inputs, and measures their runs."""

import json
import math
from pathlib import Path

from harness import ROOT, history, report, run, sets


def shipped(name):
    return (ROOT / "inputs" / f"{name}.toml").read_text()


def table(heading, **keys):
    return f"[{heading}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def region(shape, density, pressure, velocity=(0, 0, 0), **keys):
    return table("[region]", shape=shape, density=density, pressure=pressure, velocity=velocity, **keys)


def walls(kind):
    return table("boundary", x=kind, y=kind, z=kind)


def attempt(text, *assignments, **where):
    Path("input.toml").write_text(text)
    return run("--overwrite", *sets(*assignments), **where)


def solve(text, *assignments, **where):
    """The report of a run that must succeed."""
    result = attempt(text, "output.final=false", *assignments, **where)
    assert result.status == 0, result
    return report()


def order(coarse, fine):
    """From the errors at two resolutions a factor of two apart."""
    return math.log2(coarse / fine)


def drift(total):
    """The largest relative change of a total in the last run's history."""
    values = [float(row[total]) for row in history()]
    return max(abs(value / values[0] - 1) for value in values)


# Each step rounds each cell a few times, by at most 1.1e-16, and the roundings mostly cancel.
ROUND_OFF = 1e-14
