"""A widening product of unsigned or boolean operands is correct or rejected."""

import numpy as np
import pytest

from iree_releases.installed import Release
from support.tools import HALCFG, IREE_OPT, IREE_RUN_MODULE, run

pytestmark = pytest.mark.usefixtures("require_iree")

DOT = """func.func @main(%a: tensor<2x4x{left}>, %b: tensor<4x2x{right}>) -> tensor<2x2x{result}> {{
  %r = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0]
      : (tensor<2x4x{left}>, tensor<4x2x{right}>) -> tensor<2x2x{result}>
  return %r : tensor<2x2x{result}>
}}"""
CONVERTED_IMAGE = """func.func @main(%a: tensor<1x2x2x1xui8>) -> tensor<1x1x1x1xf32> {
  %image = stablehlo.convert %a : (tensor<1x2x2x1xui8>) -> tensor<1x2x2x1xf32>
  %filter = stablehlo.constant dense_resource<ones> : tensor<2x2x1x1xf32>
  %r = stablehlo.convolution(%image, %filter)
      dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {}
      {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
      : (tensor<1x2x2x1xf32>, tensor<2x2x1x1xf32>) -> tensor<1x1x1x1xf32>
  return %r : tensor<1x1x1x1xf32>
}
{-# dialect_resources: { builtin: { ones: "0x040000000000803F0000803F0000803F0000803F" } } #-}"""
# IREE folds the first conversion at once, and the second one only after it has inlined the call.
CONVERTED_MASK = """func.func private @widen(%b: tensor<4x2xui8>) -> tensor<4x2xf32> {
  %y = stablehlo.convert %b : (tensor<4x2xui8>) -> tensor<4x2xf32>
  return %y : tensor<4x2xf32>
}
func.func @main(%a: tensor<2x4xi1>, %b: tensor<4x2xui8>) -> tensor<2x2xf32> {
  %x = stablehlo.convert %a : (tensor<2x4xi1>) -> tensor<2x4xf32>
  %y = call @widen(%b) : (tensor<4x2xui8>) -> tensor<4x2xf32>
  %r = stablehlo.einsum %x, %y, config = "ik,kj->ij"
      : (tensor<2x4xf32>, tensor<4x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}"""
VHLO = """!a = !vhlo.tensor_v1<2x2x!vhlo.ui8_v1>
!r = !vhlo.tensor_v1<2x2x!vhlo.i32_v1>
module {
  "vhlo.func_v1"() <{sym_name = #vhlo.string_v1<"main">, sym_visibility = #vhlo.string_v1<"public">,
      function_type = #vhlo.type_v1<!vhlo.func_v1<(!a, !a) -> !r>>,
      arg_attrs = #vhlo.array_v1<[]>, res_attrs = #vhlo.array_v1<[]>}> ({
  ^bb0(%a: !a, %b: !a):
    %r = "vhlo.dot_v1"(%a, %b) <{precision_config = #vhlo.array_v1<[]>}> : (!a, !a) -> !r
    "vhlo.return_v1"(%r) : (!r) -> ()
  }) : () -> ()
}"""
ONNX = """!a = !torch.vtensor<[{batch}2,4],ui8>
!b = !torch.vtensor<[{batch}4,2],si8>
!r = !torch.vtensor<[{batch}2,2],si32>
!u = !torch.vtensor<[],ui8>
!s = !torch.vtensor<[],si8>
func.func @main(%a: !a, %b: !b) -> !r attributes {{torch.onnx_meta.opset_version = 17 : si64}} {{
  %u = torch.vtensor.literal(dense<0> : tensor<ui8>) : !u
  %s = torch.vtensor.literal(dense<0> : tensor<si8>) : !s
  %r = torch.operator "onnx.MatMulInteger"{operands} -> !r
  return %r : !r
}}"""
NO_ZERO_POINTS = "(%a, %b) : (!a, !b)"
ZERO_POINTS = "(%a, %b, %u, %s) : (!a, !b, !u, !s)"
TORCH = """!a = !torch.vtensor<[{batch}2,4],ui8>
!b = !torch.vtensor<[{batch}4,2],ui8>
!r = !torch.vtensor<[{batch}2,2],si32>
func.func @main(%a: !a, %b: !b) -> !r {{
  %r = torch.aten.{operator} %a, %b : !a, !b -> !r
  return %r : !r
}}"""
TORCH_CONVERTED = """!a = !torch.vtensor<[2,2,4],ui8>
!b = !torch.vtensor<[2,4,2],ui8>
!x = !torch.vtensor<[2,2,4],si32>
!y = !torch.vtensor<[2,4,2],si32>
!r = !torch.vtensor<[2,2,2],si32>
func.func @main(%a: !a, %b: !b) -> !r {
  %int32 = torch.constant.int 3
  %x = torch.prims.convert_element_type %a, %int32 : !a, !torch.int -> !x
  %y = torch.prims.convert_element_type %b, %int32 : !b, !torch.int -> !y
  %r = torch.aten.bmm %x, %y : !x, !y -> !r
  return %r : !r
}"""
QUANTIZED = """!q = tensor<2x!quant.uniform<{storage}>>
func.func @main(%a: tensor<2xf32>) -> tensor<2xf32> {{
  %q = stablehlo.uniform_quantize %a : (tensor<2xf32>) -> !q
  %r = stablehlo.uniform_dequantize %q : (!q) -> tensor<2xf32>
  return %r : tensor<2xf32>
}}"""
# The unsigned operation shares its location with a product whose operands are signed.
TORCH_SIGNED = """!u = !torch.vtensor<[2,2,4],ui8>
!a = !torch.vtensor<[2,2,4],si8>
!b = !torch.vtensor<[2,4,2],si8>
!r = !torch.vtensor<[2,2,2],si32>
func.func @main(%u: !u, %a: !a, %b: !b) -> !r {
  %r = torch.aten.bmm %a, %b : !a, !b -> !r loc("model.py":1:1)
  %v = torch.aten.bitwise_not %u : !u -> !u loc("model.py":1:1)
  return %r : !r
}"""

CORRECT_MODELS = {
    "ui8": (DOT.format(left="ui8", right="ui8", result="i32"), "2x4xi8=-56 4x2xi8=1", 800),
    "ui16": (DOT.format(left="ui16", right="ui16", result="ui32"), "2x4xi16=-1 4x2xi16=1", 262140),
    "ui32": (
        DOT.format(left="ui32", right="i8", result="f32"),
        "2x4xi32=-256 4x2xi8=-1",
        1024 - 2**34,
    ),
    "image": (CONVERTED_IMAGE, "1x2x2x1xi8=-56", 800),
    "mask": (CONVERTED_MASK, "2x4xi1=01 4x2xi8=-56", 800),
    "vhlo": (VHLO, "2x2xi8=-56 2x2xi8=1", 400),
    "onnx": (ONNX.format(batch="", operands=NO_ZERO_POINTS), "2x4xi8=-56 4x2xi8=-1", -800),
    "zero_points": (
        ONNX.format(batch="2,", operands=ZERO_POINTS),
        "2x2x4xi8=-56 2x4x2xi8=-1",
        -800,
    ),
    "converted": (TORCH_CONVERTED, "2x2x4xi8=-56 2x4x2xi8=1", 800),
    "quantized": (QUANTIZED.format(storage="i8:f32, 1.0:-128"), "2xf32=200", 200),
    "signed": (TORCH_SIGNED, "2x2x4xi8=0 2x2x4xi8=-56 2x4x2xi8=1", -224),
}


def compute_result(source, inputs):
    module, result = source.with_suffix(".vmfb"), source.with_suffix(".npy")
    run(HALCFG, "compile", source, "-t=host", "-o", module)
    arguments = [f"--input={value}" for value in inputs.split()]
    run(IREE_RUN_MODULE, f"--module={module}", "--function=main", *arguments, f"--output=@{result}")
    return np.load(result)


@pytest.mark.parametrize(
    ("model", "inputs", "expected"), CORRECT_MODELS.values(), ids=CORRECT_MODELS
)
def test_product_is_correct(tmp_path, model, inputs, expected):
    """The byte -56 is the unsigned value 200."""
    source = tmp_path / "model.mlir"
    source.write_text(model)
    np.testing.assert_array_equal(compute_result(source, inputs), expected)


def test_bytecode_is_repaired(tmp_path):
    model, inputs, expected = CORRECT_MODELS["image"]
    source, bytecode = tmp_path / "model.mlir", tmp_path / "model.mlirbc"
    source.write_text(model)
    run(IREE_OPT, source, "--emit-bytecode", "-o", bytecode)
    np.testing.assert_array_equal(compute_result(bytecode, inputs), expected)


@pytest.mark.parametrize(
    ("model", "operator", "position"),
    [
        (ONNX.format(batch="2,", operands=NO_ZERO_POINTS), "onnx.MatMulInteger", "9:8"),
        (TORCH.format(batch="", operator="mm"), "torch.aten.mm", "5:8"),
        (TORCH.format(batch="2,", operator="bmm"), "torch.aten.bmm", "5:8"),
        (TORCH.format(batch="2,", operator="matmul"), "torch.aten.matmul", "5:8"),
    ],
    ids=["onnx", "mm", "bmm", "matmul"],
)
def test_sign_extension_is_rejected(tmp_path, model, operator, position):
    source, module = tmp_path / "model.mlir", tmp_path / "model.vmfb"
    source.write_text(model)
    result = run(HALCFG, "compile", source, "-t=host", "-o", module, status=1)
    assert f"unsigned operands of {operator} at {source}:{position} as signed" in result.stderr
    assert not module.exists()


def test_unsigned_quantized_type_is_rejected(tmp_path):
    source = tmp_path / "model.mlir"
    source.write_text(QUANTIZED.format(storage="u8:f32, 1.0:0"))
    result = run(HALCFG, "compile", source, "-t=host", "-o", tmp_path / "model.vmfb", status=1)
    assert f"{source}:1:15: error: IREE would treat this unsigned quantized type" in result.stderr


QUANTIZED_VHLO = """!f = !vhlo.tensor_v1<2x!vhlo.f32_v1>
!q = !vhlo.tensor_v1<2x!vhlo.ELEMENT>
module {
  "vhlo.func_v1"() <{sym_name = #vhlo.string_v1<"main">, sym_visibility = #vhlo.string_v1<"public">,
      function_type = #vhlo.type_v1<!vhlo.func_v1<(!f) -> !f>>,
      arg_attrs = #vhlo.array_v1<[]>, res_attrs = #vhlo.array_v1<[]>}> ({
  ^bb0(%x: !f):
    %q = "vhlo.uniform_quantize_v1"(%x) : (!f) -> !q
    %y = "vhlo.uniform_dequantize_v1"(%q) : (!q) -> !f
    "vhlo.return_v1"(%y) : (!f) -> ()
  }) : () -> ()
}"""


@pytest.mark.parametrize(
    ("element", "status"),
    [
        ("quant_v1<!vhlo.i8_v1:!vhlo.f32_v1, 1.0:0, 0:255, 0>", 1),
        ("quant_per_axis_v1<!vhlo.i8_v1:!vhlo.f32_v1, 0, [1.0, 2.0], [0, 0], 0:255, 0>", 1),
        ("quant_v1<!vhlo.i8_v1:!vhlo.f32_v1, 1.0:0, -128:127, 1>", 0),
    ],
)
def test_quantized_vhlo_must_be_signed(tmp_path, element, status):
    command = [HALCFG, "compile", "-", "-t=x86-64", "-o", tmp_path / "model.vmfb"]
    errors = run(*command, stdin=QUANTIZED_VHLO.replace("ELEMENT", element), status=status).stderr
    assert ("unsigned quantized type" in errors) == (status == 1)


TRANSPOSED_OPERAND = """!c = tensor<5x9xi32>
func.func @main(%a: tensor<12x5xi8>, %b: tensor<12x9xi8>, %c: !c) -> !c {
  %empty = tensor.empty() : tensor<5x12xi8>
  %transposed = linalg.transpose ins(%a : tensor<12x5xi8>) outs(%empty : tensor<5x12xi8>)
      permutation = [1, 0]
  %result = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
      ins(%transposed, %b : tensor<5x12xi8>, tensor<12x9xi8>) outs(%c : !c) -> !c
  return %result : !c
}"""


@pytest.mark.parametrize("version", ["3.7", "3.11", "3.14"])
def test_a_transposed_operand_stays_unsigned(compile_module, version):
    release = Release(version)
    compiler = f"--iree-compile={release.get_program_path('iree-compile')}"
    module = compile_module(TRANSPOSED_OPERAND, "-t=x86-64", compiler)
    inputs = ["--input=12x5xi8=-56", "--input=12x9xi8=1", "--input=5x9xi32=0"]
    output = run(release.get_program_path("iree-run-module"), f"--module={module}", *inputs).stdout
    assert "=[2400 2400 " in output
