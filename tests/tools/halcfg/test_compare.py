"""Tests `diff`, `fits` and `baseline`.

tests/model/compatibility checks their algebraic properties, and tests/tools/import/test_hardware.py
runs the code.
"""

import json
import tomllib

import pytest

from support.tools import HALCFG, run

PROFILES = """
[device]
masked = { extends = "znver3", executable.cpu_features = ["-mwaitx", "-rdpru"] }
no-sse41 = { extends = "haswell", executable.cpu_features = ["-sse4.1"] }
no-neon = { extends = "aarch64", executable.cpu_features = ["-neon"] }
linux.extends = "x86-64"
linux.executable = { target_triple = "x86_64-linux-gnu", link_embedded = false }
musl = { extends = "linux", executable.target_triple = "x86_64-linux-musl" }
soft-float = { extends = "rv64gc", executable.target_abi = "lp64" }
v128 = { extends = "rv64gc", executable.cpu_features = ["+v"] }
v512 = { extends = "v128", executable.cpu_features = ["+zvl512b"] }
future = { extends = "x86-64", executable.cpu = { unchecked = "znver9" } }
extra = { extends = "x86-64", executable.extra.novel = true }
sm_90a = { extends = "sm_90", executable.gpu.arch = "sm_90a" }
sm_100f = { extends = "sm_100", executable.gpu.arch = "sm_100f" }
sm_103a = { extends = "sm_103", executable.gpu.arch = "sm_103a" }
new-ptx = { extends = "sm_80", executable.gpu.features = "+ptx87" }
old-driver = { extends = "sm_90", driver.version = 550 }
arm-tested.bundle = ["aarch64-i8mm", "aarch64-dotprod"]
arm5gen-fp64 = { extends = "arm5gen", executable.gpu.wgp.compute = ["fp64", "int32"] }
xnack-on = { extends = "gfx942", executable.gpu.features = "+xnack" }
xnack-off = { extends = "gfx942", executable.gpu.features = "-xnack" }
amdgpu-xnack = { extends = ["xnack-on", "via-amdgpu"] }
ios = { extends = "metal", options.metal-target-platform = "ios" }
instinct.bundle = ["amdgpu-gfx90a", "amdgpu-gfx942"]
nvidia.bundle = ["sm_60", "sm_86"]
modern.bundle = ["x86-64-v3", "x86-64-v4"]
anywhere.select = ["sm_80", "vulkan", "x86-64"]

[machine.box]
devices = { cpu = "znver3", gpu = "llvmpipe" }
"""


@pytest.fixture
def run_halcfg(write_file):
    path = write_file(PROFILES)
    return lambda command, *arguments, **options: run(
        HALCFG, command, "--config", path, *arguments, **options
    )


@pytest.mark.parametrize(
    ("code", "host"),
    [
        ("x86-64-v3", "znver3"),  # LLVM lists cmov for only one of them.
        ("znver3", "masked"),
        ("aarch64", "cortex-a53"),
        ("cortex-a76", "neoverse-n1"),
        ("x86-64", "linux"),
        ("v128", "v512"),
        ("vmvx", "cortex-m4"),
        ("sm_80", "h100"),
        ("sm_120", "sm_121"),
        ("sm_100f", "sm_103a"),
        ("gfx942", "xnack-on"),
        ("mi300x", "mi308x"),
        ("amdgpu-gfx942", "amdgpu-xnack"),
        ("vulkan", "llvmpipe"),
        ("x86-64-v3", "box"),
        ("vulkan", "box"),
        ("box", "box"),
    ],
)
def test_fits(run_halcfg, code, host):
    assert run_halcfg("fits", code, host).stdout == f"yes: code for {code} runs on {host}\n"


@pytest.mark.parametrize(
    ("code", "host", "answer", "reasons"),
    [
        ("x86-64", "cortex-a53", "no", ["architecture: x86-64 needs x86_64"]),
        ("x86-64-v4", "znver3", "no", ["CPU features: znver3 lacks avx512bw, avx512cd"]),
        ("x86-64-v3", "no-sse41", "no", ["avx, avx2"]),
        ("aarch64", "no-neon", "no", ["lacks neon"]),
        ("neoverse-n2", "snapdragon-8-gen-1", "no", ["sve, "]),
        ("rv64gc", "soft-float", "no", ["target_abi: rv64gc needs lp64d"]),
        ("v512", "v128", "no", ["vector length: v512 needs zvl512b, and v128 has zvl128b"]),
        ("linux", "x86-64", "unknown", ["format: linux needs system-elf-x86_64"]),
        ("linux", "musl", "unknown", ["system: "]),
        ("future", "znver5", "unknown", ["the features of znver9 are unknown"]),
        ("x86-64-v3", "future", "unknown", ["future lacks avx"]),
        ("extra", "x86-64", "unknown", ["extra: "]),
        ("cortex-m4", "cortex-m55", "unknown", ["armv7em"]),
        ("x86-64", "vmvx", "unknown", ["backend: "]),
        ("sm_89", "sm_75", "no", ["compute capability: ", "+ptx84", "memory_bytes", "_BF16"]),
        ("a100", "rtx3090", "no", ["needs 166912, and rtx3090 has 101376"]),
        ("sm_90a", "sm_100", "no", ["compute capability: "]),
        ("sm_90a", "sm_90", "unknown", ["later GPUs"]),
        ("new-ptx", "sm_90", "unknown", ["needs +ptx87, and sm_90 has +ptx84", "its driver may"]),
        ("new-ptx", "old-driver", "no", ["needs +ptx87, and old-driver has driver 550"]),
        ("vulkan", "adreno-505", "unknown", ["driver: ", "lack Vulkan 1.3"]),
        ("adreno-710", "adreno-710", "unknown", ["driver: "]),
        ("arm5gen-fp64", "mali-g720", "no", ["lacks fp64"]),
        ("gfx90a", "gfx942", "no", ["gpu.arch: gfx90a needs gfx90a"]),
        ("xnack-on", "xnack-off", "no", ["needs +xnack, and xnack-off has -xnack"]),
        ("xnack-on", "gfx942", "unknown", ["does not state"]),
        ("mi300x", "amdgpu-mi300x", "no", ["runtime device: "]),
        ("adreno", "vulkan", "no", ["spirv:v1.6", "fp16", "b16", "shuffle", "max_workgroup_sizes"]),
        (
            "valhall1",
            "llvmpipe",
            "no",
            ["subgroup_size_choices: valhall1 needs [16], and llvmpipe has [8]"],
        ),
        ("ios", "metal", "no", ["platform: "]),
        ("sm_80", "box", "no", ["the machine has no cuda"]),
        ("modern", "nehalem", "no", ["nehalem lacks avx"]),
        ("x86-64-v3", "x86-64-fat", "no", ["x86-64 lacks avx"]),
    ],
)
def test_every_reason_is_reported(run_halcfg, code, host, answer, reasons):
    text = run_halcfg("fits", code, host, status=1).stdout
    assert text.startswith(f"{answer}: ")
    assert [reason for reason in reasons if reason not in text] == []
    result = json.loads(run_halcfg("fits", code, host, "--format=json", status=1).stdout)
    assert (result["fits"], result["answer"]) == (False, answer)
    assert len(result["reasons"]) == len(text.splitlines()) - 1


@pytest.mark.parametrize(
    ("code", "host", "variant"),
    [
        ("x86-64-fat", "nehalem", "x86-64"),
        ("x86-64-fat", "znver3", "x86-64-v3"),
        ("modern", "znver4", "x86-64-v4"),
        ("aarch64-fat", "oryon-1", "aarch64-i8mm"),
        ("arm-tested", "snapdragon-8-elite", "aarch64-i8mm"),
        ("instinct", "amdgpu-mi300x", "amdgpu-gfx942"),
        ("nvidia", "t4", "sm_60"),
        ("nvidia", "rtx4090", "sm_86"),
        ("anywhere", "haswell", "x86-64"),
        ("anywhere", "box", "vulkan"),
    ],
)
def test_variant_is_named(run_halcfg, code, host, variant):
    result = json.loads(run_halcfg("fits", code, host, "--format=json").stdout)
    assert [selection["variant"] for selection in result["picks"]] == [variant]


def test_runtime_without_cpu_features_needs_an_unconditional_variant(run_halcfg):
    text = run_halcfg("fits", "arm-tested", "oryon-1", status=1).stdout
    assert text.startswith("unknown: ") and "may report none" in text


def test_select_skips_a_device_that_fails_its_conditions(run_halcfg, write_file):
    machine = write_file('[machine.box.devices]\ngpu = "t4"\ncpu = "znver3"', "box.toml")
    assert (
        "znver3 picks x86-64" in run_halcfg("fits", "anywhere", "box", f"--config={machine}").stdout
    )
    assert "picks" not in run_halcfg("fits", "anywhere", "t4", status=1).stdout


def test_diff_lists_individual_features(run_halcfg):
    assert run_halcfg("diff", "znver3", "masked").stdout == (
        "--- znver3\n+++ masked\nexecutable.cpu_features\n  - mwaitx\n  - rdpru\n"
    )
    assert run_halcfg("diff", "h100", "sm_90").stdout == ""


def test_diff_as_json(run_halcfg):
    def get_differences(a, b):
        result = json.loads(run_halcfg("diff", a, b, "--format=json").stdout)
        return {difference.pop("path"): difference for difference in result["differences"]}

    gpus = get_differences("sm_75", "sm_80")
    assert "NV_MMA_SYNC_F32_16x8x16_BF16" in gpus["executable.gpu.wgp.mma"]["only_b"]
    assert gpus["executable.gpu.arch"] == {"a": "sm_75", "b": "sm_80", "only_a": [], "only_b": []}
    assert get_differences("x86-64-v3", "znver3")["executable.cpu_features"]["only_a"] == []
    assert get_differences("x86-64-fat", "modern")["bundle"]["only_a"] == ["x86-64"]
    assert get_differences("x86-64", "vulkan")["executable.gpu.arch"]["a"] is None


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ("haswell znver3", {"extends": "haswell"}),
        ("x86-64-fat", {"extends": "x86-64"}),
        ("cortex-a76 raspberry-pi-4", {"extends": "raspberry-pi-4"}),
        ("vmvx x86-64 aarch64", {"extends": "vmvx"}),
        ("linux x86-64-v2", {"extends": "x86-64"}),
        ("mi300x mi325x", {"extends": "gfx942"}),
        ("xnack-on xnack-off", {"extends": "gfx942"}),
        ("amdgpu-xnack amdgpu-mi300a", {"extends": "amdgpu-gfx942"}),
        (
            "a100 rtx4090",
            {
                "extends": "sm_80",
                "executable": {"gpu": {"wgp": {"max_workgroup_memory_bytes": 101376}}},
            },
        ),
    ],
)
def test_baseline(run_halcfg, inputs, expected):
    text = run_halcfg("baseline", *inputs.split(), "--name", "fleet").stdout
    assert tomllib.loads(text)["device"] == {"fleet": expected}


def test_baseline_of_different_cpus_extends_a_generic_profile(run_halcfg):
    text = run_halcfg("baseline", "skylake-avx512", "znver3", "--name", "fleet").stdout
    fleet = tomllib.loads(text)["device"]["fleet"]
    assert fleet["extends"] == "x86-64-v3"
    assert {"+adx", "+aes"} <= set(fleet["executable"]["cpu_features"])


def test_baseline_without_a_common_subgroup_size_has_no_subgroup_operations(run_halcfg):
    text = run_halcfg("baseline", "valhall1", "adreno", "--name", "fleet").stdout
    assert tomllib.loads(text)["device"]["fleet"]["executable"]["gpu"]["wgp"]["subgroup"] == []


@pytest.mark.parametrize(
    ("inputs", "reason"),
    [
        ("x86-64 aarch64", "architecture"),
        ("sm_80 gfx942", "runtime device"),
        ("gfx90a gfx942", "gpu.arch"),
        ("rv64gc soft-float", "target_abi"),
    ],
)
def test_no_baseline(run_halcfg, inputs, reason):
    result = run_halcfg("baseline", *inputs.split(), "--name", "fleet", status=1)
    assert f"there is no baseline: {reason}" in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("command", [["diff"], ["fits"], ["baseline", "--name=x"]])
def test_both_unknown_names_are_reported(command):
    errors = run(HALCFG, *command, "zenver3", "rtx-4090", status=1).stderr
    assert '"znver3"?' in errors
    assert '"rtx4090"?' in errors


def test_name_must_be_a_valid_alias():
    assert "--name takes" in run(HALCFG, "baseline", "znver3", "--name", 'a"]', status=2).stderr


@pytest.mark.parametrize(
    ("keys", "difference"),
    [
        ("config = {}, options = {}, executable.extra = {}", []),
        ("config.a = {}", ["config.a"]),
        ("executable.extra.a = {}", ["executable.extra.a"]),
    ],
)
def test_empty_table_differs_where_it_is_printed(write_file, keys, difference):
    path = write_file(f'device.d = {{ extends = "vmvx", {keys} }}')
    lines = run(HALCFG, "diff", "d", "vmvx", f"--config={path}").stdout.splitlines()
    assert [line for line in lines if line[0].isalpha()] == difference
