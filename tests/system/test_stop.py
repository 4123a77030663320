"""Signals and the wall time stop a run with a checkpoint, and it goes on to the unbroken run's bits."""

import os
import signal
import time
from pathlib import Path

import pytest
from harness import ENDLESS, assert_same_run, checkpoint, names, report, run, sets, start


def assert_goes_on(*flags):
    step = report()["steps"]
    assert report()["result"] == "STOPPED"
    assert names(pattern="checkpoint*")[-1] == checkpoint(step).name
    assert not Path("out/final.vtkhdf").exists()
    flags = [*flags, *sets(f"time.max_steps={step + 15}")]
    assert f"at step {step}\n" in run(*flags, "--restart", "latest").done().out
    run(*flags, output="unbroken").done()
    assert_same_run("out", "unbroken")


@pytest.mark.parametrize(
    ("number", "ranks", "target", "background"),
    [
        (signal.SIGUSR1, 1, "launcher", "true"),
        (signal.SIGTERM, 1, "launcher", "false"),
        (signal.SIGUSR1, 4, "launcher", "false"),
        (signal.SIGTERM, 4, "every rank", "true"),
        (signal.SIGUSR1, 4, "one rank", "true"),
    ],
)
def test_a_signal_stops_all_ranks_at_one_step(number, ranks, target, background):
    flags = sets("output.every_steps=20", f"output.background={background}")
    with start(*flags, *ENDLESS, ranks=ranks) as job:
        job.wait_until(lambda: len(names(pattern="snapshot_*")) > 1)
        pids = {"launcher": [job.process.pid], "every rank": job.ranks(), "one rank": job.ranks()[-1:]}[
            target
        ]
        for pid in pids:
            os.kill(pid, number)
        job.result().stopped()
    assert_goes_on(*flags)


def test_the_wall_time_stops_a_run_before_it_is_up():
    flags = sets("output.history_steps=1000", "checkpoint.reserve_seconds=57")
    began = time.monotonic()
    run(*flags, *ENDLESS, "--wall-time", "1", ranks=2).stopped()
    assert 1 < time.monotonic() - began < 60  # the minute, less the reserve, a second and two steps
    assert_goes_on(*flags)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("5", 300), ("5:30", 330), ("2:05:30", 7530), ("1-2", 93600), ("1-2:05", 93900), ("1-2:05:30", 93930)],
)
def test_each_of_slurms_forms_means_its_time(text, seconds):
    run("--wall-time", text, *sets(f"checkpoint.reserve_seconds={seconds - 1}")).stopped()
    assert report()["steps"] == 1  # however little time there is, a job makes progress
    run("--wall-time", text, *sets(f"checkpoint.reserve_seconds={seconds - 25}"), "--overwrite").done()


def test_checkpoints_by_wall_time_are_pruned_to_the_newest():
    run(*sets("checkpoint.every_seconds=1e-9", "checkpoint.keep=3", "time.max_steps=9"), ranks=2).done()
    assert names(pattern="checkpoint*") == [checkpoint(step).name for step in [6, 7, 8]]
