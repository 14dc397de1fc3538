"""Writes programs in the linalg, arith and tensor dialects."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from differential.builder import FunctionBuilder
from differential.reference import Convolution
from differential.tensors import Array, Tensor, get_bit_width, is_float, is_unsigned, make_tensor

# Maps the layouts of the image, the kernel and the result to an operation name.
CONVOLUTION_NAMES = {
    ("nhwc", "ijcf", "nhwf"): "conv_2d_nhwc_hwcf",
    ("nhwc", "fijc", "nhwf"): "conv_2d_nhwc_fhwc",
    ("nchw", "fcij", "nfhw"): "conv_2d_nchw_fchw",
    ("ngchw", "gfcij", "ngfhw"): "conv_2d_ngchw_gfchw",
    ("nhwgc", "gfijc", "nhwgf"): "conv_2d_nhwgc_gfhwc",
    ("nhwg", "ijg", "nhwg"): "depthwise_conv_2d_nhwc_hwc",
    ("nghw", "gij", "nghw"): "depthwise_conv_2d_nchw_chw",
    ("nhwg", "ijgf", "nhwgf"): "depthwise_conv_2d_nhwc_hwcm",
}
CONTRACTION_NAMES = {
    "mk,kn->mn": "matmul",
    "bmk,bkn->bmn": "batch_matmul",
    "mk,k->m": "matvec",
    "k,kn->n": "vecmat",
    "bmk,bk->bm": "batch_matvec",
    "k,k->": "dot",
}
# The operation names for floats, signed integers and unsigned integers.
BINARY_NAMES = {
    "add": ("addf", "addi", "addi"),
    "subtract": ("subf", "subi", "subi"),
    "multiply": ("mulf", "muli", "muli"),
    "maximum": ("maximumf", "maxsi", "maxui"),
    "minimum": ("minimumf", "minsi", "minui"),
}


def get_signless_type(element: str) -> str:
    return element.removeprefix("u")


def get_binary_name(operation: str, element: str) -> str:
    return "arith." + BINARY_NAMES[operation][0 if is_float(element) else 1 + is_unsigned(element)]


def get_conversion_name(source: str, destination: str) -> str:
    sign = "u" if is_unsigned(source) else "s"
    is_widening = get_bit_width(source) < get_bit_width(destination)
    if is_float(source):
        return "arith.extf" if is_widening else "arith.truncf"
    if is_float(destination):
        return f"arith.{sign}itofp"
    return f"arith.ext{sign}i" if is_widening else "arith.trunci"


def format_scalar_constant(value: int, element: str) -> str:
    return f"arith.constant {value}{'.0' * is_float(element)} : {get_signless_type(element)}"


def format_scalar_conversion(name: str, source: str, destination: str) -> str:
    types = f"{get_signless_type(source)} to {get_signless_type(destination)}"
    if source == destination:
        return f"arith.bitcast {name} : {types}"
    return f"{get_conversion_name(source, destination)} {name} : {types}"


def _split_formula(formula: str) -> tuple[list[str], str]:
    """Returns the axes of each operand and of the result, and the loops, with reductions last."""
    layouts = formula.replace("->", ",").split(",")
    return layouts, "".join(dict.fromkeys(layouts[-1] + "".join(layouts)))


def _format_indexing_maps(formula: str) -> str:
    layouts, loops = _split_formula(formula)
    maps = [f"affine_map<({', '.join(loops)}) -> ({', '.join(axes)})>" for axes in layouts]
    return f"indexing_maps = [{', '.join(maps)}]"


class LinalgBuilder(FunctionBuilder):
    DIALECT = "linalg"

    def format_type(self, tensor: Tensor) -> str:
        return tensor.format_builtin_type(get_signless_type(tensor.element))

    def emit_constant(self, result: Tensor) -> Tensor:
        value = result.format_dense_attribute(get_signless_type(result.element))
        if self.rng.random() < 0.6:
            return self.define_tensor(result, f"arith.constant {value}")
        symbol = f"@weight{len(self.globals)}"
        self.globals.append(f"util.global private {symbol} = {value}")
        return self.define_tensor(result, f"util.global.load {symbol} : {self.format_type(result)}")

    def emit_conversion(self, source: Tensor, result: Tensor) -> Tensor:
        name = get_conversion_name(source.element, result.element)
        types = f"{self.format_type(source)} to {self.format_type(result)}"
        return self.define_tensor(result, f"{name} {source.name} : {types}")

    def emit_binary(self, operation: str, lhs: Tensor, rhs: Tensor, result: Tensor) -> Tensor:
        name = get_binary_name(operation, result.element)
        return self.define_tensor(result, f"{name} {lhs.name}, {self.format_operands(rhs)}")

    def emit_dynamic_sizes(self, tensor: Tensor, axes: Sequence[int]) -> str:
        indices = [self.define_value(f"arith.constant {axis} : index") for axis in axes]
        sizes = [f"tensor.dim {tensor.name}, {i} : {self.format_type(tensor)}" for i in indices]
        return ", ".join(map(self.define_value, sizes))

    def emit_empty(self, result: Tensor, source: Tensor) -> Tensor:
        """Emits a destination for `result`, whose dynamic sizes are those of `source`."""
        sizes = self.emit_dynamic_sizes(source, result.dynamic_axes)
        return self.define_tensor(result, f"tensor.empty({sizes}) : {self.format_type(result)}")

    def emit_destination(self, result: Tensor, source: Tensor, initial: Array | None) -> Tensor:
        """As `emit_empty`, but holding `initial`, or zeros."""
        if initial is not None and np.ptp(initial.astype(np.float64)):
            operand = self.add_operand(make_tensor(initial, result.element, result.dynamic_axes))
            return replace(result, name=operand.name)
        value = 0 if initial is None else int(initial.flat[0])
        scalar = self.define_value(format_scalar_constant(value, result.element))
        empty = self.emit_empty(result, source)
        operands = f"ins({scalar} : {result.element}) outs({self.format_operands(empty)})"
        return self.define_tensor(result, f"linalg.fill {operands} -> {self.format_type(result)}")

    def emit_structured(
        self, name: str, inputs: Sequence[Tensor], destination: Tensor, region: str = ""
    ) -> Tensor:
        operands = f"ins({self.format_operands(*inputs)}) outs({self.format_operands(destination)})"
        text = f"linalg.{name} {operands}{region} -> {self.format_type(destination)}"
        return self.define_tensor(destination, text)

    def emit_generic(
        self, formula: str, inputs: Sequence[Tensor], destination: Tensor, body: Sequence[str]
    ) -> Tensor:
        """`body` defines %result from the inputs' elements %in0, %in1... and from %out."""
        layouts, loops = _split_formula(formula)
        iterators = ['"parallel"' if loop in layouts[-1] else '"reduction"' for loop in loops]
        attributes = f"{_format_indexing_maps(formula)}, iterator_types = [{', '.join(iterators)}]"
        parameters = [f"%in{i}: {get_signless_type(x.element)}" for i, x in enumerate(inputs)]
        element = get_signless_type(destination.element)
        statements = [*body, f"linalg.yield %result : {element}"]
        region = f" {{\n  ^bb0({', '.join(parameters)}, %out: {element}):\n"
        region += "".join(f"    {statement}\n" for statement in statements) + "  }"
        return self.emit_structured(f"generic {{{attributes}}}", inputs, destination, region)

    def emit_contraction(
        self, formula: str, lhs: Tensor, rhs: Tensor, result: Tensor, accumulator: Array | None
    ) -> Tensor:
        destination = self.emit_destination(result, lhs, accumulator)
        signs = {is_unsigned(operand.element) for operand in (lhs, rhs)}
        # Only linalg.generic can extend its two operands differently.
        if len(signs) > 1 or self.rng.random() < 0.15:
            element = result.element
            body = [
                f"%lhs = {format_scalar_conversion('%in0', lhs.element, element)}",
                f"%rhs = {format_scalar_conversion('%in1', rhs.element, element)}",
                f"%product = {get_binary_name('multiply', element)} %lhs, %rhs : {element}",
                f"%result = {get_binary_name('add', element)} %out, %product : {element}",
            ]
            return self.emit_generic(formula, [lhs, rhs], destination, body)
        name = CONTRACTION_NAMES.get(formula, "")
        if formula.endswith("mn") and not name:
            name = f"{'batch_' * ('b' in formula)}matmul {_format_indexing_maps(formula)}"
        elif not name or (True in signs and "matmul" not in name):
            name = f"contract {_format_indexing_maps(formula)}"
        if True in signs:
            name += " {cast = #linalg.type_fn<cast_unsigned>}"
        return self.emit_structured(name, [lhs, rhs], destination)

    def emit_convolution(
        self,
        convolution: Convolution,
        image: Tensor,
        kernel: Tensor,
        result: Tensor,
        accumulator: Array | None,
    ) -> Tensor:
        image, kernel = self.add_argument(image), self.add_operand(kernel)
        if convolution.padding:
            image = self.emit_padding(image, convolution.get_padding_per_axis())
        layouts = convolution.image_layout, convolution.kernel_layout, convolution.result_layout
        name = (
            f"{CONVOLUTION_NAMES[layouts]} "
            f"{{strides = dense<{list(convolution.strides)}> : tensor<2xi64>, "
            f"dilations = dense<{list(convolution.dilations)}> : tensor<2xi64>}}"
        )
        destination = self.emit_destination(result, image, accumulator)
        return self.emit_structured(name, [image, kernel], destination)

    def emit_padding(self, source: Tensor, padding: list[int]) -> Tensor:
        result = replace(source, values=np.pad(source.values, [(size, size) for size in padding]))
        zero = self.define_value(format_scalar_constant(0, source.element))
        indices = ", ".join(f"%index{axis}: index" for axis in range(len(padding)))
        region = f"{{ ^bb0({indices}): tensor.yield {zero} : {source.element} }}"
        types = f"{self.format_type(source)} to {self.format_type(result)}"
        text = f"tensor.pad {source.name} low{padding} high{padding} {region} : {types}"
        return self.define_tensor(result, text)

    def concatenate(self, lhs: Tensor, rhs: Tensor) -> Tensor:
        """Joins two static tensors along their last axis."""
        result = replace(lhs, values=np.concatenate([lhs.values, rhs.values], -1))
        types = f"({self.format_types(lhs, rhs)}) -> {self.format_type(result)}"
        text = f"tensor.concat dim({lhs.values.ndim - 1}) {lhs.name}, {rhs.name} : {types}"
        return self.define_tensor(result, text)
