"""A module that halcfg-opt has memoized and initialized selects the expected device at run time."""

import re

import pytest

from support.tools import HALCFG_OPT, IREE_COMPILE, IREE_RUN_MODULE, run

pytestmark = pytest.mark.usefixtures("require_iree")

# Returns whether the selected device is local-task, as opposed to local-sync.
PROGRAM = """
util.global private @first = #hal.device.ordinal<0> : !hal.device
util.global private @chosen = DEVICE : !hal.device
util.func public @is_task() -> i32 {
  %device = util.global.load @chosen : !hal.device
  %ok, %is_task = hal.device.query<%device : !hal.device> key("hal.device.id" :: "local-task")
      : i1, i1 = false
  %result = arith.extui %is_task : i1 to i32
  util.return %result : i32
}
"""
SYNC, TASK = "local-sync", "local-task"
CPU, SECOND_CPU = '#hal.device.alias<"vmvx">', '#hal.device.alias<"vmvx"[1]>'
GPU = '#hal.device.alias<"vulkan">'
UNSUPPORTED_CPU = '#hal.device.target<"local", [#hal.executable.target<"vmvx", "no-such-format">]>'


def format_select(*devices):
    return f"#hal.device.select<[{', '.join(f'{device} : !hal.device' for device in devices)}]>"


def compile_and_run(tmp_path, device, drivers):
    lowered = run(
        HALCFG_OPT,
        "--flags-file=/dev/null",
        "--iree-hal-device-assignment-pipeline",
        "--iree-hal-memoize-device-queries",
        "--iree-hal-initialize-devices",
        stdin=PROGRAM.replace("DEVICE", device),
    ).stdout
    assert "util.global.load @__chosen_query_0" in lowered
    assert not re.search(r"util\.global .* = #", lowered), (
        "a device global still has an initial value"
    )
    module = tmp_path / "module.vmfb"
    # IREE's stream phase reorders the load of a fallback: see docs/passes.md.
    phase = ["--compile-from=stream"] if "fallback" in device else []
    run(IREE_COMPILE, "-", "-o", module, *phase, stdin=lowered)
    devices = [f"--device={name}" for name in drivers]
    return run(IREE_RUN_MODULE, f"--module={module}", "--function=is_task", *devices, status=None)


@pytest.mark.parametrize(
    ("device", "drivers", "expected"),
    [
        (CPU, [SYNC, TASK], SYNC),
        (CPU, [TASK, SYNC], TASK),
        (SECOND_CPU, [SYNC, TASK], TASK),
        ("#hal.device.ordinal<1>", [TASK, SYNC], SYNC),
        (format_select(SECOND_CPU, CPU), [SYNC, TASK], TASK),
        (format_select(SECOND_CPU, CPU), [SYNC], SYNC),
        (format_select(GPU, UNSUPPORTED_CPU, SECOND_CPU), [SYNC, TASK], TASK),
        (format_select(GPU, "#hal.device.fallback<@first>"), [TASK, SYNC], TASK),
    ],
)
def test_first_available_device_is_selected(tmp_path, device, drivers, expected):
    result = compile_and_run(tmp_path, device, drivers)
    assert result.returncode == 0, result.stderr
    assert f"i32={int(expected == TASK)}" in result.stdout


@pytest.mark.parametrize("device", [GPU, SECOND_CPU, format_select(GPU, UNSUPPORTED_CPU)])
def test_no_available_device_reports_status_18(tmp_path, device):
    result = compile_and_run(tmp_path, device, [SYNC])
    assert result.returncode != 0
    assert "INCOMPATIBLE; HAL device `chosen` not found or unavailable" in result.stderr
