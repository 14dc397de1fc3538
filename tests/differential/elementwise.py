"""Random elementwise operations on the element types that a device may emulate or demote."""

from differential.builder import FunctionBuilder
from differential.linalg import LinalgBuilder
from differential.reference import BINARY_FUNCTIONS
from differential.tensors import is_float

# Most do not fill a whole number of 32-bit words.
SHAPES = [[1], [3], [7], [33], [67], [3, 5], [5, 7], [2, 6], [64]]
NARROW_ELEMENTS = ["i8", "i8", "ui8", "i16", "i16", "ui16", "f16", "bf16"]
# The product of three such operands is exact.
FLOAT_MAGNITUDES = {"f16": 12, "bf16": 6}


def add_narrow_elementwise(builder: FunctionBuilder) -> None:
    """Computes in 8 or 16 bits. The argument or the result may be wider."""
    rng = builder.rng
    element = rng.choice([x for x in NARROW_ELEMENTS if x not in builder.UNSUPPORTED_ELEMENTS])
    shape, magnitude = rng.choice(SHAPES), FLOAT_MAGNITUDES.get(element, 2**31)
    wide_elements = ["f32"] if is_float(element) else ["i32", "i32", "i64", "f32"]
    source_element = rng.choice([element] * 3 + wide_elements[:1])
    result_element = rng.choice([element] * 4 * (element != "bf16") + wide_elements)
    operations = rng.choices(list(BINARY_FUNCTIONS), k=rng.randint(1, 2))
    builder.descriptions.append(
        f"{' and '.join(operations)} in {element} of {shape}x{source_element} to {result_element}"
    )
    value = builder.add_argument(builder.draw_tensor(shape, source_element, magnitude))
    value = builder.convert(value, element)
    for operation in operations:
        operand = builder.add_operand(builder.draw_tensor(shape, element, magnitude))
        value = builder.apply_binary(operation, value, operand)
    value = builder.convert(value, result_element)
    if isinstance(builder, LinalgBuilder) and rng.random() < 0.25:
        builder.descriptions.append("concatenation")
        suffix = builder.add_argument(builder.draw_tensor(shape, result_element))
        value = builder.concatenate(value, suffix)
    builder.add_result(value)


def add_wide_elementwise(builder: FunctionBuilder) -> None:
    """Computes in 64 bits, with values that need them. The argument or the result may have 32."""
    rng = builder.rng
    narrow, wide = rng.choice([("f32", "f64"), ("i32", "i64")])
    source_element, result_element = rng.choice([narrow, wide]), rng.choice([narrow, wide])
    shape = rng.choice(SHAPES)
    builder.descriptions.append(
        f"offsets in {wide} of {shape}x{source_element} to {result_element}"
    )
    source = builder.draw_tensor(shape, source_element, 1000 if result_element == narrow else 2**40)
    value = builder.convert(builder.add_argument(source), wide)
    offset = builder.add_operand(builder.draw_tensor(shape, wide, 2**40))
    # The sum needs the low bits in f64, and the maximum needs the high bits in i64.
    value = builder.apply_binary("add", value, offset)
    value = builder.apply_binary("subtract", value, offset)
    if wide == "i64":
        value = builder.apply_binary("maximum", value, offset)
    builder.add_result(builder.convert(value, result_element))
