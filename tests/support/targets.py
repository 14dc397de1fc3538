"""Obtains targets from stock IREE and from halcfg, and normalizes them for comparison."""

import json
import re
from functools import cache
from typing import Any

from support.tools import HALCFG, IREE_OPT, run

LOCAL_BACKEND_FLAG = "--iree-hal-local-target-device-backends="

AMD_GPUS = """gfx908 cdna1 mi100 gfx90a cdna2 mi210 mi250 mi250x gfx942 mi300a mi300x mi308x mi325x
gfx950 mi350x mi355x gfx1100 rx7900xtx rx7900xt w7900 w7800 gfx1101 rx7800xt rx7700xt v710 w7700
gfx1103 phoenix gfx1150 strix-point gfx1151 strix-halo gfx1200 rx9060xt gfx1201 rx9070xt rx9070
r9700 gfx1250 cdna5 mi455x"""
NVIDIA_GPUS = """sm_60 pascal sm_61 sm_62 sm_70 volta sm_72 sm_75 turing sm_80 ampere a100
sm_86 rtx3070 rtx3070ti rtx3080 rtx3080ti rtx3090 rtx3090ti sm_87 sm_89 ada rtx4060 rtx4070
rtx4080 rtx4090 sm_120 sm_121"""
VULKAN_ONLY_GPUS = """cdna3 cdna4 rdna1 rdna2 rdna3 rdna4 gfx1102 gfx1010 gfx1011 gfx1012
gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 valhall valhall1 valhall2
valhall3 valhall4 arm5gen mali-g57 mali-g77 mali-g78 mali-g310 mali-g510 mali-g710 mali-g615
mali-g715 mali-g720 mali-g725 mali-g1 adreno adreno-618 adreno-642l
adreno-640 adreno-650 adreno-660 adreno-730 adreno-740 adreno-750 adreno-830
videocore_vii llvmpipe vp_android_baseline_2022"""

# A fleet of twelve devices, which needs five modules.
FLEET_DEVICES = [
    "znver2",
    "znver3",
    "icelake-server",
    "raspberry-pi-4",
    "raspberry-pi-5",
    "graviton2",
    "mali-g715",
    "adreno-740",
    "a100",
    "h100",
    "mi300x",
    "rx7900xtx",
]
GPUS = [
    (prefix + name, device, f"--iree-{flag}-target={name}")
    for prefix, device, flag, names in [
        ("", "hip", "rocm", AMD_GPUS),
        ("amdgpu-", "amdgpu", "rocm", AMD_GPUS),
        ("", "cuda", "cuda", NVIDIA_GPUS),
        ("", "vulkan", "vulkan", VULKAN_ONLY_GPUS),
        ("vulkan-", "vulkan", "vulkan", f"{AMD_GPUS} {NVIDIA_GPUS} {VULKAN_ONLY_GPUS}"),
    ]
    for name in names.split()
]

# Values in which the catalogue differs from IREE. An MI250 or MI250X device is one of two dies.
SINGLE_DIE_OVERRIDES = {"memory_bandwidth_tbps": 1.6}
CHIP_OVERRIDES: dict[str, dict[str, float]] = {
    "mi250": {
        **SINGLE_DIE_OVERRIDES,
        "wgp_count": 104,
        "fp16": 181.05,
        "fp32": 45.25,
        "int8": 181.05,
    },
    "mi250x": {
        **SINGLE_DIE_OVERRIDES,
        "wgp_count": 110,
        "fp16": 191.5,
        "fp32": 47.85,
        "int8": 191.5,
    },
    "mi325x": {"memory_bandwidth_tbps": 6.0},
}
# Features that a CPU's architecture version implies or its chip reports, and IREE's list omits.
OMITTED_FEATURES = {
    **dict.fromkeys(["ampere1c", "fujitsu-monaka", "olympus"], "bf16 dotprod i8mm lse"),
    **dict.fromkeys(["c1-nano", "c1-premium", "c1-pro", "c1-ultra"], "i8mm lse"),
    "cortex-a320": "bf16 i8mm",
    "oryon-1": "fp16fml fullfp16",
    "saphira": "dotprod",
}
# Features that a chip does not report, and the architecture versions that need them.
UNREPORTED_FEATURES = {
    "ampere1a": "mte",
    "carmel": "rdm v8.2a",
    "gb10": "mte",
    "grace": "mte pauth rand v9a",
    "oryon-1": "v8.6a",
}


@cache
def list_profiles() -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = json.loads(run(HALCFG, "list", "--format=json").stdout)
    return rows


def show_device(name: str, *arguments: str) -> dict[str, Any]:
    device: dict[str, Any] = json.loads(
        run(HALCFG, "show", name, "--format=json", *arguments).stdout
    )
    return device


def make_cpu_flags(triple: str, cpu: str) -> list[str]:
    return [
        "--iree-hal-target-device=local",
        f"{LOCAL_BACKEND_FLAG}llvm-cpu",
        f"--iree-llvmcpu-target-triple={triple}",
        f"--iree-llvmcpu-target-cpu={cpu}",
    ]


def _get_global_value(module: str, *flags: str) -> str:
    output = run(IREE_OPT, "--mlir-print-local-scope", *flags, stdin=module).stdout
    return re.findall(r"util\.global private @\w+ = (.*)", output)[0]  # type: ignore[no-any-return]


def get_iree_target(flags: list[str]) -> str:
    """Returns IREE's target for `flags`, of which the first selects the device."""
    device = flags[0].removeprefix("--iree-hal-target-device=")
    pipeline = f"--iree-hal-device-assignment-pipeline=target-devices={device}"
    return _get_global_value("", pipeline, *flags[1:])


def get_halcfg_target(name: str) -> str:
    """Returns halcfg's target for `name`, parsed and printed by IREE."""
    return _get_global_value(f"util.global private @d = {run(HALCFG, 'show', name).stdout}")


def get_effective_features(target: str) -> set[str]:
    """Returns the enabled CPU features of `target`. A later sign overrides an earlier one."""
    features = re.findall(r'cpu_features = "(.*?)"', target)[0].split(",")
    signs = {feature[1:]: feature[0] for feature in features if feature}
    return {name for name, sign in signs.items() if sign == "+"}


def get_corrected_features(target: str, cpu: str) -> set[str]:
    """Returns the features of IREE's `target` for `cpu`, with the catalogue's corrections."""
    features = get_effective_features(target) | set(OMITTED_FEATURES.get(cpu, "").split())
    return features - set(UNREPORTED_FEATURES.get(cpu, "").split())


def strip_features(target: str) -> str:
    return re.sub(r'cpu_features = ".*?"', "", target)


def _replace_value(target: str, key: str, value: object) -> str:
    return re.sub(rf"\b{key} = (\[.*?\]|[^,> ]+)", f"{key} = {value}", target)


def _apply_vulkan_corrections(target: str, name: str) -> str:
    is_nvidia, is_radeon = name in NVIDIA_GPUS.split(), "[32, 64]" in target
    if is_nvidia:
        target = _replace_value(target, "max_workgroup_sizes", [1024, 1024, 64])
        target = _replace_value(target, "max_workgroup_memory_bytes", 49_152)
    if is_radeon:
        target = _replace_value(target, "max_workgroup_counts", [65_535] * 3)
        target = _replace_value(target, "max_workgroup_memory_bytes", 32_768)
        # IREE assumes the smaller of two subgroup sizes, but kernels run with the default size.
        if re.match("rdna[12]|gfx10", name):
            target = re.sub(r"subgroup = +shuffle\|arithmetic", "subgroup = none", target)
        else:
            target = target.replace("[32, 64]", "[64]")
    if is_nvidia or is_radeon:
        target = _replace_value(
            target, "mma", f"[{', '.join(re.findall(r'<[A-Z0-9_]+_16x16x16_F16>', target))}]"
        )
    if re.match("sm_6|pascal", name):
        target = target.replace("|fp16", "")
    if re.fullmatch(r"valhall[12]?|mali-g(57|77|78)|adreno-([56].*|710)", name):
        target = target.replace("spirv:v1.6", "spirv:v1.3")
        target = re.sub(r"dot = +dp4xi8toi32, ", "", target)
    if 'arch = "arm5gen"' in target:
        target = target.replace("fp64|", "")
    if name in {"sm_75", "turing"}:
        target = re.sub(r"\bmma = \[.*?\], ", "", target)
    return target


def apply_corrections(expected: str, name: str, device: str) -> str:
    """Applies the corrections of docs/catalogue.md to IREE's target for the GPU `name`."""
    name = name.removeprefix(f"{device}-")
    if 'arch = "sm_7' in expected:
        expected = re.sub(r"<NV_MMA_SYNC_\w+>, ", "", expected)
    if 'arch = "sm_86"' in expected:
        expected = expected.replace("166912", str(99 * 1024))
    if 'arch = "sm_121"' in expected:
        fp8 = "".join(f"<NV_MMA_SYNC_F32_16x8x32_{kind}>, " for kind in ("F8E4M3FN", "F8E5M2"))
        expected = re.sub(r"(?<=<NV_MMA_SYNC_F32_16x8x16_BF16>, )", fp8, expected)
    for key, value in CHIP_OVERRIDES.get(name, {}).items():
        expected = _replace_value(expected, key, value if key == "wgp_count" else f"{value:e}")
    return _apply_vulkan_corrections(expected, name) if device == "vulkan" else expected
