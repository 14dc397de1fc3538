"""halcfg reads the modules of each release, and reports which runtimes load them."""

import json

import pytest

from iree_releases.installed import KERNEL, list_tested_releases
from support.targets import make_cpu_flags
from support.tools import HALCFG, run

pytestmark = pytest.mark.parametrize(
    "release", list_tested_releases(), ids=lambda each: each.version
)


def compile_with_iree(release, directory, *flags):
    module = directory / "m.vmfb"
    run(release.get_program_path("iree-compile"), "-", "-o", module, *flags, stdin=KERNEL)
    return module


@pytest.mark.parametrize(
    "flags",
    [
        make_cpu_flags("x86_64", "x86-64"),
        ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=vmvx"],
    ],
    ids=["cpu", "vmvx"],
)
def test_listed_runtimes_are_those_that_load_the_module(release, flags, tmp_path):
    module = compile_with_iree(release, tmp_path, *flags)
    listed_versions = json.loads(run(HALCFG, "show", module, "--format=json").stdout)["runtimes"]
    for runtime in list_tested_releases():
        command = [
            runtime.get_program_path("iree-run-module"),
            f"--module={module}",
            "--input=4xf32=1",
        ]
        loads = run(*command, "--function=main", status=None).returncode == 0
        assert (runtime.version in listed_versions) == loads
        result = run(
            HALCFG,
            "fits",
            module,
            "znver3",
            f"--iree-release={runtime.version}",
            status=int(not loads),
        )
        assert loads or f"not {runtime.version}" in result.stdout


@pytest.mark.parametrize(
    ("device", "target", "compatible_host", "incompatible_host"),
    [
        ("cuda", "--iree-cuda-target=sm_86", "rtx4090", "a100"),
        ("hip", "--iree-AMD-target=mi300x", "mi300a", "mi250"),
        ("amdgpu", "--iree-AMD-target=gfx1100", "amdgpu-rx7900xtx", "amdgpu-gfx942"),
        ("vulkan", "--iree-vulkan-target=valhall4", "mali-g715", "a100"),
        ("metal", "--iree-metal-compile-to-metallib=false", "metal", "znver3"),
    ],
)
def test_gpu_module_from_stock_iree_is_read(
    release, device, target, compatible_host, incompatible_host, tmp_path
):
    target = target.replace("AMD", "hip" if release.number < (3, 11) else "rocm")
    module = compile_with_iree(release, tmp_path, f"--iree-hal-target-device={device}", target)
    show_output = json.loads(run(HALCFG, "show", module, "--format=json").stdout)
    (variant,) = show_output["devices"][0]["variants"]
    assert release.version in show_output["runtimes"]
    assert variant["has_code"] and variant["size"] > 0
    assert run(HALCFG, "fits", module, compatible_host).stdout.startswith("yes")
    assert run(HALCFG, "fits", module, incompatible_host, status=1).stdout.startswith("no")
    assert "[device.x]" in run(HALCFG, "import", module, "--name=x").stdout


def test_fleet_compiles_and_runs(release, write_file, tmp_path):
    config = write_file(
        'fleet.f.devices = ["znver2", "znver3", "x86-64", "mali-g715", "adreno-740"]'
    )
    compiler = release.get_program_path("iree-compile")
    arguments = [
        "compile",
        write_file(KERNEL, "m.mlir"),
        "-t=f",
        "--config",
        config,
        "-o",
        tmp_path / "out",
    ]
    run(HALCFG, *arguments, "--iree-compile", compiler)
    assert sorted(path.name for path in (tmp_path / "out").glob("*.vmfb")) == [
        "cpu.vmfb",
        "vulkan.vmfb",
    ]
    command = [release.get_program_path("iree-run-module"), f"--module={tmp_path}/out/cpu.vmfb"]
    assert "9 9 9 9" in run(*command, "--function=main", "--input=4xf32=3").stdout
