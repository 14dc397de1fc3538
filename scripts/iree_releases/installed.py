"""Installs a release of IREE, and queries its flags and targets."""

import os
import re
import sys
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from subprocess import CompletedProcess

from support.targets import LOCAL_BACKEND_FLAG, make_cpu_flags
from support.tools import IREE_COMPILE, ROOT, run

RELEASE_DATA_DIRECTORY = ROOT / "configs/releases"
KERNEL = """func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %b = arith.mulf %a, %a : tensor<4xf32>
  return %b : tensor<4xf32>
}"""


@dataclass(frozen=True)
class Release:
    version: str

    @property
    def number(self) -> tuple[int, ...]:
        return tuple(map(int, self.version.split(".")))

    @property
    def install_directory(self) -> Path:
        return Path(sys.prefix) / "releases" / self.version

    def get_program_path(self, name: str, architecture: str = "") -> Path:
        """Returns the path of the program `name`. The pinned release is in the main environment."""
        is_pinned = self == PINNED
        packages = IREE_COMPILE.parents[3] if is_pinned else self.install_directory
        if architecture:
            packages = (Path(sys.prefix) if is_pinned else self.install_directory) / architecture
        directory = (
            "compiler/_mlir_libs" if name in {"iree-compile", "iree-opt"} else "_runtime_libs"
        )
        return packages / "iree" / directory / name

    def install(self) -> None:
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--upgrade"]
        compiler, runtime = (
            f"iree-base-{part}=={self.version}.*" for part in ("compiler", "runtime")
        )
        if not self.get_program_path("iree-run-module").exists():
            run(*pip, "--target", self.install_directory, compiler, runtime)
        if not self.get_program_path("iree-run-module", "aarch64").exists():
            aarch64_options = ["--platform=manylinux_2_28_aarch64", "--only-binary=:all:"]
            run(*pip, "--target", self.install_directory / "aarch64", *aarch64_options, runtime)

    def run_opt(self, module: str, *flags: str) -> CompletedProcess[str]:
        program = self.get_program_path("iree-opt")
        return run(program, "--mlir-print-local-scope", *flags, stdin=module, status=None)

    def compile_kernel(self, *flags: str) -> CompletedProcess[str]:
        program = self.get_program_path("iree-compile")
        return run(program, "-", "-o", "/dev/null", *flags, stdin=KERNEL, status=None)

    def normalize_target(self, target: str) -> str:
        """Returns `target` as this release prints it, or "" if the release cannot parse it."""
        return _get_global_value(self.run_opt(f"util.global private @d = {target}").stdout)


PINNED = Release(re.findall(r"compiler==(\d+\.\d+)", (ROOT / "requirements.txt").read_text())[0])


def list_known_releases() -> list[Release]:
    """Returns the releases that configs/releases/ describes, oldest first."""
    table = tomllib.loads((RELEASE_DATA_DIRECTORY / "iree-compile.toml").read_text())["releases"][
        "iree-compile"
    ]
    return [Release(version) for version in table["known"]]


def list_tested_releases() -> list[Release]:
    """Returns three releases in CI, and all of them for `./dev test-releases`."""
    return (
        list_known_releases()
        if os.environ.get("HALCFG_RELEASES")
        else [Release("3.7"), Release("3.11"), PINNED]
    )


def _get_global_value(module: str) -> str:
    match = re.search(r"util\.global private @\w+ = (.*)", module)
    return match[1].replace("=  ", "= ") if match else ""


@cache
def get_flag_descriptions(release: Release) -> dict[str, str]:
    """Returns the description of each flag, by its name without --iree-."""
    text = run(release.get_program_path("iree-compile"), "--help-hidden").stdout
    return dict(re.findall(r"^ +--iree-([\w-]+)(?:\[?=<.*?>\]?)? *(?:- )?(.*)", text, re.M))


@cache
def get_release_target(release: Release, device: str, *flags: str) -> str:
    """Returns the target that `release` gives for `flags`, or "" for unknown hardware."""
    if "rocm-target" not in get_flag_descriptions(release):
        flags = tuple(flag.replace("-rocm-", "-hip-") for flag in flags)
    pipeline = f"--iree-hal-device-assignment-pipeline=target-devices={device}"
    target = _get_global_value(release.run_opt("", pipeline, *flags).stdout)
    if device != "local" and "#iree_gpu.target" not in target:
        return ""
    # Some releases name a GPU, but give it a PTX level at which their LLVM aborts.
    if (
        device == "cuda"
        and release.compile_kernel("--iree-hal-target-device=cuda", *flags).returncode
    ):
        return ""
    return target


@cache
def get_llvm_names(release: Release, triple: str) -> tuple[set[str], set[str]]:
    """Returns the CPUs and the features that the release's LLVM has for `triple`, or for `cuda`."""
    flags = [*make_cpu_flags(triple, "generic"), "--iree-llvmcpu-target-cpu-features=+help"]
    if triple == "cuda":
        flags = ["--iree-hal-target-device=cuda", "--iree-cuda-target-features=+help"]
    elif triple == "wasm32":
        flags.append("--iree-llvmcpu-link-embedded=false")
    listing = release.compile_kernel(*flags).stderr
    cpus, features = listing.split("Available features for this target:")[:2]
    entry = re.compile(r"^  (\S+) +- ", re.M)
    return set(entry.findall(cpus)), set(entry.findall(features))


def get_cpu_target(release: Release, triple: str, cpu: str, *flags: str) -> str:
    _, *target_flags = make_cpu_flags(triple, cpu)
    return get_release_target(release, "local", *target_flags, *flags)


def get_interpreter_target(release: Release, backend: str) -> str:
    return get_release_target(release, "local", LOCAL_BACKEND_FLAG + backend)
