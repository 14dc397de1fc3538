"""Compares halcfg-opt with iree-opt on random modules. HALCFG_CASES sets the count per test."""

import os
import re

import pytest

from support.module_generator import DeviceGenerator, QueryGenerator
from support.tools import HALCFG_OPT, IREE_OPT, run

pytestmark = pytest.mark.usefixtures("require_iree")

BATCH_SIZE = 20
BATCHES = [
    pytest.param(range(start, start + BATCH_SIZE), id=f"seeds-from-{start}")
    for start in range(0, int(os.environ.get("HALCFG_CASES", "300")), BATCH_SIZE)
]
SEPARATOR = "// -----\n"


@pytest.fixture(scope="module")
def halcfg_opt_command(tmp_path_factory):
    profile = tmp_path_factory.mktemp("profiles") / "local.toml"
    profile.write_text('[device.local]\nextends = "vmvx"\n')
    return [HALCFG_OPT, f"--config={profile}", "--flags-file=/dev/null"]


@pytest.fixture(scope="module")
def iree_opt_command():
    return [IREE_OPT, "--iree-hal-local-target-device-backends=vmvx"]


def transform_modules(command, modules, *flags):
    """Returns the output of `command` for each module, which is empty for a rejected module."""
    result = run(*command, "--split-input-file", *flags, stdin=SEPARATOR.join(modules), status=None)
    outputs = [output.strip() for output in result.stdout.split(SEPARATOR)]
    assert result.returncode in (0, 1) and len(outputs) == len(modules), result.stderr
    return outputs


def normalize_lines(module):
    """Splits `module` into lines, without the spaces with which IREE pads a GPU target."""
    return [line.replace(" ", "") if "#iree_gpu" in line else line for line in module.splitlines()]


def list_query_ids(module):
    return re.findall(r"\{id = (\d+)", module)


@pytest.mark.parametrize("seeds", BATCHES)
def test_device_assignment_and_initialization_match_iree(
    halcfg_opt_command, iree_opt_command, seeds
):
    modules = [DeviceGenerator(seed).generate_module() for seed in seeds]
    options = DeviceGenerator(~seeds[0]).generate_pipeline_options()
    assign = f"--iree-hal-device-assignment-pipeline={options}"
    for flags in ([assign], [assign, "--iree-hal-initialize-devices"]):
        expected, actual = (
            transform_modules(iree_opt_command, modules, *flags),
            transform_modules(halcfg_opt_command, modules, *flags),
        )
        assert sum(map(bool, expected)) > BATCH_SIZE // 2
        for seed, actual_module, expected_module in zip(seeds, actual, expected, strict=True):
            assert normalize_lines(actual_module) == normalize_lines(expected_module), (
                f"seed {seed} with {flags}"
            )


@pytest.mark.parametrize("seeds", BATCHES)
def test_query_memoization_matches_iree(halcfg_opt_command, iree_opt_command, seeds):
    flag = "--iree-hal-memoize-device-queries"
    explicit_modules = [
        QueryGenerator(seed, has_explicit_origins=True).generate_module() for seed in seeds
    ]
    expected, actual = (
        transform_modules(iree_opt_command, explicit_modules, flag),
        transform_modules(halcfg_opt_command, explicit_modules, flag),
    )
    assert all(expected)
    count_before, count_after = (
        len(list_query_ids("".join(batch))) for batch in (explicit_modules, expected)
    )
    assert 0 < count_after < count_before
    for seed, actual_module, expected_module in zip(seeds, actual, expected, strict=True):
        assert normalize_lines(actual_module) == normalize_lines(expected_module), f"seed {seed}"

    # halcfg treats the origins that IREE overlooks as IREE treats those that it cannot trace.
    original = [
        QueryGenerator(seed, has_explicit_origins=False).generate_module() for seed in seeds
    ]
    for seed, actual_module, expected_module in zip(
        seeds, transform_modules(halcfg_opt_command, original, flag), expected, strict=True
    ):
        assert list_query_ids(actual_module) == list_query_ids(expected_module), f"seed {seed}"


@pytest.mark.parametrize(
    "backends", ["vmvx", "vmvx,vulkan-spirv,vmvx", "cuda,vmvx", "vmvx-inline", "vmvx,vmvx-inline"]
)
def test_legacy_backend_assignment_matches_iree(halcfg_opt_command, iree_opt_command, backends):
    flag = f"--iree-hal-assign-legacy-target-devices=targetBackends={backends}"
    [expected], [actual] = (
        transform_modules(iree_opt_command, ["module {}"], flag),
        transform_modules(halcfg_opt_command, ["module {}"], flag),
    )
    assert "hal.device.targets" in expected
    assert normalize_lines(actual) == normalize_lines(expected)


def test_generic_form_is_interchangeable_with_iree(halcfg_opt_command, iree_opt_command):
    modules = [
        QueryGenerator(seed, has_explicit_origins=False).generate_module()
        for seed in range(BATCH_SIZE)
    ]
    expected = transform_modules(iree_opt_command, modules)
    assert all(expected)
    assert (
        transform_modules(
            halcfg_opt_command,
            transform_modules(iree_opt_command, modules, "--mlir-print-op-generic"),
        )
        == expected
    )
    assert (
        transform_modules(
            iree_opt_command,
            transform_modules(halcfg_opt_command, modules, "--mlir-print-op-generic"),
        )
        == expected
    )
