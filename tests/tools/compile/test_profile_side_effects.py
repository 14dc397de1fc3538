"""The files that a profile makes IREE write, and the programs that it makes IREE start."""

import shutil

import pytest

from support.modules import TWO_KERNELS
from support.tools import HALCFG, make_environment, run

pytestmark = pytest.mark.usefixtures("require_iree")


@pytest.fixture
def compile_static(tmp_path, write_file):
    """Compiles in `project/` for a profile whose object file is `object_path`."""
    (tmp_path / "project").mkdir()

    def compile_for(object_path, *arguments, status=0):
        executable = f'{{ format = "static", static_library_output = "{object_path}" }}'
        config = write_file(f'device.x = {{ extends = "x86-64", executable = {executable} }}')
        command = [HALCFG, "compile", "-", "-t=x", "-o=m.vmfb", "--config", config, *arguments]
        return run(*command, stdin=TWO_KERNELS, cwd=tmp_path / "project", status=status).stderr

    return compile_for


@pytest.mark.parametrize(
    ("name", "arguments"), [("main.h", []), ("main.o", []), ("main.h", ["--object=main.o"])]
)
def test_static_build_keeps_a_file_that_iree_did_not_generate(
    compile_static, tmp_path, name, arguments
):
    path = tmp_path / "project" / name
    path.write_text("int main();")
    assert "will not replace it" in compile_static("main.o", *arguments, status=1)
    assert [*path.parent.iterdir()] == [path]
    assert path.read_text() == "int main();"


def test_static_build_replaces_its_own_files(compile_static, tmp_path):
    compile_static("kernels.o")
    path = tmp_path / "project/kernels.o"
    expected = path.read_bytes()
    path.write_bytes(expected + b"outdated")
    compile_static("kernels.o")
    assert path.read_bytes() == expected


def test_only_the_object_flag_can_write_through_a_symlink(compile_static, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "project/build").symlink_to("../outside")
    assert "out of the working directory" in compile_static("build/kernels.o", status=1)
    assert not any((tmp_path / "outside").iterdir())
    compile_static("kernels.o", "--object=build/kernels.o")
    assert (tmp_path / "outside/kernels.o").exists()


def test_profile_chooses_neither_the_system_linker_nor_its_arguments(tmp_path, write_file):
    for directory in ["bin", "project"]:
        script = (
            f'#!/bin/sh\necho "$@" > {tmp_path}/{directory}.log\nexec {shutil.which("ld")} "$@"'
        )
        write_file(script, f"{directory}/ld.lld").chmod(0o755)
    config = write_file(
        """[device.x]
        extends = "x86-64"
        executable = { link_embedded = false, target_triple = "x86_64-marker-linux-gnu" }""",
        "project/my.toml",
    )
    run(
        *[HALCFG, "compile", "-", "-t=x", "-o=m.vmfb", "--config", config],
        stdin=TWO_KERNELS,
        cwd=config.parent,
        env={"PATH": f"{tmp_path}/bin:{make_environment()['PATH']}"},
    )
    assert not (tmp_path / "project.log").exists()
    assert "marker" not in (tmp_path / "bin.log").read_text()
