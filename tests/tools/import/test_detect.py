"""Tests `detect` with fake vendor tools. test_hardware.py runs it on the real machine."""

import json
import shlex
import shutil
import tomllib

import pytest

from support import vulkan
from support.tools import HALCFG, get_flags, run

ROCMINFO = """ROCk module is loaded
*******
Agent 1
*******
  Name:                    AMD EPYC 9554
  Marketing Name:          AMD EPYC 9554
  Device Type:             CPU
*******
Agent 2
*******
  Name:                    {arch}
  Marketing Name:          {product}
  Vendor Name:             AMD
  Device Type:             GPU
  ISA Info:
    ISA 1
      Name:                    amdgcn-amd-amdhsa--{arch}{modes}
    ISA 2
      Name:                    amdgcn-amd-amdhsa--gfx9-4-generic{modes}
*** Done ***
"""


def make_print_script(text):
    return f"printf %s {shlex.quote(text)}"


@pytest.fixture
def run_detect(tmp_path):
    """A function that runs `detect` with only `scripts` on PATH. Returns tables and warnings."""

    def run_with_tools(variables=(), **scripts):
        for name, script in scripts.items():
            tool = tmp_path / name.replace("_", "-")
            tool.write_text(f"#!/bin/sh\n{script}\n")
            tool.chmod(0o755)
        env = {"PATH": str(tmp_path)} | dict(variables)
        result = run(HALCFG, "detect", "--name=my", "--timeout=1", env=env)
        (tmp_path / "my.toml").write_text(result.stdout)
        file = tomllib.loads(result.stdout)
        for table in file["device"].values():
            table.pop("description", None)
        return file["device"], file["machine"]["my"]["devices"], result.stderr

    return run_with_tools


def test_missing_tools_are_not_an_error(run_detect):
    devices, machine, warnings = run_detect()
    assert (list(devices), machine, warnings) == (["my-cpu"], {"cpu": "my-cpu"}, "")


def test_nvidia_smi(run_detect):
    devices, machine, _ = run_detect(
        nvidia_smi=make_print_script(
            "NVIDIA H100 80GB HBM3, 9.0, 570.86.15\n" * 2
            + "NVIDIA GeForce RTX 4090, 8.9, 535.183.01\nNVIDIA Future, 13.0, 600.1\n"
        )
    )
    assert devices["my-cuda"] == {"extends": "sm_90", "driver": {"version": 570}}
    assert devices["my-cuda2"]["extends"] == "rtx4090"
    assert devices["my-cuda2"]["executable"]["gpu"]["features"] == ["+ptx82"]
    assert devices["my-cuda3"]["extends"] == "sm_121"
    assert machine["cuda"] == {"use": "my-cuda", "count": 2}
    assert machine["cuda2"] == {"use": "my-cuda2", "ordinal": 2}


@pytest.mark.parametrize(
    ("arch", "product", "modes", "parent", "gpu"),
    [
        (
            "gfx942",
            "AMD Instinct MI300X",
            ":sramecc+:xnack-",
            "mi300x",
            {"features": ["+sramecc", "-xnack"]},
        ),
        ("gfx1100", "AMD Radeon Graphics", "", "gfx1100", None),
        ("gfx1102", "AMD Radeon RX 7600", "", "gfx1100", {"arch": "gfx1102"}),
        (
            "gfx1030",
            "",
            "",
            "hip",
            {"arch": "gfx1030", "wgp": {"dot": [], "subgroup_size_choices": [32, 64]}},
        ),
    ],
)
def test_rocminfo(run_detect, arch, product, modes, parent, gpu):
    devices, _, _ = run_detect(
        rocminfo=make_print_script(ROCMINFO.format(arch=arch, product=product, modes=modes))
    )
    assert devices["my-hip"]["extends"] == parent
    assert devices["my-hip"].get("executable", {}).get("gpu") == gpu


@pytest.mark.parametrize("wrapper", ["%s", '{"gpu_data": %s}'])
def test_amd_smi(run_detect, wrapper):
    gpus = '[{"asic": {"market_name": "Instinct MI210", "target_graphics_version": "gfx90a"}}]'
    assert run_detect(amd_smi=make_print_script(wrapper % gpus))[0]["my-hip"] == {
        "extends": "mi210"
    }


def test_unsupported_vulkan_device_is_omitted_from_the_machine(run_detect, tmp_path):
    devices, machine, warnings = run_detect(
        vulkaninfo=f"""case $1 in
        --summary) echo GPU0:; echo ' deviceUUID = aa-01'; echo GPU1:; echo ' deviceUUID = bb-02' ;;
        --json=0) {make_print_script(vulkan.make_report(version="1.2.0"))} ;;
        --json=1) {make_print_script(vulkan.make_report(deviceName="Mali-G78"))} ;;
        esac"""
    )
    assert list(devices) == ["my-cpu", "my-vulkan", "my-vulkan2"]
    assert machine == {"cpu": "my-cpu", "vulkan2": {"use": "my-vulkan2", "paths": ["GPU-bb02"]}}
    assert get_flags("--run", "my", "--config", tmp_path / "my.toml")[1:] == [
        "--device=vulkan://GPU-bb02"
    ]
    assert "for lack of Vulkan 1.3" in warnings


@pytest.mark.parametrize(
    ("script", "warning"),
    [
        ("echo no driver; exit 9", "nvidia-smi failed: no driver"),
        ("exit 3", "nvidia-smi failed: exit status 3"),
        ("kill -SEGV $$", "nvidia-smi failed: Segmentation fault"),
        (f"exec {shutil.which('sleep')} 60", "nvidia-smi failed: timed out after 1 s"),
        ("echo 'Tesla, [N/A], 1'", "cannot use the output of nvidia-smi"),
        ("echo 'Tesla K80, 3.7, 470.1'", "sm_37 is older than any"),
    ],
)
def test_failing_tool_is_reported_and_the_rest_is_written(run_detect, script, warning):
    rocminfo = make_print_script(ROCMINFO.format(arch="gfx90a", product="", modes=""))
    _, machine, warnings = run_detect(nvidia_smi=script, rocminfo=rocminfo)
    assert warning in warnings
    assert list(machine) == ["cpu", "hip"]


NVIDIA_SMI_SCRIPT = make_print_script(
    "NVIDIA A100, 8.0, 580.1, GPU-aa-1\nTesla T4, 7.5, 580.1, GPU-bb-2\n"
)


@pytest.mark.parametrize(
    ("visible", "expected"),
    [
        ("1", [("sm_75", "GPU-bb-2")]),
        ("1, 0", [("sm_75", "GPU-bb-2"), ("a100", "GPU-aa-1")]),
        ("GPU-aa,-1,1", [("a100", "GPU-aa-1")]),
        ("", []),
        ("MIG-cc", []),
    ],
)
def test_only_visible_nvidia_gpus_are_detected(run_detect, visible, expected):
    variables = {"CUDA_VISIBLE_DEVICES": visible, "CUDA_DEVICE_ORDER": "PCI_BUS_ID"}
    devices, machine, _ = run_detect(variables, nvidia_smi=NVIDIA_SMI_SCRIPT)
    gpus = list(machine.values())[1:]
    assert [(devices[gpu["use"]]["extends"], *gpu["paths"]) for gpu in gpus] == expected
    assert [gpu.get("ordinal", 0) for gpu in gpus] == list(range(len(expected)))


@pytest.mark.parametrize(
    ("variables", "parent"),
    [
        ({"HIP_VISIBLE_DEVICES": "1", "CUDA_VISIBLE_DEVICES": "0"}, "gfx942"),
        ({"CUDA_VISIBLE_DEVICES": "2"}, "gfx950"),
        ({"HIP_VISIBLE_DEVICES": "", "CUDA_VISIBLE_DEVICES": "2"}, "gfx950"),
        ({"ROCR_VISIBLE_DEVICES": "2,0", "HIP_VISIBLE_DEVICES": "1"}, "gfx90a"),
    ],
)
def test_only_visible_amd_gpus_are_detected(run_detect, variables, parent):
    gpus = [
        {"asic": {"target_graphics_version": f"gfx{suffix}"}} for suffix in ("90a", "942", "950")
    ]
    devices, machine, _ = run_detect(variables, amd_smi=make_print_script(json.dumps(gpus)))
    assert (machine, devices["my-hip"]["extends"]) == ({"cpu": "my-cpu", "hip": "my-hip"}, parent)


def test_old_tools_report_only_product_names(run_detect):
    gpus = make_print_script(
        "A100-SXM4-40GB, 470.82.01, GPU-aa\nGeForce GTX 1080, 470.82.01, GPU-bb\nNew, 470.1, GPU-cc"
    )
    print_error = make_print_script('Field "compute_cap" is not a valid field to query.\n')
    nvidia = f'case "$1" in *compute_cap*) {print_error}; exit 2;; esac; {gpus}'
    amd = make_print_script(json.dumps([{"asic": {"market_name": "AMD Instinct MI210"}}]))
    devices, _, warnings = run_detect(nvidia_smi=nvidia, amd_smi=amd)
    parents = [devices[f"my-{name}"]["extends"] for name in ["cuda", "cuda2", "hip"]]
    assert parents == ["a100", "sm_61", "mi210"]
    assert warnings.count("warning") == 1
    assert 'leaving out "New": this nvidia-smi is too old' in warnings


@pytest.mark.parametrize(("visible", "gpu_count"), [("0", 0), ("1", 0), ("1,0", 2), ("GPU-bb", 1)])
def test_index_does_not_identify_one_of_two_nvidia_models(run_detect, visible, gpu_count):
    _, machine, warnings = run_detect(
        {"CUDA_VISIBLE_DEVICES": visible}, nvidia_smi=NVIDIA_SMI_SCRIPT
    )
    assert len(machine) == 1 + gpu_count
    assert ("set CUDA_DEVICE_ORDER=PCI_BUS_ID" in warnings) == (gpu_count == 0)


@pytest.mark.parametrize(
    "variables",
    [{"GPU_DEVICE_ORDINAL": "1"}, {"HIP_VISIBLE_DEVICES": "0,0,1"}, {"HIP_VISIBLE_DEVICES": ""}],
)
def test_hip_ignores_duplicates_and_the_opencl_variable(run_detect, variables):
    gpus = [{"asic": {"target_graphics_version": arch}} for arch in ("gfx90a", "gfx942")]
    devices, _, _ = run_detect(variables, amd_smi=make_print_script(json.dumps(gpus)))
    assert [devices[name]["extends"] for name in ("my-hip", "my-hip2")] == ["gfx90a", "gfx942"]


@pytest.mark.parametrize(("driver", "expected"), [("580.65", "yes"), ("520.61", "no")])
def test_driver_limits_the_ptx_level(run_detect, write_file, tmp_path, driver, expected):
    run_detect(nvidia_smi=make_print_script(f"NVIDIA A100, 8.0, {driver}"))
    code = write_file(
        'device.new = { extends = "a100", executable.gpu.features = "+ptx80" }', "c.toml"
    )
    config = ["--config", code, "--config", tmp_path / "my.toml"]
    assert run(HALCFG, "fits", "new", "my-cuda", *config, status=None).stdout.startswith(expected)


def test_b200_works_with_the_first_driver_for_its_ptx_level(run_detect):
    devices, _, warnings = run_detect(nvidia_smi=make_print_script("NVIDIA B200, 10.0, 565.57.01"))
    assert (devices["my-cuda"]["extends"], warnings) == ("sm_100", "")
