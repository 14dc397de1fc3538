"""Tests `show`, `fits`, `diff` and `import` on a .vmfb."""

import json
import random
import zipfile

import pytest

from support.modules import PRODUCT, SUM, TWO_KERNELS, format_matmul, run_on_llvmpipe
from support.qemu import run_module
from support.targets import LOCAL_BACKEND_FLAG, make_cpu_flags
from support.tools import HALCFG, IREE_COMPILE, get_flags, run

pytestmark = pytest.mark.usefixtures("require_iree")

STRIP_FLAGS = [
    "--iree-opt-level=O3",
    "--iree-vm-bytecode-module-strip-debug-ops",
    "--iree-vm-bytecode-module-strip-source-map",
    "--iree-hal-executable-debug-level=0",
    "--iree-llvmcpu-debug-symbols=false",
    "--iree-vm-emit-polyglot-zip=false",
]
VMVX_AND_X86_FLAGS = [
    "--iree-hal-target-device=local",
    LOCAL_BACKEND_FLAG + "vmvx",
    *make_cpu_flags("x86_64", "x86-64-v3")[1:],
]


@pytest.fixture
def compile_with_iree(tmp_path):
    """A function that compiles a text with stock iree-compile, and returns the module."""

    def compile_text(text, *arguments):
        run(IREE_COMPILE, "-", "-o", tmp_path / "m.vmfb", *arguments, stdin=text)
        return tmp_path / "m.vmfb"

    return compile_text


def run_fits(module, *hosts):
    result = run(HALCFG, "fits", module, *hosts, "--format=json", status=None)
    answer = json.loads(result.stdout)
    assert result.returncode == int(not answer["fits"])
    return answer


def list_variants(module):
    show_output = json.loads(run(HALCFG, "show", module, "--format=json").stdout)
    return [variant for device in show_output["devices"] for variant in device["variants"]]


@pytest.mark.parametrize("extra_flags", [[], STRIP_FLAGS], ids=["plain", "stripped"])
def test_module_from_stock_iree_is_read(compile_with_iree, extra_flags, tmp_path):
    module = compile_with_iree(PRODUCT, *make_cpu_flags("aarch64", "cortex-a76"), *extra_flags)
    result = run(HALCFG, "fits", "m.vmfb", "raspberry-pi-4", cwd=tmp_path, status=1).stdout
    assert result.startswith(
        "no: m.vmfb does not run on raspberry-pi-4\n  cpu_features: raspberry-pi-4 lacks"
    )
    assert "dotprod" in result
    assert run_fits(module, "graviton3")["answer"] == "yes"
    assert [variant["nearest"] for variant in list_variants(module)] == ["cortex-a76"]
    assert "for the runtime of IREE 3.12 to 3.14" in run(HALCFG, "show", module).stdout
    assert "executable.cpu\n" not in run(HALCFG, "diff", module, "cortex-a76").stdout
    assert "  - dotprod" in run(HALCFG, "diff", module, "raspberry-pi-4").stdout
    assert 'extends = "cortex-a76"' in run(HALCFG, "import", module, "--name=x").stdout


def test_fat_module_is_read(compile_module, write_file):
    module = compile_module(PRODUCT, "-t", "x86-64-fat")
    variants = list_variants(module)
    assert [variant["nearest"] for variant in variants] == ["x86-64-v4", "x86-64-v3", "x86-64"]
    assert "avx512vl" in variants[0]["tests"] and variants[2]["tests"] == "embedded-elf-x86_64"
    sizes = {entry.file_size for entry in zipfile.ZipFile(module).infolist()[1:]}
    assert {variant["size"] for variant in variants} == sizes
    rows = run_fits(module, "znver4", "znver3", "nehalem", "graviton2")["devices"]
    picks = [row["picks"][0]["variant"] if row["fits"] else row["answer"] for row in rows]
    assert picks == ["x86-64-v4", "x86-64-v3", "x86-64", "no"]

    before = module.read_bytes()
    config = write_file(run(HALCFG, "import", module, "--name=x").stdout)
    assert len(
        compile_module(PRODUCT, "-t", "x", "--config", config).read_bytes()
    ) == pytest.approx(len(before), rel=0.05)


def test_module_that_does_not_test_its_cpu_has_no_fallback(compile_with_iree):
    module = compile_with_iree(PRODUCT, *VMVX_AND_X86_FLAGS)
    assert run_fits(module, "nehalem")["answer"] == "no"
    arguments = ["--function=main", "--input=64x64xf32=1"]
    assert run_module(module, "x86_64", "Nehalem", *arguments, status=None).returncode != 0
    assert run_fits(module, "raspberry-pi-4")["answer"] == "yes"
    assert "64 64" in run_module(module, "aarch64", "cortex-a72", *arguments).stdout


def test_code_dropped_by_the_linker_is_reported_missing(compile_with_iree):
    device_flags = ["--iree-hal-target-device=cuda,vulkan"]
    module = compile_with_iree(TWO_KERNELS, *device_flags)
    has_code = {variant["id"]: variant["has_code"] for variant in list_variants(module)}
    assert sorted(has_code.values()) == [False, True]
    assert "asked for, but its code is missing" in run(HALCFG, "show", module).stdout
    assert [run_fits(module, host)["fits"] for host in ["a100", "llvmpipe"]] == [
        has_code["cuda"],
        has_code["vulkan"],
    ]


def test_compile_fails_if_iree_drops_code(write_file, tmp_path):
    """The wrapper links a program of two backends, as IREE does by default."""
    script = (
        f'#!/bin/bash\nexec {IREE_COMPILE} "${{@/link-executables=false/link-executables=true}}"'
    )
    write_file(script, "linking").chmod(0o755)
    output = write_file("old", "m.vmfb")
    arguments = [
        "compile",
        "-",
        "-t=a100,vulkan",
        "-o",
        output,
        "--iree-compile",
        tmp_path / "linking",
    ]
    assert "IREE has omitted the" in run(HALCFG, *arguments, stdin=TWO_KERNELS, status=1).stderr
    assert output.read_text() == "old"


def test_binary_header_overrides_the_target(compile_with_iree):
    module = compile_with_iree(PRODUCT, *get_flags("a100"), "--iree-vm-emit-polyglot-zip=false")
    assert list_variants(module)[0]["code"] == ["sm_80"]
    module.write_bytes(module.read_bytes().replace(b".target sm_80", b".target sm_90"))
    assert run_fits(module, "a100")["answer"] == "no"


def test_shader_needs_only_what_it_uses(compile_with_iree, write_file):
    module = compile_with_iree(TWO_KERNELS, *get_flags("mali-g715"))
    assert run_fits("mali-g715", "vulkan")["answer"] == "no"
    assert run_fits(module, "vulkan")["answer"] == "yes"

    module = compile_with_iree(format_matmul("f16", "f16"), *get_flags("mali-g715"))
    assert "cap:Float16" in list_variants(module)[0]["code"]
    assert "lacks fp16" in run_fits(module, "vulkan")["reasons"][0]["message"]

    module = compile_with_iree(SUM, *get_flags("vulkan-subgroup-16"))
    for size in [8, 16]:
        is_correct = "64 64 64 64" in run_on_llvmpipe(module, size, "--input=4x64xf32=1").stdout
        assert run_fits(module, f"vulkan-subgroup-{size}")["fits"] == is_correct == (size == 16)


def test_shaders_workgroup_memory_is_counted(compile_with_iree, write_file):
    module = compile_with_iree(PRODUCT.replace("64x64", "512x512"), *get_flags("vulkan-rtx4090"))
    small = write_file(
        '[device.x]\nextends = "vulkan-rtx4090"\n'
        "executable.gpu.wgp.max_workgroup_memory_bytes = 1024"
    )
    (reason,) = run_fits(module, "x", "--config", small)["reasons"]
    assert 1024 < int(reason["message"].split("needs ")[1].split(",")[0]) < 49152


def test_machines_module_needs_each_device(compile_module, write_file):
    text = """func.func @a(%x: tensor<4xf32> {iree.abi.affinity = #hal.device.promise<@gpu>})
        -> (tensor<4xf32> {iree.abi.affinity = #hal.device.promise<@gpu>}) {
      %y = arith.mulf %x, %x : tensor<4xf32>
      return %y : tensor<4xf32>
    }"""
    config = [
        "--config",
        write_file("""
        machine.old.devices = { cpu = "haswell", gpu = "a100" }
        machine.new.devices = { cpu = "znver4", gpu = "h100" }"""),
    ]
    module = compile_module(text + SUM, "-t", "old", *config)
    assert [
        row["answer"] for row in run_fits(module, "new", "h100", "znver4", *config)["devices"]
    ] == [
        "yes",
        "no",
        "no",
    ]
    assert "[machine.x]" in run(HALCFG, "import", module, "--name=x").stdout
    assert "several devices" in run(HALCFG, "diff", module, "a100", status=1).stderr


def test_module_without_a_device_target_is_unknown(compile_with_iree):
    module = compile_with_iree(
        PRODUCT, *get_flags("x86-64"), "--iree-execution-model=inline-dynamic"
    )
    assert [run_fits(module, host)["answer"] for host in ["znver3", "graviton2"]] == [
        "unknown",
        "no",
    ]
    assert "llvm-cpu x86_64" in run(HALCFG, "show", module).stdout
    assert "describes no device" in run(HALCFG, "import", module, "--name=x", status=1).stderr


def test_truncated_corrupted_or_foreign_file_is_rejected(compile_module, tmp_path):
    original = compile_module(PRODUCT, "-t", "x86-64-fat").read_bytes()
    invalid_module = tmp_path / "bad.vmfb"

    def expect_error(content):
        invalid_module.write_bytes(content)
        return run(HALCFG, "fits", invalid_module, "znver3", status=1).stderr

    for length in [100, 1000, len(original) // 2, len(original) - 1]:
        assert "bad.vmfb: error: the module is truncated or corrupt" in expect_error(
            original[:length]
        )
    last_offset = zipfile.ZipFile(tmp_path / "m.vmfb").infolist()[-1].header_offset
    for offset in [*random.Random(0).sample(range(80, 4000), 20), last_offset + 1000]:
        assert "corrupt" in expect_error(
            original[:offset] + bytes([original[offset] ^ 1]) + original[offset + 1 :]
        )
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("module.fb", "text")
    for foreign in [b"", PRODUCT.encode(), (tmp_path / "a.zip").read_bytes(), HALCFG.read_bytes()]:
        assert "this is not an IREE module" in expect_error(foreign)
    assert "No such file" in run(HALCFG, "show", "none.vmfb", status=1).stderr


def test_show_needs_no_iree(compile_module):
    module = compile_module(PRODUCT, "-t", "mi300x")
    assert "mi300x on hip" in run(HALCFG, "show", module, env={"PATH": ""}).stdout


@pytest.mark.parametrize("order", [["x86-64", "haswell"], ["haswell", "x86-64"]])
def test_unconditional_select_of_one_format_is_unknown(compile_with_iree, order):
    targets = [get_flags(name)[0].split("=", 2)[2] for name in order]
    module = compile_with_iree(
        PRODUCT, f"--iree-hal-target-device=d=#hal.device.select<[{','.join(targets)}]>:!hal.device"
    )
    assert run_fits(module, "x86-64-v2")["answer"] == "unknown"
    assert run_fits(module, "skylake")["answer"] == "yes"


@pytest.mark.parametrize(
    ("target", "host"), [("cortex-m4", "cortex-m4"), ("a100,x86-64", "rtx4090")]
)
def test_module_fits_what_can_run_its_code(tmp_path, target, host):
    run(HALCFG, "compile", "-", "-t", target, "-o", tmp_path / "m.vmfb", stdin=PRODUCT)
    assert run_fits(tmp_path / "m.vmfb", host)["answer"] == "yes"


def test_constant_that_resembles_code_is_ignored(tmp_path):
    data = (b"\0\0\0\0VKE1" + bytes(range(248))).hex()
    text = f"""func.func @main() -> tensor<256xi8> {{
      %c = arith.constant dense<"0x{data}"> : tensor<256xi8>
      return %c : tensor<256xi8>
    }}"""
    run(HALCFG, "compile", "-", "-t", "x86-64", "-o", tmp_path / "m.vmfb", stdin=text)
    assert run_fits(tmp_path / "m.vmfb", "x86-64")["answer"] == "yes"
