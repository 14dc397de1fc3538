"""Times `detect`, `import`, `diff`, `fits`, `baseline` and `schema`, without subprocesses."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row
from support.tools import HALCFG, IREE_CPUINFO, run


def generate_rows(scratch_directory: Path) -> Iterator[Row]:
    yield Row(
        "`detect`, with no vendor's tool", ["env", f"PATH={scratch_directory}", HALCFG, "detect"]
    )
    for source, text in {
        "`vulkaninfo --json`": run("vulkaninfo", "--json", "-o", "/dev/stdout").stdout,
        "`iree-cpuinfo`": run(IREE_CPUINFO).stdout,
        "MLIR for neoverse-v2": run(HALCFG, "show", "neoverse-v2").stdout,
        "MLIR for mi350x": run(HALCFG, "show", "mi350x").stdout,
    }.items():
        path = scratch_directory / "input"
        path.write_text(text)
        yield Row(f"`import` of {source}", [HALCFG, "import", path, "--name=new"])
    for command in (
        "diff haswell znver5",
        "fits x86-64-fat znver4",
        "fits sm_80 h100",
        "baseline sapphirerapids znver3 alderlake --name=new",
        "baseline apple-m4 neoverse-v2 cortex-x4 --name=new",
        "baseline vulkan-rtx4090 rdna3 adreno --name=new",
        "schema",
    ):
        yield Row(f"`{command.removesuffix(' --name=new')}`", [HALCFG, *command.split()])
