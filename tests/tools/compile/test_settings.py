"""Each route passes IREE the settings that a correct module needs, or fails."""

import re

import numpy as np
import pytest

from support.modules import PRODUCT, TWO_KERNELS, format_alias, format_module_with_targets
from support.qemu import run_module
from support.tools import (
    HALCFG,
    HALCFG_OPT,
    IREE_COMPILE,
    IREE_OPT,
    IREE_RUN_MODULE,
    get_flags,
    run,
)

pytestmark = pytest.mark.usefixtures("require_iree")

PROFILES = """
[device]
f64 = { extends = "x86-64", options.input-demote-f64-to-f32 = false }
quick = { extends = "x86-64", options.opt-level = "O2" }
tiled = { extends = "x86-64-v3", options.opt-data-tiling = true }
checked-host.bundle = ["host"]
x86-or-arm.bundle = ["x86-64", "aarch64"]
static.extends = "x86-64-v3"
static.executable = { format = "static", static_library_output = "model.o" }
checked-static.bundle = ["static"]
no-fpu.extends = "cortex-m4"
no-fpu.executable.format = "static"
no-fpu.executable.static_library_output = "model.o"
no-fpu.executable.cpu_features = "+harden-sls-blr"
"""
DOUBLE = """func.func @main(%x: tensor<1xi64>) -> tensor<1xi64> {
  %a = arith.sitofp %x : tensor<1xi64> to tensor<1xf64>
  %b = arith.addf %a, %a : tensor<1xf64>
  %c = arith.fptosi %b : tensor<1xf64> to tensor<1xi64>
  return %c : tensor<1xi64>
}"""
# Two products with one weight, on the devices a and b.
SHARED_WEIGHT = """!t = tensor<4x4xf32>
func.func @main(%x: !t) -> !t {
  %w = arith.constant
      dense<[[0., 1., 2., 3.], [4., 5., 6., 0.], [1., 2., 3., 4.], [5., 6., 0., 1.]]> : !t
  %z = arith.constant dense<0.0> : !t
  %p = linalg.matmul ins(%x, %w : !t, !t) outs(%z : !t) -> !t
  %t = flow.tensor.transfer %p : !t to #hal.device.promise<@b>
  %q = linalg.matmul ins(%t, %w : !t, !t) outs(%z : !t) -> !t
  %r = flow.tensor.transfer %q : !t to #hal.device.promise<@a>
  return %r : !t
}"""
INPUT_FLAG = "--input=4xf32=1 2 3 4"


@pytest.fixture
def config(write_file):
    return f"--config={write_file(PROFILES)}"


def run_and_get_output(module, *arguments):
    return run(IREE_RUN_MODULE, f"--module={module}", *arguments).stdout


def resolve_on_route(route, text, *arguments, status=0):
    """Runs `expand` or the passes on `text`, and returns the completed process."""
    if route == "expand":
        return run(HALCFG, "expand", "-", *arguments, stdin=text, status=status)
    generic = run(IREE_OPT, "--mlir-print-op-generic", "--mlir-print-local-scope", stdin=text)
    passes = ["--allow-unregistered-dialect", "--iree-hal-device-assignment-pipeline"]
    return run(HALCFG_OPT, *passes, *arguments, stdin=generic.stdout, status=status)


@pytest.mark.parametrize("route", ["expand", "passes"])
@pytest.mark.parametrize(
    ("targets", "body", "flag", "arguments", "expected"),
    [
        (
            f"[{format_alias('f64')}]",
            DOUBLE,
            "--iree-input-demote-f64-to-f32=false",
            ["--input=1xi64=16777217"],
            "=33554434",
        ),
        (
            f"[[{format_alias('vulkan')}, {format_alias('x86-64')}]]",
            TWO_KERNELS,
            "--iree-hal-link-executables=false",
            [INPUT_FLAG, "--device=vulkan"],
            "=2 8 18 32",
        ),
    ],
    ids=["option", "linking"],
)
def test_required_flags_are_reported_or_written(
    tmp_path, config, route, targets, body, flag, arguments, expected
):
    text, file, module = (
        format_module_with_targets(targets, body),
        tmp_path / "my flags",
        tmp_path / "m.vmfb",
    )
    failure = resolve_on_route(route, text, config, status=1)
    assert flag in failure.stderr
    assert "@main" not in failure.stdout

    rewritten = resolve_on_route(route, text, config, f"--flags-file={file}").stdout
    run(IREE_COMPILE, "-", f"@{file}", "-o", module, stdin=rewritten)
    assert expected in run_and_get_output(module, *arguments)


@pytest.mark.parametrize("route", ["expand", "passes"])
def test_omitted_performance_option_is_a_warning(config, route):
    errors = resolve_on_route(
        route, format_module_with_targets(f"[{format_alias('quick')}]", TWO_KERNELS), config
    ).stderr
    assert "warning" in errors
    assert "--iree-opt-level=O2" in errors


def test_compile_detects_the_backends_of_explicit_targets(compile_module):
    text = format_module_with_targets(
        f"[[{format_alias('vulkan')}, {format_alias('x86-64')}]]", TWO_KERNELS
    )
    module = compile_module(resolve_on_route("expand", text, "--flags-file=/dev/null").stdout)
    for device in ("vulkan", "local-sync"):
        assert "=2 8 18 32" in run_and_get_output(module, INPUT_FLAG, f"--device={device}")


def test_compile_adds_conditions_to_explicit_targets(compile_module):
    """IREE's usual syntax for several executables has an attribute alias for each."""
    device_targets = (run(HALCFG, "show", name).stdout for name in ("x86-64-v3", "x86-64"))
    new_target, old_target = (
        text[text.index("#hal.executable") : text.rindex("]>")] for text in device_targets
    )
    prefix = f"#new = {new_target}\n#old = {old_target}\n"
    prefix += '#cpu = #hal.device.target<"local",\n[#new, #old]>\n'
    module = compile_module(prefix + format_module_with_targets("[#cpu]", TWO_KERNELS))
    assert "=2 8 18 32" in run_module(module, "x86_64", "Nehalem", INPUT_FLAG).stdout
    broken = prefix + format_module_with_targets("[#cpu]", TWO_KERNELS.replace("%x, %x", "%x, %no"))
    assert compile_module(broken, status=1).startswith("m.mlir:7:")


@pytest.mark.parametrize(
    "arguments",
    [
        ["-t=a=x86-64-v3", "-t=b=x86-64-v2[1]", "--", "--iree-opt-data-tiling"],
        ["-t=a=x86-64-v3", "-t=b=x86-64-v2[1]", "--", "--iree-global-opt-data-tiling=1"],
        ["-t=a=tiled", "-t=b=x86-64-v2[1]"],
        ["-t=a=x86-64-fat", "-t=b=x86-64[1]", "--", "--iree-opt-data-tiling"],
    ],
)
def test_different_devices_tile_their_own_weights(compile_module, config, arguments):
    module = compile_module(SHARED_WEIGHT, config, *arguments)
    result = run_and_get_output(module, "--input=4x4xf32=1", *["--device=local-task"] * 2)
    assert "[107 150 137 82]" * 4 in result


def test_different_devices_share_a_large_weight(compile_module, tmp_path):
    """IREE cannot compile a kernel that reads this much in another device's layout."""
    weight = re.search(r"dense<\[\[.*\]\]>", SHARED_WEIGHT)[0]
    identity = f'dense<"0x{np.eye(64, dtype=np.float32).tobytes().hex()}">'
    text = SHARED_WEIGHT.replace("4x4", "64x64").replace(weight, identity)
    module = compile_module(
        text, "-t=a=x86-64-v3", "-t=b=x86-64-v2[1]", "--", "--iree-opt-data-tiling"
    )
    np.save(tmp_path / "x.npy", np.arange(64 * 64, dtype=np.float32).reshape(64, 64))
    arguments = [f"--{name}=@{tmp_path}/x.npy" for name in ("input", "expected_output")]
    assert "[SUCCESS]" in run_and_get_output(module, *arguments, *["--device=local-task"] * 2)


def test_devices_that_share_nothing_stay_tiled(compile_module):
    text = SHARED_WEIGHT.replace("ins(%t, %w", "ins(%t, %t")
    module = compile_module(
        text, "-t=a=x86-64-fat", "-t=b=x86-64[1]", "--", "--iree-opt-data-tiling"
    )
    assert b"_encoding_" in module.read_bytes()
    result = run_and_get_output(module, "--input=4x4xf32=1", *["--device=local-task"] * 2)
    assert "[430 602 473 344]" * 4 in result


def test_flags_guard_against_user_enabled_tiling():
    assert "--iree-opt-const-expr-hoisting=false" in get_flags("a=x86-64", "b=vulkan")
    assert not any("hoisting" in flag for flag in get_flags("a=x86-64", "b=x86-64[1]"))


@pytest.mark.parametrize(
    ("specs", "flag"),
    [
        (["-t=a=tiled", "-t=b=x86-64[1]"], "opt-const-expr-hoisting"),
        (["-t=a=vmvx", "-t=b=x86-64[1]"], "hal-link-executables"),
    ],
)
def test_unsound_flag_is_rejected(compile_module, config, specs, flag):
    assert f"with {flag}" in compile_module(
        SHARED_WEIGHT, config, *specs, "--", f"--iree-{flag}", status=1
    )


@pytest.mark.parametrize("specs", [("a=x86-64", "b=vmvx[1]"), ("a=vmvx", "b=x86-64")])
def test_two_backends_share_a_kernel(compile_module, specs):
    """The CPU's code takes two workgroups for these rows, and VMVX's takes one."""
    text = SHARED_WEIGHT.replace("4x4", "16x16")
    text = re.sub(r"dense<\[.*?\]>", "dense<1.0>", text, flags=re.DOTALL)
    module = compile_module(text, *[f"-t={spec}" for spec in specs])
    arguments = ["--input=16x16xf32=1", "--expected_output=16x16xf32=256"]
    assert "[SUCCESS]" in run_and_get_output(module, *arguments, *["--device=local-task"] * 2)
    assert "for one runtime" in run(HALCFG, "flags", *specs, status=1).stderr


def test_two_architectures_are_tiled(compile_module, config):
    module = compile_module(PRODUCT, config, "-t=x86-or-arm", "--", "--iree-opt-data-tiling")
    arguments = ["--input=64x64xf32=1", "--expected_output=64x64xf32=64"]
    for arch, cpu in [("x86_64", "Nehalem"), ("aarch64", "cortex-a53")]:
        assert "[SUCCESS]" in run_module(module, arch, cpu, *arguments).stdout


@pytest.mark.parametrize("spec", ["x86-64-v3,vmvx", "vmvx,x86-64-v3"])
def test_select_falls_back_on_an_old_cpu(compile_module, spec):
    assert (
        "=2 8 18 32"
        in run_module(
            compile_module(TWO_KERNELS, f"-t={spec}"), "x86_64", "Nehalem", INPUT_FLAG
        ).stdout
    )


def test_host_bundle_loads_only_on_compatible_cpus(compile_module, config):
    module = compile_module(TWO_KERNELS, config, "-t=checked-host")
    assert "=2 8 18 32" in run_and_get_output(module, INPUT_FLAG)
    assert "any variant" in run_module(module, "x86_64", "qemu64", INPUT_FLAG, status=None).stderr


def test_static_bundle_queries_its_features(compile_module, config):
    """The stock runtime links no static library, so this reads the module instead."""
    text = compile_module(
        TWO_KERNELS, config, "-t=checked-static", "--", "--compile-to=vm"
    ).read_text()
    assert '"avx2"' in text


def test_llvm_error_preserves_the_old_object(compile_module, config, tmp_path):
    compile_module(TWO_KERNELS, config, "-t=static").unlink()
    old_object = (tmp_path / "model.o").read_bytes()
    assert "hard-float" in compile_module(TWO_KERNELS, config, "-t=no-fpu", status=1)
    assert (tmp_path / "model.o").read_bytes() == old_object
    assert not (tmp_path / "m.vmfb").exists()


def test_largest_machine_compiles(compile_module, write_file):
    config = write_file('machine.m.devices.cpu = { use = "x86-64-v4", count = 4096 }')
    assert compile_module(TWO_KERNELS, "-t=m", f"--config={config}").stat().st_size > 0
