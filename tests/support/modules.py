"""Small programs with known results, and a function that runs them on llvmpipe."""

import subprocess
from pathlib import Path

from support.tools import IREE_RUN_MODULE, run

# With --input=4x64xf32=1, each sum is 64.
SUM = """func.func @main(%a: tensor<4x64xf32>) -> tensor<4xf32> {
  %zero = arith.constant dense<0.0> : tensor<4xf32>
  %sums = linalg.reduce { arith.addf } ins(%a : tensor<4x64xf32>) outs(%zero : tensor<4xf32>)
      dimensions = [1]
  return %sums : tensor<4xf32>
}"""

# IREE links only when there are several kernels. With --input=4xf32=1 2 3 4, this gives 2 8 18 32.
TWO_KERNELS = """func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = arith.mulf %x, %x : tensor<4xf32>
  %apart = util.optimization_barrier %y : tensor<4xf32>
  %z = arith.addf %apart, %apart : tensor<4xf32>
  return %z : tensor<4xf32>
}"""
PRODUCT = """!t = tensor<64x64xf32>
func.func @main(%x: !t) -> !t {
  %z = arith.constant dense<0.0> : !t
  %p = linalg.matmul ins(%x, %x : !t, !t) outs(%z : !t) -> !t
  return %p : !t
}"""
# Its kernel keeps a row of {0} elements on the stack.
SOFTMAX = """!t = tensor<1x{0}xf32>
func.func @main(%x: !t) -> !t {{
  %squares = arith.mulf %x, %x : !t
  %y = linalg.softmax dimension(1) ins(%squares : !t) outs(%x : !t) -> !t
  %z = arith.mulf %y, %squares : !t
  return %z : !t
}}"""


def format_matmul(element: str, sum_element: str) -> str:
    a, c = f"tensor<64x64x{element}>", f"tensor<64x64x{sum_element}>"
    return f"""func.func @f(%a: {a}, %b: {a}, %c: {c}) -> {c} {{
      %d = linalg.matmul ins(%a, %b : {a}, {a}) outs(%c : {c}) -> {c}
      return %d : {c}
    }}"""


def format_alias(name: str, ordinal: str = "") -> str:
    return f'#hal.device.alias<"{name}"{ordinal}> : !hal.device'


def format_module_with_targets(targets: str, body: str) -> str:
    return f"module attributes {{hal.device.targets = {targets}}} {{\n{body}\n}}"


def run_on_llvmpipe(
    module: Path,
    subgroup_size: int,
    *arguments: str,
    extra_driver: str = "",
    status: int | None = 0,
) -> subprocess.CompletedProcess[str]:
    # Mesa's cache would reuse a shader of another width.
    env = {"LP_NATIVE_VECTOR_WIDTH": str(32 * subgroup_size), "MESA_SHADER_CACHE_DISABLE": "true"}
    devices = [f"--device={driver}" for driver in (extra_driver, "vulkan") if driver]
    command: list[str | Path] = [IREE_RUN_MODULE, f"--module={module}", *devices, *arguments]
    return run(*command, env=env, status=status)
