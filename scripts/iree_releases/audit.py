"""Checks every profile of the catalogue against each release."""

import json
import os
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

from iree_releases.differences import add_implied_features
from iree_releases.installed import (
    KERNEL,
    Release,
    get_cpu_target,
    get_interpreter_target,
    get_release_target,
)
from support.targets import (
    GPUS,
    apply_corrections,
    get_corrected_features,
    get_effective_features,
    list_profiles,
    strip_features,
)
from support.tools import HALCFG, run

GPU_FLAGS = {name: (device, flag) for name, device, flag in GPUS}
# Some cores have no floating point.
INTEGER_KERNEL = KERNEL.replace("f32", "i32").replace("mulf", "addi")


def get_reference_target(release: Release, name: str, device_json: str) -> str:
    """Returns the corrected target that the flags of `release` give for `name`, or ""."""
    executable = json.loads(device_json).get("executable", {})
    triple = executable.get("target_triple", "").split("-")[0]
    if name in GPU_FLAGS:
        return apply_corrections(
            get_release_target(release, *GPU_FLAGS[name]), name, GPU_FLAGS[name][0]
        )
    if name in {"vulkan", "cuda", "metal"}:
        return get_release_target(release, name)
    if name in {"vmvx", "vmvx-inline"}:
        return get_interpreter_target(release, name)
    if executable.get("cpu") == name and triple in {"x86_64", "aarch64", "riscv64"}:
        abi = executable.get("target_abi")
        return get_cpu_target(
            release, triple, name, *[f"--iree-llvmcpu-target-abi={abi}"][: bool(abi)]
        )
    return ""


def are_equivalent(halcfg_target: str, iree_target: str, architecture: str) -> bool:
    """Returns whether the targets are equal, except for the corrections of docs/releases.md."""
    if '"amdgpu"' in iree_target:
        return halcfg_target == re.sub(r'("rocm", )".*?"(.*arch = (".*?"))', r"\1\3\2", iree_target)
    if '"vulkan"' in iree_target:
        return re.sub(r'arch = ".*?"', "", halcfg_target) == re.sub(
            r'arch = ".*?"', "", iree_target
        )
    if "cpu_features" not in iree_target or "cpu_features" not in halcfg_target:
        return halcfg_target == iree_target
    cpu = re.findall(r'cpu = "(.*?)"', iree_target)[0]
    halcfg_features, iree_features = (
        get_effective_features(halcfg_target),
        get_corrected_features(iree_target, cpu),
    )
    return strip_features(halcfg_target) == strip_features(iree_target) and (
        iree_features <= halcfg_features <= add_implied_features(architecture, iree_features)
    )


@cache
def audit_profile(release: Release, name: str, always_compiles: bool = False) -> str:
    """Returns `equal`, `compiles`, `refused` (needs a later release), or a failure message."""
    option = f"--iree-release={release.version}"
    show_output = run(HALCFG, "show", name, "--format=json", option, status=None)
    if show_output.returncode:
        return "refused" if "needs IREE" in show_output.stderr else show_output.stderr
    if iree_target := get_reference_target(release, name, show_output.stdout):
        halcfg_target = release.normalize_target(run(HALCFG, "show", name, option).stdout)
        if not are_equivalent(
            halcfg_target, iree_target, "".join(re.findall(r'triple = "(\w+)', iree_target))
        ):
            return f"differs:\n  {halcfg_target}\n  {iree_target}"
    if not iree_target or always_compiles:
        compiler = f"--iree-compile={release.get_program_path('iree-compile')}"
        result = run(
            HALCFG,
            "compile",
            "-",
            "-t",
            name,
            "-o",
            "/dev/null",
            compiler,
            stdin=INTEGER_KERNEL,
            status=None,
        )
        if result.returncode or "not a recognized" in result.stderr:
            return f"fails: {result.stderr[:300]}"
    return "equal" if iree_target else "compiles"


def audit_catalogue(releases: Iterable[Release]) -> bool:
    """Prints the table of docs/tested.md and each failure. IREE's wheels have no WebGPU."""
    names = [row["name"] for row in list_profiles() if row["kind"] != "webgpu"]
    outcomes = ["equal", "compiles", "refused"]
    succeeded = True
    for release in releases:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            verdicts = dict(
                zip(names, pool.map(partial(audit_profile, release), names), strict=True)
            )
        for name, verdict in verdicts.items():
            if verdict not in outcomes:
                succeeded = False
                print(f"{release.version} {name}: {verdict}")
        equal_count, compiled_count, _ = (
            list(verdicts.values()).count(outcome) for outcome in outcomes
        )
        rejected_names = ", ".join(f"`{name}`" for name in names if verdicts[name] == "refused")
        print(
            f"| {release.version} | {equal_count} | {compiled_count} | {rejected_names} |",
            flush=True,
        )
    return succeeded
