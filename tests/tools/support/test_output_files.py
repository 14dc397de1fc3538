"""An output is replaced only by a complete result, and is never an input."""

import subprocess

import pytest

from support.modules import TWO_KERNELS, format_alias, format_module_with_targets
from support.tools import HALCFG, HALCFG_OPT, make_environment, run

MODULE = format_module_with_targets(f"[{format_alias('vmvx')}]", "func.func @f() { return }")
PROGRAMS = {"compile": [HALCFG, "compile"], "expand": [HALCFG, "expand"], "opt": [HALCFG_OPT]}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "m.mlir").write_text(MODULE)
    (tmp_path / "site/p.toml").write_text("# Mine.")
    (tmp_path / "arguments").write_text("--config=site")
    (tmp_path / "link").symlink_to("site/p.toml")
    (tmp_path / "twin").hardlink_to(tmp_path / "site/p.toml")
    return tmp_path


def read_directory(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def run_in_shell(script, program, directory):
    command = ["bash", "-c", script, "-", *PROGRAMS[program]]
    return subprocess.run(
        command, cwd=directory, env=make_environment(), capture_output=True, text=True
    )


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize(
    "output_arguments",
    [
        "-o site/p.toml",
        "-o link",
        "-o twin",
        "-o arguments",
        "-o - >> m.mlir",
        "-o /dev/stdout >> m.mlir",
    ],
)
def test_no_output_is_an_input(project, program, output_arguments):
    before = read_directory(project)
    result = run_in_shell(f'"$@" m.mlir @arguments {output_arguments}', program, project)
    assert result.returncode > 0
    assert "would replace the input" in result.stderr
    assert read_directory(project) == before


@pytest.mark.parametrize(
    ("program", "arguments"),
    [
        ("compile", "- -o m.mlir < m.mlir"),
        ("compile", "m.mlir -o link -- --iree-codegen-tuning-spec-path=twin"),
        ("compile", "m.mlir -o new --depfile ./new"),
        ("expand", "m.mlir --flags-file m.mlir"),
        ("expand", "m.mlir -o new --flags-file site/../new"),
        ("opt", "m.mlir --flags-file m.mlir"),
        ("opt", "m.mlir -o m.mlir --verify-diagnostics"),
    ],
)
def test_other_input_overwrites_are_rejected(project, program, arguments):
    before = read_directory(project)
    assert run_in_shell(f'"$@" {arguments}', program, project).returncode > 0
    assert read_directory(project) == before


@pytest.mark.parametrize("program", PROGRAMS)
def test_empty_output_path_is_an_error(project, program):
    result = run_in_shell('"$@" m.mlir -o ""', program, project)
    assert result.returncode > 0
    assert "is empty" in result.stderr


@pytest.mark.parametrize("flag", ["--version", "--help"])
def test_run_without_a_result_preserves_the_old_output(project, flag):
    (project / "good").write_text("old")
    result = run(HALCFG, "compile", "m.mlir", "-o", "good", "--", flag, cwd=project, status=1)
    assert "wrote no result" in result.stderr
    assert (project / "good").read_text() == "old"


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize(
    "output_arguments", ["/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/3 3>> log"]
)
def test_appended_log_keeps_its_contents(project, program, output_arguments):
    (project / "log").write_text("before\n")
    assert run_in_shell(f'"$@" m.mlir -o {output_arguments}', program, project).returncode == 0
    log = (project / "log").read_bytes()
    assert log.startswith(b"before\n")
    assert len(log) > 50


def test_failed_compile_writes_nothing_to_a_stream():
    broken = TWO_KERNELS.replace("%x, %x", "%x")
    assert run(HALCFG, "compile", "-", "-t=vmvx", "-o", "-", stdin=broken, status=1).stdout == ""
