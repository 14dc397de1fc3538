"""For each name that IREE knows, halcfg's target equals IREE's in every attribute."""

import json
import platform
import re
import tomllib

import pytest

from support.targets import (
    GPUS,
    LOCAL_BACKEND_FLAG,
    apply_corrections,
    get_corrected_features,
    get_effective_features,
    get_halcfg_target,
    get_iree_target,
    list_profiles,
    make_cpu_flags,
    show_device,
    strip_features,
)
from support.tools import HALCFG, IREE_OPT, ROOT, run

pytestmark = pytest.mark.usefixtures("require_iree")


@pytest.mark.parametrize(("name", "device", "flag"), GPUS, ids=[gpu[0] for gpu in GPUS])
def test_gpu_target_matches_iree(name, device, flag):
    expected = get_iree_target([f"--iree-hal-target-device={device}", flag])
    assert get_halcfg_target(name) == apply_corrections(expected, name, device)


@pytest.mark.parametrize("name", ["vulkan", "cuda", "metal"])
def test_default_gpu_target_matches_iree(name):
    assert get_halcfg_target(name) == get_iree_target([f"--iree-hal-target-device={name}"])


@pytest.mark.parametrize("name", ["vmvx", "vmvx-inline"])
def test_vmvx_target_matches_iree(name):
    assert get_halcfg_target(name) == get_iree_target(
        ["--iree-hal-target-device=local", LOCAL_BACKEND_FLAG + name]
    )


def list_iree_cpus(triple):
    pipeline = "--iree-hal-device-assignment-pipeline=target-devices=local"
    errors = run(IREE_OPT, pipeline, *make_cpu_flags(triple, "?")[1:], status=None).stderr
    return re.findall(r"accepted CPUs: (.*)", errors)[0].split(", ")


def list_llvm_cpus(triple):
    listing = run("llc-22", f"-mtriple={triple}", "-mcpu=help", status=None).stderr
    return re.findall(r"Select the (\S+) processor", listing)


@pytest.mark.parametrize(("triple", "count"), [("x86_64", 74), ("aarch64", 98), ("riscv64", 26)])
def test_cpu_targets_match_iree(triple, count):
    cpus = sorted(set(list_iree_cpus(triple)) & set(list_llvm_cpus(triple)))
    assert len(cpus) == count
    actual, expected = {}, {}
    for cpu in cpus:
        name = triple if cpu == "generic" else cpu
        flags = make_cpu_flags(triple, cpu)
        if triple == "riscv64":  # IREE does not derive the ABI.
            flags.append(
                "--iree-llvmcpu-target-abi=" + show_device(name)["executable"]["target_abi"]
            )
        halcfg_target, iree_target = get_halcfg_target(name), get_iree_target(flags)
        actual[cpu] = (strip_features(halcfg_target), sorted(get_effective_features(halcfg_target)))
        expected[cpu] = (
            strip_features(iree_target),
            sorted(get_corrected_features(iree_target, cpu)),
        )
    assert actual == expected


def test_host_target_matches_iree():
    actual, expected = (
        get_halcfg_target("host"),
        get_iree_target(make_cpu_flags(platform.machine(), "host")),
    )
    assert get_effective_features(actual) == get_effective_features(expected)
    assert strip_features(actual) == strip_features(expected)


def test_no_named_hardware_extends_a_default():
    parents = {parent for row in list_profiles() for parent in row["extends"]}
    assert not parents & {"vmvx", "vulkan", "cuda", "metal"}


def test_cuda_profiles_have_the_backends_shared_memory():
    backend = tomllib.loads((ROOT / "configs/backends/cuda.toml").read_text())["backend"]["cuda"]
    names = {row["name"] for row in json.loads(run(HALCFG, "list", "--format=json").stdout)}
    for version, size in backend["at_load"]["workgroup_memory"].items():
        if f"sm_{version}" in names:
            assert f"memory_bytes = {size}," in run(HALCFG, "show", f"sm_{version}").stdout


def test_every_profile_has_a_description():
    """Without a description, `list` prints only the profile's parents."""
    for path in sorted((ROOT / "configs").glob("*.toml")):
        tables = tomllib.loads(path.read_text())
        for kind in ("device", "machine", "fleet"):
            for name, table in tables.get(kind, {}).items():
                assert table.get("abstract") or table.get("description"), name


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("intel", "alderlake sapphirerapids arc-b580 iris-xe"),
        ("xeon", "cascadelake icelake-server aws-c7i"),
        ("epyc", "znver1 znver5 aws-c7a"),
        ("zen", "znver3"),
        ("pixel", "google-tensor-g1 google-tensor-g3"),
        ("nvidia", "a100 a10g vulkan-rtx4070 aws-g5"),
        ("radeon", "rx7900xtx amdgpu-rx9070 rdna2"),
        ("qualcomm", "adreno-740 snapdragon-8-gen-3"),
    ],
)
def test_list_finds_vendors_and_products(query, names):
    listed_names = {line.split()[0] for line in run(HALCFG, "list", query).stdout.splitlines()}
    assert listed_names >= set(names.split())
