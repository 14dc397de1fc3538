"""Times commands against their baselines. Each suite yields `Row`s from `generate_rows`."""

import json
import shlex
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from support.tools import run

Command = Sequence[str | Path]
Clock = Callable[[Command], float]


@dataclass(frozen=True)
class Row:
    job: str
    command: Command
    baseline: Command | None = None
    baseline_name: str = "iree-opt"
    # Runs the command and returns the seconds that the job took; by default, the wall time.
    clock: Clock | None = None
    # Overrides `clock` for the baseline.
    baseline_clock: Clock | None = None
    round_count: int = 7


def measure_inference_seconds(command: Command) -> float:
    """The `Clock` for iree-benchmark-module with --benchmark_format=json."""
    (result,) = json.loads(run(*command).stdout)["benchmarks"]
    return float(result["real_time"]) / 1000


class Timer:
    """Collects the wall times of one command, and its peak memory."""

    def __init__(self, command: Command, clock: Clock | None, scratch_directory: Path) -> None:
        self.command, self.clock, self.report = command, clock, scratch_directory / "cost.txt"
        run("/usr/bin/time", "--format=%e %M", f"--output={self.report}", *command)
        first_seconds, kilobytes = map(float, self.report.read_text().split())
        self.runs_per_round = max(1, int(0.15 / max(first_seconds, 0.005)))
        self.megabytes = kilobytes / 1024
        self.times: list[float] = []

    def run_round(self) -> None:
        if self.clock:
            self.times += [self.clock(self.command) for _ in range(self.runs_per_round)]
            return
        options = [f"--runs={self.runs_per_round}", f"--export-json={self.report}"]
        run("hyperfine", "--shell=none", *options, shlex.join(map(str, self.command)))
        self.times += json.loads(self.report.read_text())["results"][0]["times"]

    def get_median_seconds(self) -> float:
        return statistics.median(self.times)

    def format_cells(self) -> list[str]:
        milliseconds = self.get_median_seconds() * 1000
        return [f"{milliseconds:,.{int(milliseconds < 100)}f} ms", f"{self.megabytes:,.0f} MB"]


HEADER = """| Job | halcfg | Memory | Peer | Its time | Its memory | Peer / halcfg |
|---|--:|--:|---|--:|--:|--:|"""


def format_row(row: Row, scratch_directory: Path) -> str:
    """Measures `row`, and returns it as a line of a Markdown table."""
    halcfg_timer = Timer(row.command, row.clock, scratch_directory)
    baseline_timer = (
        Timer(row.baseline, row.baseline_clock or row.clock, scratch_directory)
        if row.baseline
        else None
    )
    # Interleaving the commands distributes changes of the machine's load over both.
    for _ in range(row.round_count):
        for timer in filter(None, (halcfg_timer, baseline_timer)):
            timer.run_round()
    baseline_cells = ["", "", "", ""]
    if baseline_timer:
        baseline_cells = [
            row.baseline_name,
            *baseline_timer.format_cells(),
            f"{baseline_timer.get_median_seconds() / halcfg_timer.get_median_seconds():.2f}",
        ]
    return "| " + " | ".join([row.job, *halcfg_timer.format_cells(), *baseline_cells]) + " |"
