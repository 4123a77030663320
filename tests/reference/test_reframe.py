"""jobscripts/reframe_accept.py under ReFrame itself, with its built-in local system."""

import importlib.util
import json
import sys
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, execute

if not importlib.util.find_spec("reframe"):
    pytest.skip("this Python has no reframe-hpc", allow_module_level=True)


def reframe(*settings):
    """Its exit status, and its record of the one test case."""
    program = Path("it's brisant").absolute()
    program.symlink_to(PROGRAM)
    command = [sys.executable, "-B", "-c", "from reframe.frontend.cli import main; main()"]
    command += [
        "-c",
        ROOT / "jobscripts/reframe_accept.py",
        "-r",
        "--prefix",
        ".",
        "--report-file",
        "run.json",
    ]
    for setting in [f"program={program}", "backend=cpu", "duration=0.2", *settings]:
        command += ["-S", setting]
    result = execute("env", f"HOME={Path.cwd()}", *command)
    assert Path("run.json").exists(), result
    (case,) = json.loads(Path("run.json").read_text())["runs"][0]["testcases"]
    return result.status, case


def test_a_sound_node_passes_and_its_rates_are_logged():
    status, case = reframe()
    assert (status, case["result"]) == (0, "pass"), case["fail_reason"]
    accepted = json.loads(Path(case["outputdir"], "accept.json").read_text())
    logged = {name.split(":")[-1]: values[0] for name, values in case["perfvalues"].items()}
    wanted = {name: accepted[name] for name in ["median_rate", "slowest_rate"]}
    assert logged == pytest.approx(wanted, rel=1e-3)  # printed to four digits


def test_a_slow_node_fails_with_the_fault_as_its_reason():
    status, case = reframe("min_rate=1e15")
    assert (status, case["fail_phase"]) == (1, "sanity")
    assert "rank 0" in case["fail_reason"]
