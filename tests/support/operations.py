"""Operations that an optimization could miscompile, and modules that return many of them."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from support.tools import IREE_RUN_MODULE, run


@dataclass(frozen=True)
class Operation:
    """`body` computes `%r` from `%0`, `%1`..., whose `input_types` are like `2x3xf32`."""

    input_types: Sequence[str]
    result_type: str
    body: str


def make_named(name: str, types: str, attributes: str = "", zero: bool = False) -> Operation:
    """The last of `types` is the accumulator's. It is random, unless `zero` is set."""
    *operands, result = types.split()
    values = ", ".join(f"%{index}" for index in range(len(operands)))
    operand_types = ", ".join(f"tensor<{operand}>" for operand in operands)
    literal = "0" if "xi" in result else "0.0"
    prefix = f"%zero = arith.constant dense<{literal}> : tensor<{result}>\n" if zero else ""
    accumulator = "%zero" if zero else f"%{len(operands)}"
    region_start = attributes.find("{\n^")
    header, region = (
        (attributes, "")
        if region_start < 0
        else (attributes[:region_start], attributes[region_start:])
    )
    return Operation(
        operands if zero else [*operands, result],
        result,
        f"{prefix}%r = linalg.{name} {header} ins({values} : {operand_types})"
        f" outs({accumulator} : tensor<{result}>) {region} -> tensor<{result}>",
    )


def format_maps(loops: str, maps: str) -> str:
    """`format_maps("m k", "m,k m")` gives the indexing maps of a sum of rows."""
    domain = ",".join(loops.split())
    items = (f"affine_map<({domain}) -> ({results})>" for results in maps.split())
    return f"indexing_maps = [{', '.join(items)}]"


def make_generic(loops: str, maps: str, types: str, body: str, zero: bool = False) -> Operation:
    """`body` computes `%y` from `%a`, `%b`... and the accumulator `%acc`."""
    parallel = maps.split()[-1].split(",")
    iterators = ('"parallel"' if loop in parallel else '"reduction"' for loop in loops.split())
    *operands, result = (tensor_type.rsplit("x", 1)[-1] for tensor_type in types.split())
    arguments = "".join(
        f"%{'abc'[index]}: {tensor_type}, " for index, tensor_type in enumerate(operands)
    )
    attributes = f"{{{format_maps(loops, maps)}, iterator_types = [{', '.join(iterators)}]}}"
    region = f"{{\n^bb0({arguments}%acc: {result}):\n{body}\nlinalg.yield %y : {result}\n}}"
    return make_named("generic", types, attributes + region, zero)


def make_window(
    name: str, types: str, stride: int = 1, dilation: int = 1, zero: bool = False
) -> Operation:
    """A convolution or a pooling operation."""
    rank = 1 if "1d" in name else 2
    attributes = ", ".join(
        f"{key} = dense<{value}> : tensor<{rank}xi64>"
        for key, value in [("strides", stride), ("dilations", dilation)]
    )
    return make_named(name, types, f"{{{attributes}}}", zero)


def prepend(input_type: str, operation: Operation, producer: str) -> Operation:
    """Replaces input 0 of `operation` with `%p`, which `producer` computes from `%0`."""
    body = re.sub(r"%0\b", "%p", operation.body)
    return Operation(
        [input_type, *operation.input_types[1:]], operation.result_type, f"{producer}\n{body}"
    )


def format_pad(source: str, result: str, widths: str, value: str) -> str:
    indices = ", ".join(f"%i{index}: index" for index in range(source.count("x")))
    return f"""%value = arith.constant {value} : f32
    %p = tensor.pad %0 low[{widths}] high[{widths}] {{
    ^bb0({indices}):
      tensor.yield %value : f32
    }} : tensor<{source}> to tensor<{result}>"""


def format_transpose(source: str, result: str, permutation: str) -> str:
    return f"""%empty = tensor.empty() : tensor<{result}>
    %p = linalg.transpose ins(%0 : tensor<{source}>) outs(%empty : tensor<{result}>)
      permutation = [{permutation}]"""


UNSIGNED = "{cast = #linalg.type_fn<cast_unsigned>}"
MULTIPLY_ADD = "%m = arith.mulf %a, %b : f32\n%y = arith.addf %acc, %m : f32"
MIXED_SIGNS = """%u = arith.extui %a : i8 to i32
    %s = arith.extsi %b : i8 to i32
    %m = arith.muli %u, %s : i32
    %y = arith.addi %acc, %m : i32"""
MATMUL = ("m n k", "m,k k,n m,n")
CONV_MAPS = "c,x+w f,c,w f,x"

PRODUCTS = {
    "f32": make_named("matmul", "18x20xf32 20x9xf32 18x9xf32"),
    "f16": make_named("matmul", "5x12xf16 12x9xf16 5x9xf32"),
    "signed": make_named("matmul", "5x12xi8 12x9xi8 5x9xi32"),
    "unsigned": make_named("matmul", "5x12xi8 12x9xi8 5x9xi32", UNSIGNED),
    "mixed_widths": make_named("matmul", "5x12xi16 12x9xi8 5x9xi32"),
    "unsigned_to_float": make_named("matmul", "5x12xi8 12x9xf32 5x9xf32", UNSIGNED),
    "mixed_signs": make_generic(*MATMUL, "5x12xi8 12x9xi8 5x9xi32", MIXED_SIGNS),
    "transposed": make_named(
        "matmul", "5x12xf32 12x12xf32 5x12xf32", format_maps("m n k", "m,k n,k m,n")
    ),
    "batch": make_named("batch_matmul", "2x5x12xf32 2x12x9xf32 2x5x9xf32"),
    "batch_unsigned": make_named("batch_matmul", "2x5x12xi8 2x12x9xi8 2x5x9xi32", UNSIGNED),
    "matvec": make_named("matvec", "9x12xi8 12xi8 9xi32"),
    # MLIR takes this for a contraction, but zero padding adds exp(0) * exp(0) to it.
    "exponentials": make_generic(
        *MATMUL,
        "5x12xf32 12x9xf32 5x9xf32",
        """%u = math.exp %a : f32
        %v = math.exp %b : f32
        %m = arith.mulf %u, %v : f32
        %y = arith.addf %acc, %m : f32""",
    ),
    "transposed_input": prepend(
        "12x5xi8",
        make_named("matmul", "5x12xi8 12x9xi8 5x9xi32", UNSIGNED),
        format_transpose("12x5xi8", "5x12xi8", "1, 0"),
    ),
    "shared_operand": Operation(
        ["16x12xf32", "12x8xf32", "12x8xf32", "16x8xf32", "16x8xf32"],
        "16x8xf32",
        """%p = linalg.matmul ins(%0, %1 : tensor<16x12xf32>, tensor<12x8xf32>)
          outs(%3 : tensor<16x8xf32>) -> tensor<16x8xf32>
        %q = linalg.matmul ins(%0, %2 : tensor<16x12xf32>, tensor<12x8xf32>)
          outs(%4 : tensor<16x8xf32>) -> tensor<16x8xf32>
        %r = arith.subf %p, %q : tensor<16x8xf32>""",
    ),
}

CONVOLUTIONS = {
    "nhwc": make_window("conv_2d_nhwc_hwcf", "1x8x8x4xf32 3x3x4x4xf32 1x6x6x4xf32"),
    "nhwc_i8": make_window("conv_2d_nhwc_hwcf", "2x6x6x3xi8 3x3x3x4xi8 2x4x4x4xi32", zero=True),
    "nchw_strided": make_window("conv_2d_nchw_fchw", "2x3x7x7xf32 4x3x3x3xf32 2x4x3x3xf32", 2),
    "nchw_dilated": make_window("conv_2d_nchw_fchw", "1x3x7x7xi8 4x3x3x3xi8 1x4x3x3xi32", 1, 2),
    "pointwise": make_window("conv_2d_nhwc_hwcf", "1x5x5x3xf32 1x1x3x4xf32 1x3x3x4xf32", 2),
    "depthwise": make_window(
        "depthwise_conv_2d_nhwc_hwc", "1x7x7x4xf32 3x3x4xf32 1x3x3x4xf32", stride=2
    ),
    "grouped": make_window("conv_2d_ngchw_gfchw", "1x2x3x5x5xf32 2x4x3x3x3xf32 1x2x4x3x3xf32"),
    "pooling": make_window("pooling_nchw_max", "1x3x6x6xf32 2x2xf32 1x3x3x3xf32", stride=2),
    "padded": prepend(
        "1x4x4x4xf32",
        make_window("conv_2d_nhwc_hwcf", "1x6x6x4xf32 3x3x4x8xf32 1x4x4x8xf32"),
        format_pad("1x4x4x4xf32", "1x6x6x4xf32", "0, 1, 1, 0", "-0.5"),
    ),
    "reduction_first": make_generic(
        "c w f x", CONV_MAPS, "40x82xf32 24x40x3xf32 24x80xf32", MULTIPLY_ADD
    ),
    "max_plus": make_generic(
        "f x c w",
        CONV_MAPS,
        "3x18xf32 4x3x3xf32 4x16xf32",
        "%m = arith.addf %a, %b : f32\n%y = arith.minimumf %acc, %m : f32",
    ),
    "unsigned_window": make_generic("f x c w", CONV_MAPS, "3x8xi8 4x3x3xi8 4x6xi32", MIXED_SIGNS),
}

OTHERS = {
    "long_sum": make_generic("k m", "k,m m", "2048x2xi32 2xi32", "%y = arith.addi %acc, %a : i32"),
    "long_unsigned_minimum": make_generic(
        "k m", "k,m m", "2048x2xi32 2xi32", "%y = arith.minui %acc, %a : i32"
    ),
    "long_product": make_named("matmul", "4x4096xi32 4096x4xi32 4x4xi32"),
    "odd_maximum": make_generic(
        "m k", "m,k m", "67x3xf32 67xf32", "%y = arith.maximumf %acc, %a : f32"
    ),
    "softmax": Operation(
        ["5x37xf32"],
        "5x37xf32",
        """%empty = tensor.empty() : tensor<5x37xf32>
        %r = linalg.softmax dimension(1) ins(%0 : tensor<5x37xf32>)
          outs(%empty : tensor<5x37xf32>) -> tensor<5x37xf32>""",
    ),
    "concatenation": Operation(
        ["3x4x5xi32", "3x4x2xi32"],
        "3x4x7xi32",
        """%r = tensor.concat dim(2) %0, %1
          : (tensor<3x4x5xi32>, tensor<3x4x2xi32>) -> tensor<3x4x7xi32>""",
    ),
}


def format_module(operations: Mapping[str, Operation]) -> str:
    """A module whose `@main` takes the inputs of all `operations`, and returns their results."""
    arguments, bodies = [], []
    for name, operation in operations.items():
        arguments += [f"%{name}.{i}: tensor<{t}>" for i, t in enumerate(operation.input_types)]
        bodies.append(operation.body.replace("%", f"%{name}."))
    types = ", ".join(f"tensor<{operation.result_type}>" for operation in operations.values())
    results = ", ".join(f"%{name}.r" for name in operations)
    lines = [f"func.func @main({', '.join(arguments)}) -> ({types}) {{", *bodies]
    return "\n".join([*lines, f"return {results} : {types}", "}\n"])


def generate_input(tensor_type: str, random: np.random.Generator) -> np.ndarray:
    """Floats from -1 to 1, or integers from the full range of the type."""
    *sizes, element = tensor_type.split("x")
    shape, dtype = [int(size) for size in sizes], np.dtype(f"{element[0]}{int(element[1:]) // 8}")
    if dtype.kind == "f":
        return random.uniform(-1, 1, shape).astype(dtype)
    return np.frombuffer(random.bytes(math.prod(shape) * dtype.itemsize), dtype).reshape(shape)


def run_operations(
    module: Path, operations: Mapping[str, Operation], *flags: str, runtime: Path = IREE_RUN_MODULE
) -> dict[str, np.ndarray]:
    """The results of `module`, compiled from `format_module(operations)`, for seeded inputs."""
    inputs, outputs = module.with_suffix(".in.npy"), module.with_suffix(".out.npy")
    with inputs.open("wb") as file:
        for name, operation in operations.items():
            random = np.random.default_rng(list(name.encode()))
            for input_type in operation.input_types:
                np.save(file, generate_input(input_type, random))
    output_flags = [f"--output={'+' if i else '@'}{outputs}" for i in range(len(operations))]
    run(runtime, f"--module={module}", *flags, f"--input=*{inputs}", *output_flags)
    with outputs.open("rb") as file:
        return {name: np.load(file) for name in operations}


def find_mismatches(
    actual: Mapping[str, np.ndarray], expected: Mapping[str, np.ndarray], tolerance: float = 1e-5
) -> list[str]:
    """Integers must be equal. A float may differ by `tolerance` times its tensor's maximum."""

    def is_close(result: np.ndarray, reference: np.ndarray) -> bool:
        limit = tolerance * np.abs(reference).max() if reference.dtype.kind == "f" else 0
        return np.allclose(result, reference, rtol=0, atol=limit)

    return [name for name, result in actual.items() if not is_close(result, expected[name])]
