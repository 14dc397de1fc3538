"""Preprocessing pipelines that IREE would ignore, or that would miscompile the model."""

import json

import pytest

from support.operations import (
    CONV_MAPS,
    CONVOLUTIONS,
    PRODUCTS,
    find_mismatches,
    format_module,
    make_generic,
    make_window,
    run_operations,
)
from support.tools import HALCFG, IREE_COMPILE, run

pytestmark = pytest.mark.usefixtures("require_iree")

FLAG = "--iree-preprocessing-pass-pipeline"
WINOGRAD = "iree-linalg-ext-convert-conv2d-to-winograd{replace-all-convs=true}"
TRANSPOSE = "iree-preprocessing-transpose-matmul-pass{input=rhs}"
CHANNELS_LAST = "iree-preprocessing-convert-conv-to-channels-last"
REMOVED = "builtin.module(util.func(iree-preprocessing-convert-conv2d-to-img2col))"
REPLACEMENT = "--iree-global-opt-use-im2col-for-convs"
OPERATIONS = {
    **PRODUCTS,
    **CONVOLUTIONS,
    "biased": make_window("conv_2d_nchw_fchw", "1x4x8x8xf32 4x4x3x3xf32 1x4x6x6xf32"),
    "from_zero": make_window("conv_2d_nchw_fchw", "1x4x8x8xf32 4x4x3x3xf32 1x4x6x6xf32", zero=True),
    "loop_index": make_generic(
        "f x c w",
        CONV_MAPS,
        "3x8xi32 4x3x3xi32 4x6xi32",
        """%index = linalg.index 0 : index
        %i = arith.index_cast %index : index to i32
        %m = arith.muli %a, %b : i32
        %s = arith.addi %m, %i : i32
        %y = arith.addi %acc, %s : i32""",
    ),
}


def select_operations(*names):
    return {name: OPERATIONS[name] for name in names}


@pytest.fixture
def write_profile(write_file):
    """Writes the profile `tuned`, and returns the arguments that load it."""

    def write(passes, target="x86-64"):
        pipeline = json.dumps(f"builtin.module({passes})")
        text = f'[device.tuned]\nextends = "{target}"\n{FLAG.replace("--iree-", "options.")} = '
        return ["--config", write_file(text + pipeline)]

    return write


@pytest.mark.parametrize(
    ("passes", "operation", "message"),
    [
        (f"util.func({WINOGRAD})", "nhwc", "drops the accumulator"),
        (f"util.func({CHANNELS_LAST}, {WINOGRAD}), cse", "biased", "drops the accumulator"),
        (f"cse, util.func({WINOGRAD})", "nhwc_i8", "is not in f32"),
        (f"util.func({TRANSPOSE})", "unsigned", "unsigned operands as signed"),
        (f"util.func({TRANSPOSE})", "batch_unsigned", "unsigned operands as signed"),
        (f"util.func(linalg-specialize-generic-ops, {TRANSPOSE})", "exponentials", "the body"),
        (f"util.func({CHANNELS_LAST})", "reduction_first", "reorders the loops"),
        (f"util.func({CHANNELS_LAST})", "loop_index", "reorders the loops"),
        ("iree-preprocessing-transpose-convolution-pipeline", "reduction_first", "reorders"),
        ("iree-preprocessing-pad-to-intrinsics", "exponentials", "pads with zeros"),
        ("iree-preprocessing-pad-to-intrinsics", "max_plus", "pads with zeros"),
        ("util.func(linalg-block-pack-matmul{block-factors=8,8,8})", "exponentials", "pads"),
        ("util.func(linalg-morph-ops{generic-to-named})", "exponentials", "the body"),
        ("util.func(iree-linalg-ext-convert-conv-to-im2col-op)", "unsigned_window", "the body"),
    ],
)
def test_miscompiling_pass_is_rejected(compile_module, write_profile, passes, operation, message):
    # Only a GPU has intrinsics. For a CPU, `loop_index` is rejected with or without the pass.
    needs_gpu = "intrinsics" in passes or operation == "loop_index"
    config = write_profile(passes, "mi300x" if needs_gpu else "x86-64")
    run(HALCFG, "check", config[1])
    errors = compile_module(
        format_module(select_operations(operation)), "-t", "tuned", *config, status=1
    )
    assert "my.toml:3:" in errors
    assert "would miscompile the model's linalg." in errors
    assert message in errors


def test_pipeline_among_the_arguments_is_checked(compile_module):
    module = format_module(select_operations("unsigned"))
    arguments = ["-t", "x86-64", "--", FLAG, f"builtin.module( util.func( {TRANSPOSE} ) )"]
    assert "linalg.matmul at line 2" in compile_module(module, *arguments, status=1)


def test_same_passes_are_accepted_where_they_are_sound(compile_module, write_profile):
    """Winograd's pass leaves the strided and the dilated convolution unchanged."""
    operations = select_operations("from_zero", "nchw_strided", "nchw_dilated", "f32", "signed")
    module = format_module(operations)
    expected = run_operations(compile_module(module, "-t", "x86-64"), operations)
    config = write_profile(f"util.func({CHANNELS_LAST}, {WINOGRAD}, {TRANSPOSE})")
    tuned = compile_module(module, "-t", "tuned", *config)
    assert b"winograd" in tuned.read_bytes()
    assert find_mismatches(run_operations(tuned, operations), expected, 1e-4) == []


def test_commands_that_cannot_inspect_the_module_reject_an_unsound_pass(write_profile, tmp_path):
    config = write_profile(f"util.func({WINOGRAD})")
    alias = 'util.global private @d = #hal.device.alias<"tuned"> : !hal.device'
    for command in [["flags", "tuned"], ["expand", "-", "--flags-file", tmp_path / "flags"]]:
        result = run(HALCFG, *command, *config, stdin=alias, status=1)
        assert "miscompiles some operations" in result.stderr
        assert "use `halcfg compile`" in result.stderr
    run(HALCFG, "flags", "--run", "tuned", *config)
    assert FLAG in run(HALCFG, "flags", "tuned", *write_profile("cse")).stdout


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        (f"{FLAG}={REMOVED}", REPLACEMENT),
        (f"{FLAG}=builtin.module(no-such-pass)", "no-such-pass"),
        (f"{FLAG}=builtin.module(cse{{no-such-option=1}})", "no-such-option"),
        (f"{FLAG}=cse", "ERROR: expected preprocessing pass pipeline"),
        (f"{FLAG}=builtin.module(cse", "ERROR: mismatched parenthesis"),
    ],
)
def test_ignored_pipeline_is_a_failure(compile_module, tmp_path, argument, message):
    module = format_module(select_operations("signed"))
    assert message in compile_module(module, "-t", "vmvx", "--", argument, status=1)
    assert not (tmp_path / "m.vmfb").exists()


def test_removed_pass_is_neither_imported_nor_compiled(compile_module, write_profile):
    flags = ["--iree-hal-target-device=cuda", f"{FLAG}={REMOVED}"]
    result = run(HALCFG, "import", "--name=x", "--", *flags, status=1)
    assert (REPLACEMENT in result.stderr, result.stdout) == (True, "")
    config = write_profile("util.func(iree-preprocessing-convert-conv2d-to-img2col)")
    assert REPLACEMENT in compile_module("", "-t", "tuned", *config, status=1)


@pytest.mark.parametrize(
    ("messages", "status"),
    [
        ("my model.mlir:1:2: error: x", 1),
        ("ERROR: x", 1),
        ("internal error: x", 1),
        ("[IREE Dynamic Plugin ERROR]: x", 1),
        ("Error opening a file", 1),
        ("m.mlir:1:2: warning: an error: x", 0),
        ('m.mlir:1:2: warning: x\ncf.assert %c, "f: error: x"\n^', 0),
        ('  cf.assert %c, "f: error: x"', 0),
    ],
)
def test_error_with_status_0_is_a_failure(compile_module, write_file, messages, status):
    script = f"#!/bin/sh\n{IREE_COMPILE} \"$@\"\ncat >&2 <<'END'\n{messages}\nEND\n"
    compiler = write_file(script, "iree-compile")
    compiler.chmod(0o755)
    arguments = ["-t", "vmvx", "--iree-compile", compiler, "--", "--compile-to=input"]
    compile_module("func.func @main() { return }", *arguments, status=status)
