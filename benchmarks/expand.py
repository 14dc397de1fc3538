"""Times `expand` and `compile` on a model of 180 MB, most of it weights in hexadecimal."""

import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row
from support.tools import HALCFG, IREE_COMPILE, IREE_OPT, get_flags

LAYER_COUNT, WIDTH = 22, 1024


def _write_model(path: Path, attributes: str) -> Path:
    tensor, matrix = f"tensor<1x{WIDTH}xf32>", f"tensor<{WIDTH}x{WIDTH}xf32>"
    rng = random.Random(1)
    with path.open("w") as file:
        file.write(f"module {attributes} {{\nfunc.func @main(%x0: {tensor}) -> {tensor} {{\n")
        file.write(f"%zero = arith.constant dense<0.0> : {tensor}\n")
        for i in range(LAYER_COUNT):
            file.write(f"%w{i} = arith.constant dense_resource<w{i}> : {matrix}\n")
            file.write(f"%x{i + 1} = linalg.matmul ins(%x{i}, %w{i} : {tensor}, {matrix})")
            file.write(f" outs(%zero : {tensor}) -> {tensor}\n")
        file.write(
            f"return %x{LAYER_COUNT} : {tensor}\n}}\n}}\n{{-# dialect_resources: {{ builtin: {{\n"
        )
        blobs = (
            f'w{i}: "0x04000000{rng.randbytes(4 * WIDTH**2).hex()}"' for i in range(LAYER_COUNT)
        )
        file.write(",\n".join(blobs) + "\n} } #-}\n")
    return path


def generate_rows(scratch_directory: Path) -> Iterator[Row]:
    attributes = 'attributes {hal.device.targets = [#hal.device.alias<"vulkan"> : !hal.device]}'
    model, output = (
        _write_model(scratch_directory / "alias.mlir", attributes),
        scratch_directory / "output",
    )
    resolve = "--iree-hal-device-assignment-pipeline"
    yield Row(
        "`expand`, 180 MB, output discarded",
        [HALCFG, "expand", model, "-o", "/dev/null"],
        [IREE_OPT, resolve, model, "-o", "/dev/null"],
    )
    yield Row(
        "`expand`, 180 MB, to a file",
        [HALCFG, "expand", model, "-o", output],
        ["cp", model, output],
        "cp",
    )

    untargeted_model = _write_model(scratch_directory / "plain.mlir", "")
    baseline: list[str | Path] = [
        IREE_COMPILE,
        untargeted_model,
        "-o",
        output,
        *get_flags("x86-64-v3"),
    ]
    command: list[str | Path] = [HALCFG, "compile", "-o", output]
    _write_model(model, attributes.replace("vulkan", "x86-64-v3"))
    for job, arguments in {
        "`compile -t`, 180 MB": [str(untargeted_model), "-t", "x86-64-v3"],
        "`compile`, 180 MB with an alias": [str(model)],
    }.items():
        yield Row(job, [*command, *arguments], baseline, "iree-compile")
