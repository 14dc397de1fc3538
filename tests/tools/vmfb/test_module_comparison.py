"""`fits` and `diff` depend on what the runtime would load from a module, and on its bytes."""

import json
import zipfile

import pytest

from iree_releases.installed import KERNEL, Release
from support.modules import PRODUCT
from support.qemu import run_module
from support.targets import make_cpu_flags
from support.tools import HALCFG, IREE_COMPILE, get_flags, run

pytestmark = pytest.mark.usefixtures("require_iree")

TWO_DEVICES = """!t = tensor<4xf32>
func.func @main(%a: !t {iree.abi.affinity = #hal.device.promise<@a>},
                %b: !t {iree.abi.affinity = #hal.device.promise<@b>})
    -> (!t {iree.abi.affinity = #hal.device.promise<@a>},
        !t {iree.abi.affinity = #hal.device.promise<@b>}) {
  %0 = arith.addf %a, %a : !t
  %1 = arith.addf %b, %b : !t
  return %0, %1 : !t, !t
}"""
F16_MATMUL = """!t = tensor<256x256xf16>
func.func @main(%a: !t, %b: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %c = linalg.matmul ins(%a, %b : !t, !t) outs(%zero : !t) -> !t
  return %c : !t
}"""
NO_ARCHIVE = "--iree-vm-emit-polyglot-zip=false"
OLD_COMPILER = Release("3.11").get_program_path("iree-compile")


def make_weights_model(weights):
    tensor = f"tensor<{len(weights)}xi8>"
    return f"""func.func @main() -> {tensor} {{
      %weights = arith.constant dense<"0x{weights.hex()}"> : {tensor}
      return %weights : {tensor}
    }}"""


@pytest.fixture
def compile_with_iree(tmp_path):
    def compile_text(text, *arguments, name="m.vmfb", compiler=IREE_COMPILE):
        run(compiler, "-", "-o", tmp_path / name, *arguments, stdin=text)
        return tmp_path / name

    return compile_text


def run_fits(module, host, *arguments):
    return json.loads(
        run(HALCFG, "fits", module, host, "--format=json", *arguments, status=None).stdout
    )


def list_differences(a, b):
    result = json.loads(run(HALCFG, "diff", a, b, "--format=json").stdout)
    assert result["same"] == (not result["differences"])
    return [difference["path"] for difference in result["differences"]]


@pytest.mark.parametrize(
    ("first", "second", "arguments", "expected"),
    [
        ("h100", "t4", [], "no"),
        ("t4", "h100", [], "yes"),
        ("h100", "h100", [], "yes"),
        ("t4", "h100", [NO_ARCHIVE], "unknown"),
        ("mi300x", "rx7900xtx", [], "no"),
    ],
)
def test_two_devices_load_the_first_variant_of_a_format(
    compile_with_iree, write_file, first, second, arguments, expected
):
    targets = [get_flags(f"a={first}[0]")[0], get_flags(f"b={second}[1]")[0]]
    module = compile_with_iree(TWO_DEVICES, *targets, *arguments)
    machine = write_file(
        f'machine.pair.devices = {{ a = "{first}", b = {{ use = "{second}", ordinal = 1 }} }}'
    )
    result = run_fits(module, "pair", "--config", machine)
    assert result["answer"] == expected
    assert all("code of another device" in reason["message"] for reason in result["reasons"])


def test_fits_names_the_runtimes(compile_with_iree):
    module = compile_with_iree(KERNEL, *make_cpu_flags("x86_64", "x86-64"), compiler=OLD_COMPILER)
    assert run_fits(module, "znver3")["runtimes"] == ["3.11"]
    assert "\n  with the runtime of IREE 3.11\n" in run(HALCFG, "fits", module, "znver3").stdout


def test_corrupted_weights_fail_their_checksum(compile_with_iree):
    weights = bytes(range(256)) * 64
    module = compile_with_iree(make_weights_model(weights), *get_flags("x86-64"))
    assert "3.14" in run_fits(module, "znver3", "--verify")["runtimes"]
    content = bytearray(module.read_bytes())
    content[content.index(weights) + 9000] ^= 1
    module.write_bytes(content)
    assert "fails its checksum" in run(HALCFG, "fits", module, "znver3", status=1).stderr
    run(HALCFG, "fits", module, "znver3", "--verify=false")

    module = compile_with_iree(make_weights_model(weights), *get_flags("x86-64"), NO_ARCHIVE)
    assert "needs checksums" in run(HALCFG, "fits", module, "znver3", "--verify", status=1).stderr


@pytest.mark.parametrize(
    ("triple", "cpu", "host", "expected"),
    [
        ("armv7em", "cortex-m4", "cortex-m4", "yes"),
        ("armv7em", "cortex-m7", "cortex-m7", "yes"),
        ("armv7em", "cortex-m7", "cortex-m4", "no"),
        ("armv8.1m.main", "cortex-m85", "cortex-m85", "yes"),
        ("armv7a", "cortex-a7", "cortex-a7", "yes"),
    ],
)
def test_named_32_bit_arm_cpu_needs_no_tuning_features(
    compile_with_iree, triple, cpu, host, expected
):
    module = compile_with_iree(KERNEL, *make_cpu_flags(f"{triple}-none-eabihf", cpu))
    assert run_fits(module, host)["answer"] == expected


def test_no_runtime_loads_the_format_of_a_thumb_triple(compile_with_iree):
    module = compile_with_iree(KERNEL, *make_cpu_flags("thumbv7em-none-eabihf", "cortex-m4"))
    assert b"available formats: [embedded-elf-unknown]" in module.read_bytes()
    assert "missing" not in run(HALCFG, "show", module).stdout
    (reason,) = run_fits(module, "cortex-m4")["reasons"]
    assert reason["certain"] and "compile for armv7em" in reason["message"]


@pytest.mark.parametrize(
    ("target", "hosts"), [("rdna3", ["rdna3", "rdna4"]), ("ampere", ["vulkan-ampere"])]
)
def test_shader_needs_only_its_own_matrix_types(compile_with_iree, target, hosts):
    module = compile_with_iree(
        F16_MATMUL, "--iree-hal-target-device=vulkan", f"--iree-vulkan-target={target}"
    )
    assert [run_fits(module, host)["answer"] for host in hosts] == ["yes"] * len(hosts)
    (reason,) = run_fits(module, "vulkan-turing")["reasons"]
    assert reason["message"] == "vulkan-turing lacks F16_16x16x16_F16"


@pytest.mark.parametrize(
    ("device", "container", "expected"),
    [
        ("hip", "hip", "yes"),
        ("hip", "amdgpu", "no"),
        ("hip", "hsaco", "no"),
        ("amdgpu", "hip", "no"),
        ("amdgpu", "hsaco", "yes"),
    ],
)
def test_amd_driver_loads_only_its_containers(compile_with_iree, device, container, expected):
    module = compile_with_iree(
        KERNEL,
        f"--iree-hal-target-device={device}",
        "--iree-rocm-target=gfx942",
        f"--iree-rocm-container-type={container}",
    )
    assert "code: gfx942" in run(HALCFG, "show", module).stdout
    result = run_fits(module, "mi300x" if device == "hip" else "amdgpu-mi300x")
    assert result["answer"] == expected
    assert all(f"container-type={container}" in reason["message"] for reason in result["reasons"])


def test_module_from_before_the_oldest_release_is_too_old(compile_with_iree):
    """IREE 3.6 and earlier give the GPU's description another key."""
    module = compile_with_iree(KERNEL, *get_flags("a100"), NO_ARCHIVE)
    new_key, old_key = b"iree_codegen.target_info", b"iree.gpu.target"
    module.write_bytes(module.read_bytes().replace(new_key, old_key.ljust(len(new_key))))
    for command in (["show", module], ["fits", module, "a100"], ["diff", module, "a100"]):
        assert "too old: it is from before IREE 3.7" in run(HALCFG, *command, status=1).stderr


def test_modules_are_the_same_only_if_their_bytes_are(compile_with_iree):
    target = make_cpu_flags("x86_64", "x86-64")
    default = compile_with_iree(PRODUCT, *target, name="default.vmfb")
    tuned = compile_with_iree(PRODUCT, *target, "--iree-opt-data-tiling", name="tuned.vmfb")
    older = compile_with_iree(PRODUCT, *target, name="older.vmfb", compiler=OLD_COMPILER)
    assert list_differences(default, default) == []
    assert "module.kernels" in list_differences(default, tuned)
    assert "module.runtimes" in list_differences(default, older)

    a, b = (
        compile_with_iree(make_weights_model(bytes(range(n, n + 128))), *target, name=f"{n}.vmfb")
        for n in (0, 1)
    )
    assert list_differences(a, b) == ["module.constants"]


def test_riscv_bundle_tests_only_what_its_runtime_reports(compile_module, write_file):
    config = ["--config", write_file('device.fat.bundle = ["spacemit-x60", "rv64gc"]')]

    def compile_and_list_tests(compiler):
        module = compile_module(KERNEL, "-t=fat", *config, "--iree-compile", compiler)
        show_output = json.loads(run(HALCFG, "show", module, "--format=json").stdout)
        variant = show_output["devices"][0]["variants"][0]
        tests = set(variant["tests"].split(", ")[1:])
        assert ("+zvl256b" in variant["executable"]["cpu_features"]) == ("zvl256b" in tests)
        assert (b"xsmtvdot" in zipfile.ZipFile(module).read("module.fb")) == ("xsmtvdot" in tests)
        assert run_fits(module, "spacemit-x60")["picks"][0]["variant"] == "spacemit-x60"
        return tests

    assert compile_and_list_tests(Release("3.7").get_program_path("iree-compile")) == {"v"}
    assert compile_and_list_tests(OLD_COMPILER) == {"v", "zvfh", "zvfhmin"}
    assert compile_and_list_tests(IREE_COMPILE) == {"v", "zvfh", "zvfhmin", "zvl256b", "xsmtvdot"}


def test_fleet_loads_where_the_runtime_reports_no_features(write_file, tmp_path):
    """QEMU's Cortex-A53 has none of the tested features, as the runtime reports on Windows."""
    config = write_file('fleet.f.devices = ["oryon-1", "graviton2", "znver3"]')
    model, output_directory = write_file(KERNEL, "m.mlir"), tmp_path / "out"
    run(HALCFG, "compile", model, "-t=f", "--config", config, "-o", output_directory)
    module = output_directory / "cpu.vmfb"
    result = run_module(module, "aarch64", "cortex-a53", "--function=main", "--input=4xf32=3")
    assert "9 9 9 9" in result.stdout
    assert run_fits(module, "oryon-1")["answer"] == "yes"
