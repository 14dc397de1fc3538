"""A fleet's modules are never stale, and its build replaces only files that it wrote."""

import json
import os
import shutil
import struct

import pytest

from support.tools import HALCFG, IREE_COMPILE, IREE_RUN_MODULE, run

pytestmark = pytest.mark.usefixtures("require_iree")

ADD_PARAMETER = """
util.global private @w = #flow.parameter.named<"model"::"w"> : tensor<f32>
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %w = util.global.load @w : tensor<f32>
  %sum = arith.addf %x, %w : tensor<f32>
  return %sum : tensor<f32>
}"""
IDENTITY = "func.func @main(%x: i32) -> i32 { return %x : i32 }"
OBJECT_REFERENCE = (
    f'module attributes {{a.b = #hal.executable.object<{{path = "a.o"}}>}} {{ {IDENTITY} }}'
)
FLEETS = """
fleet.one.devices = ["vmvx"]
fleet.two.devices = ["vmvx", "vmvx-inline"]
fleet.layouts.devices = ["x86-64-v2", "tiled"]
fleet.same.devices = ["x86-64", "untiled"]
device.untiled = { extends = "x86-64", options.llvmcpu-distribution-size = 32 }
device.tiled = { extends = "x86-64-v3", options.global-opt-data-tiling = true }
"""
COMMAND = [HALCFG, "compile", "m.mlir", "-v", "--config=my.toml", "-o", "out"]


@pytest.fixture(autouse=True)
def _enter_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my.toml").write_text(FLEETS)
    (tmp_path / "m.mlir").write_text(IDENTITY)


@pytest.fixture
def wrap_compiler(write_file):
    """Returns the option for a compiler that runs shell commands around the real one."""

    def write_wrapper(before="", after=""):
        script = f"""#!/bin/bash
            [[ $1 == --version ]] && exec {IREE_COMPILE} --version
            {before}
            {IREE_COMPILE} "$@" || exit
            {after}"""
        write_file(script, "compiler").chmod(0o755)
        return "--iree-compile=./compiler"

    return write_wrapper


def compile_fleet(*arguments, fleet="one", status=0):
    return run(*COMMAND, "-t", fleet, *arguments, status=status).stderr


def read_directory(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def write_weight(path, value):
    header = json.dumps({"w": {"dtype": "F32", "shape": [], "data_offsets": [0, 4]}}).encode()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(struct.pack("<Q", len(header)) + header + struct.pack("<f", value))


@pytest.mark.parametrize("separator", ["=", " "])
def test_changed_parameters_are_rebuilt(tmp_path, separator):
    (tmp_path / "m.mlir").write_text(ADD_PARAMETER)
    flag = f"--iree-parameter-import{separator}model=lr=0.1/w.safetensors".split()
    flag.append("--iree-parameter-import-maximum-size=1024")
    for weight in [1, 2]:
        write_weight(tmp_path / "lr=0.1/w.safetensors", weight)
        compile_fleet("--depfile=out.d", "--", *flag)
        arguments = ["--module=out/vmvx.vmfb", "--input=f32=10"]
        assert f"f32={10 + weight}" in run(IREE_RUN_MODULE, *arguments).stdout
    assert "up to date" in compile_fleet("--", *flag)
    assert "  lr=0.1/w.safetensors " in (tmp_path / "out.d").read_text()


@pytest.mark.parametrize(
    ("model", "flag", "is_known"),
    [
        (IDENTITY, "--mlir-disable-threading", True),
        (IDENTITY, "--iree-preprocessing-pass-pipeline=builtin.module(cse)", True),
        (OBJECT_REFERENCE, "--mlir-disable-threading", False),
        (IDENTITY, "--iree-hal-executable-object-search-path=.", False),
        (IDENTITY, "--iree-link-bitcode=a.bc", False),
        (
            IDENTITY,
            "--iree-preprocessing-pass-pipeline=builtin.module("
            "iree-preprocessing-apply-pdl-patterns{patterns-file=patterns.mlir})",
            False,
        ),
    ],
)
def test_unknown_inputs_force_a_rebuild(tmp_path, model, flag, is_known):
    (tmp_path / "m.mlir").write_text(model)
    (tmp_path / "patterns.mlir").write_text("")
    compile_fleet("--", flag)
    assert ("up to date" in compile_fleet("--depfile=out.d", "--", flag)) == is_known
    assert ("always-rebuild" not in (tmp_path / "out.d").read_text()) == is_known


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_depfile_triggers_the_build_system(tmp_path, wrap_compiler, generator):
    command = " ".join(map(str, [*COMMAND, "-t=one", "--depfile=out.d", wrap_compiler()]))
    (tmp_path / "CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 4.4)
        project(fleet NONE)
        add_custom_command(OUTPUT out/manifest.json DEPFILE out.d COMMAND {command})
        add_custom_target(models ALL DEPENDS out/manifest.json)"""
    )
    run("cmake", "-G", generator, ".")

    def runs_halcfg():
        result = run("cmake", "--build", ".")
        return "[1/1] vmvx.vmfb" in result.stdout + result.stderr

    assert [runs_halcfg(), runs_halcfg()] == [True, False]
    (tmp_path / "out/vmvx.vmfb").unlink()
    assert [runs_halcfg(), runs_halcfg()] == [True, False]
    assert (tmp_path / "out/vmvx.vmfb").exists()
    os.utime(tmp_path / "compiler")
    assert [runs_halcfg(), runs_halcfg()] == [True, False]
    (tmp_path / "m.mlir").write_text(OBJECT_REFERENCE)
    assert [runs_halcfg(), runs_halcfg()] == [True, True]


def test_model_that_is_saved_and_reverted_during_the_build_is_an_error(tmp_path, wrap_compiler):
    compiler = wrap_compiler(
        "cp -p m.mlir original; sed s/i32/i64/g original > m.mlir", "cp -p original m.mlir"
    )
    assert "m.mlir changed during the build" in compile_fleet(compiler, status=1)
    assert not (tmp_path / "out").exists()


def test_second_build_into_the_directory_is_rejected(tmp_path, wrap_compiler):
    second_build = " ".join(map(str, [*COMMAND, "-t=one"]))
    compile_fleet(wrap_compiler(f"{second_build} 2> errors; echo $? > status"))
    assert (tmp_path / "status").read_text() == "1\n"
    assert "another build is writing to out" in (tmp_path / "errors").read_text()
    assert "up to date" in compile_fleet()


def test_modules_share_an_archive_only_if_it_is_the_same_for_all(tmp_path):
    (tmp_path / "m.mlir").write_text(
        f"""util.global private @w = dense<{[[float(i + j) for i in range(16)] for j in range(16)]}>
            : tensor<16x16xf32>
        func.func @main(%x: tensor<16x16xf32>) -> tensor<16x16xf32> {{
          %w = util.global.load @w : tensor<16x16xf32>
          %zero = arith.constant dense<0.0> : tensor<16x16xf32>
          %y = linalg.matmul ins(%x, %w : tensor<16x16xf32>, tensor<16x16xf32>)
                             outs(%zero : tensor<16x16xf32>) -> tensor<16x16xf32>
          return %y : tensor<16x16xf32>
        }}"""
    )
    export = ["--", "--iree-parameter-export=model=w.irpa"]
    assert "cannot share this archive" in compile_fleet(*export, fleet="layouts", status=1)
    assert sorted(read_directory(tmp_path)) == ["m.mlir", "my.toml"]

    compile_fleet(*export, fleet="same")
    for module in ["x86-64", "untiled"]:
        arguments = [f"--module=out/{module}.vmfb", "--parameters=model=w.irpa"]
        assert "[120 136 " in run(IREE_RUN_MODULE, *arguments, "--input=16x16xf32=1").stdout


def test_externally_modified_module_is_kept(tmp_path):
    compile_fleet()
    (tmp_path / "out/vmvx.vmfb").write_text("patched")
    before = read_directory(tmp_path / "out")
    assert "does not have its manifest's checksum" in compile_fleet(status=1)
    assert read_directory(tmp_path / "out") == before


@pytest.mark.parametrize("name", ["vmvx.vmfb", "manifest.json"])
def test_symbolic_link_is_not_written_through(tmp_path, name):
    compile_fleet()
    shutil.move(f"out/{name}", "released")
    (tmp_path / "out" / name).symlink_to("../released")
    before = read_directory(tmp_path / "out")
    (tmp_path / "m.mlir").write_text(IDENTITY.replace("i32", "i64"))
    assert "symbolic link" in compile_fleet(status=1)
    assert read_directory(tmp_path / "out") == before


def test_model_from_standard_input_is_built_once(tmp_path):
    command = [HALCFG, "compile", "-", "-v", "--config=my.toml", "-t=two", "-o=out"]
    assert run(*command, stdin=IDENTITY).stderr.count(": built") == 2
    assert run(*command, stdin=IDENTITY).stderr.count(": up to date") == 2
    assert run(*command, stdin=IDENTITY.replace("main", "other")).stderr.count(": built") == 2
