"""Checks which PTX the stock runtime loads, with a fake CUDA driver. No kernel runs."""

import re

import pytest

from support.tools import BUILD, HALCFG, IREE_RUN_MODULE, get_flags, run

pytestmark = pytest.mark.usefixtures("require_iree")

PROFILES = """
[device]
sm_90a = { extends = "sm_90", executable.gpu = { arch = "sm_90a", features = "+ptx84" } }
sm_100f = { extends = "sm_100", executable.gpu = { arch = "sm_100f", features = "+ptx88" } }
gpus.bundle = ["sm_86", "sm_120", "sm_90a", "sm_75", "sm_100f"]
[machine.generations]
devices = { old = "sm_80", new = { use = "sm_90", ordinal = 1 } }
[machine.either]
devices = { old = "gpus", new = { use = "gpus", ordinal = 1 } }
"""
MODEL = """
func.func @nothing() { return }
func.func @square(%x: tensor<64xf32> AFFINITY) -> (tensor<64xf32> AFFINITY) {
  %y = arith.mulf %x, %x : tensor<64xf32>
  return %y : tensor<64xf32>
}
"""


def compile_and_make_loader(directory, spec, device):
    """Returns a function that loads the kernel of `device` on GPUs with `capabilities`."""
    (directory / "p.toml").write_text(PROFILES)
    config, module = f"--config={directory / 'p.toml'}", directory / "m.vmfb"
    text = MODEL.replace("AFFINITY", f"{{iree.abi.affinity = #hal.device.promise<@{device}>}}")
    run(HALCFG, "compile", "-", "-t", spec, config, "-o", module, stdin=text)
    command = [IREE_RUN_MODULE, *get_flags("--run", spec, config), f"--module={module}"]

    def load_module(capabilities, status=0):
        driver = {"LD_LIBRARY_PATH": str(BUILD / "tests/support"), "CAPABILITIES": capabilities}
        return run(*command, "--function=nothing", env=driver, status=status)

    return load_module


def list_loaded_targets(result):
    return re.findall(r"^sm_\w+$", result.stdout, re.MULTILINE)


def test_gpu_loads_the_newest_code_that_it_can_run(tmp_path):
    load_module = compile_and_make_loader(tmp_path, "gpu=gpus", "gpu")
    expected = {75: "sm_75", 80: "sm_75", 86: "sm_86", 89: "sm_86", 90: "sm_90a", 100: "sm_100f"}
    expected |= {103: "sm_100f", 110: "sm_86", 120: "sm_120", 121: "sm_120"}
    for capability, target in expected.items():
        assert list_loaded_targets(load_module(str(capability))) == [target], capability

    failure = load_module("70", status=1)
    assert "does not support any variant" in failure.stderr
    assert not list_loaded_targets(failure)


@pytest.mark.parametrize(
    ("machine", "device", "capabilities", "expected"),
    [
        ("generations", "old", "90 90", "sm_80"),
        ("generations", "new", "90 90", "sm_90"),
        ("either", "old", "86 120", "sm_86"),
        ("either", "new", "86 120", "sm_120"),
    ],
)
def test_each_gpu_of_a_machine_gets_its_own_code(tmp_path, machine, device, capabilities, expected):
    assert list_loaded_targets(
        compile_and_make_loader(tmp_path, machine, device)(capabilities)
    ) == [expected]
