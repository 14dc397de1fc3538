"""Random chains of operations on a matrix, which may move between the devices a and b."""

import random
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from differential.builder import Program
from differential.linalg import LinalgBuilder, format_scalar_constant, get_binary_name
from differential.reference import Convolution
from differential.tensors import Tensor, get_exact_limit, is_float, make_tensor

# Relative. A sum over the wrong subgroup size is off by a factor of two or more.
SOFTMAX_TOLERANCE = {"f32": 1e-3, "f16": 0.15}
# Odd sizes need padding in a tiled layout. IREE sums over subgroups only if they divide the row.
ROW_COUNTS = [1, 3, 4, 17]
COLUMN_COUNTS = [4, 7, 16, 35, 64, 64, 128]
MAX_WEIGHT = 2


class _ChainBuilder(LinalgBuilder):
    """Each `add_` method takes a matrix, and returns the matrix for the next step."""

    def __init__(self, rng: random.Random, element: str) -> None:
        super().__init__(rng)
        self.element = element
        self.sum_element = "i32" if element == "i8" else element
        self.device = "a"

    def draw_small_tensor(self, *shape: int) -> Tensor:
        # The mean is positive, so that a partial sum differs from the total.
        return make_tensor(self.value_rng.integers(-1, MAX_WEIGHT + 1, shape), self.element)

    def emit_map(self, source: Tensor, result: Tensor, body: list[str]) -> Tensor:
        return self.emit_generic("ij->ij", [source], self.emit_empty(result, source), body)

    def emit_remainder(self, x: Tensor) -> Tensor:
        """Returns `x` modulo 8 in the chain's element type, unless it is that small already."""
        if x.element == self.element and x.magnitude < 8:
            return x
        if is_float(x.element):
            body = [
                f"%eighth = arith.constant 0.125 : {x.element}",
                f"%eight = arith.constant 8.0 : {x.element}",
                f"%quotient = arith.mulf %in0, %eighth : {x.element}",
                f"%floor = math.floor %quotient : {x.element}",
                f"%multiple = arith.mulf %floor, %eight : {x.element}",
                f"%result = arith.subf %in0, %multiple : {x.element}",
            ]
        else:
            narrow = "%in0" if x.element == "i8" else "%narrow"
            body = ["%narrow = arith.trunci %in0 : i32 to i8"] * (x.element == "i32")
            body += ["%mask = arith.constant 7 : i8", f"%result = arith.andi {narrow}, %mask : i8"]
        return self.emit_map(x, make_tensor(x.values % 8, self.element, x.dynamic_axes), body)

    def limit_magnitude(self, x: Tensor, growth: int, element: str) -> Tensor:
        """Reduces `x`, unless `growth` times its magnitude is still exact in `element`."""
        is_exact = x.element == self.element and x.magnitude * growth <= get_exact_limit(element)
        return x if is_exact else self.emit_remainder(x)

    def add_product(self, x: Tensor, weight: Tensor | None = None) -> Tensor:
        self.descriptions.append("product")
        depth = x.values.shape[1]
        if weight is None:
            shape = depth, self.rng.choice(COLUMN_COUNTS)
            weight = self.emit_constant(self.draw_small_tensor(*shape))
        x = self.limit_magnitude(x, depth * MAX_WEIGHT, self.sum_element)
        return self.contract("mk,kn->mn", x, weight, self.sum_element)

    def add_shared_weight(self, x: Tensor, across_devices: bool = False) -> Tensor:
        self.descriptions.append("shared weight")
        weight = self.emit_constant(self.draw_small_tensor(x.values.shape[1], x.values.shape[1]))
        x = self.add_product(x, weight)
        return self.add_product(self.add_transfer(x) if across_devices else x, weight)

    def add_elementwise(self, x: Tensor) -> Tensor:
        self.descriptions.append("elementwise")
        x = self.limit_magnitude(x, 6, self.element)
        scale, offset, floor = self.rng.choice([2, 3]), self.rng.choice([-3, 1]), -2
        body = [
            f"%scale = {format_scalar_constant(scale, x.element)}",
            f"%offset = {format_scalar_constant(offset, x.element)}",
            f"%floor = {format_scalar_constant(floor, x.element)}",
            f"%product = {get_binary_name('multiply', x.element)} %in0, %scale : {x.element}",
            f"%sum = {get_binary_name('add', x.element)} %product, %offset : {x.element}",
            f"%result = {get_binary_name('maximum', x.element)} %sum, %floor : {x.element}",
        ]
        values = np.maximum(x.values * scale + offset, floor)
        return self.emit_map(x, replace(x, values=values), body)

    def add_reduction(self, x: Tensor) -> Tensor:
        """Adds each row's sum or maximum to the results."""
        operation, element = self.rng.choice(["add", "add", "maximum"]), self.sum_element
        self.descriptions.append(f"reduction by {operation}")
        x = self.limit_magnitude(x, x.values.shape[1], element)
        values = x.values.sum(1, np.int64) if operation == "add" else x.values.max(1, initial=0)
        result = make_tensor(values, element, (0,) * (0 in x.dynamic_axes))
        term = "%wide" if x.element == "i8" else "%in0"
        body = ["%wide = arith.extsi %in0 : i8 to i32"] * (x.element == "i8")
        body += [f"%result = {get_binary_name(operation, element)} {term}, %out : {element}"]
        destination = self.emit_destination(result, x, None)
        self.add_result(self.emit_generic("ij->i", [x], destination, body))
        return x

    def add_softmax(self, x: Tensor) -> Tensor:
        """Adds each row's softmax to the results."""
        self.descriptions.append("softmax")
        x = self.emit_remainder(x)
        powers = np.exp(x.values.astype(np.float64))
        result = make_tensor(powers / powers.sum(1, keepdims=True), x.element, x.dynamic_axes)
        result = self.emit_structured("softmax dimension(1)", [x], self.emit_empty(result, x))
        self.add_result(result, SOFTMAX_TOLERANCE[x.element])
        return x

    def emit_transfer(self, x: Tensor, device: str) -> Tensor:
        sizes = f"{{{self.emit_dynamic_sizes(x, x.dynamic_axes)}}}" if x.dynamic_axes else ""
        operand = f"{self.format_operands(x)}{sizes}"
        text = f"flow.tensor.transfer {operand} to #hal.device.promise<@{device}>"
        return self.define_tensor(x, text)

    def add_transfer(self, x: Tensor) -> Tensor:
        self.device = "b" if self.device == "a" else "a"
        self.descriptions.append(f"transfer to {self.device}")
        return self.emit_transfer(x, self.device)

    def add_result(self, tensor: Tensor, relative_tolerance: float = 0) -> None:
        tensor = tensor if self.device == "a" else self.emit_transfer(tensor, "a")
        super().add_result(tensor, relative_tolerance)

    def add_first_matrix(self, is_dynamic: bool) -> Tensor:
        """Returns the argument, or the convolution of an argument as a matrix."""
        if self.rng.random() < 0.85:
            x = self.draw_small_tensor(self.rng.choice(ROW_COUNTS), self.rng.choice(COLUMN_COUNTS))
            axes = self.rng.choice([(0,), (0,), (0, 1)]) if is_dynamic else ()
            return self.add_argument(replace(x, dynamic_axes=axes))
        self.descriptions.append("convolution")
        image = replace(self.draw_small_tensor(2, 4, 6, 3), dynamic_axes=(0,) * is_dynamic)
        kernel = self.draw_small_tensor(3, 3, 3, self.rng.choice([4, 7, 16]))
        x = self.convolve(Convolution("nhwc", "ijcf", "nhwf"), image, kernel, self.sum_element)
        matrix = replace(x, values=x.values.reshape(-1, x.values.shape[3]))
        types = f"{self.format_type(x)} into {self.format_type(matrix)}"
        text = f"tensor.collapse_shape {x.name} [[0, 1, 2], [3]] : {types}"
        return self.define_tensor(matrix, text)

    def add_random_step(self, x: Tensor) -> Tensor:
        steps: list[Callable[[Tensor], Tensor]] = [self.add_shared_weight, self.add_elementwise]
        steps += [self.add_product, self.add_reduction] * 3
        steps += [self.add_softmax] * 2 * is_float(self.element)
        return self.rng.choice(steps)(x)


def generate_chain(rng: random.Random, two_devices: bool) -> Program:
    builder = _ChainBuilder(rng, rng.choice(["f32", "f32", "f32", "f16", "i8", "i8"]))
    x = builder.add_first_matrix(is_dynamic=rng.random() < 0.3)
    argument = builder.arguments[0]
    builder.descriptions.insert(0, f"chain on {builder.format_type(argument)}")
    if two_devices and rng.random() < 0.6:
        x = builder.add_shared_weight(x, across_devices=True)
    elif two_devices:
        x = builder.add_random_step(builder.add_transfer(builder.add_random_step(x)))
    else:
        for _ in range(rng.randint(1, 2)):
            x = builder.add_random_step(x)
    if x is not argument:
        builder.add_result(x)
    return builder.build_program()
