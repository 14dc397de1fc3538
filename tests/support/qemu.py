"""Runs modules on IREE's stock runtime under QEMU."""

import subprocess
import sys
from pathlib import Path

from support.tools import IREE_RUN_MODULE, run

# `./dev test` puts the AArch64 wheel here.
AARCH64_PROGRAMS = Path(sys.prefix) / "aarch64/iree/_runtime_libs"


def get_emulator_command(arch: str, cpu: str) -> list[str]:
    """Returns the prefix of a command that runs on `cpu`; `arch` is x86_64 or aarch64."""
    libraries = ["-L", "/usr/aarch64-linux-gnu"] if arch == "aarch64" else []
    return [f"qemu-{arch}", *libraries, "-cpu", cpu]


def run_module(
    vmfb: Path, arch: str, cpu: str, *arguments: str, status: int | None = 0
) -> subprocess.CompletedProcess[str]:
    """Runs `iree-run-module` with `arguments`, on one thread of an emulated `cpu`."""
    runner = AARCH64_PROGRAMS / "iree-run-module" if arch == "aarch64" else IREE_RUN_MODULE
    command = [
        *get_emulator_command(arch, cpu),
        str(runner),
        "--device=local-sync",
        f"--module={vmfb}",
    ]
    return run(*command, *arguments, status=status)
