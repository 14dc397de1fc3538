"""Times the passes on large modules, at two sizes to show that they scale linearly."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Command, Row
from support.tools import BUILD, HALCFG_OPT, IREE_OPT, run

TARGET = '[#hal.executable.target<"vmvx", "vmvx-bytecode-fb">]'


def _generate_aliases(count: int, ordinal_count: int = 8) -> str:
    aliases = ",\n".join(f'#hal.device.alias<"vulkan"[{i % ordinal_count}]>' for i in range(count))
    return f"module attributes {{hal.device.targets = [{aliases}]}} {{}}\n"


def _generate_distinct_aliases(count: int) -> str:
    return _generate_aliases(count, ordinal_count=count)


def _generate_devices(count: int) -> str:
    return "".join(
        f'util.global private @d{i} = #hal.device.target<"local", {{ordinal = {i}}}, {TARGET}>\n'
        for i in range(count)
    )


def _generate_queries(count: int) -> str:
    """Returns a module with `count` queries, ten per function, of 100 keys on 10 devices."""
    lines = [f"util.global private @d{i} : !hal.device" for i in range(10)]
    for function in range(count // 10):
        lines += [
            f"util.func @f{function}() -> i1 {{",
            f"%d = util.global.load @d{function % 10} : !hal.device",
        ]
        lines += [
            f"%q{i}:2 = hal.device.query<%d : !hal.device> "
            f'key("c" :: "k{(function // 10 + i) % 100}") '
            ": i1, i1 = false"
            for i in range(10)
        ]
        lines += ["util.return %q9#1 : i1", "}"]
    return "\n".join(lines)


def _measure_pass_seconds(command: Command) -> float:
    """Sums MLIR's pass timers, which include verifying the module after each pass."""
    timing = ["--mlir-timing", "--mlir-timing-display=list", "--mlir-output-format=json"]
    timers = json.loads(run(*command, *timing).stderr)
    return float(
        sum(timer["wall"]["duration"] for timer in timers if timer.get("name", "").endswith("Pass"))
    )


def _read_printed_seconds(command: Command) -> float:
    return float(run(*command).stdout)


def generate_rows(scratch_directory: Path) -> Iterator[Row]:
    for job, flag, generate, max_count in [
        (
            "assign {:,} aliases of 8 devices",
            "device-assignment-pipeline",
            _generate_aliases,
            100_000,
        ),
        (
            "assign {:,} different aliases",
            "device-assignment-pipeline",
            _generate_distinct_aliases,
            100_000,
        ),
        ("initialize {:,} devices", "initialize-devices", _generate_devices, 10_000),
        ("memoize {:,} queries", "memoize-device-queries", _generate_queries, 100_000),
    ]:
        for count in (max_count // 10, max_count):
            module = scratch_directory / f"{flag}-{count}.mlir"
            module.write_text(generate(count))
            arguments: Command = [f"--iree-hal-{flag}", module, "-o", "/dev/null"]
            command, baseline = [HALCFG_OPT, *arguments], [IREE_OPT, *arguments]
            yield Row(
                f"{job.format(count)}: in the passes",
                command,
                baseline,
                clock=_measure_pass_seconds,
            )
        yield Row(f"{job.format(max_count)}: whole command", command, baseline)
        result = scratch_directory / "result.mlir"
        run(HALCFG_OPT, f"--iree-hal-{flag}", module, "-o", result)
        floor: Command = [BUILD / "benchmarks/floor", module, result]
        yield Row(
            f"{job.format(max_count)}: whole command",
            command,
            floor,
            "MLIR's floor",
            baseline_clock=_read_printed_seconds,
        )
