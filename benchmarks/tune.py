"""Times real models after `halcfg tune`, against IREE's default flags and ONNX Runtime."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Command, Row, measure_inference_seconds
from benchmarks.models import PYTHON, SCRIPT_DIRECTORY, export_model, get_run_arguments
from support.targets import LOCAL_BACKEND_FLAG
from support.tools import HALCFG, IREE_BENCHMARK_MODULE, IREE_COMPILE, IREE_RUN_MODULE, run

CORE_COUNT = len(os.sched_getaffinity(0))
# The shipped tuning settings were selected on the first three models; the others are held out.
JOBS = [
    *((name, 1) for name in ["resnet18", "distilgpt2", "minilm"]),
    *(
        (name, thread_count)
        for name in ["resnet50", "distilbert"]
        for thread_count in [1, CORE_COUNT]
    ),
]
DEFAULT_FLAGS = [
    "--iree-hal-target-device=local",
    LOCAL_BACKEND_FLAG + "llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
]


def generate_rows(scratch_directory: Path) -> Iterator[Row]:
    profile, tuned, default = (
        scratch_directory / name for name in ["t.toml", "t.vmfb", "default.vmfb"]
    )
    for name, thread_count in JOBS:
        directory = export_model(name)
        model, arguments = directory / "model.mlir", get_run_arguments(directory, thread_count)
        result = run(
            HALCFG, "tune", model, "-t", "host", "--name=t", "--time=120", "--", *arguments
        )
        print(result.stderr, result.stdout, file=sys.stderr)
        profile.write_text(result.stdout)
        run(HALCFG, "compile", model, "--config", profile, "-t", "t", "-o", tuned)
        run(IREE_COMPILE, model, *DEFAULT_FLAGS, "-o", default)

        onnx: Command = [PYTHON, SCRIPT_DIRECTORY / "time_onnx.py", directory, str(thread_count)]
        run(*onnx)
        expected_output = [
            f"--expected_output=@{directory}/expected.npy",
            "--expected_f32_threshold=1e-3",
        ]
        run(IREE_RUN_MODULE, f"--module={tuned}", *arguments, *expected_output)

        benchmark: Command = [IREE_BENCHMARK_MODULE, *arguments, "--benchmark_format=json"]
        tuned_benchmark: Command = [*benchmark, f"--module={tuned}"]
        default_benchmark: Command = [*benchmark, f"--module={default}"]
        job = f"{name}, {thread_count} thread{'s' * (thread_count > 1)}"
        yield Row(
            job, tuned_benchmark, default_benchmark, "default flags", measure_inference_seconds
        )
        yield Row(job, tuned_benchmark, onnx, "ONNX Runtime", measure_inference_seconds)
