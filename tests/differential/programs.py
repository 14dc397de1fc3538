"""Chooses the dialect and the operations of a random program."""

import random
from collections.abc import Callable

from differential.builder import FunctionBuilder, Program
from differential.chains import generate_chain
from differential.elementwise import add_narrow_elementwise, add_wide_elementwise
from differential.frontends import OnnxBuilder, StableHLOBuilder, TorchBuilder
from differential.linalg import LinalgBuilder
from differential.products import add_contraction, add_convolution

CHAIN_PROBABILITY = 0.1
BUILDER_WEIGHTS: dict[type[FunctionBuilder], int] = {
    LinalgBuilder: 7,
    TorchBuilder: 1,
    OnnxBuilder: 1,
    StableHLOBuilder: 1,
}
OPERATION_WEIGHTS: dict[Callable[[FunctionBuilder], None], int] = {
    add_contraction: 10,
    add_convolution: 4,
    add_narrow_elementwise: 4,
    add_wide_elementwise: 2,
}


def generate_operations(rng: random.Random, operation_count: int) -> Program:
    """A program whose operations are independent, each with its own arguments and results."""
    [builder_class] = rng.choices(list(BUILDER_WEIGHTS), list(BUILDER_WEIGHTS.values()))
    builder = builder_class(rng)
    weights = list(OPERATION_WEIGHTS.values())
    for add_operation in rng.choices(list(OPERATION_WEIGHTS), weights, k=operation_count):
        add_operation(builder)
    return builder.build_program()


def generate_promoted_contraction(rng: random.Random) -> Program:
    """A contraction whose operands IREE may copy to workgroup memory on AMD and NVIDIA GPUs."""
    builder = LinalgBuilder(rng)
    add_contraction(builder, "MatmulPromoteVectorize")
    return builder.build_program()


def generate_program(rng: random.Random, two_devices: bool = False) -> Program:
    """With `two_devices`, the work moves between the devices named a and b."""
    if two_devices or rng.random() < CHAIN_PROBABILITY:
        return generate_chain(rng, two_devices)
    return generate_operations(rng, 1)
