"""Times start-up with the full catalogue, and `check` on many profiles."""

import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row
from support.tools import HALCFG, HALCFG_OPT, IREE_OPT

NEWEST_RELEASE_FLAG = "--iree-release=3.14"
CPU_FLAGS = ["--iree-hal-local-target-device-backends=llvm-cpu", "--iree-llvmcpu-target-cpu=znver3"]


def _generate_profiles(count: int) -> list[str]:
    """Returns `count` tables in inheritance chains of 50. Every fifth table closes a diamond."""
    rng = random.Random(1)
    changes = {
        "znver3": 'executable.cpu_features = ["-sse4a", "+avx512f"]',
        "cortex-a76": 'executable.cpu_features = "+i8mm"',
        "mi300x": "executable.gpu.wgp.max_workgroup_memory_bytes = 32768",
        "vulkan-rtx4090": 'executable.gpu.features = ["cap:Int64"]',
    }
    tables = []
    for i in range(count):
        if i % 50 == 0:
            root = rng.choice(list(changes))
            parents = [root]
        else:
            parents = [f"p{i - 2}", f"p{i - 1}"] if i % 5 == 4 else [f"p{i - 1}"]
        settings = changes[root] if i % 3 == 0 else f"config.a = {i}\nconfig.b{i % 7} = 1"
        tables.append(f"[device.p{i}]\nextends = {parents}\n{settings}\n")
    return tables


def generate_rows(scratch_directory: Path) -> Iterator[Row]:
    def write_module(alias: str) -> Path:
        path = scratch_directory / f"{alias}.mlir"
        path.write_text(f'util.global private @d = #hal.device.alias<"{alias}"> : !hal.device\n')
        return path

    resolve = "--iree-hal-resolve-device-aliases"
    for name, alias, flags in [
        ("vulkan", "vulkan", []),
        ("mi300x", "hip", ["--iree-rocm-target=mi300x"]),
        ("znver3", "local", CPU_FLAGS),
    ]:
        baseline: list[str | Path] = [IREE_OPT, resolve, write_module(alias), *flags]
        yield Row(
            f"`halcfg-opt`, one alias: {name}", [HALCFG_OPT, resolve, write_module(name)], baseline
        )
        yield Row(f"`flags {name}`", [HALCFG, "flags", name, NEWEST_RELEASE_FLAG], baseline)
        if name == "mi300x":
            yield Row("The same, with release detection", [HALCFG, "flags", name], baseline)
            yield Row(
                "The same, for IREE 3.7", [HALCFG, "flags", name, "--iree-release=3.7"], baseline
            )
    yield Row("`show znver3 --origin`", [HALCFG, "show", "znver3", "--origin", NEWEST_RELEASE_FLAG])
    yield Row("`list`", [HALCFG, "list"])
    yield Row("`check`, shipped profiles", [HALCFG, "check"])

    for count in (10_000, 100_000):
        tables = _generate_profiles(count)
        combined_file = scratch_directory / f"{count}.toml"
        combined_file.write_text("\n".join(tables))
        yield Row(f"`check`, {count:,} profiles in one file", [HALCFG, "check", combined_file])
        directory = scratch_directory / str(count)
        directory.mkdir()
        for i, table in enumerate(tables):
            (directory / f"p{i}.toml").write_text(table)
        yield Row(f"`check`, {count:,} profiles, a file each", [HALCFG, "check", directory])
