"""The hardware that runs modules: this CPU, QEMU's CPUs, and llvmpipe at each subgroup size."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from support.qemu import AARCH64_PROGRAMS, get_emulator_command
from support.tools import IREE_CPUINFO, IREE_RUN_MODULE, run


@dataclass(frozen=True, order=True)
class Hardware:
    arch: str = "x86_64"
    cpu: str = ""  # QEMU's name of the CPU; empty for the host CPU.
    subgroup_size: int = 0  # llvmpipe's subgroup size; 0 if there is no Vulkan device.

    def __str__(self) -> str:
        if self.subgroup_size:
            return f"llvmpipe with subgroups of {self.subgroup_size}"
        return self.cpu or "this CPU"

    def get_runtime_command(self) -> list[str | Path]:
        """Returns the command that starts `iree-run-module` on this hardware."""
        if self.subgroup_size:
            # Mesa's cache would reuse a shader of another width.
            width = f"LP_NATIVE_VECTOR_WIDTH={32 * self.subgroup_size}"
            return ["env", width, "MESA_SHADER_CACHE_DISABLE=true", IREE_RUN_MODULE]
        if self.arch == "aarch64":
            return [
                *get_emulator_command(self.arch, self.cpu),
                AARCH64_PROGRAMS / "iree-run-module",
            ]
        return [*(get_emulator_command(self.arch, self.cpu) if self.cpu else []), IREE_RUN_MODULE]


NATIVE = Hardware()


@cache
def _get_native_level() -> int:
    features = {
        line.split()[0] for line in run(IREE_CPUINFO).stdout.splitlines() if line[-1] == "1"
    }
    return 4 if "avx512vl" in features else 3 if "avx2" in features else 2


def get_x86_hardware(level: int = 1) -> frozenset[Hardware]:
    """Returns the CPUs that support x86-64-v`level`. QEMU has no AVX-512, which is level 4."""
    emulated = [Hardware(cpu=cpu) for cpu in ["qemu64", "Nehalem", "Haswell"][level - 1 :]]
    return frozenset(emulated + [NATIVE] * (_get_native_level() >= level))


def get_arm_hardware(oldest: str = "cortex-a53") -> frozenset[Hardware]:
    """Returns `oldest`, and the CPUs that have all its features."""
    cpus = ["cortex-a53", "cortex-a76", "max,sve=off", "max"]
    return frozenset(Hardware("aarch64", cpu) for cpu in cpus[cpus.index(oldest) :])


def get_llvmpipe_hardware(*sizes: int) -> frozenset[Hardware]:
    return frozenset(Hardware(subgroup_size=size) for size in sizes)
