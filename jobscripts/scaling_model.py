#!/usr/bin/env python3
"""Predicts weak and strong scaling from runs on one rank. docs/performance.md explains the model.

Give it the reports of 3D hydro runs of several sizes, each on one rank with
--set parallel.self_messages=true, so that they include packing and the transport's own work.
"""

import argparse
import json
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

Block = tuple[float, ...]

BYTES_PER_CELL = 40
GHOST_LAYERS = 2
NEIGHBOURS = 26
# How far in from each face the GPU's tiles wait for the halo at most, along x, y and z.
OUTER_TILE_DEPTH = (30, 14, 12)
# A smaller block's tiles all run at once, so that none is left to hide the halo behind.
LEAST_CELLS_TO_HIDE = 160**3


@dataclass(frozen=True)
class Run:
    cells: Block
    split: tuple[int, ...]
    on_gpu: bool
    step_seconds: float

    @staticmethod
    def read(path: str) -> "Run":
        report = json.loads(Path(path).read_bytes())
        seconds = math.prod(report["cells"]) / report["cell_updates_per_second"]
        return Run(tuple(report["cells"]), tuple(report["split"]), report["backend"] == "cuda", seconds)


@dataclass(frozen=True)
class Model:
    runs: list[Run]
    bandwidth: float
    latency: float

    def alone(self, block: Block) -> float:
        """A step on one rank, interpolated between the measured sizes."""
        points = sorted((math.prod(run.cells), run.step_seconds) for run in self.runs)
        cells = math.prod(block)
        if not points[0][0] <= cells <= points[-1][0]:
            return math.nan
        sizes, seconds = np.log(points).T
        return math.exp(np.interp(math.log(cells), sizes, seconds))

    def hidden(self, block: Block) -> float:
        """The time that the inner tiles take, during which messages travel for free."""
        if math.prod(block) < LEAST_CELLS_TO_HIDE:
            return 0.0
        shares = (max(0.0, 1 - 2 * depth / n) for n, depth in zip(block, OUTER_TILE_DEPTH, strict=True))
        return math.prod(shares) * self.alone(block)

    def step(self, block: Block, ranks: int) -> float:
        if ranks == 1:
            return self.alone(block)
        ghosts = math.prod(n + 2 * GHOST_LAYERS for n in block) - math.prod(block)
        network = NEIGHBOURS * self.latency + BYTES_PER_CELL * ghosts / self.bandwidth
        all_reduce = 2 * self.latency * math.log2(ranks)
        if self.runs[0].on_gpu:  # the next halo leaves before the all-reduce
            return self.alone(block) + max(network - self.hidden(block), all_reduce)
        return self.alone(block) + network + all_reduce


def print_prediction(model: Model, weak_side: int, strong_side: int) -> None:
    print(f"model: weak scaling with {weak_side}^3 cells a rank, strong scaling with {strong_side}^3 in all")
    print(f"{'ranks':>6} {'weak cells/s':>14} {'efficiency':>10} {'strong cells/s':>14} {'efficiency':>10}")
    weak_block = (weak_side,) * 3
    one_rank = weak_side**3 / model.alone(weak_block)
    for per_axis in (1, 2, 4, 8, 16):
        ranks = per_axis**3
        weak = ranks * weak_side**3 / model.step(weak_block, ranks)
        strong = strong_side**3 / model.step((strong_side / per_axis,) * 3, ranks)
        columns = (
            f"{'not measured':>25}" if math.isnan(rate) else f"{rate:>14.3g} {rate / ranks / one_rank:>10.0%}"
            for rate in (weak, strong)
        )
        print(f"{ranks:>6}", *columns)


def print_check(model: Model, runs: list[Run]) -> None:
    print(f"{'ranks':>6} {'model ms':>10} {'measured ms':>12} {'error':>6}")
    for run in runs:
        ranks = math.prod(run.split)
        seconds = model.step(tuple(n / parts for n, parts in zip(run.cells, run.split, strict=True)), ranks)
        error = seconds / run.step_seconds - 1
        print(f"{ranks:>6} {1e3 * seconds:>10.3f} {1e3 * run.step_seconds:>12.3f} {error:>+6.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", help="report.json of each one-rank run")
    parser.add_argument("--bandwidth", type=float, default=25e9, help="bytes a second out of a rank")
    parser.add_argument("--latency", type=float, default=3e-6, help="seconds a message")
    parser.add_argument("--weak", type=int, default=384, help="cells along a rank's block")
    parser.add_argument("--strong", type=int, default=768, help="cells along the whole mesh")
    parser.add_argument("--check", nargs="+", metavar="REPORT", help="compare with these runs instead")
    options = parser.parse_args()
    try:
        model = Model([Run.read(path) for path in options.reports], options.bandwidth, options.latency)
        checked = [Run.read(path) for path in options.check or []]
    except (OSError, ValueError, KeyError, ZeroDivisionError) as error:
        parser.error(f"cannot use a report: {error!r}")
    if checked:
        print_check(model, checked)
    else:
        print_prediction(model, options.weak, options.strong)


if __name__ == "__main__":
    main()
