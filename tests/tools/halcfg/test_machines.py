"""Checks which physical device each device of a machine refers to."""

import pytest

from support.modules import format_alias
from support.tools import HALCFG, get_flags, run

MACHINES = """
[machine]
eight.devices.gpu = { use = "mi300x", count = 8 }
most.devices.gpu = { use = "mi300x", count = 4096 }
second.devices.gpu = { use = "mi300x", ordinal = 1 }
twice.devices = { a = "mi300x", b = "mi300x" }
two.devices.gpu = { use = "mi300x", count = 2 }
cores.devices = { a = "x86-64-v3", b = { use = "x86-64-v2", ordinal = 1 } }
isas.devices = { a = "amdgpu-mi300x", b = "amdgpu-rx7900xtx" }
paths.devices.gpu = { use = "vulkan", count = 2, paths = ["GPU-0a", "GPU-0b"] }
"""


@pytest.fixture
def config(write_file):
    return f"--config={write_file(MACHINES)}"


@pytest.mark.parametrize(
    ("code", "host", "missing"),
    [
        ("eight", "mi300x", "hip[7]"),
        ("two", "twice", "hip[1]"),
        ("mi300x", "second", "hip"),
        ("second", "eight", None),
        ("twice", "mi300x", None),
        ("cores", "znver3", None),
        ("most", "most", None),
    ],
)
def test_fits_matches_devices_by_ordinal(config, code, host, missing):
    output = run(HALCFG, "fits", code, host, config, status=1 if missing else 0).stdout
    assert f"the machine has no {missing}\n" in output if missing else output.startswith("yes")


@pytest.mark.parametrize(
    ("spec", "devices"),
    [
        ("a100[1]", ["cuda", "cuda://1"]),
        ("amdgpu-mi300x", ["amdgpu://0"]),
        ("isas", ["amdgpu://0", "amdgpu://1"]),
        ("paths", ["vulkan://GPU-0a", "vulkan://GPU-0b"]),
    ],
)
def test_run_flags_use_the_device_uris_of_each_driver(config, spec, devices):
    assert get_flags("--run", spec, config) == [f"--device={device}" for device in devices]


def test_frozen_machine_keeps_its_paths(config, write_file):
    frozen = write_file(run(HALCFG, "show", "paths", "--format=toml", config).stdout, "frozen.toml")
    assert get_flags("--run", "paths", "--config", frozen) == get_flags("--run", "paths", config)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("vulkan[1]", 'paths = ["GPU-UUID"]'),
        ("metal[1]", "takes no number"),
        ("a100[2000000000]", "more than 4096 open devices"),
    ],
)
def test_device_that_cannot_be_named_is_an_error(spec, message):
    assert message in run(HALCFG, "flags", "--run", spec, status=1).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('machine.m.devices = { a = "mi300x", b = "rx7900xtx" }', "are both hip device 0"),
        ('machine.m.devices = { a = "x86-64", b = "aarch64" }', "both this process's CPU"),
        ('machine.m.devices.a = { use = "vulkan", count = 2, paths = "x" }', "one path for each"),
        ('machine.m = { devices.a = "a100", options.execution-model = "inline-static" }', "inline"),
        ('machine.m = { devices.a = "mi300x", options.rocm-use-spirv = true }', "rocm-spirv-fb"),
        ('device.d.bundle = ["vmvx-inline", "x86-64"]', "inline-static"),
        (
            'device.d = { bundle = "x86-64-v3", options.execution-model = "inline-dynamic" }',
            "cannot query a device",
        ),
        (
            'device.d = { select = ["a100", "vmvx"], options.hal-link-executables = true }',
            "only one of",
        ),
    ],
)
def test_check_rejects_incompatible_devices(write_file, text, message):
    errors = run(HALCFG, "check", write_file(text), status=1).stderr
    assert message in errors
    assert "my.toml:1:" in errors.splitlines()[0]


@pytest.mark.parametrize(
    ("parent", "setting", "message"),
    [
        ("llvmpipe", "executable.gpu.wgp.subgroup_size_choices = [1]", "at least 2"),
        ("znver3", 'executable.llvm_ukernels = "mmt4x"', "inner_tiled"),
        ("znver3", 'options.execution-model = "host-only"', "host-only"),
        ("vmvx", 'options.execution-model = "inline-static"', "vmvx-inline"),
        (
            "cortex-a76",
            'executable.data_layout = "e-m:e-i64:64-n8:16:32:64-S128"',
            "invalid data layout",
        ),
        ("cortex-m4", 'executable.data_layout = "e-m:e-p:16:16"', "invalid data layout"),
        ("cortex-m4", 'executable.cpu_features = "-vfp4d16sp"', 'float_abi = "soft"'),
        ("cortex-m4", 'executable.cpu_features = "-thumb-mode"', "no other mode"),
        ("rv64gc", 'executable.cpu_features = "+zcmp"', "+zcd"),
        ("neoverse-v2", "executable.vscale_range = [4, 2]", "ascending"),
        (
            "znver3",
            'executable."iree.encoding.resolver" = { mlir = "#iree_encoding.layout<[]>" }',
            "unknown value",
        ),
        (
            "vulkan",
            'executable.extra."iree.encoding.resolver" = '
            '{ mlir = "#iree_cpu.cpu_encoding_resolver<>" }',
            "unknown value",
        ),
    ],
)
def test_check_rejects_contradictory_settings(write_file, parent, setting, message):
    path = write_file(f'[device.d]\nextends = "{parent}"\n{setting}')
    assert message in run(HALCFG, "check", path, status=1).stderr


def test_long_chain_of_fallbacks_is_read(tmp_path):
    """Following each chain to its start would take minutes."""
    lines = [f"util.global private @d0 = {format_alias('vmvx')}"]
    for i in range(1, 20_000):
        choices = f"{format_alias('vmvx', f'[{i}]')}, #hal.device.fallback<@d{i - 1}> : !hal.device"
        lines.append(f"util.global private @d{i} = #hal.device.select<[{choices}]> : !hal.device")
    command = [HALCFG, "compile", "-", "-o", tmp_path / "out", "--iree-compile=true"]
    assert "wrote no result" in run(*command, stdin="\n".join(lines), status=1).stderr
