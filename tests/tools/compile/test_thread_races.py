"""Runs on llvmpipe the SPIR-V kernels for which stock IREE generates data races."""

import numpy as np
import pytest

from support.modules import run_on_llvmpipe
from support.tools import IREE_COMPILE

pytestmark = pytest.mark.usefixtures("require_iree")

DEPTHWISE = """!image = tensor<{batch}x8x4x10xf32>
!result = tensor<{batch}x8x2x8xf32>
func.func @main(%image: !image, %filter: tensor<8x3x3xf32>) -> !result {{
  %zero = arith.constant dense<0.0> : !result
  %result = linalg.depthwise_conv_2d_nchw_chw ins(%image, %filter : !image, tensor<8x3x3xf32>)
      outs(%zero : !result) -> !result
  return %result : !result
}}"""
CONVERTED_PRODUCT = """!a = !torch.vtensor<[?,33],ui8>
!b = !torch.vtensor<[33,7],ui8>
!wide_a = !torch.vtensor<[?,33],si32>
!wide_b = !torch.vtensor<[33,7],si32>
!c = !torch.vtensor<[?,7],si32>
func.func @main(%a: !a, %b: !b) -> !c {
  %int32 = torch.constant.int 3
  %wide_a = torch.prims.convert_element_type %a, %int32 : !a, !torch.int -> !wide_a
  %wide_b = torch.prims.convert_element_type %b, %int32 : !b, !torch.int -> !wide_b
  %c = torch.aten.matmul %wide_a, %wide_b : !wide_a, !wide_b -> !c
  return %c : !c
}"""
# IREE gives it workgroups of 1x4x2 threads, and then has no loop for the last axis.
ODD_CONTRACTION = """!c = tensor<2x4x9xf32>
func.func @main(%a: tensor<2x9x27xf32>, %b: tensor<4x27xf32>, %c: !c) -> !c {
  %sum = linalg.contract indexing_maps = [
      affine_map<(b, f, x, k) -> (b, x, k)>,
      affine_map<(b, f, x, k) -> (f, k)>,
      affine_map<(b, f, x, k) -> (b, f, x)>]
      ins(%a, %b : tensor<2x9x27xf32>, tensor<4x27xf32>) outs(%c : !c) -> !c
  return %sum : !c
}"""


def run_with_arrays(module, subgroup_size, *arrays):
    paths = [module.with_name(f"input{index}.npy") for index in range(len(arrays))]
    for path, array in zip(paths, arrays, strict=True):
        np.save(path, array)
    output = module.with_name("output.npy")
    inputs = [f"--input=@{path}" for path in paths]
    run_on_llvmpipe(module, subgroup_size, *inputs, f"--output=@{output}")
    return np.load(output)


@pytest.mark.parametrize("batch", [1, 2])
def test_depthwise_convolution_in_nchw_is_correct(compile_module, batch):
    random = np.random.default_rng(0)
    image = random.integers(-9, 9, (batch, 8, 4, 10)).astype(np.float32)
    weights = random.integers(-9, 9, (8, 3, 3)).astype(np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(image, (3, 3), axis=(2, 3))
    module = compile_module(DEPTHWISE.format(batch=batch), "-t=mali-g715")
    result = run_with_arrays(module, 16, image, weights)
    np.testing.assert_array_equal(result, np.einsum("nchwij,cij->nchw", windows, weights))


def test_accumulator_is_updated_once(compile_module):
    random = np.random.default_rng(0)
    shapes = [(2, 9, 27), (4, 27), (2, 4, 9)]
    a, b, c = (random.integers(-9, 9, shape).astype(np.float32) for shape in shapes)
    result = run_with_arrays(compile_module(ODD_CONTRACTION, "-t=llvmpipe"), 8, a, b, c)
    np.testing.assert_array_equal(result, c + np.einsum("bxk,fk->bfx", a, b))


def test_function_name_with_a_slash_is_repaired(compile_module):
    module = compile_module(ODD_CONTRACTION.replace("@main", '@"a/b"'), "-t=llvmpipe")
    inputs = ["--input=2x9x27xf32=1", "--input=4x27xf32=1", "--input=2x4x9xf32=100"]
    assert "=[[127 127 " in run_on_llvmpipe(module, 8, *inputs).stdout


def test_repair_needs_a_late_enough_phase(compile_module):
    arguments = ["-t=vulkan", "--", "--compile-to=executable-sources"]
    message = compile_module(DEPTHWISE.format(batch=1), *arguments, status=1)
    assert "--compile-to=executable-targets on" in message


def test_compiler_that_prints_no_kernel_fails_the_check(compile_module, tmp_path):
    compiler = tmp_path / "silent-compiler"
    compiler.write_text(f"""#!/bin/sh
        for word; do shift; case $word in --mlir-print-ir-*) ;; *) set -- "$@" "$word" ;; esac; done
        exec "{IREE_COMPILE}" "$@"
    """)
    compiler.chmod(0o755)
    message = compile_module(ODD_CONTRACTION, "-t=vulkan", f"--iree-compile={compiler}", status=1)
    assert "printed none of the SPIR-V code" in message


def test_conversion_before_a_dynamic_product_is_correct(compile_module):
    random = np.random.default_rng(0)
    left, right = (random.integers(0, 256, shape, np.uint8) for shape in [(3, 33), (33, 7)])
    module = compile_module(CONVERTED_PRODUCT, "-t=llvmpipe")
    result = run_with_arrays(module, 8, left.view(np.int8), right.view(np.int8))
    np.testing.assert_array_equal(result, left.astype(np.int32) @ right)
