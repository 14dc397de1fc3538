"""Times a fleet build of ResNet-18 for twelve devices, and `show` and `fits` on its modules."""

import json
import shlex
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Command, Row, measure_inference_seconds
from benchmarks.models import export_model, get_run_arguments
from support.targets import FLEET_DEVICES
from support.tools import (
    HALCFG,
    IREE_BENCHMARK_MODULE,
    IREE_COMPILE,
    IREE_RUN_MODULE,
    get_flags,
    run,
)

LARGE_MODEL = """!t = tensor<250000000xf32>
func.func @main(%x: !t) -> !t {
  %w = arith.constant dense_resource<w> : !t
  %y = arith.mulf %x, %w : !t
  return %y : !t
}
{-# dialect_resources: { builtin: { w: "0x04000000WEIGHTS" } } #-}"""


def get_size_in_megabytes(directory: Path) -> float:
    return sum(path.stat().st_size for path in directory.iterdir()) / 1e6


def generate_rows(scratch_directory: Path) -> Iterator[Row]:
    directory, fleet_directory, loop_directory = (
        export_model("resnet18"),
        scratch_directory / "out",
        scratch_directory / "each",
    )
    model, config = directory / "model.mlir", scratch_directory / "fleet.toml"
    config.write_text(f"fleet.prod.devices = {json.dumps(FLEET_DEVICES)}")
    fleet_command: Command = [
        HALCFG,
        "compile",
        model,
        "-t",
        "prod",
        "--config",
        config,
        "-o",
        fleet_directory,
    ]
    lines = [
        [str(IREE_COMPILE), str(model), *get_flags(name), "-o", f"{loop_directory}/{name}"]
        for name in FLEET_DEVICES
    ]
    loop_command: Command = ["bash", "-ec", "\n".join(map(shlex.join, lines))]

    def time_clean_build(command: Command) -> float:
        shutil.rmtree(
            fleet_directory if command is fleet_command else loop_directory, ignore_errors=True
        )
        loop_directory.mkdir(exist_ok=True)
        start = time.perf_counter()
        run(*command)
        return time.perf_counter() - start

    time_clean_build(fleet_command)
    time_clean_build(loop_command)
    baseline_name = f"a loop of iree-compile ({get_size_in_megabytes(loop_directory):.0f} MB)"
    job = f"Build the fleet ({get_size_in_megabytes(fleet_directory):.0f} MB)"
    shutil.rmtree(fleet_directory)
    yield Row(job, fleet_command, loop_command, baseline_name, time_clean_build, round_count=3)
    yield Row("Build it again, with nothing changed", fleet_command)

    run(HALCFG, "compile", model, "-t", "host", "-o", loop_directory / "host")
    benchmark: Command = [
        IREE_BENCHMARK_MODULE,
        *get_run_arguments(directory, 1),
        "--benchmark_format=json",
    ]
    fleet_benchmark: Command = [*benchmark, f"--module={fleet_directory}/cpu.vmfb"]
    host_benchmark: Command = [*benchmark, f"--module={loop_directory}/host"]
    yield Row(
        "Run its `cpu.vmfb`",
        fleet_benchmark,
        host_benchmark,
        "the build for `host`",
        measure_inference_seconds,
    )

    large_module = scratch_directory / "large.vmfb"
    text = LARGE_MODEL.replace("WEIGHTS", "0000803f00000040" * 125_000_000)
    run(HALCFG, "compile", "-", "-t", "znver3", "-o", large_module, stdin=text)
    dump = IREE_RUN_MODULE.with_name("iree-dump-module")
    for name, module in {
        "`cpu.vmfb`": fleet_directory / "cpu.vmfb",
        "a module of 1 GB": large_module,
    }.items():
        yield Row(f"`show` of {name}", [HALCFG, "show", module], [dump, module], dump.name)
        yield Row(
            f"`fits --verify=false` of {name}", [HALCFG, "fits", module, "znver4", "--verify=false"]
        )
    yield Row("`show` of the fleet", [HALCFG, "show", "prod", "--config", config])
