"""Random contractions and convolutions, at sizes that reach each of IREE's pipelines."""

import math
from dataclasses import replace

import numpy as np

from differential.builder import FunctionBuilder
from differential.frontends import GROUPED_LAYOUTS
from differential.linalg import CONVOLUTION_NAMES, LinalgBuilder
from differential.reference import Convolution
from differential.tensors import Array, get_exact_limit, is_float, is_unsigned

# The element types of the two operands and of the result, with the weight of each row.
ELEMENT_TYPES = {
    ("f32", "f32", "f32"): 8,
    ("f16", "f16", "f16"): 2,
    ("f16", "f16", "f32"): 2,
    ("bf16", "bf16", "f32"): 1,
    ("f32", "i8", "f32"): 1,
    ("f32", "f32", "f64"): 1,
    ("f64", "f64", "f64"): 2,
    ("i8", "i8", "i32"): 8,
    ("ui8", "ui8", "i32"): 6,
    ("ui8", "i8", "i32"): 2,
    ("i8", "i8", "i8"): 1,
    ("i8", "i8", "i16"): 1,
    ("i8", "i16", "i32"): 1,
    ("i16", "i16", "i32"): 4,
    ("ui16", "ui16", "i32"): 2,
    ("i16", "i16", "i64"): 1,
    ("i32", "i32", "i32"): 1,
    ("i32", "i32", "i64"): 1,
    ("i64", "i64", "i64"): 2,
}
FORMULAS = {
    "mk,kn->mn": 8,
    "mk,nk->mn": 3,
    "km,kn->mn": 1,
    "bmk,bkn->bmn": 6,
    "bmk,bnk->bmn": 2,
    "bkm,bkn->bmn": 1,
    "mk,k->m": 3,
    "k,kn->n": 1,
    "k,nk->n": 1,
    "k,k->": 1,
}
# Each row names the SPIR-V pipeline that IREE's KernelConfig.cpp chooses for a static matmul, and
# has its weight and the choices of m, n and k. IREE unrolls a thread's tile of up to 8 x 8 x k, so
# larger m and k cost compile time without reaching other code.
CONTRACTION_SIZES = {
    "BaseVectorize": (8, [2, 3, 4], [16, 32, 64], [4, 8, 16]),
    "MatmulPromoteVectorize": (2, [16, 32], [32, 64], [16, 32]),  # For AMD and NVIDIA.
    "SubgroupReduce": (5, [1, 1, 3], [1, 3, 4], [32, 64, 128, 256]),
    "BaseDistribute": (5, [1, 3, 5, 17], [3, 7, 35], [3, 7, 33]),  # On a CPU, these need padding.
}
# f32 operands stay exact under the tuning settings that demote them to bf16.
MAX_F32_OPERAND = 100


def _draw_element_types(builder: FunctionBuilder) -> tuple[str, str, str]:
    rows = [row for row in ELEMENT_TYPES if builder.UNSUPPORTED_ELEMENTS.isdisjoint(row)]
    return builder.rng.choices(rows, [ELEMENT_TYPES[row] for row in rows])[0]


def _get_operand_magnitude(result_element: str, term_count: int) -> int:
    """The largest operand for which `term_count` products and an accumulator sum exactly."""
    if not is_float(result_element):
        return 2**40
    magnitude = math.isqrt(get_exact_limit(result_element) // (term_count + 1))
    return min(magnitude, MAX_F32_OPERAND) if result_element == "f32" else magnitude


def _draw_accumulator(
    builder: FunctionBuilder, shape: list[int], element: str, magnitude: int
) -> Array | None:
    kind = builder.rng.choice(["zero", "zero", "splat", "random", "random"])
    builder.descriptions.append(f"{kind} accumulator")
    if kind == "random":
        return builder.draw_tensor(shape, element, min(magnitude**2, 2**62)).values
    return np.full(shape, -3) if kind == "splat" else None


def add_contraction(builder: FunctionBuilder, pipeline: str = "") -> None:
    """`pipeline` is a key of `CONTRACTION_SIZES`, or empty for a random one."""
    rng = builder.rng
    [formula] = rng.choices(list(FORMULAS), list(FORMULAS.values()))
    lhs_element, rhs_element, element = _draw_element_types(builder)
    rows = [CONTRACTION_SIZES[pipeline]] if pipeline else list(CONTRACTION_SIZES.values())
    [(_, *choices)] = rng.choices(rows, [row[0] for row in rows])
    sizes = dict(zip("mnk", map(rng.choice, choices), strict=True), b=rng.choice([2, 3]))
    lhs_shape, rhs_shape, shape = (
        [sizes[axis] for axis in axes] for axes in formula.replace("->", ",").split(",")
    )
    magnitude = _get_operand_magnitude(element, sizes["k"])

    lhs = builder.draw_tensor(lhs_shape, lhs_element, magnitude)
    if formula.startswith("m") and rng.random() < 0.2:
        lhs = replace(lhs, dynamic_axes=(0,))
    lhs = builder.add_argument(lhs)
    builder.descriptions.append(
        f"{formula} of {lhs.format_builtin_type(lhs_element)} and {rhs_shape}x{rhs_element} "
        f"to {element}"
    )
    accumulator = _draw_accumulator(builder, shape, element, magnitude)
    # IREE can fuse two contractions that share an operand.
    for _ in range(1 + (rng.random() < 0.1)):
        rhs = builder.add_operand(builder.draw_tensor(rhs_shape, rhs_element, magnitude))
        builder.add_result(builder.contract(formula, lhs, rhs, element, accumulator))


def _draw_convolution(builder: FunctionBuilder) -> Convolution:
    rng = builder.rng
    layouts = GROUPED_LAYOUTS
    if isinstance(builder, LinalgBuilder):
        [layouts] = rng.choices(list(CONVOLUTION_NAMES), [6, 1, 4, 1, 1, 2, 1, 1])
    strides, dilations = (rng.choice([(1, 1)] * 5 + [(2, 2), (1, 2)]) for _ in range(2))
    return Convolution(*layouts, strides, dilations, padding=rng.choice([0, 0, 1]))


def add_convolution(builder: FunctionBuilder) -> None:
    rng = builder.rng
    convolution = _draw_convolution(builder)
    # linalg's named convolutions extend their operands with the sign, and ONNX's Conv takes floats.
    while True:
        image_element, kernel_element, element = _draw_element_types(builder)
        if is_float(element) or not (is_unsigned(image_element) or builder.DIALECT == "onnx"):
            break
    # SPIR-V's BaseVectorize needs 8 or more channels or columns in the result's innermost axis.
    kernel_rows, kernel_columns = rng.choice([(3, 3), (3, 3), (3, 3), (1, 1), (2, 3)])
    sizes = {"n": rng.choice([1, 1, 2]), "i": kernel_rows, "j": kernel_columns}
    sizes |= {"g": rng.choice([1, 2, 3, 8]), "c": rng.choice([1, 3, 4]), "f": rng.choice([1, 3, 8])}
    sizes |= {"h": rng.choice([2, 3]), "w": rng.choice([3, 4, 8])}
    result_shape = [sizes[axis] for axis in convolution.result_layout]
    for axis, kernel_axis, stride, dilation in zip(
        "hw", "ij", convolution.strides, convolution.dilations, strict=True
    ):
        padded_size = (sizes[axis] - 1) * stride + (sizes[kernel_axis] - 1) * dilation + 1
        if padded_size <= 2 * convolution.padding:
            return add_convolution(builder)
        sizes[axis] = padded_size - 2 * convolution.padding

    magnitude = _get_operand_magnitude(element, kernel_rows * kernel_columns * sizes["c"])
    image, kernel = (
        builder.draw_tensor([sizes[axis] for axis in layout], operand_element, magnitude)
        for layout, operand_element in (
            (convolution.image_layout, image_element),
            (convolution.kernel_layout, kernel_element),
        )
    )
    builder.descriptions.append(
        f"convolution of {convolution.image_layout} {image.format_builtin_type(image_element)} and "
        f"{convolution.kernel_layout} {kernel.format_builtin_type(kernel_element)} to {element} "
        f"with strides {convolution.strides} and dilations {convolution.dilations}"
    )
    accumulator = _draw_accumulator(builder, result_shape, element, magnitude)
    builder.add_result(builder.convolve(convolution, image, kernel, element, accumulator))
