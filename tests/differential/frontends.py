"""Writes programs as the importers of PyTorch, ONNX and StableHLO would."""

from abc import abstractmethod
from dataclasses import replace

from differential.builder import FunctionBuilder
from differential.reference import Convolution
from differential.tensors import Array, Tensor, make_tensor

# The layouts of a frontend's convolution, before g is merged into the channel axes.
GROUPED_LAYOUTS = ("ngchw", "gfcij", "ngfhw")
TORCH_DTYPES = dict(ui8=0, i8=1, i16=2, i32=3, i64=4, f16=5, f32=6, f64=7, bf16=15)
ONNX_DATA_TYPES = dict(f32=1, ui8=2, i8=3, i16=5, i32=6, i64=7, f16=10, f64=11, bf16=16)


def _merge_axes(tensor: Tensor, axis: int) -> Tensor:
    shape = tensor.values.shape
    return replace(tensor, values=tensor.values.reshape(*shape[:axis], -1, *shape[axis + 2 :]))


class FrontendBuilder(FunctionBuilder):
    """These dialects have no accumulator operand, so an addition follows each product."""

    @abstractmethod
    def emit_product(self, formula: str, lhs: Tensor, rhs: Tensor, result: Tensor) -> Tensor: ...

    @abstractmethod
    def emit_grouped_convolution(
        self, convolution: Convolution, image: Tensor, kernel: Tensor, result: Tensor
    ) -> Tensor: ...

    def emit_accumulation(self, product: Tensor, accumulator: Array | None) -> Tensor:
        if accumulator is None:
            return product
        values = accumulator.reshape(product.values.shape)
        addend = self.add_operand(make_tensor(values, product.element, product.dynamic_axes))
        return self.emit_binary("add", product, addend, product)

    def emit_contraction(
        self, formula: str, lhs: Tensor, rhs: Tensor, result: Tensor, accumulator: Array | None
    ) -> Tensor:
        return self.emit_accumulation(self.emit_product(formula, lhs, rhs, result), accumulator)

    def emit_convolution(
        self,
        convolution: Convolution,
        image: Tensor,
        kernel: Tensor,
        result: Tensor,
        accumulator: Array | None,
    ) -> Tensor:
        image = self.convert(self.add_argument(_merge_axes(image, 1)), result.element)
        kernel = self.convert(self.add_operand(_merge_axes(kernel, 0)), result.element)
        product = self.emit_grouped_convolution(convolution, image, kernel, _merge_axes(result, 1))
        return self.emit_accumulation(product, accumulator)


def _count_groups(image: Tensor, kernel: Tensor) -> int:
    return int(image.values.shape[1] // kernel.values.shape[1])


class StableHLOBuilder(FrontendBuilder):
    DIALECT = "stablehlo"

    def format_type(self, tensor: Tensor) -> str:
        return tensor.format_builtin_type(tensor.element)

    def emit_operation(
        self, name: str, inputs: list[Tensor], result: Tensor, suffix: str = ""
    ) -> Tensor:
        types = f"({self.format_types(*inputs)}) -> {self.format_type(result)}"
        names = ", ".join(tensor.name for tensor in inputs)
        operands = f"({names})" if name == "convolution" else f" {names}"
        return self.define_tensor(result, f"stablehlo.{name}{operands}{suffix} : {types}")

    def emit_constant(self, result: Tensor) -> Tensor:
        value = result.format_dense_attribute(result.element)
        return self.define_tensor(result, f"stablehlo.constant {value}")

    def emit_conversion(self, source: Tensor, result: Tensor) -> Tensor:
        return self.emit_operation("convert", [source], result)

    def emit_binary(self, operation: str, lhs: Tensor, rhs: Tensor, result: Tensor) -> Tensor:
        return self.emit_operation(operation, [lhs, rhs], result)

    def emit_product(self, formula: str, lhs: Tensor, rhs: Tensor, result: Tensor) -> Tensor:
        if lhs.element != rhs.element:
            lhs, rhs = self.convert(lhs, result.element), self.convert(rhs, result.element)
        lhs_axes, rhs_axes = formula.partition("->")[0].split(",")
        suffix = ", batching_dims = [0] x [0]" * ("b" in formula)
        suffix += f", contracting_dims = [{lhs_axes.index('k')}] x [{rhs_axes.index('k')}]"
        return self.emit_operation("dot_general", [lhs, rhs], result, suffix)

    def emit_grouped_convolution(
        self, convolution: Convolution, image: Tensor, kernel: Tensor, result: Tensor
    ) -> Tensor:
        suffix = (
            " dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1], "
            f"window = {{stride = {list(convolution.strides)}, "
            f"pad = {[[convolution.padding] * 2] * 2}, "
            f"rhs_dilate = {list(convolution.dilations)}}} "
            "{batch_group_count = 1 : i64, "
            f"feature_group_count = {_count_groups(image, kernel)} : i64}}"
        )
        return self.emit_operation("convolution", [image, kernel], result, suffix)


def _get_torch_element(element: str) -> str:
    return f"s{element}" if element.startswith("i") else element


class ValueTensorBuilder(FrontendBuilder):
    """The common base of the builders for the torch dialect and its ONNX operators."""

    UNSUPPORTED_ELEMENTS = frozenset(["ui16"])

    @abstractmethod
    def emit_transpose(self, source: Tensor, result: Tensor) -> Tensor:
        """Swaps the last two axes."""

    @abstractmethod
    def emit_matmul(self, lhs: Tensor, rhs: Tensor, result: Tensor) -> Tensor:
        """Emits a product with the semantics of `numpy.matmul`."""

    def format_type(self, tensor: Tensor) -> str:
        element = _get_torch_element(tensor.element)
        return f"!torch.vtensor<[{','.join(tensor.dimensions)}],{element}>"

    def emit_product(self, formula: str, lhs: Tensor, rhs: Tensor, result: Tensor) -> Tensor:
        lhs, rhs = (
            self.emit_transpose(operand, replace(operand, values=operand.values.mT))
            if transposed_axes in formula
            else operand
            for operand, transposed_axes in ((lhs, "km"), (rhs, "nk"))
        )
        return self.emit_matmul(lhs, rhs, result)


class TorchBuilder(ValueTensorBuilder):
    DIALECT = "torch"

    def emit_scalar(self, value: bool | int | list[int] | None) -> tuple[str, str]:
        """Returns the name and the type of a constant."""
        if value is None:
            return self.define_value("torch.constant.none"), "!torch.none"
        if isinstance(value, bool):
            return self.define_value(f"torch.constant.bool {str(value).lower()}"), "!torch.bool"
        if isinstance(value, int):
            return self.define_value(f"torch.constant.int {value}"), "!torch.int"
        names = ", ".join(self.emit_scalar(item)[0] for item in value)
        types = f"({', '.join(['!torch.int'] * len(value))}) -> !torch.list<int>"
        return self.define_value(f"torch.prim.ListConstruct {names} : {types}"), "!torch.list<int>"

    def emit_operation(
        self, name: str, result: Tensor, *inputs: Tensor | bool | int | list[int] | None
    ) -> Tensor:
        operands = [
            (x.name, self.format_type(x)) if isinstance(x, Tensor) else self.emit_scalar(x)
            for x in inputs
        ]
        names, types = (", ".join(column) for column in zip(*operands, strict=True))
        text = f"torch.{name} {names} : {types} -> {self.format_type(result)}"
        return self.define_tensor(result, text)

    def emit_constant(self, result: Tensor) -> Tensor:
        value = result.format_dense_attribute(_get_torch_element(result.element))
        text = f"torch.vtensor.literal({value}) : {self.format_type(result)}"
        return self.define_tensor(result, text)

    def emit_conversion(self, source: Tensor, result: Tensor) -> Tensor:
        dtype = TORCH_DTYPES[result.element]
        return self.emit_operation("prims.convert_element_type", result, source, dtype)

    def emit_binary(self, operation: str, lhs: Tensor, rhs: Tensor, result: Tensor) -> Tensor:
        if operation in ("add", "subtract"):
            return self.emit_operation(f"aten.{operation[:3]}.Tensor", result, lhs, rhs, 1)
        name = "mul.Tensor" if operation == "multiply" else operation
        return self.emit_operation(f"aten.{name}", result, lhs, rhs)

    def emit_transpose(self, source: Tensor, result: Tensor) -> Tensor:
        return self.emit_operation("aten.transpose.int", result, source, -2, -1)

    def emit_matmul(self, lhs: Tensor, rhs: Tensor, result: Tensor) -> Tensor:
        lhs, rhs = self.convert(lhs, result.element), self.convert(rhs, result.element)
        return self.emit_operation("aten.matmul", result, lhs, rhs)

    def emit_grouped_convolution(
        self, convolution: Convolution, image: Tensor, kernel: Tensor, result: Tensor
    ) -> Tensor:
        window = list(convolution.strides), [convolution.padding] * 2, list(convolution.dilations)
        groups = _count_groups(image, kernel)
        return self.emit_operation(
            "aten.convolution", result, image, kernel, None, *window, False, [0, 0], groups
        )


class OnnxBuilder(ValueTensorBuilder):
    DIALECT = "onnx"
    FUNCTION_ATTRIBUTES = (
        " attributes {torch.onnx_meta.ir_version = 8 : si64,"
        " torch.onnx_meta.opset_version = 17 : si64}"
    )

    def emit_operation(
        self, name: str, result: Tensor, *inputs: Tensor, **attributes: int | list[int] | str
    ) -> Tensor:
        def format_attribute(value: int | list[int] | str) -> str:
            if isinstance(value, list):
                return f"[{', '.join(map(format_attribute, value))}]"
            return value if isinstance(value, str) else f"{value} : si64"

        entries = [f"torch.onnx.{key} = {format_attribute(x)}" for key, x in attributes.items()]
        operands = ", ".join(tensor.name for tensor in inputs)
        types = f"({self.format_types(*inputs)}) -> {self.format_type(result)}"
        text = f'torch.operator "onnx.{name}"({operands}) {{{", ".join(entries)}}} : {types}'
        return self.define_tensor(result, text)

    def emit_constant(self, result: Tensor) -> Tensor:
        value = result.format_dense_attribute(_get_torch_element(result.element))
        return self.emit_operation("Constant", result, value=value)

    def emit_conversion(self, source: Tensor, result: Tensor) -> Tensor:
        return self.emit_operation("Cast", result, source, to=ONNX_DATA_TYPES[result.element])

    def emit_binary(self, operation: str, lhs: Tensor, rhs: Tensor, result: Tensor) -> Tensor:
        return self.emit_operation(operation[:3].title(), result, lhs, rhs)

    def emit_transpose(self, source: Tensor, result: Tensor) -> Tensor:
        *batch_axes, row_axis, column_axis = range(source.values.ndim)
        permutation = [*batch_axes, column_axis, row_axis]
        return self.emit_operation("Transpose", result, source, perm=permutation)

    def emit_matmul(self, lhs: Tensor, rhs: Tensor, result: Tensor) -> Tensor:
        if {lhs.element, rhs.element} <= {"i8", "ui8"} and result.element == "i32":
            return self.emit_operation("MatMulInteger", result, lhs, rhs)
        lhs, rhs = self.convert(lhs, result.element), self.convert(rhs, result.element)
        return self.emit_operation("MatMul", result, lhs, rhs)

    def emit_grouped_convolution(
        self, convolution: Convolution, image: Tensor, kernel: Tensor, result: Tensor
    ) -> Tensor:
        return self.emit_operation(
            "Conv",
            result,
            image,
            kernel,
            strides=list(convolution.strides),
            dilations=list(convolution.dilations),
            pads=[convolution.padding] * 4,
            group=_count_groups(image, kernel),
        )
