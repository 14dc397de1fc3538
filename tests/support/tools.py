"""The paths of halcfg's and IREE's programs, and functions that run them."""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Mapping
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HALCFG_BUILD", ROOT / "build")).resolve()
PROFILE_FILES = sorted(
    path for path in ROOT.glob("configs/**/*.toml") if path.parent.name not in {"import", "options"}
)
HALCFG = BUILD / "halcfg"
HALCFG_OPT = BUILD / "halcfg-opt"

# IREE's native programs. The ones in the environment's bin/ are slow Python launchers for these.
_IREE = Path(sysconfig.get_path("platlib")) / "iree"
IREE_COMPILE = _IREE / "compiler/_mlir_libs/iree-compile"
IREE_OPT = _IREE / "compiler/_mlir_libs/iree-opt"
IREE_RUN_MODULE = _IREE / "_runtime_libs/iree-run-module"
IREE_BENCHMARK_MODULE = _IREE / "_runtime_libs/iree-benchmark-module"
IREE_CPUINFO = _IREE / "_runtime_libs/iree-cpuinfo"

# This only stops a command that hangs. The slowest ones build a CMake project on a busy machine.
DEFAULT_TIMEOUT_SECONDS = 1800


def make_environment(overrides: Mapping[str, str] | None = None) -> dict[str, str]:
    """Returns this environment with halcfg's and IREE's programs on PATH, and no HALCFG_PATH."""
    variables = {name: value for name, value in os.environ.items() if name != "HALCFG_PATH"}
    # The Python environment has Meson and Ninja.
    directories = [BUILD, IREE_COMPILE.parent, IREE_RUN_MODULE.parent, Path(sys.executable).parent]
    variables["PATH"] = os.pathsep.join([*map(str, directories), variables.get("PATH", "")])
    return variables | dict(overrides or {})


def run(
    *command: str | Path,
    stdin: str = "",
    status: int | None = 0,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
) -> subprocess.CompletedProcess[str]:
    """Runs `command`, which must exit with `status` unless that is None.

    After `timeout` seconds, kills it and raises `subprocess.TimeoutExpired`.
    """
    result = subprocess.run(
        command,
        input=stdin,
        capture_output=True,
        text=True,
        errors="replace",
        cwd=cwd,
        env=make_environment(env),
        timeout=timeout,
        check=False,
    )
    if status is not None and result.returncode != status:
        command_line = " ".join(str(word)[:200] for word in command)
        raise AssertionError(
            f"{command_line}\nexited with {result.returncode}, expected {status}:\n"
            f"{result.stderr[:4000] or result.stdout[-4000:]}"
        )
    return result


@cache
def get_clang_command() -> list[str]:
    """Returns a Clang command with the default GCC's standard library, not Debian's older one."""
    crt_object = Path(run("g++", "-print-file-name=crtbegin.o").stdout.strip())
    return ["clang++-22", f"--gcc-install-dir={crt_object.parent}"]


def get_option_flags(*arguments: str | Path) -> list[str]:
    """Returns `get_flags` for one device, without its target and the element type guards."""
    guards = ("--iree-input-demote-f64", "--iree-hal-preprocess-", "--iree-flow-inline-constants-")
    return [flag for flag in get_flags(*arguments)[1:] if not flag.startswith(guards)]


def get_flags(*arguments: str | Path) -> list[str]:
    """Returns the arguments that a shell gets from an unquoted `$(halcfg flags ...)`."""
    return run(HALCFG, "flags", *arguments).stdout.split()
