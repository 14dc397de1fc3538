"""IREE accepts the flags of `options`, and `compile` explains known IREE failures."""

import re

import pytest

from support.modules import PRODUCT, SOFTMAX, format_matmul
from support.tools import HALCFG, IREE_RUN_MODULE, get_flags, run

pytestmark = pytest.mark.usefixtures("require_iree")

CONVOLUTION = """
func.func @main(%x: tensor<1x2x4x4xf32>, %w: tensor<2x2x3x3xf32>) -> tensor<1x2x2x2xf32> {
  %z = arith.constant dense<0.0> : tensor<1x2x2x2xf32>
  %y = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x2x4x4xf32>, tensor<2x2x3x3xf32>)
      outs(%z : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  return %y : tensor<1x2x2x2xf32>
}"""
SPEC = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @mine(%op: !transform.any_op {transform.readonly}) -> !transform.any_op
      attributes {iree_codegen.tuning_spec_entrypoint} {
    transform.print name = "the spec ran"
    transform.yield %op : !transform.any_op
  }
}"""


@pytest.fixture
def write_child_profile(write_file):
    def write_lines(parent, *lines):
        return [
            "-t",
            "x",
            "--config",
            write_file("\n".join([f'[device.x]\nextends = "{parent}"', *lines])),
        ]

    return write_lines


def test_pipeline_runs(compile_module, write_child_profile):
    passes = "builtin.module(util.func( iree-preprocessing-convert-conv-to-channels-last ))"
    target = write_child_profile("x86-64", f'options.preprocessing-pass-pipeline = "{passes}"')
    assert (
        "conv_2d_nhwc"
        in compile_module(CONVOLUTION, *target, "--", "--compile-to=preprocessing").read_text()
    )


def test_tuning_spec_is_used_listed_and_never_replaced(write_child_profile, write_file, tmp_path):
    spec = write_file(SPEC, "specs/a b.mlir")
    target = write_child_profile("x86-64", 'options.codegen-tuning-spec-path = "specs/a b.mlir"')
    command = [HALCFG, "compile", "-", *target, "--depfile", tmp_path / "m.d", "-o"]
    assert "the spec ran" in run(*command, tmp_path / "m.vmfb", stdin=PRODUCT).stdout
    assert str(spec).replace(" ", "\\ ") in (tmp_path / "m.d").read_text()
    assert "would replace the input" in run(*command, spec, stdin=PRODUCT, status=2).stderr
    assert spec.read_text() == SPEC


def test_runtime_accepts_run_settings(compile_module, write_child_profile):
    target = write_child_profile(
        "x86-64", "run.task_topology_group_count = 2", "run.device_allocator = 'caching'"
    )
    arguments = ["--input=64x64xf32=1", "--expected_output=64x64xf32=64"]
    module = f"--module={compile_module(PRODUCT, *target)}"
    assert (
        "SUCCESS"
        in run(IREE_RUN_MODULE, *get_flags("--run", *target[1:]), module, *arguments).stdout
    )


def test_each_compile_can_name_its_static_object(compile_module, write_child_profile, tmp_path):
    target = write_child_profile(
        "x86-64", 'executable = { format = "static", static_library_output = "a.o" }'
    )
    (tmp_path / "out").mkdir()
    compile_module(PRODUCT, *target, "--object", tmp_path / "out/b.o")
    assert sorted(path.name for path in tmp_path.rglob("*.[oh]")) == ["b.h", "b.o"]
    assert "of a static build" in compile_module(PRODUCT, "-t", "x86-64", "--object=b.o", status=2)
    assert "of a static build" in compile_module(PRODUCT, *target, "--object=b.a", status=2)


@pytest.mark.parametrize(
    ("module", "parent", "line", "key"),
    [
        (SOFTMAX.format(16384), "x86-64-fat", "", "executable.max_stack_allocation_size = "),
        (
            format_matmul("f16", "f16"),
            "vulkan",
            'executable.gpu.wgp.storage = ["b32", "b16"]',
            '"fp16"',
        ),
        (format_matmul("i64", "i64"), "mali-g715", "", '"int64" to executable.gpu.wgp.compute'),
        (
            format_matmul("f64", "f64"),
            "vulkan",
            "options.input-demote-f64-to-f32 = false",
            '"fp64"',
        ),
        (format_matmul("f32", "f32"), "generic-rv32", "", "executable.cpu_features"),
        (SOFTMAX.format(64), "cortex-m4", "", 'executable.format = "static"'),
    ],
    ids=["stack", "f16", "i64", "f64", "soft-float", "libm"],
)
def test_known_failure_ends_with_one_hint_that_works(
    compile_module, write_child_profile, module, parent, line, key
):
    errors = compile_module(module, *write_child_profile(parent, line), status=1)
    *_, location, _, _, hint = errors.splitlines()
    assert re.match(r".*my\.toml:\d+:\d+: error", location)
    assert key in hint
    assert errors.count("hint:") == 1
    assert "see current operation" not in errors

    suggested_setting = re.findall(r"set (\S+ = [^ .,]+)", hint)[0]
    if "static" in suggested_setting:
        suggested_setting += '\nexecutable.static_library_output = "m.o"'
    retained_setting = "" if line.split(" ")[0] in suggested_setting else line
    assert (
        compile_module(module, *write_child_profile(parent, retained_setting, suggested_setting))
        .stat()
        .st_size
        > 0
    )


def test_hint_is_located_at_the_user_setting(compile_module, write_child_profile):
    target = write_child_profile("x86-64", "executable.max_stack_allocation_size = 1024")
    assert "my.toml:3:40: error: a kernel needs" in compile_module(
        SOFTMAX.format(1024), *target, status=1
    )


def test_full_operations_are_printed_on_request(compile_module):
    errors = compile_module(
        format_matmul("i64", "i64"), "-t", "vulkan", "--", "--mlir-print-op-on-diagnostic", status=1
    )
    assert "see current operation" in errors
    assert 'hint: in a profile that extends "vulkan", if the GPU' in errors
