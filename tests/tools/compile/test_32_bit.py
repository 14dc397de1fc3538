"""Static builds for 32-bit Arm cores, linked into a tiny firmware and run under QEMU."""

import re
import signal

import pytest

from support.tools import HALCFG, ROOT, run

pytestmark = pytest.mark.usefixtures("require_iree")

KERNEL = """func.func @f(%a: tensor<64x{0}>, %b: tensor<64x{0}>) -> tensor<64x{0}> {{
  %c = arith.mul{0[0]} %a, %b : tensor<64x{0}>
  return %c : tensor<64x{0}>
}}"""
STATIC = """executable.format = "static"
executable.static_library_output = "kernel.o"
options.llvmcpu-disable-distribution = true
"""
TEGRA_2 = """Features : swp half thumb fastmult vfp edsp vfpv3 vfpv3d16 tls
CPU implementer : 0x41\nCPU architecture: 7\nCPU variant : 0x1\nCPU part : 0xc09"""


@pytest.fixture
def run_firmware(tmp_path, write_file):
    """A function that builds the device `d` of `text`, and returns the exit status on `cpu`."""

    def compile_and_run(text, cpu, element="f32"):
        command = [HALCFG, "compile", "-", "-t", "d", "--config", write_file(text + STATIC)]
        run(*command, "-o", "m.vmfb", stdin=KERNEL.format(element), cwd=tmp_path)
        query = re.search(r"(\w+_library_query)\(", (tmp_path / "kernel.h").read_text())[1]
        name = cpu.split(",")[0]
        run(
            *["clang++-22", "--target=arm-none-eabi", f"-mcpu={name}", "-std=c++23", "-O1"],
            *(["-mfloat-abi=hard", "-fno-vectorize"] if element == "f32" else []),
            *(["-mfpu=vfpv3-d16"] if name.startswith("cortex-a") else []),
            *[f"-DQUERY={query}", f"-DELEMENT={'float' if element == 'f32' else 'int'}"],
            *["-nostdlib", "-fno-exceptions", "-fno-builtin", "--ld-path=ld.lld-22"],
            "-Wl,--unresolved-symbols=ignore-all",  # IREE's unused routines need a C library.
            *[ROOT / "tests/tools/compile/firmware.cpp", "kernel.o", "-o", "firmware"],
            cwd=tmp_path,
        )
        # QEMU 7.2's user mode aborts on a Cortex-M. A Cortex-A runs the same code, except Helium's.
        emulated_cpu = "max" if name.startswith("cortex-m") else cpu
        return run("qemu-arm", "-cpu", emulated_cpu, tmp_path / "firmware", status=None).returncode

    return compile_and_run


@pytest.mark.parametrize("core", ["m0", "m3", "m4", "m7", "m33", "a7", "a8", "a9", "a15"])
def test_each_core_runs_its_code(run_firmware, core):
    element = "i32" if core in ("m0", "m3") else "f32"
    assert run_firmware(f'[device.d]\nextends = "cortex-{core}"\n', f"cortex-{core}", element) == 0


@pytest.mark.parametrize(
    "keys",
    [
        'executable.cpu = "cortex-m7"',
        'executable.cpu = "cortex-m7"\nexecutable.target_triple = "thumbv7em-none-eabihf"',
    ],
)
def test_named_core_and_thumb_triple_run(run_firmware, keys):
    assert run_firmware(f'[device.d]\nextends = "llvm-cpu"\n{keys}\n', "cortex-m7") == 0


def test_core_without_neon_gets_no_neon_code(run_firmware):
    imported = run(HALCFG, "import", "-", "--name=d", stdin=TEGRA_2).stdout
    assert run_firmware(imported.replace("version = 1", ""), "cortex-a9,neon=off") == 0
    assert (
        run_firmware('[device.d]\nextends = "cortex-a9"\n', "cortex-a9,neon=off") == -signal.SIGILL
    )
