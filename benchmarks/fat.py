"""Times all-MiniLM-L6-v2 as a fat module and as single-target modules."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Command, Row, measure_inference_seconds
from support.tools import (
    BUILD,
    HALCFG,
    IREE_BENCHMARK_MODULE,
    IREE_COMPILE,
    IREE_CPUINFO,
    IREE_RUN_MODULE,
    ROOT,
    get_flags,
    make_environment,
    run,
)

INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


def generate_rows(scratch_directory: Path) -> Iterator[Row]:
    search_path = [
        BUILD,
        IREE_RUN_MODULE.parent,
        Path(sys.executable).parent,
        make_environment()["PATH"],
    ]
    run(
        ROOT / "examples/minilm/run.sh",
        scratch_directory,
        env={"PATH": ":".join(map(str, search_path))},
    )

    def make_benchmark_command(name: str) -> Command:
        return [
            IREE_BENCHMARK_MODULE,
            f"--module={scratch_directory / name}.vmfb",
            "--device=local-sync",
            "--function=torch_jit",
            *(f"--input=@{scratch_directory / input_name}.npy" for input_name in INPUTS),
            "--benchmark_format=json",
            "--benchmark_min_time=2s",
        ]

    has_avx512 = ["avx512vl", "1"] in map(str.split, run(IREE_CPUINFO).stdout.splitlines())
    for single_target in ["x86-64", "x86-64-v4" if has_avx512 else "x86-64-v3", "host"]:
        module = scratch_directory / f"{single_target}.vmfb"
        run(HALCFG, "compile", scratch_directory / "model.mlir", "-t", single_target, "-o", module)
        growth = (scratch_directory / "x86-64-fat.vmfb").stat().st_size / module.stat().st_size - 1
        job = f"MiniLM on one thread, `x86-64-fat` ({growth:.2%} larger)"
        yield Row(
            job,
            make_benchmark_command("x86-64-fat"),
            make_benchmark_command(single_target),
            f"`{single_target}`",
            measure_inference_seconds,
        )

    model, output = scratch_directory / "model.mlir", scratch_directory / "output"
    command: Command = [HALCFG, "compile", model, "-t", "x86-64-v3", "-o", output]
    baseline: Command = [IREE_COMPILE, model, *get_flags("x86-64-v3"), "-o", output]
    yield Row("`compile -t`, MiniLM", command, baseline, "iree-compile")

    aliased_model = scratch_directory / "aliased.mlir"
    module_header = 'module attributes {hal.device.targets = [#hal.device.alias<"x86-64-v3">]} {'
    aliased_model.write_text(model.read_text().replace("module {", module_header, 1))
    command = [HALCFG, "compile", aliased_model, "-o", output]
    yield Row("`compile`, MiniLM with an alias", command, baseline, "iree-compile")
