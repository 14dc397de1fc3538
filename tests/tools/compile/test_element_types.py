"""f64, 8-bit and 16-bit models are correct or rejected, on every route to IREE."""

import shutil

import numpy as np
import pytest

from support.modules import format_alias, format_module_with_targets, run_on_llvmpipe
from support.tools import (
    BUILD,
    HALCFG,
    HALCFG_OPT,
    IREE_COMPILE,
    IREE_OPT,
    IREE_RUN_MODULE,
    get_flags,
    run,
)

pytestmark = pytest.mark.usefixtures("require_iree")

ROUTES = ["compile", "flags", "expand", "passes"]

F64_ARGUMENT = """func.func @main(%x: tensor<4xf64>) -> tensor<4xf32> {
  %y = arith.truncf %x : tensor<4xf64> to tensor<4xf32>
  return %y : tensor<4xf32>
}"""
F64_INTERMEDIATE = """func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %large = arith.constant dense<1.0e9> : tensor<2xf64>
  %wide = arith.extf %x : tensor<2xf32> to tensor<2xf64>
  %sum = arith.addf %wide, %large : tensor<2xf64>
  %difference = arith.subf %sum, %large : tensor<2xf64>
  %y = arith.truncf %difference : tensor<2xf64> to tensor<2xf32>
  return %y : tensor<2xf32>
}"""
# torch-mlir lowers the scalar to an f64 constant, which a kernel truncates.
TORCH_SCALAR = """!t = !torch.vtensor<[2],f32>
func.func @main(%x: !t) -> !t {
  %scale = torch.constant.float 1.000000e-01
  %y = torch.aten.mul.Scalar %x, %scale : !t, !torch.float -> !t
  return %y : !t
}"""
# IREE evaluates the square roots while it compiles.
F64_CONSTANT = """func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %squares = arith.constant dense<[0.01, 0.04]> : tensor<2xf64>
  %roots = math.sqrt %squares : tensor<2xf64>
  %scales = arith.truncf %roots : tensor<2xf64> to tensor<2xf32>
  %y = arith.mulf %x, %scales : tensor<2xf32>
  return %y : tensor<2xf32>
}"""
F64_COMPARISON = """func.func @main(%x: tensor<3xf32>) -> tensor<3xi32> {{
  %bound = arith.constant dense<{bound}> : tensor<3xf64>
  %wide = arith.extf %x : tensor<3xf32> to tensor<3xf64>
  %holds = arith.cmpf {operands} : tensor<3xf64>
  %y = arith.extui %holds : tensor<3xi1> to tensor<3xi32>
  return %y : tensor<3xi32>
}}"""
SMALL_RESOURCE = """func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %scales = arith.constant dense_resource<scales> : tensor<2xf32>
  %y = arith.mulf %x, %scales : tensor<2xf32>
  return %y : tensor<2xf32>
}
{-# dialect_resources: { builtin: { scales: "0x040000000000004000004040" } } #-}"""
ADD_I8 = """func.func @main(%x: tensor<7xi8>) -> tensor<7xi8> {
  %y = arith.addi %x, %x : tensor<7xi8>
  return %y : tensor<7xi8>
}"""
# Its buffers have 32-bit elements, but the product must wrap at 8 bits.
I8_INTERMEDIATE = """func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<2xf32>) outs(%x : tensor<2xf32>) {
  ^bb0(%in: f32, %out: f32):
    %byte = arith.fptosi %in : f32 to i8
    %square = arith.muli %byte, %byte : i8
    %larger = arith.maxsi %square, %byte : i8
    %real = arith.sitofp %larger : i8 to f32
    linalg.yield %real : f32
  } -> tensor<2xf32>
  return %y : tensor<2xf32>
}"""
MASK = """func.func @main(%x: tensor<3xf32>) -> tensor<3xi1> {
  %zero = arith.constant dense<0.0> : tensor<3xf32>
  %y = arith.cmpf ogt, %x, %zero : tensor<3xf32>
  return %y : tensor<3xi1>
}"""


def make_product(operation, left, right, result):
    return f"""func.func @main(%a: tensor<{left}>, %b: tensor<{right}>) -> tensor<{result}> {{
      %zero = arith.constant dense<0> : tensor<{result}>
      %c = linalg.{operation} ins(%a, %b : tensor<{left}>, tensor<{right}>)
        outs(%zero : tensor<{result}>) -> tensor<{result}>
      return %c : tensor<{result}>
    }}"""


@pytest.fixture
def compile_on_route(tmp_path):
    """Compiles `text` for `target` on `route`. Returns the module, or the output of a failure."""

    def compile_text(route, text, target, status=0):
        module, flags_file = tmp_path / "m.vmfb", tmp_path / "m.flags"
        if route == "compile":
            command = [HALCFG, "compile", "-t", target]
        elif route == "flags":
            command = [IREE_COMPILE, *get_flags(target)]
        else:
            text = assign_target(route, text, target, f"--flags-file={flags_file}").stdout
            command = [IREE_COMPILE, f"@{flags_file}"]
        env = {"TMPDIR": str(tmp_path)}  # IREE keeps the output of a failed preprocessor.
        result = run(*command, "-", "-o", module, stdin=text, status=status, env=env)
        return result.stderr if status else module

    return compile_text


def assign_target(route, text, target, *options, status=0):
    if route == "expand":
        module = format_module_with_targets(f"[{format_alias(target)}]", text)
        return run(HALCFG, "expand", "-", *options, stdin=module, status=status)
    generic = run(IREE_OPT, "--mlir-print-op-generic", "--mlir-print-local-scope", stdin=text)
    return run(
        HALCFG_OPT,
        "--allow-unregistered-dialect",
        f"--iree-hal-device-assignment-pipeline=target-devices={target}",
        *options,
        stdin=generic.stdout,
        status=status,
    )


def run_module(module, target, *inputs):
    arguments = [f"--input={value}" for value in inputs]
    if target in {"host", "vmvx"}:
        return run(IREE_RUN_MODULE, f"--module={module}", *arguments).stdout
    return run_on_llvmpipe(module, 16 if target == "mali-g715" else 8, *arguments).stdout


@pytest.mark.parametrize("target", ["host", "llvmpipe"])
@pytest.mark.parametrize("route", ROUTES)
def test_f64_stays_f64(compile_on_route, route, target):
    module = compile_on_route(route, F64_ARGUMENT, target)
    assert "4xf32=1 2 3 4\n" in run_module(module, target, "4xf64=1,2,3,4")
    module = compile_on_route(route, F64_INTERMEDIATE, target)
    assert "2xf32=1.5 2.5\n" in run_module(module, target, "2xf32=1.5,2.5")


def test_f64_in_bytecode_stays_f64(tmp_path):
    bytecode, module = tmp_path / "m.mlirbc", tmp_path / "m.vmfb"
    run(IREE_OPT, "--emit-bytecode", "-o", bytecode, stdin=F64_INTERMEDIATE)
    run(HALCFG, "compile", bytecode, "-t=host", "-o", module)
    assert "2xf32=1.5 2.5\n" in run_module(module, "host", "2xf32=1.5,2.5")


@pytest.mark.parametrize("target", ["vulkan", "vmvx"])
@pytest.mark.parametrize("route", ROUTES)
def test_device_without_f64_rejects_f64_arithmetic(compile_on_route, route, target):
    assert "f64" in compile_on_route(route, F64_INTERMEDIATE, target, status=1)


def test_profile_can_request_demotion(compile_module, write_file):
    config = write_file('device.d = { extends = "vulkan", options.input-demote-f64-to-f32 = true }')
    module = compile_module(F64_INTERMEDIATE, "-t=d", f"--config={config}")
    assert "2xf32=1024 2048\n" in run_module(module, "vulkan", "2xf32=1024,2048")


@pytest.mark.parametrize("target", ["vulkan", "vmvx"])
@pytest.mark.parametrize("route", ["compile", "flags"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [(TORCH_SCALAR, "1 2"), (F64_CONSTANT, "1 4"), (SMALL_RESOURCE, "20 60")],
    ids=["torch-scalar", "f64-constant", "small-resource"],
)
def test_constants_work_on_a_device_without_f64(compile_on_route, route, target, text, expected):
    module = compile_on_route(route, text, target)
    assert f"2xf32={expected}\n" in run_module(module, target, "2xf32=10,20")


def test_compile_folds_f64_constants_in_a_staged_build(compile_on_route):
    """For the subgroup test, IREE stops between phases and prints kernels in generic form."""
    text = F64_COMPARISON.format(bound=0.1, operands="ogt, %wide, %bound")
    module = compile_on_route("compile", text, "mali-g715")
    assert "3xi32=0 1 1\n" in run_module(module, "mali-g715", "3xf32=0.09,0.1,0.2")


@pytest.mark.parametrize("bound", [0.1, 0.7])  # In f32, these round up and down.
@pytest.mark.parametrize(
    ("operands", "compare"),
    [
        ("ogt, %wide, %bound", np.greater),
        ("oge, %wide, %bound", np.greater_equal),
        ("ugt, %bound, %wide", np.less),
        ("ole, %wide, %bound", np.less_equal),
    ],
)
def test_folded_comparison_is_exact(compile_on_route, tmp_path, bound, operands, compare):
    nearest = np.float32(bound)
    values = np.array([np.nextafter(nearest, 0), nearest, np.nextafter(nearest, 1)], np.float32)
    np.save(tmp_path / "x.npy", values)
    module = compile_on_route(
        "flags", F64_COMPARISON.format(bound=bound, operands=operands), "vulkan"
    )
    expected = " ".join(str(int(is_true)) for is_true in compare(values.astype(np.float64), bound))
    assert f"3xi32={expected}\n" in run_module(module, "vulkan", f"@{tmp_path / 'x.npy'}")


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("text", "missing"), [(ADD_I8, "b8"), (MASK, "b8"), (I8_INTERMEDIATE, "int8")]
)
def test_emulated_types_are_rejected(compile_on_route, route, text, missing):
    assert f'add "{missing}" to' in compile_on_route(route, text, "vulkan", status=1)


@pytest.mark.parametrize("route", ROUTES)
def test_supported_narrow_types_are_correct(compile_on_route, route):
    module = compile_on_route(route, ADD_I8, "llvmpipe")
    assert "7xi8=-2 -4 -6 -8 10 12 14\n" in run_module(module, "llvmpipe", "7xi8=-1,-2,-3,-4,5,6,7")
    module = compile_on_route(route, MASK, "llvmpipe")
    assert "3xi1=00 01 01\n" in run_module(module, "llvmpipe", "3xf32=-1,2,3")


@pytest.mark.parametrize("route", ROUTES)
def test_vmvx_rejects_a_comparison_of_unwrapped_integers(compile_on_route, route):
    assert "without wrapping them" in compile_on_route(route, I8_INTERMEDIATE, "vmvx", status=1)
    module = compile_on_route(route, ADD_I8, "vmvx")
    assert "7xi8=-56 2 4 6 8 10 12\n" in run_module(module, "vmvx", "7xi8=100,1,2,3,4,5,6")


def test_bundle_omits_members_without_int8(compile_on_route):
    module = compile_on_route("compile", I8_INTERMEDIATE, "vulkan-fat")
    assert "2xf32=12 9\n" in run_module(module, "vulkan", "2xf32=12,3")


@pytest.mark.parametrize("route", ROUTES[1:])
def test_only_compile_accepts_a_narrow_product(compile_on_route, route):
    text = make_product("matmul", "32x64xi16", "64x256xi16", "32x256xi32")
    assert "use `halcfg compile`" in compile_on_route(route, text, "llvmpipe", status=1)


@pytest.mark.parametrize("target", ["llvmpipe", "mali-g715"])
def test_batch_product_keeps_its_signs(compile_on_route, target):
    text = make_product("batch_matmul", "2x32x64xi8", "2x64x128xi8", "2x32x128xi32")
    module = compile_on_route("compile", text, target)
    output = run_module(module, target, "2x32x64xi8=-3", "2x64x128xi8=-2")
    assert "=[[384 384 " in output
    assert "-" not in output


def test_correct_dot_product_is_kept(compile_on_route):
    text = make_product("matmul", "32x64xi8", "64x256xi8", "32x256xi32")
    module = compile_on_route("compile", text, "llvmpipe")
    assert b"SPV_KHR_integer_dot_product" in module.read_bytes()
    assert "=[384 384 " in run_module(module, "llvmpipe", "32x64xi8=-3", "64x256xi8=-2")


@pytest.mark.parametrize("arguments", [[], ["--", "--mlir-print-ir-after=cse"]])
def test_subgroup_operations_avoid_spirv_1_6(compile_module, arguments):
    """From 1.6, a driver may run the shader with any of its subgroup sizes."""
    text = make_product("matvec", "64x4096xi8", "4096xi8", "64xi32")
    code = compile_module(text, "-t=vulkan-rx7900xtx", *arguments).read_bytes()
    magic = bytes.fromhex("03022307")
    assert [shader[:4].hex() for shader in code.split(magic)[1:]] == ["00030100"]


@pytest.mark.parametrize("route", ["expand", "passes"])
@pytest.mark.parametrize(
    ("text", "target", "flag"),
    [
        (F64_ARGUMENT, "znver3", "--iree-input-demote-f64-to-f32=false"),
        (ADD_I8, "vulkan", "--iree-hal-preprocess-executables-with=halcfg-preprocess"),
        (ADD_I8, "llvmpipe", "--iree-hal-preprocess-executables-with=halcfg-preprocess"),
    ],
)
def test_f64_and_narrow_types_need_a_flags_file(route, text, target, flag):
    assert flag in assign_target(route, text, target, status=1).stderr


@pytest.mark.parametrize("route", ["expand", "passes"])
def test_other_types_need_no_flags_file(route):
    text = """// tensor<4xi8>
    func.func @i8(%f64: f32, %condition: i1) -> f32 attributes {note = "tensor<f64>"} {
      %scale = arith.constant 1.0e-1 : f64
      %narrow = arith.truncf %scale : f64 to f32
      %y = arith.select %condition, %f64, %narrow : f32
      return %y : f32
    }"""
    assert "vulkan-spirv" in assign_target(route, text, "vulkan").stdout


def test_flags_work_when_the_preprocessor_is_not_on_path(tmp_path):
    env = {"PATH": "/usr/bin:/bin", "TMPDIR": str(tmp_path)}
    assert not shutil.which("halcfg-preprocess", path=env["PATH"])
    arguments = run(BUILD / "halcfg", "flags", "vulkan", "--iree-release=3.14", env=env).stdout
    command = [IREE_COMPILE, "-", "-o", tmp_path / "m.vmfb", *arguments.split()]
    run(*command, stdin=TORCH_SCALAR, env=env)
    assert "2xf32=1 2\n" in run_module(tmp_path / "m.vmfb", "vulkan", "2xf32=10,20")
    assert "needs b8" in run(*command, stdin=ADD_I8, env=env, status=1).stderr
