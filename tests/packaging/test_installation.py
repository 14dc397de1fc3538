"""Tests of a relocated installation, and of projects that depend on it."""

import os
import shlex
import shutil

import pytest

from support.consumers import (
    assert_consumer_runs,
    assert_tools_work,
    create_consumer,
    write_meson_consumer,
)
from support.tools import BUILD, ROOT, get_clang_command, make_environment, run

pytestmark = pytest.mark.usefixtures("require_iree")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    scratch_directory = tmp_path_factory.mktemp("install")
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", scratch_directory / "staged")
    return next((scratch_directory / "staged").rglob("bin")).parent.rename(
        scratch_directory / "moved"
    )


@pytest.fixture
def env(prefix):
    return {
        "PATH": f"{prefix / 'bin'}{os.pathsep}{make_environment()['PATH']}",
        "PKG_CONFIG_PATH": str(next(prefix.rglob("pkgconfig"))),
        "CMAKE_PREFIX_PATH": str(prefix),
    }


def test_programs_are_relocatable(prefix, tmp_path):
    copied_prefix = shutil.copytree(prefix, tmp_path / "blanks and é")
    assert_tools_work(copied_prefix / "bin", tmp_path)


def test_programs_do_not_need_a_shared_libstdcxx(prefix):
    dependencies = run("ldd", *(prefix / "bin").iterdir()).stdout
    assert "libc.so" in dependencies
    assert "libstdc++" not in dependencies


@pytest.mark.parametrize(
    ("component", "compiler", "options"),
    [
        ("model", "g++", "-fno-exceptions"),
        ("model", "clang++-22", "-DNDEBUG"),
        ("compiled", "clang++-22", "-fno-exceptions"),
        ("bridge", "g++", ""),
    ],
)
def test_pkg_config(component, compiler, options, prefix, env, tmp_path):
    project = create_consumer(tmp_path / "consumer", component)
    write_meson_consumer(project, component)
    command = shlex.join(get_clang_command()) if compiler == "clang++-22" else compiler
    compiler_variables = {"CXX": command, "CXXFLAGS": options}
    run("meson", "setup", "--werror", "build", cwd=project, env=env | compiler_variables)
    run("ninja", "-C", project / "build")
    configs = (project / "build/configdir").read_text()
    assert (prefix / "share/halcfg").samefile(configs)
    assert_consumer_runs(project / "build/main", component, configs)
    assert ("llvm" in (project / "build/compile_commands.json").read_text()) == (
        component == "bridge"
    )


@pytest.mark.parametrize("component", ["model", "compiled", "bridge"])
def test_find_package(component, prefix, env, tmp_path):
    project = create_consumer(tmp_path / "consumer", component)
    (project / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 4.4)
        project(consumer CXX)
        find_package(halcfg 0.1 REQUIRED)
        add_executable(main main.cpp)
        target_link_libraries(main halcfg::{component})
        file(WRITE "${{PROJECT_BINARY_DIR}}/configdir" "${{HALCFG_CONFIG_DIR}}")""")
    run("cmake", "-GNinja", "-B", "build", cwd=project, env=env)
    run("ninja", "-C", project / "build")
    configs = (project / "build/configdir").read_text()
    assert (prefix / "share/halcfg").samefile(configs)
    assert_consumer_runs(project / "build/main", component, configs)


@pytest.mark.parametrize(
    ("configure", "test"),
    [
        (
            ["meson", "setup", "build"],
            ["meson", "test", "-C", "build", "--no-rebuild", "--print-errorlogs"],
        ),
        (
            ["cmake", "-GNinja", "-B", "build"],
            ["ctest", "--test-dir", "build", "--output-on-failure"],
        ),
    ],
    ids=["meson", "cmake"],
)
def test_project_checks_its_profiles_and_rebuilds_its_model(configure, test, env, tmp_path):
    project = shutil.copytree(ROOT / "examples/project", tmp_path / "project")
    profile = project / "devices.toml"

    def run_ninja():
        return run("ninja", "-C", project / "build", env=env).stdout

    run(*configure, cwd=project, env=env)
    run_ninja()
    run(*test, cwd=project, env=env)
    original_module = (project / "build/model.vmfb").read_bytes()
    assert "no work to do" in run_ninja()

    profile.write_text(profile.read_text().replace("v2", "v3"))
    run_ninja()
    assert (project / "build/model.vmfb").read_bytes() != original_module

    profile.write_text(profile.read_text().replace("v3", "v9"))
    assert "devices.toml:2:" in run(*test, cwd=project, env=env, status=None).stdout
