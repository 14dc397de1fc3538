"""Projects that depend on halcfg, and assertions about an installation."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from support.tools import IREE_RUN_MODULE, ROOT, run

# Each example, with its arguments after the shipped profiles and a fragment of its output.
EXAMPLES: Mapping[str, tuple[str, list[str | Path], str]] = {
    "model": ("read_profile.cpp", ["sm_80"], 'arch = "sm_80"'),
    "compiled": ("read_profile.cpp", ["sm_80"], 'arch = "sm_80"'),
    "bridge": (
        "custom_pipeline.cpp",
        ["vmvx", ROOT / "examples/custom_pipeline.mlir"],
        "vmvx-bytecode-fb",
    ),
}


def create_consumer(directory: Path, component: str) -> Path:
    """Creates `directory` with a main.cpp that uses `component` of halcfg, and returns it."""
    directory.mkdir(parents=True)
    shutil.copy(ROOT / "examples" / EXAMPLES[component][0], directory / "main.cpp")
    return directory


def assert_consumer_runs(program: Path, component: str, configs: str) -> None:
    _, arguments, expected = EXAMPLES[component]
    assert expected in run(program, configs, *arguments).stdout


def write_meson_consumer(project: Path, component: str, wrap_url: str | None = None) -> None:
    """Builds `main`, and writes the exported path of the shipped profiles to `configdir`."""
    name = "halcfg" if component == "model" else f"halcfg-{component}"
    options = "'optimization=0'" if component == "bridge" else "'bridge=false'"
    fallback = f", fallback: 'halcfg', default_options: [{options}]" if wrap_url else ""
    (project / "meson.build").write_text(f"""
project('consumer', 'cpp', default_options: ['cpp_std=c++23', 'debug=false'])
halcfg = dependency('{name}'{fallback})
executable('main', 'main.cpp', dependencies: halcfg)
configure_file(output: 'configdir', capture: true,
               command: ['printf', halcfg.get_variable('configdir')])
""")
    if wrap_url:
        (project / "subprojects").mkdir()
        wrap = f"[wrap-git]\nurl = {wrap_url}\nrevision = head\n"
        (project / "subprojects/halcfg.wrap").write_text(wrap)


def assert_tools_work(
    bin_dir: Path, scratch_directory: Path, env: Mapping[str, str] | None = None
) -> None:
    """Asserts that the programs in `bin_dir` find their profiles and compile a working module."""
    show_output = run(bin_dir / "halcfg", "show", "vmvx", "--origin", cwd=scratch_directory).stdout
    assert f"# {bin_dir.parent}/share/halcfg/vmvx.toml:" in show_output
    pipeline = "--iree-hal-device-assignment-pipeline=target-devices=znver3"
    assert 'cpu = "znver3"' in run(bin_dir / "halcfg-opt", pipeline, cwd=scratch_directory).stdout
    model, vmfb = ROOT / "examples/project/model.mlir", scratch_directory / "model.vmfb"
    run(
        bin_dir / "halcfg",
        "compile",
        model,
        "-t",
        "x86-64",
        "-o",
        vmfb,
        cwd=scratch_directory,
        env=env,
    )
    arguments = ["--function=square", "--input=64xf32=3", "--expected_output=64xf32=9"]
    assert "[SUCCESS]" in run(IREE_RUN_MODULE, f"--module={vmfb}", *arguments).stdout
