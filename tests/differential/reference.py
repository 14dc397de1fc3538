"""Computes the expected values of operations with NumPy, and compares results with them."""

from dataclasses import dataclass

import numpy as np

from differential.tensors import Array, Tensor

BINARY_FUNCTIONS = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "maximum": np.maximum,
    "minimum": np.minimum,
}
# By element size in bytes: the defaults of `halcfg tune`, and for f64 one that f32 cannot meet.
TUNING_TOLERANCES = {2: 1e-2, 4: 1e-4, 8: 1e-10}


@dataclass(frozen=True)
class Convolution:
    """A 2-D convolution. In the layouts, n is the batch, g the group, c the input channel, f the
    output channel, h and w index the image, and i and j the kernel."""

    image_layout: str
    kernel_layout: str
    result_layout: str
    strides: tuple[int, int] = (1, 1)
    dilations: tuple[int, int] = (1, 1)
    padding: int = 0

    def get_padding_per_axis(self) -> list[int]:
        return [self.padding * (axis in "hw") for axis in self.image_layout]


def compute_einsum(formula: str, lhs: Array, rhs: Array) -> Array:
    """Computes in i64, which is exact for float operands too, since they hold integers."""
    return np.asarray(np.einsum(formula, lhs.astype(np.int64), rhs.astype(np.int64)))


def compute_convolution(convolution: Convolution, image: Tensor, kernel: Tensor) -> Array:
    layout = convolution.image_layout
    windows = np.pad(image.values, [(size, size) for size in convolution.get_padding_per_axis()])
    for image_axis, kernel_axis, stride, dilation in zip(
        "hw", "ij", convolution.strides, convolution.dilations, strict=True
    ):
        axis = layout.index(image_axis)
        extent = (kernel.values.shape[convolution.kernel_layout.index(kernel_axis)] - 1) * dilation
        windows = np.lib.stride_tricks.sliding_window_view(windows, extent + 1, axis)
        windows = windows.take(range(0, windows.shape[axis], stride), axis)[..., ::dilation]
    formula = f"{layout}ij,{convolution.kernel_layout}->{convolution.result_layout}"
    return compute_einsum(formula, windows, kernel.values)


@dataclass(frozen=True)
class Result:
    expected: Array
    relative_tolerance: float = 0

    def find_mismatch(self, actual: Array, is_tuned: bool = False) -> str | None:
        """Describes how `actual` differs. With `is_tuned`, floats may have rounding errors."""
        expected = self.expected
        is_integer = expected.dtype.kind in "iu"
        if is_integer and actual.dtype.kind in "iu" and actual.itemsize == expected.itemsize:
            actual = actual.view(expected.dtype)  # IREE's integers are signless.
        if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
            types = [f"{array.dtype}{list(array.shape)}" for array in (actual, expected)]
            return f"has type {types[0]}, expected {types[1]}"
        if is_integer:
            is_equal = actual == expected
        else:
            # A device may flush subnormal f16 values to zero.
            absolute = self.relative_tolerance / 1000
            if is_tuned:
                absolute += TUNING_TOLERANCES[expected.itemsize] * float(np.abs(expected).max())
            wide = expected.astype(np.float64)
            is_equal = np.isclose(actual, wide, self.relative_tolerance, absolute)
        indices = np.flatnonzero(~is_equal)
        if not indices.size:
            return None
        return (
            f"differs in {indices.size} of {expected.size} elements: element {indices[0]} is "
            f"{actual.flat[indices[0]]}, expected {expected.flat[indices[0]]}"
        )
