"""This machine's GPUs, as `halcfg detect` reports them, and the profiles that fit each."""

import json
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from differential.builder import Program
from support.tools import HALCFG, IREE_RUN_MODULE, run


@cache
def detect_profiles() -> str:
    """Returns the profiles of this machine, which is named `this`."""
    return run(HALCFG, "detect", "--name=this").stdout


def run_halcfg(*arguments: str | Path) -> str:
    """Returns the output of `halcfg` with `arguments` and the profiles of this machine."""
    return run(
        HALCFG, *arguments, "--config=/dev/stdin", stdin=detect_profiles(), status=None
    ).stdout


@dataclass(frozen=True)
class GPU:
    """The first GPU of a driver."""

    driver: str

    @property
    def profile(self) -> str:
        return f"this-{self.driver}"

    def list_compatible_profiles(self) -> list[str]:
        """Returns the names of the profiles whose code should run on this GPU."""
        rows = json.loads(run_halcfg("list", self.driver, "--format=json"))
        names = [row["name"] for row in rows if row["kind"] == self.driver]
        return [name for name in names if run_halcfg("fits", name, self.profile).startswith("yes")]


def list_gpus() -> list[GPU]:
    devices = tomllib.loads(detect_profiles())["machine"]["this"]["devices"]
    return [GPU(driver) for driver in ("cuda", "hip", "vulkan") if driver in devices]


def assert_correct_results(module: Path, program: Program, *run_flags: str) -> None:
    """Runs the module of `program`, and compares its results with NumPy's."""
    inputs = [module.with_name(f"argument{i}.npy") for i in range(len(program.arguments))]
    outputs = [module.with_name(f"result{i}.npy") for i in range(len(program.results))]
    for file, argument in zip(inputs, program.arguments, strict=True):
        np.save(file, argument)
    arguments = [f"--module={module}", "--function=main", *(f"--input=@{file}" for file in inputs)]
    run(IREE_RUN_MODULE, *run_flags, *arguments, *(f"--output=@{file}" for file in outputs))
    for file, result in zip(outputs, program.results, strict=True):
        mismatch = result.find_mismatch(np.load(file))
        assert not mismatch, f"{program.description}: {file.name} {mismatch}"
