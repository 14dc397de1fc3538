"""Subgroup sizes and bundles on Vulkan, on llvmpipe at each of its sizes."""

import re
import zipfile

import pytest

from support.modules import SUM, format_alias, format_module_with_targets, run_on_llvmpipe
from support.tools import HALCFG, IREE_COMPILE, get_flags, run

pytestmark = pytest.mark.usefixtures("require_iree")

SUBGROUP_SIZES = [4, 8, 16]
INPUT_FLAG = "--input=4x64xf32=1"
EXPECTED_OUTPUT = "4xf32=64 64 64 64"
# A profile with two subgroup sizes, like the report of an RDNA GPU.
MULTI_SIZE_PROFILE = (
    'device.d = { extends = "llvmpipe", executable.gpu.wgp.subgroup_size_choices = [4, 8] }'
)


def format_product(element, sample_value):
    type_ = f"tensor<3x3x{element}>"
    return f"""func.func @main(%a: {type_}) -> {type_} {{
      %zero = arith.constant dense<{sample_value * 0}> : {type_}
      %c = linalg.matmul ins(%a, %a : {type_}, {type_}) outs(%zero : {type_}) -> {type_}
      return %c : {type_}
    }}"""


@pytest.mark.parametrize("route", ["spec", "alias", "written"])
def test_module_runs_only_at_its_subgroup_size(compile_module, route):
    target = (
        format_alias("mali-g715") if route == "alias" else run(HALCFG, "show", "mali-g715").stdout
    )
    module = (
        compile_module(SUM, "-t=mali-g715")
        if route == "spec"
        else compile_module(format_module_with_targets(f"[{target}]", SUM))
    )
    assert EXPECTED_OUTPUT in run_on_llvmpipe(module, 16, INPUT_FLAG).stdout
    for size in (4, 8):
        failure = run_on_llvmpipe(module, size, INPUT_FLAG, status=None)
        assert failure.returncode > 0
        assert (
            f"subgroups of {size}, but this module was compiled for subgroups of 16"
            in failure.stderr
        )


def test_profile_with_several_sizes_is_correct_at_every_size(tmp_path, write_file):
    module = tmp_path / "m.vmfb"
    run(
        IREE_COMPILE,
        "-",
        "-o",
        module,
        *get_flags("d", "--config", write_file(MULTI_SIZE_PROFILE)),
        stdin=SUM,
    )
    for size in SUBGROUP_SIZES:
        assert EXPECTED_OUTPUT in run_on_llvmpipe(module, size, INPUT_FLAG).stdout


def test_explicit_target_with_several_sizes_is_correct_at_every_size(compile_module):
    target = run(HALCFG, "show", "llvmpipe").stdout.replace("[8]", "[4, 8]")
    module = compile_module(format_module_with_targets(f"[{target}]", SUM))
    for size in SUBGROUP_SIZES:
        assert EXPECTED_OUTPUT in run_on_llvmpipe(module, size, INPUT_FLAG).stdout


@pytest.mark.parametrize("size", SUBGROUP_SIZES)
def test_fat_module_selects_the_variant_of_the_subgroup_size(compile_module, size):
    module = compile_module(SUM, "-t=vulkan-fat")
    assert EXPECTED_OUTPUT in run_on_llvmpipe(module, size, INPUT_FLAG).stdout

    # The module must still run after the code of every other variant is zeroed.
    data = bytearray(module.read_bytes())
    with zipfile.ZipFile(module) as archive:
        other_binaries = [
            archive.read(name)
            for name in archive.namelist()
            if "vulkan_spirv" in name and not re.search(rf"subgroup_{size}\b", name)
        ]
    assert len(other_binaries) >= 5
    for code in other_binaries:
        data[data.index(code) : data.index(code) + len(code)] = bytes(len(code))
    module.write_bytes(data)
    assert EXPECTED_OUTPUT in run_on_llvmpipe(module, size, INPUT_FLAG).stdout


def test_variant_beyond_the_device_limits_is_not_loaded(compile_module, write_file):
    """llvmpipe has 1,024 threads per workgroup, so it cannot run the member."""
    config = write_file(
        '[device]\nd.bundle = ["huge"]\n'
        'huge.extends = "vulkan-fp16-int8"\n'
        "huge.executable.gpu.wgp.max_thread_count_per_workgroup = 2048"
    )
    failure = run_on_llvmpipe(
        compile_module(SUM, "-t=d", f"--config={config}"), 8, INPUT_FLAG, status=None
    )
    assert re.search("does not support any variant.*huge", failure.stderr)


def test_select_falls_back_to_the_cpu_at_another_size(compile_module):
    module = compile_module(SUM, "-t=mali-g715,x86-64")
    assert (
        EXPECTED_OUTPUT in run_on_llvmpipe(module, 8, INPUT_FLAG, extra_driver="local-sync").stdout
    )
    assert "not found" in run_on_llvmpipe(module, 8, INPUT_FLAG, status=None).stderr
    assert EXPECTED_OUTPUT in run_on_llvmpipe(module, 16, INPUT_FLAG).stdout


@pytest.mark.parametrize(("element", "sample_value", "bits"), [("f16", 1.0, 16), ("i8", 1, 8)])
def test_narrow_elements_need_their_storage(compile_module, element, sample_value, bits):
    text = format_product(element, sample_value)
    assert f"buffers of {bits}-bit elements" in compile_module(text, "-t=vulkan", status=1)
    result = run_on_llvmpipe(compile_module(text, "-t=vulkan-fat"), 8, f"--input=3x3x{element}=1")
    assert "[3 3 3][3 3 3][3 3 3]" in result.stdout


@pytest.mark.parametrize(
    "target", ["llvmpipe", "vulkan-fat", "vulkan-fat -- --iree-opt-data-tiling"]
)
@pytest.mark.parametrize(
    ("narrow", "wide", "depth"),
    [("i8", "i32", 64), ("i8", "i32", 66), ("i16", "i32", 64), ("i8", "i16", 64)],
)
def test_integers_keep_their_sign(compile_module, target, narrow, wide, depth):
    a, b, c = f"32x{depth}x{narrow}", f"{depth}x256x{narrow}", f"32x256x{wide}"
    text = f"""func.func @main(%a: tensor<{a}>, %b: tensor<{b}>) -> tensor<{c}> {{
      %zero = arith.constant dense<0> : tensor<{c}>
      %c = linalg.matmul ins(%a, %b : tensor<{a}>, tensor<{b}>)
        outs(%zero : tensor<{c}>) -> tensor<{c}>
      return %c : tensor<{c}>
    }}"""
    arguments = [f"--input={a}=-3", f"--input={b}=-2", f"--expected_output={c}={6 * depth}"]
    assert (
        "[SUCCESS]"
        in run_on_llvmpipe(compile_module(text, *f"-t={target}".split()), 8, *arguments).stdout
    )


@pytest.mark.parametrize(
    ("host", "variant"),
    [
        ("mali-g715", "vulkan-subgroup-16"),
        ("rdna3", "vulkan-subgroup-64"),
        ("rdna2", "vulkan-fp16-int8"),
        ("videocore_vii", "vp_android_baseline_2022"),
    ],
)
def test_fits_predicts_the_selected_variant(host, variant):
    assert f"picks {variant}\n" in run(HALCFG, "fits", "vulkan-fat", host, status=None).stdout
