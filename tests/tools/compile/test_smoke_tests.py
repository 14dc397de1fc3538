"""Tests `check --iree` on one profile of each kind. The full catalogue is too slow for CI."""

import shutil

import pytest

from support.targets import list_profiles
from support.tools import HALCFG, IREE_COMPILE, get_flags, run

pytestmark = pytest.mark.usefixtures("require_iree")


def run_smoke_tests(tmp_path, text, *arguments, status=0):
    path = tmp_path / "my.toml"
    path.write_text(text)
    return run(HALCFG, "check", "--iree", path, *arguments, status=status, cwd=tmp_path)


@pytest.mark.parametrize(
    "name",
    [
        "vmvx",
        "x86-64-v3",
        "cortex-m4",
        "wasm32",
        "llvmpipe",
        "vulkan-rtx4090",
        "t4",
        "h100",
        "gfx1201",
    ],
)
def test_shipped_profile_passes(name, tmp_path):
    assert "[1/1] x: ok" in run_smoke_tests(tmp_path, f'device.x.extends = "{name}"').stderr


def test_failure_names_the_kernel_and_the_cause(tmp_path):
    errors = run_smoke_tests(
        tmp_path, 'device.x = { extends = "wasm32", skip_trials = "matmul-*" }', status=1
    )
    assert 'my.toml:1:8: error: IREE cannot compile softmax for "x"' in errors.stderr
    assert "fmaxf" in errors.stderr


def test_static_library_is_tested_without_being_written(tmp_path):
    static = 'executable = { format = "static", static_library_output = "kernels.o" }'
    assert (
        "x: ok\n"
        in run_smoke_tests(tmp_path, f'[device.x]\nextends = "cortex-m4"\n{static}').stderr
    )
    assert [path.name for path in tmp_path.iterdir()] == ["my.toml"]


def test_missing_compiler_is_an_error(tmp_path):
    result = run_smoke_tests(
        tmp_path, 'device.x.extends = "vmvx"', "--iree-compile=./absent", status=1
    )
    assert "cannot run ./absent" in result.stderr


def test_known_limits_are_in_the_descriptions():
    descriptions = {row["name"]: row["description"] for row in list_profiles()}
    assert "IREE cannot compile softmax" in descriptions["cortex-m4"]
    assert "IREE cannot compile matmul-bf16" in descriptions["vulkan-mi300x"]
    assert "Untested" in descriptions["webgpu"]
    assert "cannot" not in descriptions["sifive-u74"]


@pytest.mark.parametrize("arch", ["sm_75", "sm_90", "sm_100", "sm_103", "sm_110"])
def test_ptxas_accepts(arch, tmp_path):
    a, c = "tensor<128x128xf16>", "tensor<128x128xf32>"
    module = f"""func.func @f(%a: {a}, %c: {c}) -> {c} {{
      %d = linalg.matmul ins(%a, %a : {a}, {a}) outs(%c : {c}) -> {c}
      return %d : {c}
    }}"""
    dump = f"--iree-hal-dump-executable-binaries-to={tmp_path}"
    run(IREE_COMPILE, "-", *get_flags(arch), dump, "-o", "/dev/null", stdin=module)
    ptx = next(tmp_path.glob("*.ptx"))
    assert f".target {arch}" in ptx.read_text()

    ptxas = shutil.which("ptxas")
    if not ptxas:
        pytest.skip("the CUDA toolkit is not installed")
    run(ptxas, f"-arch={arch}", ptx, "-o", tmp_path / "kernel.cubin")


@pytest.mark.parametrize(
    "text",
    [
        'device.x.bundle = ["x86-64", "x86-64-v3"]',
        'machine.x.devices = { a = "vmvx", b = "vulkan" }',
    ],
)
def test_bundles_and_machines_are_tested(text, tmp_path):
    assert "[1/1] x: ok" in run_smoke_tests(tmp_path, text).stderr


def test_machine_is_tested_with_its_own_options(tmp_path):
    text = 'machine.x = { devices.a = "vulkan", options.input-demote-f32-to-f16 = true }'
    assert "16-bit elements" in run_smoke_tests(tmp_path, text, status=1).stderr
