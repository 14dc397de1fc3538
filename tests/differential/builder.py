"""The base of the dialects' builders, which write the function @main and track its values."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from differential.reference import (
    BINARY_FUNCTIONS,
    Convolution,
    Result,
    compute_convolution,
    compute_einsum,
)
from differential.tensors import Array, Tensor, get_exact_limit, is_unsigned, make_tensor


@dataclass(frozen=True)
class Program:
    description: str
    text: str  # The body of a module, with a function @main.
    arguments: list[Array]
    results: list[Result]


def _make_sum(product: Array, accumulator: Array | None, element: str, source: Tensor) -> Tensor:
    values = product if accumulator is None else product + accumulator.astype(np.int64)
    return make_tensor(values, element, (0,) * (0 in source.dynamic_axes))


class FunctionBuilder(ABC):
    """Each `emit_` method gets its result as an unnamed tensor, and returns it with a name."""

    DIALECT: str
    FUNCTION_ATTRIBUTES = ""
    UNSUPPORTED_ELEMENTS: frozenset[str] = frozenset()

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.value_rng = np.random.default_rng(rng.getrandbits(32))
        self.globals: list[str] = []
        self.lines: list[str] = []
        self.descriptions: list[str] = []
        self.arguments: list[Tensor] = []
        self.results: list[tuple[Tensor, float]] = []

    @abstractmethod
    def format_type(self, tensor: Tensor) -> str: ...

    @abstractmethod
    def emit_constant(self, result: Tensor) -> Tensor: ...

    @abstractmethod
    def emit_conversion(self, source: Tensor, result: Tensor) -> Tensor: ...

    @abstractmethod
    def emit_binary(self, operation: str, lhs: Tensor, rhs: Tensor, result: Tensor) -> Tensor: ...

    @abstractmethod
    def emit_contraction(
        self, formula: str, lhs: Tensor, rhs: Tensor, result: Tensor, accumulator: Array | None
    ) -> Tensor:
        """`formula` is as for `numpy.einsum`: b is the batch axis, and k the reduced one."""

    @abstractmethod
    def emit_convolution(
        self,
        convolution: Convolution,
        image: Tensor,
        kernel: Tensor,
        result: Tensor,
        accumulator: Array | None,
    ) -> Tensor: ...

    def define_value(self, operation: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"  {name} = {operation}")
        return name

    def define_tensor(self, result: Tensor, operation: str) -> Tensor:
        return replace(result, name=self.define_value(operation))

    def format_types(self, *tensors: Tensor) -> str:
        return ", ".join(map(self.format_type, tensors))

    def format_operands(self, *tensors: Tensor) -> str:
        return f"{', '.join(tensor.name for tensor in tensors)} : {self.format_types(*tensors)}"

    def draw_tensor(self, shape: Sequence[int], element: str, magnitude: int = 2**62) -> Tensor:
        """Uniform random values of both signs, up to `magnitude` or the limit of `element`."""
        high = min(magnitude, get_exact_limit(element))
        low = 0 if is_unsigned(element) else -min(magnitude, high + (element[0] == "i"))
        return make_tensor(self.value_rng.integers(low, high, shape, endpoint=True), element)

    def add_argument(self, tensor: Tensor) -> Tensor:
        if tensor.element == "bf16":
            return self.convert(self.add_argument(replace(tensor, element="f32")), "bf16")
        self.arguments.append(replace(tensor, name=f"%argument{len(self.arguments)}"))
        return self.arguments[-1]

    def add_operand(self, tensor: Tensor) -> Tensor:
        """Makes `tensor` an argument or a constant, at random."""
        if tensor.element == "bf16" or tensor.dynamic_axes or self.rng.random() < 0.6:
            return self.add_argument(tensor)
        return self.emit_constant(tensor)

    def add_result(self, tensor: Tensor, relative_tolerance: float = 0) -> None:
        self.results.append((tensor, relative_tolerance))

    def convert(self, source: Tensor, element: str) -> Tensor:
        if source.element == element:
            return source
        return self.emit_conversion(
            source, make_tensor(source.values, element, source.dynamic_axes)
        )

    def apply_binary(self, operation: str, lhs: Tensor, rhs: Tensor) -> Tensor:
        values = BINARY_FUNCTIONS[operation](lhs.values, rhs.values)
        return self.emit_binary(operation, lhs, rhs, replace(lhs, name="", values=values))

    def contract(
        self, formula: str, lhs: Tensor, rhs: Tensor, element: str, accumulator: Array | None = None
    ) -> Tensor:
        """Returns `accumulator + einsum(formula, lhs, rhs)`. Only axis 0 of `lhs` stays dynamic."""
        values = compute_einsum(formula, lhs.values, rhs.values)
        result = _make_sum(values, accumulator, element, lhs)
        return self.emit_contraction(formula, lhs, rhs, result, accumulator)

    def convolve(
        self,
        convolution: Convolution,
        image: Tensor,
        kernel: Tensor,
        element: str,
        accumulator: Array | None = None,
    ) -> Tensor:
        """Takes `image` and `kernel` unnamed, since their shapes in MLIR depend on the dialect."""
        values = compute_convolution(convolution, image, kernel)
        result = _make_sum(values, accumulator, element, image)
        return self.emit_convolution(convolution, image, kernel, result, accumulator)

    def build_program(self) -> Program:
        parameters = ", ".join(map(self.format_operands, self.arguments))
        results = [tensor for tensor, _ in self.results]
        signature = f"@main({parameters}) -> ({self.format_types(*results)})"
        lines = [*self.globals, f"func.func {signature}{self.FUNCTION_ATTRIBUTES} {{", *self.lines]
        lines += [f"  return {self.format_operands(*results)}", "}"]
        return Program(
            description=f"{self.DIALECT}: {', '.join(self.descriptions)}",
            text="\n".join(lines) + "\n",
            arguments=[tensor.values for tensor in self.arguments],
            results=[Result(tensor.values, tolerance) for tensor, tolerance in self.results],
        )
