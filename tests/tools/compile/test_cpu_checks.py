"""A module for one CPU checks the CPU's features when it loads."""

import pytest

from support.modules import SUM, TWO_KERNELS, format_alias, format_module_with_targets
from support.qemu import run_module
from support.tools import HALCFG, run

pytestmark = pytest.mark.usefixtures("require_iree")

INPUT, EXPECTED = "--input=4x64xf32=1", "4xf32=64 64 64 64"


@pytest.mark.parametrize(
    ("target", "architecture", "older_cpu", "newer_cpu", "feature"),
    [
        ("haswell", "x86_64", "Nehalem", "Haswell", "avx2"),
        ("haswell", "x86_64", "Haswell,-fma", "Haswell", "fma"),
        ("cortex-a76", "aarch64", "cortex-a53", "cortex-a76", "dotprod"),
    ],
)
def test_loading_names_the_missing_feature(
    compile_module, target, architecture, older_cpu, newer_cpu, feature
):
    module = compile_module(SUM, f"-t={target}")
    assert EXPECTED in run_module(module, architecture, newer_cpu, INPUT).stdout
    failure = run_module(module, architecture, older_cpu, INPUT, status=None)
    assert failure.returncode > 0
    assert f"this CPU lacks {feature}, which a module for {target} needs" in failure.stderr


def test_alias_without_linking_is_checked(compile_module):
    text = format_module_with_targets(f"[{format_alias('haswell')}]", TWO_KERNELS)
    module = compile_module(text, "--", "--iree-hal-link-executables=false")
    values = "--input=4xf32=1,2,3,4"
    assert "4xf32=2 8 18 32" in run_module(module, "x86_64", "Haswell", values).stdout
    assert "lacks avx2" in run_module(module, "x86_64", "Nehalem", values, status=None).stderr


def test_features_that_cannot_be_tested_are_kept(compile_module):
    show_output = run(HALCFG, "show", compile_module(SUM, "-t=haswell")).stdout
    assert "haswell" in show_output
    assert b"+bmi2" in compile_module(SUM, "-t=haswell").read_bytes()


@pytest.mark.parametrize("flag", ["--iree-execution-model=inline-dynamic", "--compile-to=stream"])
def test_result_without_a_device_query_is_not_checked(compile_module, flag):
    assert b"this CPU lacks" not in compile_module(SUM, "-t=haswell", "--", flag).read_bytes()
