"""Tests of the distributions. Each rebuilds the last commit, which is too slow for CI."""

import shutil
import sys
from pathlib import Path

import pytest

from benchmarks import models
from support.consumers import (
    assert_consumer_runs,
    assert_tools_work,
    create_consumer,
    write_meson_consumer,
)
from support.tools import IREE_COMPILE, ROOT, run


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    path = tmp_path_factory.mktemp("release") / "halcfg"
    run("git", "clone", ROOT, path)
    return path


@pytest.mark.parametrize("component", ["model", "compiled", "bridge"])
def test_subproject(component, clone, tmp_path):
    project = create_consumer(tmp_path / "consumer", component)
    write_meson_consumer(project, component, wrap_url=clone.as_uri())
    log = run("meson", "setup", "build", cwd=project).stdout
    assert ("llvm-config" in log) == (component == "bridge")
    run("ninja", "-C", project / "build")
    assert_consumer_runs(
        project / "build/main", component, (project / "build/configdir").read_text()
    )
    assert run("meson", "introspect", "--installed", "build", cwd=project).stdout.strip() == "{}"


def test_model_alone_passes_its_tests(clone, tmp_path):
    assert "llvm" not in run("meson", "setup", "-Dbridge=false", tmp_path, clone).stdout
    assert "ok: " in run("meson", "test", "-C", tmp_path).stdout


def test_subproject_validates_profiles_without_llvm(clone, tmp_path):
    (tmp_path / "subprojects").mkdir()
    (tmp_path / "subprojects/halcfg").symlink_to(clone)
    example = (ROOT / "docs/install.md").read_text().split("```meson\n")[1].split("```")[0]
    (tmp_path / "meson.build").write_text("project('user')\n" + example)
    (tmp_path / "devices.toml").write_text('device.board.extends = "raspberry-pi-4"')
    assert "llvm" not in run("meson", "setup", "build", cwd=tmp_path).stdout
    run("meson", "test", "-C", tmp_path / "build")
    (tmp_path / "devices.toml").write_text('device.board.extends = "raspberry-pi-44"')
    run("meson", "test", "-C", tmp_path / "build", status=1)


def test_source_archive(clone, tmp_path):
    run("meson", "setup", tmp_path / "dist", clone)
    run("meson", "dist", "--no-tests", "-C", tmp_path / "dist")
    run("tar", "xf", next(tmp_path.glob("dist/meson-dist/*.tar.xz")), cwd=tmp_path)
    options = [f"--prefix={tmp_path / 'prefix'}", "-Dtests=false", "-Doptimization=0"]
    run("meson", "setup", *options, tmp_path / "build", next(tmp_path.glob("halcfg-*")))
    run("meson", "install", "-C", tmp_path / "build")
    assert_tools_work((tmp_path / "prefix").rename(tmp_path / "moved") / "bin", tmp_path)


def test_pip(clone, tmp_path):
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", venv)
    (venv / "bin/iree-compile").symlink_to(IREE_COMPILE)
    commit = run("git", "rev-parse", "HEAD", cwd=clone).stdout.strip()
    url = f"git+{clone.as_uri()}@{commit}"

    def run_pip(*arguments):
        # pip caches the wheel that it builds from a commit, so that there is only one build.
        run(venv / "bin/pip", "--cache-dir", tmp_path / "cache", *arguments)

    without_iree = {"PATH": "/usr/bin:/bin"}
    run_pip("install", url)
    assert_tools_work(venv / "bin", tmp_path, without_iree)
    assert "LLVM" not in run("ldd", venv / "bin/halcfg", venv / "bin/halcfg-opt").stdout

    run_pip("wheel", "--wheel-dir", tmp_path, url)
    run_pip("uninstall", "--yes", "halcfg")
    assert not (venv / "bin/halcfg").exists()
    tool_path = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
    unrepaired_wheel = next(tmp_path.glob("halcfg-*.whl"))
    run(
        sys.executable,
        "-m",
        "auditwheel",
        "repair",
        "--wheel-dir",
        tmp_path,
        unrepaired_wheel,
        env=tool_path,
    )
    run_pip("install", next(tmp_path.glob("halcfg-*-py3-none-manylinux*.whl")))
    script = "import halcfg; print(halcfg.flags('a100', run=True))"
    output = run(venv / "bin/python", "-c", script, cwd=tmp_path, env=without_iree).stdout
    assert output == "['--device=cuda']\n"
    assert_tools_work(venv / "bin", tmp_path, without_iree)

    models.install_packages()
    example = shutil.copy(ROOT / "examples/pytorch.py", tmp_path)
    wheel_environment = {
        "PYTHONPATH": str(next(venv.glob("lib/*/site-packages"))),
        "PATH": str(venv / "bin"),
    }
    assert (
        "results match" in run(models.PYTHON, example, cwd=tmp_path, env=wheel_environment).stdout
    )
