"""Tests the values and effects of `options`, `run`, and a bundle's `executable`."""

import json
import re

import pytest

from support.targets import show_device
from support.tools import HALCFG, ROOT, get_flags, get_option_flags, run

PLUGIN = """
[backend.npu]
devices = ["npu"]
keys.format = { type = "string", default = "bin" }
options.acme-cores = { type = "integer", min = 1 }
options.acme-mode.type = "string"
[device.x]
id = "npu"
executable.backend = "npu"
"""


@pytest.fixture
def write_znver3_profile(write_file):
    return lambda lines: ["--config", write_file(f'[device.x]\nextends = "znver3"\n{lines}\n')]


def expect_error(*arguments):
    return run(HALCFG, "flags", "x", *arguments, status=1).stderr


def format_pipeline_option(text):
    return f"options.preprocessing-pass-pipeline = {json.dumps(text)}"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("options.global-opt-data-tiling = true", ["global-opt-data-tiling=true"]),
        ("options.llvmgpu-prefetch-num-stages = 2", ["llvmgpu-prefetch-num-stages=2"]),
        ("options.linalgext-attention-softmax-max = 0.5", ["linalgext-attention-softmax-max=0.5"]),
        (
            'options.parameter-import-keys = ["a", "b"]',
            [f"parameter-import-keys={key}" for key in "ab"],
        ),
        (
            format_pipeline_option(
                " builtin.module(\n util.func( cse ), canonicalize{ max-iterations = 2 })\n"
            ),
            [
                "preprocessing-pass-pipeline=builtin.module(util.func(cse),canonicalize{max-iterations=2})"
            ],
        ),
    ],
)
def test_option_becomes_flags(write_znver3_profile, line, expected):
    assert get_option_flags("x", *write_znver3_profile(line)) == [
        f"--iree-{flag}" for flag in expected
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("options.global-opt-datatiling = true", 'did you mean "global-opt-data-tiling"?'),
        ("options.iree-opt-level = 'O3'", 'did you mean "opt-level"?'),
        ("options.opt-data-tiling = 'yes'", "must be true or false"),
        ("options.llvmcpu-vector-pproc-strategy = 'Peel'", 'did you mean "peel"?'),
        ("options.llvmcpu-target-cpu = 'znver4'", "set executable.cpu"),
        ("options.hip-llvm-slp-vec = true", "write options.rocm-llvm-slp-vec"),
        (
            "options.llvmgpu-enable-prefetch = true",
            "was removed after IREE 3.10, but this is for 3.14",
        ),
        ("options.codegen-tuning-spec-path = 'none.mlir'", "there is no such file"),
        (format_pipeline_option("cse"), "written as builtin.module(...)"),
        (format_pipeline_option("builtin.module(cse"), "unexpected end of the pipeline"),
        (format_pipeline_option("builtin.module(cse))"), 'unexpected text in the pipeline: ")"'),
        (format_pipeline_option("builtin.module(canonicalise)"), 'did you mean "canonicalize"?'),
        (format_pipeline_option("builtin.module(" + "any(" * 100_000), "unexpected text"),
        ("run.task_topology_groupcount = 2", 'did you mean "task_topology_group_count"?'),
        ("run.device = 'cuda'", 'choose "local-sync" or "local-task"'),
    ],
    ids=lambda text: text[:50],
)
def test_error_is_located(write_znver3_profile, line, message):
    errors = expect_error(*write_znver3_profile(line))
    assert re.match(r".*my\.toml:3:\d+: error", errors)
    assert message in errors


@pytest.mark.parametrize(
    "line",
    [
        "options.global-opt-use-im2col-for-convs = true",
        format_pipeline_option("builtin.module(iree-global-opt-convert-conv-to-im2col)"),
        format_pipeline_option("builtin.module(canonicalize{cse-between-iterations})"),
    ],
)
def test_older_release_rejects_later_options(write_znver3_profile, line):
    assert get_flags("x", *write_znver3_profile(line))
    assert " or later, but this is for 3.7" in expect_error(
        *write_znver3_profile(line), "--iree-release=3.7"
    )


def test_file_is_relative_to_its_profile(write_file, tmp_path):
    for name in ["a/spec.mlir", "a/weights.irpa"]:
        write_file("", name)
    write_file(
        """[device.parent]
        extends = "znver3"
        options.codegen-transform-dialect-library = "spec.mlir@start"
        options.parameter-import = "model=../a/weights.irpa"
        """,
        "a/parent.toml",
    )
    write_file('device.x.extends = "parent"', "b/child.toml")
    output = run(HALCFG, "flags", "x", "--config=a", "--config=b", cwd=tmp_path).stdout
    assert output.split()[1:] == [
        f"--iree-codegen-transform-dialect-library={tmp_path}/a/spec.mlir@start",
        "--iree-input-demote-f64-to-f32=false",
        f"--iree-parameter-import=model={tmp_path}/a/weights.irpa",
    ]


def test_backend_declares_its_plugins_flags(write_file):
    assert get_option_flags("x", "--config", write_file(PLUGIN + "options.acme-cores = 4")) == [
        "--iree-acme-cores=4"
    ]
    assert "must be at least 1" in expect_error(
        "--config", write_file(PLUGIN + "options.acme-cores = 0")
    )
    assert '"acme-cores"?' in expect_error("--config", write_file(PLUGIN + "options.acme-core = 4"))


def test_rule_may_test_only_a_known_option(write_file):
    text = PLUGIN.replace("[device", "rules.a.forbid.options.acme-core = 2\n[device")
    assert '"acme-cores"?' in run(HALCFG, "check", write_file(text), status=1).stderr


def test_run_settings_follow_the_devices(write_file):
    config = write_file("""
        device.a = { extends = "x86-64", run = { device = "local-sync", task_worker_spin_us = 1 } }
        device.b = { extends = "x86-64-v3", run.task_worker_spin_us = 2 }
        device.conflicting.bundle = ["a", "b"]
        device.resolved = { extends = "conflicting", run.task_worker_spin_us = 3 }
        machine.m = { devices = { cpu = "a", gpu = "a100" }, run.device_allocator = ["caching"] }
    """)
    assert get_flags("--run", "resolved", "--config", config) == [
        "--device=local-sync",
        "--task_worker_spin_us=3",
    ]
    assert get_flags("--run", "m", "--config", config) == [
        "--device=local-sync",
        "--device=cuda",
        "--device_allocator=caching",
        "--task_worker_spin_us=1",
    ]
    result = run(HALCFG, "flags", "--run", "conflicting", "--config", config, status=1)
    assert "devices have conflicting values for run.task_worker_spin_us" in result.stderr


def test_bundle_executable_propagates_to_members_with_the_key(write_file):
    config = write_file("""
        device.all = { bundle = ["x86-64-fat", "vmvx"], executable.cpu_features = "+cx16" }
        [device.x]
        extends = "all"
        executable = { max_stack_allocation_size = 65536, cpu_features = "+sahf" }
    """)
    fat, vmvx = show_device("x", "--config", config)["bundle"]
    assert vmvx["executable"] == show_device("vmvx")["executable"]
    assert [member["name"] for member in fat["bundle"]] == list_member_names("x86-64-fat")
    for member in fat["bundle"]:
        assert member["executable"]["max_stack_allocation_size"] == 65536
        assert {"+cx16", "+sahf"} <= set(member["executable"]["cpu_features"])


def list_member_names(bundle):
    return [member["name"] for member in show_device(bundle)["bundle"]]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("executable.ukernel = 'all'", 'did you mean "ukernels"?'),
        ("executable.max_stack_allocation_size = 3", "must be a power of two"),
        ("executable.backend = 'vmvx'", "a select takes no executable.backend"),
    ],
)
def test_error_in_a_select_executable_is_located(write_file, line, message):
    errors = expect_error(
        "--config", write_file(f'[device.x]\nselect = ["a100", "znver3"]\n{line}')
    )
    assert "my.toml:3:" in errors
    assert message in errors


def test_shipped_release_pin_is_found_in_any_toml_spelling(tmp_path):
    """Only some of the shipped files are parsed, and the one with the pin must be among them."""
    (tmp_path / "bin").mkdir()
    run("cp", HALCFG, tmp_path / "bin")
    (tmp_path / "share").mkdir()
    run("cp", "-r", ROOT / "configs", tmp_path / "share/halcfg")
    (tmp_path / "share/halcfg/pin.toml").write_text('  "iree" = "3.7"\n')
    pinned = run(tmp_path / "bin/halcfg", "flags", "mi300x").stdout.split()
    assert pinned == get_flags("mi300x", "--iree-release=3.7") != get_flags("mi300x")
