"""Element types, and SSA values that carry the NumPy array that they must equal.

All generated values are integers that their element type represents exactly, in any order of
summation. Integer arithmetic wraps, as NumPy's does. So results are compared for equality.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

NUMPY_TYPES: dict[str, type[np.number[Any]]] = {
    "i8": np.int8,
    "ui8": np.uint8,
    "i16": np.int16,
    "ui16": np.uint16,
    "i32": np.int32,
    "i64": np.int64,
    "f16": np.float16,
    "bf16": np.float32,  # NumPy has no bf16, so it is never an argument, a constant or a result.
    "f32": np.float32,
    "f64": np.float64,
}


def is_float(element: str) -> bool:
    return "f" in element


def is_unsigned(element: str) -> bool:
    return element.startswith("u")


def get_bit_width(element: str) -> int:
    return int(element.lstrip("buif"))


def get_exact_limit(element: str) -> int:
    """The largest N such that `element` represents every integer from 0 to N."""
    if is_float(element):
        return 1 << {"bf16": 8, "f16": 11, "f32": 24, "f64": 53}[element]
    return (1 << get_bit_width(element) - (not is_unsigned(element))) - 1


@dataclass(frozen=True)
class Tensor:
    name: str
    values: Array
    element: str
    dynamic_axes: tuple[int, ...] = ()

    @property
    def dimensions(self) -> list[str]:
        sizes = enumerate(self.values.shape)
        return ["?" if axis in self.dynamic_axes else str(size) for axis, size in sizes]

    @property
    def magnitude(self) -> int:
        return int(np.abs(self.values.astype(np.float64)).max())

    def format_builtin_type(self, element: str) -> str:
        return f"tensor<{'x'.join([*self.dimensions, element])}>"

    def format_dense_attribute(self, element: str) -> str:
        return f'dense<"0x{self.values.tobytes().hex()}"> : {self.format_builtin_type(element)}'


def make_tensor(values: Array, element: str, dynamic_axes: tuple[int, ...] = ()) -> Tensor:
    """An unnamed tensor of `values`, converted to `element`."""
    return Tensor("", np.asarray(values).astype(NUMPY_TYPES[element]), element, dynamic_axes)
