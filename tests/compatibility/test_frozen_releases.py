"""The profiles, programs and outputs of earlier releases still load, compile and run."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

from support.modules import SUM, run_on_llvmpipe
from support.operations import find_mismatches, format_module, make_window, run_operations
from support.tools import BUILD, HALCFG, IREE_RUN_MODULE, ROOT, get_clang_command, run

DIRECTORY = Path(__file__).parent
VERSION_1 = DIRECTORY / "version-1"
RELEASE_10620A9 = DIRECTORY / "release-10620a9"
CATALOGUES = sorted(DIRECTORY.glob("*/configs"))
EXAMPLE_LAYERS = sorted([*DIRECTORY.glob("*/docs/*.toml"), *DIRECTORY.glob("*/examples/*/*.toml")])


def get_test_id(path):
    return str(path.relative_to(DIRECTORY))


@pytest.mark.parametrize("layer", CATALOGUES + EXAMPLE_LAYERS, ids=get_test_id)
def test_layer_passes_check(layer):
    run(HALCFG, "check", layer)
    run(BUILD / "halcfg-check", layer)


@pytest.mark.parametrize("layer", EXAMPLE_LAYERS, ids=get_test_id)
def test_example_profiles_compile(layer, compile_module):
    rows = json.loads(run(HALCFG, "list", "--format=json", f"--config={layer}").stdout)
    layer_rows = [row for row in rows if row["location"]["file"] == str(layer)]
    assert layer_rows or "[tuning." in layer.read_text()
    # The backend of the `npu` example is not one of IREE's.
    for row in [row for row in layer_rows if row["kind"] != "npu"]:
        assert compile_module(SUM, f"--config={layer}", "-t", row["name"]).stat().st_size > 0


@pytest.mark.parametrize("target", ["host", "x86-64-fat", "vmvx", "vulkan", "llvmpipe"])
def test_old_catalogue_gives_modules_that_run(target, compile_module):
    module = compile_module(SUM, "--config", VERSION_1 / "configs", "-t", target)
    input_flag = "--input=4x64xf32=1"
    if target in {"vulkan", "llvmpipe"}:
        result = run_on_llvmpipe(module, 8, input_flag)
    else:
        result = run(IREE_RUN_MODULE, f"--module={module}", "--function=main", input_flag)
    assert "4xf32=64 64 64 64" in result.stdout


@pytest.mark.parametrize(
    ("release", "target"),
    [
        *((VERSION_1, name) for name in ["raspberry-pi-4", "cortex-m55", "a100", "mi300x"]),
        *((RELEASE_10620A9, name) for name in ["graviton4", "znver3", "iris-xe", "vmvx"]),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_old_catalogue_compiles_for_other_hardware(release, target, compile_module):
    assert compile_module(SUM, "--config", release / "configs", "-t", target).stat().st_size > 0


@pytest.mark.parametrize("source", sorted(DIRECTORY.glob("*/examples/*.cpp")), ids=get_test_id)
def test_example_program_compiles(source):
    llvm = run("llvm-config-22", "--includedir").stdout.strip()
    directories = [ROOT / "include", ROOT / "bridge", BUILD / "bridge", llvm]
    includes = [f"-I{path}" for path in directories]
    run(*get_clang_command(), "-std=c++23", "-fsyntax-only", *includes, source)


def test_documented_cpp_example_runs(tmp_path):
    options = ["-std=c++23", f"-I{ROOT / 'include'}", "-DHALCFG_HEADER_ONLY=0"]
    libraries = [f"-L{BUILD / 'packaging/model'}", "-lhalcfg"]
    run("g++", *options, RELEASE_10620A9 / "docs/api.cpp", *libraries, "-o", tmp_path / "main")
    architecture, _, names = run(tmp_path / "main", cwd=ROOT).stdout.partition(" runs: ")
    assert architecture == "sm_75"
    assert set(names.split()) >= {"cuda", "sm_60", "sm_61", "sm_62", "sm_75"}


@pytest.mark.parametrize("script", sorted(DIRECTORY.glob("*/docs/*.py")), ids=get_test_id)
def test_documented_python_example_runs(script, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(script.parents[1] / "examples")
    monkeypatch.setenv("PATH", f"{BUILD}:/usr/bin:/bin")
    monkeypatch.chdir(tmp_path)
    runpy.run_path(script)


def test_tuned_profile_applies_its_settings_and_preserves_results(compile_module):
    types = "1x8x8x4xf32 3x3x4x4xf32 1x6x6x4xf32"
    operations = {"convolution": make_window("conv_2d_nhwc_hwcf", types, zero=True)}
    text = format_module(operations)
    expected = run_operations(compile_module(text, "-t=x86-64"), operations)
    module = compile_module(text, "-t=fast", "--config", RELEASE_10620A9 / "tuned/winograd.toml")
    assert b"winograd" in module.read_bytes()
    assert b"slp_vectorization = true" in module.read_bytes()
    assert find_mismatches(run_operations(module, operations), expected, 1e-4) == []


def test_fleet_modules_fit_the_devices_of_their_manifest():
    output_directory = RELEASE_10620A9 / "fleet/out"
    devices = json.loads((output_directory / "manifest.json").read_text())["devices"]
    assert sorted(devices) == ["a100", "haswell", "x86-64"]
    for name, entry in devices.items():
        module = output_directory / entry["file"]
        assert "3.14" in json.loads(run(HALCFG, "show", module, "--format=json").stdout)["runtimes"]
        fit = json.loads(run(HALCFG, "fits", module, name, "--verify", "--format=json").stdout)
        assert [choice["variant"] for choice in fit["picks"]] in ([], [entry["variant"]])


def test_fleet_directory_is_rebuilt_in_place(tmp_path):
    """halcfg replaces or removes a module only if it can read the manifest that lists it."""
    project = shutil.copytree(RELEASE_10620A9 / "fleet", tmp_path / "fleet")
    model, config = project / "model.mlir", project / "fleet.toml"
    model.write_text(model.read_text().replace("mulf", "addf"))
    config.write_text(config.read_text().replace(', "a100"', ""))
    run(HALCFG, "compile", "model.mlir", "-t=prod", "--config", config, "-o=out", cwd=project)
    assert {path.name for path in (project / "out").iterdir()} == {"cpu.vmfb", "manifest.json"}
    result = run(IREE_RUN_MODULE, "--module=out/cpu.vmfb", "--input=4xf32=3", cwd=project)
    assert "4xf32=6 6 6 6" in result.stdout
