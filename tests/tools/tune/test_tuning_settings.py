"""Each shipped tuning setting must give the results of the untuned module, on every operation."""

import functools
import itertools
import json
import tomllib
from collections import defaultdict

import pytest

from iree_releases.installed import PINNED, Release
from support.operations import (
    CONVOLUTIONS,
    OTHERS,
    PRODUCTS,
    find_mismatches,
    format_module,
    run_operations,
)
from support.tools import HALCFG, ROOT, run

pytestmark = pytest.mark.usefixtures("require_iree")

OPERATIONS = PRODUCTS | CONVOLUTIONS | OTHERS
TARGET_BY_BACKEND = {"llvm-cpu": "host", "*-spirv": "llvmpipe", "vmvx*": "vmvx"}
TABLES = {
    name: table
    for path in sorted(ROOT.glob("configs/advice/tuning-*.toml"))
    for name, table in tomllib.loads(path.read_text())["tuning"].items()
}
# The options that the pinned release has dropped, and a release that has them.
OLD_OPTIONS = ["llvmcpu-general-matmul-tile-bytes", "enable-demote-contraction-inputs-to-bf16"]
OLD_RELEASE = Release("3.7")


def list_targets(table):
    default = ["llvm-cpu"] if table.get("lowers_precision") else ["llvm-cpu", "*-spirv"]
    backends = table.get("backends", default)
    backends = [backends] if isinstance(backends, str) else backends
    return [TARGET_BY_BACKEND[name] for name in backends if name in TARGET_BY_BACKEND]


def flatten_settings(settings):
    return {
        f"{section}.{key}": value
        for section, entries in settings.items()
        for key, value in entries.items()
    }


def list_combinations():
    """Covers each setting in few compiler runs: the Nth run takes the Nth setting of each table.

    Data tiling and padding change the products that other settings see, so they run separately.
    """
    groups = defaultdict(lambda: defaultdict(list))
    for name, table in TABLES.items():
        for target, settings in itertools.product(list_targets(table), table["try"]):
            text = json.dumps(settings)
            release = OLD_RELEASE if any(option in text for option in OLD_OPTIONS) else PINNED
            kind = "lossy" if table.get("lowers_precision") else "exact"
            if "data-tiling" in text + table.get("with", ""):
                kind = "tiled"
            elif "pad-linalg-ops" in text:
                kind = "padded"
            elif "fuse-padding" in text:  # IREE cannot compile it with im2col for SPIR-V.
                kind = "fused"
            groups[target, release, kind][name].append(flatten_settings(settings))
    for (target, release, kind), tables in groups.items():
        for index, row in enumerate(itertools.zip_longest(*tables.values(), fillvalue={})):
            combined = {key: value for settings in row for key, value in settings.items()}
            assert all(settings.items() <= combined.items() for settings in row)
            if kind == "tiled" and not any(key.endswith("data-tiling") for key in combined):
                combined["options.opt-data-tiling"] = True
            name = f"{target}-{release.version}-{kind}-{index}"
            yield pytest.param(target, release, kind, combined, id=name)


def compile_and_run(directory, operations, target, release=PINNED, settings=None):
    lines = [f"{key} = {json.dumps(value)}" for key, value in (settings or {}).items()]
    config, source, module = (directory / name for name in ["t.toml", "m.mlir", "m.vmfb"])
    config.write_text("\n".join(["[device.tuned]", f'extends = "{target}"', *lines]))
    source.write_text(format_module(operations))
    common = ["--config", config, "--iree-compile", release.get_program_path("iree-compile")]
    run(HALCFG, "compile", source, "-t", "tuned", "-o", module, *common)
    flags = run(HALCFG, "flags", "--run", "tuned", *common).stdout.split()
    return run_operations(
        module, operations, *flags, runtime=release.get_program_path("iree-run-module")
    )


@pytest.fixture(scope="module")
def get_untuned_results(tmp_path_factory):
    @functools.cache
    def get_results(release):
        operations = OPERATIONS if release == PINNED else PRODUCTS
        return compile_and_run(tmp_path_factory.mktemp("untuned"), operations, "host", release)

    return get_results


def test_each_table_has_a_target_that_runs_here():
    assert [name for name, table in TABLES.items() if not list_targets(table)] == []


@pytest.mark.parametrize(("target", "release", "kind", "settings"), list(list_combinations()))
def test_settings_preserve_results(tmp_path, get_untuned_results, target, release, kind, settings):
    is_for_products = kind in {"tiled", "padded"} and not any("conv" in key for key in settings)
    operations = PRODUCTS if is_for_products or release != PINNED else OPERATIONS
    if kind == "fused":
        operations = {"padded": CONVOLUTIONS["padded"]}
    elif target == "vmvx":  # It has no f16, and its microkernels are for products.
        operations = {name: product for name, product in PRODUCTS.items() if name != "f16"}
    actual = compile_and_run(tmp_path, operations, target, release, settings)
    expected = get_untuned_results(release)
    assert find_mismatches(actual, expected, 1e-2 if kind == "lossy" else 1e-5) == []
