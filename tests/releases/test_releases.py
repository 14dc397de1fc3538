"""Each release of IREE compiles and runs halcfg's targets. CI tests three, on a sample."""

import re
import tomllib

import pytest

from iree_releases.audit import audit_profile
from iree_releases.differences import has_feature_bit
from iree_releases.installed import (
    KERNEL,
    PINNED,
    RELEASE_DATA_DIRECTORY,
    Release,
    list_tested_releases,
)
from support.modules import PRODUCT, SUM
from support.qemu import get_emulator_command
from support.tools import BUILD, HALCFG, HALCFG_OPT, ROOT, run

RELEASES = list_tested_releases()
RUN_AND_VERIFY_FLAGS = ["--function=main", "--input=64x64xf32=1", "--expected_output=64x64xf32=64"]
OLD_RELEASE = Release("3.11")


@pytest.fixture(params=RELEASES, ids=lambda release: release.version)
def release(request):
    return request.param


def make_release_environment(release):
    return {"PATH": f"{release.get_program_path('iree-compile').parent}:/usr/bin:/bin"}


def compile_with_release(release, text, directory, *arguments, status=0):
    command = [HALCFG, "compile", "-", "-o", directory / "m.vmfb", *arguments]
    result = run(*command, stdin=text, env=make_release_environment(release), status=status)
    return result.stderr if status else f"--module={directory / 'm.vmfb'}"


@pytest.mark.parametrize(
    "name",
    [
        "vmvx",
        "vulkan",
        "cuda",
        "metal",
        "a100",
        "t4",
        "mi300x",
        "mi355x",
        "rx7900xtx",
        "amdgpu-gfx942",
        "vulkan-rtx3090",
        "mali-g715",
        "znver3",
        "znver4",
        "neoverse-v2",
        "sifive-x280",
    ],
)
def test_target_matches_the_release(release, name):
    assert audit_profile(release, name, always_compiles=True) == (
        "compiles" if name == "t4" else "equal"
    )


@pytest.mark.parametrize(
    "name", ["h100", "rtx4090", "rtx5090", "novalake", "apple-m5", "cortex-m55"]
)
def test_newer_hardware_still_compiles(release, name):
    assert audit_profile(release, name, always_compiles=True) in {"equal", "compiles"}


@pytest.mark.parametrize("flags", [[], ["--", "--iree-opt-data-tiling"]], ids=["plain", "tiled"])
def test_fat_module_runs_on_each_cpu(release, flags, tmp_path):
    profile = tmp_path / "p.toml"
    profile.write_text('device.d.bundle = ["x86-64-fat", "aarch64-fat"]')
    module = compile_with_release(release, PRODUCT, tmp_path, "-t=d", f"--config={profile}", *flags)
    native = [release.get_program_path("iree-run-module"), module, *RUN_AND_VERIFY_FLAGS]
    assert "[SUCCESS]" in run(*native).stdout
    for cpu in ["Nehalem", "Haswell"]:
        assert "[SUCCESS]" in run(*get_emulator_command("x86_64", cpu), *native).stdout
    for cpu in ["cortex-a53", "max"]:
        arm_runtime = release.get_program_path("iree-run-module", "aarch64")
        assert (
            "[SUCCESS]"
            in run(
                *get_emulator_command("aarch64", cpu), arm_runtime, module, *RUN_AND_VERIFY_FLAGS
            ).stdout
        )


def test_fat_module_tests_the_cpu(release, tmp_path):
    profile = tmp_path / "p.toml"
    profile.write_text('device.d.bundle = ["x86-64-v4", "x86-64-v3"]')
    module = compile_with_release(release, PRODUCT, tmp_path, "-t=d", f"--config={profile}")
    command = [release.get_program_path("iree-run-module"), module, *RUN_AND_VERIFY_FLAGS]
    assert "[SUCCESS]" in run(*get_emulator_command("x86_64", "Haswell"), *command).stdout
    assert (
        "UNAVAILABLE"
        in run(*get_emulator_command("x86_64", "Nehalem"), *command, status=None).stderr
    )


def test_fat_module_tests_an_arm_cpu(release, tmp_path):
    profile = tmp_path / "p.toml"
    profile.write_text('device.d.bundle = ["aarch64-i8mm", "aarch64-dotprod"]')
    module = compile_with_release(release, PRODUCT, tmp_path, "-t=d", f"--config={profile}")
    command = [
        release.get_program_path("iree-run-module", "aarch64"),
        module,
        *RUN_AND_VERIFY_FLAGS,
    ]
    assert "[SUCCESS]" in run(*get_emulator_command("aarch64", "cortex-a76"), *command).stdout
    assert (
        "UNAVAILABLE"
        in run(*get_emulator_command("aarch64", "cortex-a53"), *command, status=None).stderr
    )


def test_cuda_bundle_loads_the_variant_of_the_gpu(release, write_file, tmp_path):
    config = "--config=" + str(write_file('device.d.bundle = ["sm_75", "sm_86", "sm_90"]'))
    module = compile_with_release(
        release, KERNEL + "func.func @nothing() { return }", tmp_path, "-t=d", config
    )
    command = [
        release.get_program_path("iree-run-module"),
        module,
        "--device=cuda",
        "--function=nothing",
    ]
    for capability, code in {"80": "sm_75", "89": "sm_86", "120": "sm_90"}.items():
        fake_driver = {"LD_LIBRARY_PATH": str(BUILD / "tests/support"), "CAPABILITIES": capability}
        assert re.findall(r"^sm_\w+$", run(*command, env=fake_driver).stdout, re.M) == [code]


def test_machine_runs(release, tmp_path):
    example = ROOT / "examples/machine"
    text, config = (example / "pipeline.mlir").read_text(), f"--config={example / 'devices.toml'}"
    module = compile_with_release(release, text, tmp_path, "-t=pair", config)
    devices = run(HALCFG, "flags", "--run", "pair", config).stdout.split()
    command = [
        release.get_program_path("iree-run-module"),
        module,
        *devices,
        "--input=4xf32=1,2,3,4",
    ]
    assert "4xf32=2 8 18 32" in run(*command, "--function=main").stdout


@pytest.mark.parametrize("name", ["rtx4090", "tuned"])
def test_flags_match_the_compiler_on_path(release, name, write_file):
    path = write_file('device.tuned = { extends = "mi300x", options.rocm-llvm-slp-vec = true }')
    flags = run(
        HALCFG, "flags", name, f"--config={path}", env=make_release_environment(release)
    ).stdout.split()
    assert release.compile_kernel(*flags).returncode == 0


@pytest.mark.parametrize("feature", ["v", "zvfh", "zvl256b"])
def test_untested_riscv_features_are_current(release, feature):
    table = tomllib.loads((RELEASE_DATA_DIRECTORY / "llvm-cpu.toml").read_text())["releases"][
        "llvm-cpu"
    ]
    is_untested = any(
        feature in change["items"] and release.number <= Release(change["until"]).number
        for change in table["untested"]
    )
    assert has_feature_bit(release, "riscv64", feature) != is_untested


def test_vulkan_bundle_needs_a_runtime_with_device_queries(tmp_path):
    assert "needs IREE 3.12" in compile_with_release(
        OLD_RELEASE, SUM, tmp_path, "-t=vulkan-fat", status=1
    )


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("mi300x", "--iree-hal-target-device=hip --iree-hip-target=mi300x"),
        ("mi300x", "--iree-hal-target-device=hip --iree-rocm-target=mi300x"),
        ("a100", "--iree-hal-target-device=cuda --iree-cuda-target=a100"),
        (
            "znver4",
            "--iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu "
            "--iree-llvmcpu-target-cpu=znver4",
        ),
    ],
)
def test_import_gives_the_current_profile(release, name, flags):
    command = [HALCFG, "import", "--name=d", "--", *flags.split()]
    assert tomllib.loads(run(*command, env=make_release_environment(release)).stdout)["device"][
        "d"
    ] == {"extends": name}


def test_import_keeps_a_setting_that_differs_from_the_profile(release):
    flags = [
        "--iree-hal-target-device=hip",
        "--iree-rocm-target=mi300x",
        "--iree-hip-waves-per-eu=2",
    ]
    text = run(
        HALCFG, "import", "--name=d", "--", *flags, env=make_release_environment(release)
    ).stdout
    expected = {"extends": "mi300x", "executable": {"waves_per_eu": 2}}
    assert tomllib.loads(text)["device"]["d"] == expected


def test_removed_feature_stays_removed(release, write_file, tmp_path):
    """Older releases give this CPU further features, which imply the removed one."""
    path = write_file(
        'device.d = { extends = "diamondrapids", executable.cpu_features = "-avx512f" }'
    )
    dump = f"--iree-hal-dump-executable-intermediates-to={tmp_path}"
    compile_with_release(release, PRODUCT, tmp_path, "-t=d", f"--config={path}", "--", dump)
    assembly = next(tmp_path.glob("*.s")).read_text()
    assert "vfmadd" in assembly
    assert not re.search(r"zmm|mm(1[6-9]|[23]\d)", assembly)


def test_flag_is_renamed_for_the_release(release, tmp_path):
    assert compile_with_release(
        release, KERNEL, tmp_path, "-t=mi300x", "--", "--iree-rocm-llvm-slp-vec=false"
    )


def test_ignored_flag_is_rejected_under_each_name(release, tmp_path):
    for flag in ["--iree-hip-waves-per-eu", "--iree-rocm-waves-per-eu"]:
        errors = compile_with_release(
            release, KERNEL, tmp_path, "-t=mi300x", "--", f"{flag}=2", status=1
        )
        assert f"IREE would ignore {flag}," in errors


def test_pinned_release_must_match_the_compiler(write_file, tmp_path):
    config = "--config=" + str(write_file('iree = "3.11"'))
    assert compile_with_release(OLD_RELEASE, KERNEL, tmp_path, "-t=a100", config)
    for errors in (
        compile_with_release(PINNED, KERNEL, tmp_path, "-t=a100", config, status=1),
        run(HALCFG, "check", "--iree", config, status=1).stderr,
    ):
        assert re.search(r":1:8: error: the targets are for IREE 3.11.* is 3.14", errors)


def test_smoke_tests_use_the_compiler_release(write_file):
    path = write_file('device.d.extends = "rtx4090"')
    assert run(
        HALCFG, "check", "--iree", path, env=make_release_environment(OLD_RELEASE)
    ).stdout.startswith("ok")


def test_passes_accept_a_release():
    pipeline = "--iree-hal-device-assignment-pipeline=target-devices=mi300x"
    assert (
        OLD_RELEASE.run_opt(run(HALCFG_OPT, pipeline, "--iree-release=3.11").stdout).returncode == 0
    )
    assert (
        OLD_RELEASE.run_opt(
            run(HALCFG_OPT, pipeline, env=make_release_environment(OLD_RELEASE)).stdout
        ).returncode
        != 0
    )
