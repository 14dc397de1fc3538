"""Checks which variant of a fat module runs, natively and under QEMU."""

import re
import struct
import zipfile

import numpy as np
import pytest

from support.qemu import get_emulator_command, run_module
from support.tools import HALCFG, IREE_CPUINFO, IREE_RUN_MODULE, get_flags, run

pytestmark = pytest.mark.usefixtures("require_iree")

# The table is compiled into each variant. `tag_variants` gives each copy a different first entry,
# so a result identifies the variant that ran.
TABLE = [0x5EED0001, 0x5EED0002, 0x5EED0003, 0x5EED0004]
SIGNATURE = f"""
  %table = arith.constant dense<{TABLE}> : tensor<4xi32>
  %empty = tensor.empty() : tensor<2xi32>
  %who = linalg.generic {{indexing_maps = [#id, #id], iterator_types = ["parallel"]}}
      ins(%index : tensor<2xi32>) outs(%empty : tensor<2xi32>) {{
  ^bb0(%in: i32, %out: i32):
    %i = arith.index_cast %in : i32 to index
    %entry = tensor.extract %table[%i] : tensor<4xi32>
    linalg.yield %entry : i32
  }} -> tensor<2xi32>
"""
MODEL = f"""
#id = affine_map<(i) -> (i)>
func.func @main(%index: tensor<2xi32>, %a: tensor<67x130xi8>, %b: tensor<130x259xi8>)
    -> (tensor<2xi32>, tensor<67x259xi32>) {{
  {SIGNATURE}
  %zero = arith.constant dense<0> : tensor<67x259xi32>
  %product = linalg.matmul ins(%a, %b : tensor<67x130xi8>, tensor<130x259xi8>)
      outs(%zero : tensor<67x259xi32>) -> tensor<67x259xi32>
  return %who, %product : tensor<2xi32>, tensor<67x259xi32>
}}
"""
# For i8 on VMVX, halcfg disables the inlining of constants, so no variant would contain `TABLE`.
I32_MODEL = MODEL.replace("xi8>", "xi32>")
ON_A, ON_B = (f"{{iree.abi.affinity = #hal.device.promise<@{name}>}}" for name in "ab")
TWO_DEVICES = f"""
#id = affine_map<(i) -> (i)>
func.func private @who(%index: tensor<2xi32>) -> tensor<2xi32> {{
  {SIGNATURE}
  return %who : tensor<2xi32>
}}
func.func @main(%x: tensor<2xi32> {ON_A}, %y: tensor<2xi32> {ON_B})
    -> (tensor<2xi32> {ON_A}, tensor<2xi32> {ON_B}) {{
  %a = call @who(%x) : (tensor<2xi32>) -> tensor<2xi32>
  %b = call @who(%y) : (tensor<2xi32>) -> tensor<2xi32>
  return %a, %b : tensor<2xi32>, tensor<2xi32>
}}
"""
PROFILES = """
[device]
both.bundle = ["x86-64", "aarch64", "neoverse-v2", "x86-64-v3", "cortex-a76", "aarch64-i8mm"]
picky.bundle = ["x86-64-v3", "x86-64-v4"]
or-vmvx.bundle = ["vmvx", "x86-64-v3"]
"""
# Declares VMVX as a GPU whose major version is its thread count.
FAKE_GPU_PROFILES = """
[backend.vmvx]
extends = "vmvx"
keys.gpu.type = "table"
at_load = { category = "hal.dispatch", major = "concurrency", minor = "none", prefix = "v" }
[device]
v20 = { extends = "vmvx", executable.gpu.arch = "v20" }
v30a = { extends = "vmvx", executable.gpu.arch = "v30a" }
v41 = { extends = "vmvx", executable.gpu.arch = "v41" }
versions.bundle = ["v20", "v30a", "v41"]
"""


def tag_variants(module):
    """Writes its index into each variant of `module`, and returns the variants' file names."""
    data = bytearray(module.read_bytes())
    table = struct.pack("<4i", *TABLE)
    with zipfile.ZipFile(module) as archive:
        entries = [entry for entry in archive.infolist() if table in archive.read(entry)]
    for index, entry in enumerate(entries):
        struct.pack_into("<i", data, data.index(table, entry.header_offset), index)
    module.write_bytes(data)
    return [entry.filename for entry in entries]


def is_variant(entry, name):
    return re.search(rf"_\d{{4}}_{name.replace('-', '_')}(_\d+)?\.\w+$", entry)


class FatModule:
    def __init__(self, directory, text, *arguments, options=()):
        self.directory = directory
        self.input_dtype = np.int32 if text == I32_MODEL else np.int8
        self.module = directory / "m.vmfb"
        (directory / "p.toml").write_text(PROFILES)
        config = f"--config={directory / 'p.toml'}"
        # IREE deduplicates equal binaries. Embedded sources make each binary distinct.
        iree_flags = ["--iree-hal-executable-debug-level=3"]
        iree_flags += [f"--iree-hal-dump-executable-sources-to={directory}", *options]
        command = [HALCFG, "compile", "-", "-o", self.module, config, *arguments]
        run(*command, "--", *iree_flags, stdin=text)
        self.entries = tag_variants(self.module)

    def write_inputs(self):
        a, b = (
            np.random.default_rng(0).integers(-128, 128, shape, self.input_dtype)
            for shape in [(67, 130), (130, 259)]
        )
        self.product = a.astype(np.int32) @ b
        np.save(self.directory / "a.npy", a)
        np.save(self.directory / "b.npy", b)
        inputs = [f"--input=@{self.directory / name}.npy" for name in "ab"]
        return ["--input=2xi32=0", *inputs, "--output=-", f"--output=@{self.directory}/c.npy"]

    def get_executed_variant(self, result):
        """Verifies the product of `result`, and returns the file name of the variant that ran."""
        assert np.array_equal(np.load(self.directory / "c.npy"), self.product)
        (self.directory / "c.npy").unlink()
        return self.entries[int(re.findall(r"2xi32=(\d+)", result.stdout)[0])]

    def run_on_cpu(self, arch, cpu):
        return self.get_executed_variant(run_module(self.module, arch, cpu, *self.write_inputs()))


X86_CASES = [("x86_64", "qemu64", "x86-64"), ("x86_64", "Nehalem", "x86-64")]
X86_CASES += [("x86_64", "Haswell", "x86-64-v3"), ("x86_64", "Haswell,-fma", "x86-64")]
X86_CASES += [("x86_64", "Haswell,-bmi1,-bmi2,-movbe,-abm", "x86-64-v3")]
ARM_CASES = [("aarch64", "cortex-a53", "aarch64"), ("aarch64", "cortex-a76", "aarch64-dotprod")]
ARM_CASES += [("aarch64", "max", "aarch64-i8mm"), ("aarch64", "max,sve=off", "aarch64-i8mm")]
MIXED_CASES = [*X86_CASES[1:3], ARM_CASES[0], ("aarch64", "cortex-a76", "cortex-a76")]
MIXED_CASES += [("aarch64", "max", "neoverse-v2"), ARM_CASES[3]]
TILED = ["--iree-opt-data-tiling"]


@pytest.mark.parametrize(
    ("name", "cases", "options"),
    [
        pytest.param("x86-64-fat", X86_CASES, [], id="x86"),
        pytest.param("aarch64-fat", ARM_CASES, [], id="arm"),
        pytest.param("both", MIXED_CASES, TILED, id="both-tiled"),
    ],
)
def test_each_cpu_runs_its_best_variant(tmp_path, name, cases, options):
    fat = FatModule(tmp_path, MODEL, "-t", name, options=options)
    for arch, cpu, expected in cases:
        assert is_variant(fat.run_on_cpu(arch, cpu), expected), cpu


def test_this_machine_runs_its_best_variant(tmp_path):
    features = {
        line.split()[0] for line in run(IREE_CPUINFO).stdout.splitlines() if "1" in line[-1]
    }
    expected = (
        "x86-64-v4" if "avx512vl" in features else "x86-64-v3" if "avx2" in features else "x86-64"
    )
    fat = FatModule(tmp_path, MODEL, "-t", "x86-64-fat")
    command = [IREE_RUN_MODULE, f"--module={fat.module}", *get_flags("--run", "x86-64-fat")]
    assert is_variant(fat.get_executed_variant(run(*command, *fat.write_inputs())), expected)


def test_machine_that_fits_no_variant_gets_an_error(tmp_path):
    fat = FatModule(tmp_path, MODEL, "-t", "picky")
    result = run_module(fat.module, "x86_64", "Nehalem", *fat.write_inputs(), status=None)
    assert result.returncode > 0
    assert re.search("does not support any variant.*x86-64-v4.*x86-64-v3", result.stderr)


def test_vmvx_can_be_the_fallback_variant(tmp_path):
    fat = FatModule(tmp_path, I32_MODEL, "-t", "or-vmvx")
    assert is_variant(fat.run_on_cpu("x86_64", "Haswell"), "x86-64-v3")
    assert "vmvx" in fat.run_on_cpu("x86_64", "Nehalem")


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [("x86-64", "haswell", "haswell"), ("haswell", "x86-64-fat", "x86-64-v3")],
)
def test_two_devices_of_one_format_run_their_own_code(tmp_path, a, b, expected):
    specs = [f"a={a}", f"b={b}[1]"]
    fat = FatModule(tmp_path, TWO_DEVICES, *(f"-t={spec}" for spec in specs))
    command = [
        *get_emulator_command("x86_64", "Haswell"),
        IREE_RUN_MODULE,
        f"--module={fat.module}",
    ]
    output = run(*command, *get_flags("--run", *specs), *["--input=2xi32=0"] * 2).stdout
    first, second = (fat.entries[int(index)] for index in re.findall(r"2xi32=(\d+)", output))
    assert is_variant(first, a)
    assert is_variant(second, expected)


def test_backend_can_declare_a_version_query(tmp_path):
    (tmp_path / "gpus.toml").write_text(FAKE_GPU_PROFILES)
    fat = FatModule(tmp_path, I32_MODEL, "-t", "versions", f"--config={tmp_path / 'gpus.toml'}")
    command = [
        IREE_RUN_MODULE,
        f"--module={fat.module}",
        "--device=local-task",
        *fat.write_inputs(),
    ]
    for major, expected in [(2, "v20"), (3, "v30a"), (4, "v20"), (5, "v41")]:
        assert is_variant(
            fat.get_executed_variant(run(*command, f"--task_topology_group_count={major}")),
            expected,
        )
    failure = run(*command, "--task_topology_group_count=1", status=None)
    assert "does not support any variant" in failure.stderr
