"""Products that are large enough for a GPU's matrix units, in each element type.

The operands are integers from -1 to 2, so that every type represents them and their sums exactly.
"""

import numpy as np

from differential.builder import Program
from differential.reference import Result

# The type of the operands, and that of the sum.
TYPES = [
    ("f32", "f32"),
    ("f16", "f32"),
    ("f16", "f16"),
    ("bf16", "f32"),
    ("f8E4M3FN", "f32"),
    ("f8E5M2", "f32"),
    ("i8", "i32"),
]
# A `numpy.einsum` formula, and the size of each axis.
SHAPES = {
    "square": ("mk,kn->mn", {"m": 512, "n": 512, "k": 512}),
    "transposed": ("mk,nk->mn", {"m": 128, "n": 1024, "k": 256}),
    "odd": ("mk,kn->mn", {"m": 197, "n": 333, "k": 384}),
    "vector": ("k,nk->n", {"n": 1024, "k": 512}),
    "batch": ("bmk,bkn->bmn", {"b": 12, "m": 128, "n": 64, "k": 128}),
}


def _format_tensor_type(shape: tuple[int, ...], element: str) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def make_product(shape: str, element: str, sum_element: str) -> Program:
    """Returns a program with i32 inputs and results, since NumPy lacks some element types."""
    formula, sizes = SHAPES[shape]
    indices = formula.replace("->", ",").split(",")
    left, right, out = (tuple(sizes[letter] for letter in operand) for operand in indices)
    rng = np.random.default_rng(0)
    x, weight = (rng.integers(-1, 3, operand, np.int32) for operand in (left, right))
    expected = np.einsum(formula, x.astype(float), weight.astype(float), optimize=True)

    maps = ", ".join(f"affine_map<({', '.join(sizes)}) -> ({', '.join(i)})>" for i in indices)
    is_float = element[0] != "i"
    narrow = "arith.sitofp" if is_float else "arith.trunci"
    widen = "arith.fptosi" if is_float else "arith.bitcast"
    a, b, c = (
        _format_tensor_type(left, element),
        _format_tensor_type(right, element),
        _format_tensor_type(out, sum_element),
    )
    input_type, weight_type, result = (
        _format_tensor_type(operand, "i32") for operand in (left, right, out)
    )
    text = f"""func.func @main(%x: {input_type}) -> {result} {{
  %w = util.unfoldable_constant dense<"0x{weight.tobytes().hex()}"> : {weight_type}
  %narrow_x = {narrow} %x : {input_type} to {a}
  %narrow_w = {narrow} %w : {weight_type} to {b}
  %a, %b = util.optimization_barrier %narrow_x, %narrow_w : {a}, {b}
  %zero = arith.constant dense<{"0.0" if is_float else "0"}> : {c}
  %product = linalg.contract indexing_maps = [{maps}]
      ins(%a, %b : {a}, {b}) outs(%zero : {c}) -> {c}
  %c = util.optimization_barrier %product : {c}
  %y = {widen} %c : {c} to {result}
  return %y : {result}
}}
"""
    description = f"{shape} product of {element} into {sum_element}"
    return Program(description, text, [x], [Result(expected.astype(np.int32))])
