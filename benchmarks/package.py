"""Times the Python package against IREE's, each call in a new interpreter."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row
from support.tools import HALCFG, IREE_COMPILE, ROOT, get_flags


def make_python_command(script: str) -> list[str | Path]:
    variables = [f"PATH={HALCFG.parent}:/usr/bin", f"PYTHONPATH={ROOT / 'python'}"]
    return ["env", *variables, sys.executable, "-c", script]


def generate_rows(scratch_directory: Path) -> Iterator[Row]:
    model, iree_flags = str(ROOT / "examples/demo/network.mlir"), get_flags("znver3")
    halcfg_script = make_python_command(f"import halcfg; halcfg.compile({model!r}, 'znver3')")
    iree_script = make_python_command(
        f"import iree.compiler as c; c.compile_file({model!r}, extra_args={iree_flags!r})"
    )
    command: list[str | Path] = [
        HALCFG,
        "compile",
        model,
        "-t=znver3",
        f"-o={scratch_directory}/m.vmfb",
    ]
    yield Row("`halcfg.compile` of the demo", halcfg_script, iree_script, "`compile_file`")
    yield Row(
        "The same", halcfg_script, [*command, f"--iree-compile={IREE_COMPILE}"], "`halcfg compile`"
    )
    yield Row(
        "`import halcfg`",
        make_python_command("import halcfg"),
        make_python_command(""),
        "An empty script",
    )
    yield Row(
        "`halcfg.fits`", make_python_command("import halcfg; halcfg.fits('x86-64-fat', 'znver4')")
    )
