"""Tests `import` on iree-compile commands and flags."""

import tomllib

import pytest

from support.tools import HALCFG, run

pytestmark = pytest.mark.usefixtures("require_iree")

CPU = "--iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu"
PI = f"{CPU} --iree-llvmcpu-target-triple=aarch64 --iree-llvmcpu-target-cpu=cortex-a76"
HIP = "--iree-hal-target-device=hip --iree-rocm-target="


def import_text(text, status=0, cwd=None):
    result = run(HALCFG, "import", "-", "--name=d", stdin=text, status=status, cwd=cwd)
    return tomllib.loads(result.stdout).get("device", {}).get("d"), result.stderr


@pytest.mark.parametrize(
    "text",
    [
        f"$ ../build/iree-compile model.mlir {PI} -o model.vmfb",
        "iree-compile \\\r\n  " + PI.replace(" ", " \\\r\n  ") + " \\\r\n  in.mlir > out.vmfb",
        "iree-compile.exe `\n  " + PI.replace(" ", " `\n  "),
        "# For the Pi\n" + PI.replace(" ", "\n"),
        f"cd x && iree-compile {PI.replace('=', ' ')} - | tee a\niree-run-module --help",
    ],
)
def test_each_command_syntax_is_parsed(text):
    assert import_text(text) == ({"extends": "cortex-a76"}, "")


def test_full_command_is_accepted_as_arguments():
    arguments = ["iree-compile", "a.mlir", *PI.split(), "-o", "a.vmfb"]
    assert 'extends = "cortex-a76"' in run(HALCFG, "import", "--name=d", "--", *arguments).stdout


def test_imported_flags_write_no_files(tmp_path):
    flags = "--dump-compilation-phases-to=a --mlir-print-ir-after-all --mlir-print-ir-tree-dir=b"
    flags += " --iree-hal-dump-executable-files-to=c -o d"
    assert import_text(f"iree-compile {PI} {flags}", cwd=tmp_path)[1].count("cannot hold") == 4
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("--iree-hal-target-device=cuda --iree-cuda-target=sm_90", {"extends": "sm_90"}),
        ("--iree-hal-target-backends=cuda --iree-cuda-target=h100", {"extends": "sm_90"}),
        (
            HIP + "gfx942:sramecc+:xnack-",
            {"extends": "gfx942", "executable": {"gpu": {"features": ["+sramecc", "-xnack"]}}},
        ),
        (f"{CPU} --iree-llvmcpu-target-cpu=host", {"extends": "host"}),
        (
            f"{CPU} --iree-llvmcpu-target-cpu-features=host --iree-llvmcpu-enable-ukernels=all",
            {"extends": "host", "executable": {"ukernels": ["all"]}},
        ),
    ],
)
def test_known_hardware_extends_its_profile(text, table):
    assert import_text(text)[0] == table


def test_parent_is_the_same_kind_of_core():
    prefix = f"{CPU} --iree-llvmcpu-target-cpu=generic --iree-llvmcpu-target-triple="
    assert import_text(prefix + "armv7a-linux-gnueabihf")[0]["extends"] == "armv7a"
    features = " --iree-llvmcpu-target-cpu-features=+dsp,+vfp4d16sp"
    assert import_text(prefix + "thumbv7em-none-eabihf" + features)[0] == {"extends": "cortex-m4"}


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        (CPU, 0, "no CPU was chosen"),
        ("--iree-hal-target-device=cuda", 0, "no GPU was chosen"),
        (
            f"{PI} --iree-llvmcpu-target-cpu-features=+i8mm "
            "--iree-llvmcpu-target-cpu-features=+bf16",
            0,
            "discards the earlier --iree-llvmcpu-target-cpu-features=+i8mm",
        ),
        (
            f"{CPU} --iree-llvmcpu-target-cpu=host --iree-llvmcpu-target-triple=riscv64",
            1,
            "but the triple is for riscv64",
        ),
        ("--iree-hal-target-device=llvm-cpu", 1, "write " + CPU),
        ("--iree-hal-target-backends=vulkan", 1, "--iree-hal-target-backends=vulkan-spirv"),
        ("--iree-hal-target-device=cuda --iree-cuda-target=sm_31", 1, "neither IREE nor halcfg"),
        (f"iree-compile {PI}\niree-compile {CPU}", 1, "2:1: error: this is a second"),
        ("==========\nVULKANINFO\n\nVulkan Instance Version: 1.3.239\n", 1, "vulkaninfo --json"),
    ],
)
def test_warnings_and_errors(text, status, message):
    assert message in import_text(text, status)[1]


@pytest.mark.parametrize(
    "flags", ["--iree-hal-target-device=cuda --iree-cuda-target=a100", HIP + "mi300x"]
)
def test_explicit_gpu_gives_no_warning(flags):
    assert import_text(flags)[1] == ""


def test_module_takes_precedence_over_the_preceding_command():
    module = "util.global private @d = " + run(HALCFG, "show", "haswell").stdout
    assert import_text(f"$ iree-compile a.mlir {PI}\n{module}")[0] == {"extends": "haswell"}
