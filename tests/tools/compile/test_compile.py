"""`halcfg compile`, `expand` and machines, with IREE's compiler and runtime."""

import subprocess

import pytest

from support.modules import TWO_KERNELS
from support.tools import (
    BUILD,
    HALCFG,
    IREE_COMPILE,
    IREE_OPT,
    IREE_RUN_MODULE,
    ROOT,
    get_flags,
    make_environment,
    run,
)

pytestmark = pytest.mark.usefixtures("require_iree")

PIPELINE = ROOT / "examples/machine/pipeline.mlir"
SQUARE = """
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = arith.mulf %x, %x : tensor<4xf32>
  return %y : tensor<4xf32>
}
"""
ALIAS = '#hal.device.alias<"x86-64"> : !hal.device'
GLOBAL = f"util.global private @device = {ALIAS}"


def run_and_get_result(module, *devices):
    devices = devices or ["--device=local-sync"]
    output = run(IREE_RUN_MODULE, f"--module={module}", "--input=4xf32=1 2 3 4", *devices).stdout
    return output.split("4xf32=")[1].strip()


@pytest.mark.parametrize("target", ["x86-64", "a100"])
def test_target_without_load_conditions_matches_iree_bytewise(compile_module, tmp_path, target):
    module = compile_module(SQUARE, "-t", target)
    run(IREE_COMPILE, "m.mlir", "-o", "iree.vmfb", *get_flags(target), cwd=tmp_path)
    assert module.read_bytes() == (tmp_path / "iree.vmfb").read_bytes()


@pytest.mark.parametrize(
    "module",
    [
        GLOBAL + SQUARE,
        "\ufeff" + (GLOBAL + SQUARE).replace("\n", "\r\n"),
        f'module attributes {{hal.device.default = "device"}} {{ {GLOBAL} {SQUARE} }}',
        f"#cpu = {ALIAS}\nmodule attributes {{hal.device.targets = [#cpu]}} {{ {SQUARE} }}",
        # A device that nothing uses need not be there.
        f'{GLOBAL}\nutil.global private @gpu = #hal.device.alias<"a100"> {SQUARE}',
        GLOBAL.replace("x86-64", "x86-64-fat") + SQUARE,
    ],
    ids=["global", "windows", "default", "targets", "unused", "fat"],
)
def test_compiles_for_the_aliases_of_a_module(compile_module, module):
    assert run_and_get_result(compile_module(module)) == "1 4 9 16"


def test_promises_resolve_to_private_globals(compile_module):
    devices = f"util.global private @front = {ALIAS}\nutil.global private @back = {ALIAS}\n"
    assert run_and_get_result(compile_module(devices + PIPELINE.read_text())) == "2 8 18 32"


def test_output_is_deterministic(compile_module):
    module = GLOBAL.replace("x86-64", "x86-64-fat") + SQUARE
    first = compile_module(module).read_bytes()
    assert compile_module(module).read_bytes() == first


@pytest.mark.parametrize(("prefix", "arguments"), [(GLOBAL, []), ("", ["-t", "x86-64"])])
def test_bytecode_is_read_from_a_file_or_a_pipe(tmp_path, prefix, arguments):
    bytecode, module = tmp_path / "m.mlirbc", tmp_path / "m.vmfb"
    run(IREE_OPT, "--emit-bytecode", "-o", bytecode, stdin=prefix + SQUARE)
    for source in [bytecode, "-"]:
        command = [HALCFG, "compile", source, "-o", module, *arguments]
        subprocess.run(command, input=bytecode.read_bytes(), env=make_environment(), check=True)
        assert run_and_get_result(module) == "1 4 9 16"
        module.unlink()


@pytest.mark.parametrize("name", ["x86-64", "x86-64-fat"])
def test_diagnostics_have_the_original_file_and_line(compile_module, name):
    prefix = f'util.global private @d = #hal.device.alias<\n"{name}"\n> : !hal.device'
    errors = compile_module(prefix + SQUARE.replace("%x, %x", "%x, %z"), status=1)
    assert errors.startswith("m.mlir:5:23: error: use of undeclared SSA value")


def test_iree_compiles_what_expand_writes(tmp_path):
    module = f"module attributes {{hal.device.targets = [{ALIAS}]}} {{ {SQUARE} }}"
    expanded = run(HALCFG, "expand", "-", stdin=module).stdout
    run(IREE_COMPILE, "-", "-o", tmp_path / "m.vmfb", stdin=expanded)
    assert run_and_get_result(tmp_path / "m.vmfb") == "1 4 9 16"


def test_machine_runs_with_its_flags(tmp_path):
    (tmp_path / "m.toml").write_text(
        '[machine.m.devices]\nfront = "x86-64"\nback = { use = "x86-64", ordinal = 1 }'
    )
    machine = ["m", "--config", tmp_path / "m.toml"]
    run(IREE_COMPILE, PIPELINE, "-o", tmp_path / "m.vmfb", *get_flags(*machine))
    assert run_and_get_result(tmp_path / "m.vmfb", *get_flags("--run", *machine)) == "2 8 18 32"


def test_machine_example_runs_and_has_its_links(compile_module):
    example = ROOT / "examples/machine"
    path = f"{BUILD}:{IREE_RUN_MODULE.parent}:{make_environment()['PATH']}"
    assert "[SUCCESS]" in run(example / "run.sh", env={"PATH": path}).stdout
    config = f"--config={example / 'devices.toml'}"
    lowered = compile_module(PIPELINE.read_text(), "-t", "pair", config, "--", "--compile-to=flow")
    assert "links = [(@front -> @back = {" in lowered.read_text()


@pytest.mark.parametrize("cpu", ["x86-64", "x86-64-fat"])
def test_one_select_runs_on_vulkan_and_on_the_cpu(compile_module, tmp_path, cpu):
    (tmp_path / "d.toml").write_text(f'device.either.select = ["vulkan", "{cpu}"]')
    target = ["either", f"--config={tmp_path / 'd.toml'}"]
    modules = [compile_module(TWO_KERNELS, "-t", *target)]
    if cpu == "x86-64":
        modules.append(tmp_path / "flags.vmfb")
        run(IREE_COMPILE, "-", "-o", modules[1], *get_flags(*target), stdin=TWO_KERNELS)
    assert get_flags("--run", *target) == ["--device=vulkan"]
    for module in modules:
        assert run_and_get_result(module, "--device=vulkan") == "2 8 18 32"
        assert run_and_get_result(module, "--device=local-task") == "2 8 18 32"
