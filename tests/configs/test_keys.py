"""Each key has the effect of the flag that it replaces, and no flag is silently ignored."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache

import pytest

from support.tools import HALCFG, IREE_COMPILE, IREE_OPT, ROOT, get_flags, run

pytestmark = pytest.mark.usefixtures("require_iree")


def format_matmul(element="f32"):
    a, c = f"tensor<64x64x{element}>", "tensor<64x64xf32>"
    return f"""func.func @f(%a: {a}, %b: {a}) -> {c} {{
      %c = arith.constant dense<0.0> : {c}
      %d = linalg.matmul ins(%a, %b : {a}, {a}) outs(%c : {c}) -> {c}
      return %d : {c}
    }}"""


def format_elementwise(operation, type_):
    return f"""func.func @f(%a: {type_}, %b: {type_}) -> {type_} {{
      %c = {operation} %a, %b : {type_}
      return %c : {type_}
    }}"""


SQUARE = format_elementwise("arith.mulf", "tensor<64xf32>")
# This calls fmodf, so its code depends on how floats are passed.
REMAINDER = format_elementwise("arith.remf", "tensor<64xf32>")
# IREE lowers complex arithmetic to a scalar loop, on which LLVM's loop passes have an effect.
SCALAR_LOOP = """!type = tensor<1024xcomplex<f32>>
func.func @f(%a: !type) -> !type {
  %c = linalg.map ins(%a : !type) outs(%a : !type) (%x: complex<f32>, %unused: complex<f32>) {
    %y = complex.add %x, %x : complex<f32>
    linalg.yield %y : complex<f32>
  }
  return %c : !type
}"""
ARGMAX = """func.func @f(%a: tensor<1x?xf32>, %m: tensor<1xf32>) -> tensor<1xi64> {
  %lowest = arith.constant 0xFF800000 : f32
  %zero = arith.constant 0 : i64
  %e = tensor.empty() : tensor<1xi64>
  %values = linalg.fill ins(%lowest : f32) outs(%m : tensor<1xf32>) -> tensor<1xf32>
  %places = linalg.fill ins(%zero : i64) outs(%e : tensor<1xi64>) -> tensor<1xi64>
  %best:2 = linalg.generic {iterator_types = ["parallel", "reduction"], indexing_maps = [
      affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>]}
      ins(%a : tensor<1x?xf32>) outs(%values, %places : tensor<1xf32>, tensor<1xi64>) {
  ^bb0(%x: f32, %value: f32, %place: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %larger = arith.maximumf %x, %value : f32
    %better = arith.cmpf ogt, %x, %value : f32
    %where = arith.select %better, %here, %place : i64
    linalg.yield %larger, %where : f32, i64
  } -> (tensor<1xf32>, tensor<1xi64>)
  return %best#1 : tensor<1xi64>
}"""


@dataclass
class Device:
    """One device, as a profile and as IREE's flags without their `--iree-` prefix."""

    profile: str
    flags: dict[str, str]

    def extend(self, profile, flags):
        return Device(f"{self.profile}\n{profile}", self.flags | flags)

    def get_iree_flags(self):
        return [f"--iree-{name}={value}" for name, value in self.flags.items()]

    def write_config(self, directory):
        """Writes the device to `directory` as the profile `x`, and returns the --config flag."""
        directory.mkdir(exist_ok=True)
        (directory / "p.toml").write_text(f"[device.x]\n{self.profile}\n")
        return f"--config={directory / 'p.toml'}"


def make_device(name, id_, flags=None):
    return Device(f'extends = "{name}"', {"hal-target-device": id_} | (flags or {}))


def make_cpu(name, triple, cpu_name=None):
    names = {"llvmcpu-target-triple": triple, "llvmcpu-target-cpu": cpu_name or name}
    return make_device(name, "local", {"hal-local-target-device-backends": "llvm-cpu"} | names)


X86 = make_cpu("x86-64-v3", "x86_64")
ZEN4 = make_cpu("znver4", "x86_64")
GENERIC = make_cpu("aarch64", "aarch64", "generic")
SVE = GENERIC.extend('executable.cpu_features = ["+sve"]', {"llvmcpu-target-cpu-features": "+sve"})
RISCV = make_cpu("sifive-u74", "riscv64").extend("", {"llvmcpu-target-abi": "lp64d"})
LINUX = X86.extend(
    'executable.target_triple = "x86_64-unknown-linux-gnu"',
    {"llvmcpu-target-triple": "x86_64-unknown-linux-gnu"},
)
SYSTEM = LINUX.extend("executable.link_embedded = false", {"llvmcpu-link-embedded": "false"})
VMVX = make_device("vmvx", "local", {"hal-local-target-device-backends": "vmvx"})
CUDA = make_device("sm_80", "cuda", {"cuda-target": "sm_80"})
ROCM = make_device("gfx942", "hip", {"rocm-target": "gfx942"})
VULKAN = make_device("vulkan", "vulkan")
METAL = make_device("metal", "metal")


def with_static_linking(base):
    return base.extend(
        'executable.link_static = true\nexecutable.static_library_output = "model.o"',
        {
            "llvmcpu-link-embedded": "false",
            "llvmcpu-link-static": "true",
            "llvmcpu-static-library-output-path": "model.o",
        },
    )


def with_data_tiling(base):
    return base.extend("options.opt-data-tiling = true", {"opt-data-tiling": "true"})


@dataclass
class Case:
    flag: str
    value: str
    setting: str  # The equivalent line of the profile's `executable` table.
    base: Device = field(default_factory=lambda: X86)
    program: str = SQUARE
    # Why the flag does not change the code, and why the modules differ outside the code.
    no_effect_reason: str = ""
    mismatch_reason: str = ""

    def make_device(self):
        """Returns `base` with the flag and the key set."""
        key = self.setting.partition(" = ")[0]
        base_lines = [
            line for line in self.base.profile.split("\n") if f"executable.{key} =" not in line
        ]
        lines = [f"executable.{line}" for line in self.setting.split("\n")]
        return Device("\n".join(base_lines + lines), self.base.flags | {self.flag: self.value})


INNER_TILED = with_data_tiling(ZEN4).extend(
    "executable.enable_inner_tiled = true", {"llvmcpu-enable-inner-tiled": "true"}
)
VECTORIZED = X86.extend(
    "executable.loop_vectorization = true", {"llvmcpu-loop-vectorization": "true"}
)
STATIC = with_static_linking(LINUX)
# IREE accepts this flag, but ignores it unless it links statically.
NAMED_OBJECT = SYSTEM.extend("", {"llvmcpu-static-library-output-path": "model.o"})
SCALABLE = SVE.extend(
    "options.llvmcpu-enable-scalable-vectorization = true",
    {"llvmcpu-enable-scalable-vectorization": "true"},
)
LAYOUT = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128-a:0:64"
BDA = "cap:Int64,cap:PhysicalStorageBufferAddresses,ext:SPV_KHR_physical_storage_buffer"
RESOLVER = '"iree.encoding.resolver" = {{ mlir = "{}" }}'
DENORMALS = '#iree_codegen.denormal_fp_math<"preserve-sign">'
VALHALL = """\
gpu.arch = "valhall4"
gpu.features = "spirv:v1.6,cap:Shader"
gpu.wgp.compute = ["fp32", "fp16", "int32", "int16", "int8"]
gpu.wgp.storage = ["b64", "b32", "b16", "b8"]
gpu.wgp.subgroup = ["shuffle", "arithmetic"]
gpu.wgp.dot = ["dp4xi8toi32"]
gpu.wgp.subgroup_size_choices = [16]
gpu.wgp.max_workgroup_sizes = [512, 512, 512]
gpu.wgp.max_thread_count_per_workgroup = 512
gpu.wgp.max_workgroup_memory_bytes = 32768"""
FEATURE_ORDER_REASON = (
    "a module holds its target as text, and halcfg sorts and completes the features"
)
FLOAT_ABIS = ["hard", "soft", "default"]
ARM_TRIPLES = ["armv7em-none-eabihf", "armv7em-none-eabi"]


def make_float_abi_case(abi, triple):
    core = make_cpu("cortex-m4", triple, "generic").extend(
        f'executable.target_triple = "{triple}"',
        {"llvmcpu-target-cpu-features": "+thumb-mode,+dsp,+vfp4d16sp"},
    )
    case = (
        "llvmcpu-target-float-abi",
        abi,
        f'float_abi = "{abi}"',
        with_static_linking(core),
        REMAINDER,
    )
    return Case(
        *case,
        no_effect_reason="it is the default" * (abi == "hard"),
        mismatch_reason=FEATURE_ORDER_REASON,
    )


CASES = [
    Case("llvmcpu-debug-symbols", "false", "debug_symbols = false"),
    Case(
        "llvmcpu-enable-inner-tiled",
        "true",
        "enable_inner_tiled = true",
        with_data_tiling(ZEN4),
        format_matmul(),
    ),
    Case(
        "llvmcpu-enable-llvm-ukernels",
        "inner_tiled",
        'llvm_ukernels = "inner_tiled"',
        INNER_TILED,
        format_matmul("bf16"),
    ),
    Case(
        "llvmcpu-enable-ukernels",
        "none",
        'ukernels = "none"',
        with_data_tiling(X86),
        format_matmul(),
    ),
    Case(
        "llvmcpu-enable-ukernels",
        "mmt4d,unpack",
        'ukernels = ["mmt4d", "unpack"]',
        with_data_tiling(X86),
        format_matmul(),
    ),
    Case("llvmcpu-link-embedded", "false", "link_embedded = false", LINUX),
    Case(
        "llvmcpu-link-static",
        "true",
        'link_static = true\nstatic_library_output = "model.o"',
        NAMED_OBJECT,
    ),
    Case(
        "llvmcpu-link-ukernel-bitcode",
        "false",
        "link_ukernel_bitcode = false",
        with_data_tiling(STATIC),
        format_matmul(),
    ),
    Case("llvmcpu-loop-interleaving", "true", "loop_interleaving = true", VECTORIZED, SCALAR_LOOP),
    Case("llvmcpu-loop-unrolling", "true", "loop_unrolling = true", X86, SCALAR_LOOP),
    Case("llvmcpu-loop-vectorization", "true", "loop_vectorization = true", X86, SCALAR_LOOP),
    Case("llvmcpu-slp-vectorization", "true", "slp_vectorization = true", X86, SCALAR_LOOP),
    Case("llvmcpu-sanitize", "address", 'sanitizer = "address"', STATIC),
    Case("llvmcpu-sanitize", "thread", 'sanitizer = "thread"', STATIC),
    Case(
        "llvmcpu-stack-allocation-limit",
        "65536",
        "max_stack_allocation_size = 65536",
        no_effect_reason="it only decides what is rejected",
    ),
    Case(
        "llvmcpu-static-library-output-path", "other.o", 'static_library_output = "other.o"', STATIC
    ),
    Case("llvmcpu-target-abi", "lp64", 'target_abi = "lp64"', RISCV, REMAINDER),
    Case("llvmcpu-target-cpu", "znver3", 'cpu = "znver3"', X86, format_matmul()),
    Case(
        "llvmcpu-target-cpu-features",
        "+avx512f",
        'cpu_features = ["+avx512f"]',
        X86,
        format_matmul(),
        mismatch_reason=FEATURE_ORDER_REASON,
    ),
    Case(
        "llvmcpu-target-data-layout",
        LAYOUT,
        f'data_layout = "{LAYOUT}"',
        no_effect_reason="the final code always gets the machine's own layout",
    ),
    *(make_float_abi_case(abi, triple) for abi in FLOAT_ABIS for triple in ARM_TRIPLES),
    Case(
        "llvmcpu-target-triple",
        "aarch64-apple-darwin",
        'target_triple = "aarch64-apple-darwin"',
        with_static_linking(GENERIC),
    ),
    Case("llvmcpu-target-vector-width-in-bytes", "16", "native_vector_size = 16"),
    Case(
        "llvmcpu-vscale-range",
        "2,4",
        "vscale_range = [2, 4]",
        SCALABLE,
        format_matmul(),
        mismatch_reason=FEATURE_ORDER_REASON,
    ),
    Case(
        "vmvx-enable-microkernels",
        "true",
        'ukernels = "all"',
        with_data_tiling(VMVX),
        format_matmul(),
    ),
    Case("cuda-target", "sm_87", 'gpu.arch = "sm_87"', CUDA),
    Case("cuda-target-features", "+ptx80", 'gpu.features = "+ptx80"', CUDA),
    Case(
        "rocm-denormal-fp-math-f32",
        "preserve-sign",
        f"\"iree_codegen.denormal_fp_math_f32\" = {{ mlir = '{DENORMALS}' }}",
        ROCM,
    ),
    Case("rocm-enable-ukernels", "argmax", 'ukernels = "argmax"', ROCM, ARGMAX),
    Case(
        "rocm-encoding-layout-resolver",
        "pad",
        RESOLVER.format("#iree_gpu.gpu_padding_resolver<>"),
        ROCM,
        no_effect_reason="IREE cannot compile a tiled product with it",
    ),
    Case(
        "rocm-encoding-layout-resolver",
        "none",
        RESOLVER.format("#iree_encoding.identity_resolver<>"),
        with_data_tiling(ROCM),
        format_matmul(),
        mismatch_reason="the flag leaves the key out",
    ),
    Case(
        "rocm-target",
        "gfx1101",
        'gpu.arch = "gfx1101"',
        make_device("gfx1100", "hip", {"rocm-target": "gfx1100"}),
    ),
    Case("rocm-target-features", "+sramecc,-xnack", 'gpu.features = ["+sramecc", "-xnack"]', ROCM),
    Case(
        "rocm-waves-per-eu",
        "8",
        "waves_per_eu = 8",
        ROCM,
        no_effect_reason="it is a hint, and LLVM keeps its code for small kernels",
    ),
    Case(
        "vulkan-dispatch-abi",
        "bda",
        f'format = "vulkan-spirv-bda-v1"\ngpu.features = "{BDA}"',
        VULKAN,
    ),
    Case("vulkan-target", "valhall4", VALHALL, VULKAN, format_matmul()),
    Case(
        "vulkan-target-features",
        "spirv:v1.5,cap:Shader",
        'gpu.features = "spirv:v1.5,cap:Shader"',
        VULKAN,
    ),
]


def compile_and_dump(directory, program, arguments):
    """Compiles `program`. Returns the module, and the other output files by name."""
    directory.mkdir(exist_ok=True)
    dump = "--iree-hal-dump-executable-binaries-to=."
    run(IREE_COMPILE, "-", *arguments, dump, "-o", "m.vmfb", stdin=program, cwd=directory)
    files = {path.name: path.read_bytes() for path in directory.iterdir()}
    return files.pop("m.vmfb"), files


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.flag}={case.value[:20]}")
def test_key_gives_the_code_of_its_flag(case, tmp_path):
    changed = case.make_device()
    module, code = compile_and_dump(tmp_path / "flag", case.program, changed.get_iree_flags())
    if not case.no_effect_reason:
        _, baseline = compile_and_dump(
            tmp_path / "neither", case.program, case.base.get_iree_flags()
        )
        assert code != baseline, "the flag does not change the code of this case"
    halcfg_module, halcfg_code = compile_and_dump(
        tmp_path / "key", case.program, get_flags("x", changed.write_config(tmp_path))
    )
    assert halcfg_code == code
    assert case.mismatch_reason or halcfg_module == module


# These flags do not change a target; IREE reads them separately.
REJECTED_FLAGS = ["gpu-test-target", "rocm-container-type"]


def test_every_replaced_flag_has_a_case():
    replaced = {
        flag
        for path in ROOT.glob("configs/backends/*.toml")
        for backend in tomllib.loads(path.read_text())["backend"].values()
        for flag in backend.get("replaces", {})
    }
    assert replaced == {case.flag for case in CASES} | set(REJECTED_FLAGS)


@pytest.mark.parametrize("flag", REJECTED_FLAGS)
def test_flag_that_conflicts_with_the_target_is_rejected(flag):
    command = [HALCFG, "compile", "-", "-t=gfx942", "-o", "/dev/null", "--", f"--iree-{flag}=x"]
    assert f"--iree-{flag}" in run(*command, stdin=SQUARE, status=1).stderr


@pytest.mark.parametrize("triple", ARM_TRIPLES)
@pytest.mark.parametrize("abi", ["hard", "soft"])
def test_object_has_the_float_abi_of_the_profile(abi, triple, tmp_path):
    config = make_float_abi_case(abi, triple).make_device().write_config(tmp_path)
    run(HALCFG, "compile", "-", "-t=x", config, "-o", "m.vmfb", stdin=REMAINDER, cwd=tmp_path)
    attributes = run("readelf", "--arch-specific", tmp_path / "model.o").stdout
    assert "Tag_CPU_arch" in attributes
    assert ("Tag_ABI_VFP_args: VFP registers" in attributes) == (abi == "hard")


# A device of each backend, by the prefix of the backend's flags.
BACKENDS = {
    "llvmcpu": X86,
    "rocm": ROCM,
    "cuda": CUDA,
    "vulkan": VULKAN,
    "vmvx": VMVX,
    "metal": METAL,
}


def generate_flag_values(prefix):
    """Yields each flag that starts with `prefix`, and values that include a non-default one."""
    help_text = run(IREE_COMPILE, "--help-hidden").stdout
    entries = re.findall(
        rf"^ +--iree-({prefix}-[\w-]+)(=<)?.*((?:\n +=.*)*)", help_text, re.MULTILINE
    )
    for flag, takes_value, choices in entries:
        case_values = [case.value for case in CASES if case.flag == flag]
        fallback_values = (
            ["O1" if flag.endswith("opt-level") else "2"] if takes_value else ["true", "false"]
        )
        if flag != "llvmcpu-list-targets":  # It only prints a list.
            yield (
                flag,
                case_values or re.findall(r"^ +=(\S+)", choices, re.MULTILINE) or fallback_values,
            )


def get_default_target(base):
    """Returns IREE's target for `base`. An invalid flag value gives "", which is a change."""
    device_flag, *other_flags = base.get_iree_flags()
    pipeline = (
        f"--iree-hal-device-assignment-pipeline=target-devices={device_flag.partition('=')[2]}"
    )
    return run(IREE_OPT, pipeline, *other_flags, status=None).stdout


def extract_target(vmfb):
    """Returns the target text that a module holds for its "device not found" message."""
    return re.findall(rb"#hal\.device\.target<[^\0]*", vmfb)[0]


def compile_and_extract_target(arguments, directory):
    return extract_target(compile_and_dump(directory / "iree", SQUARE, arguments)[0])


@cache
def find_target_flags(prefix):
    """Maps each flag that changes the target to a value that changes it."""
    base, target_flags = BACKENDS[prefix], {}
    baseline = get_default_target(base)
    assert "#hal.executable.target" in baseline
    for flag, values in generate_flag_values(prefix):
        for value in values:
            if get_default_target(base.extend("", {flag: value})) != baseline:
                target_flags[flag] = value
                break
    return target_flags


@pytest.mark.parametrize("prefix", BACKENDS)
def test_no_target_flag_is_ignored(prefix, tmp_path):
    """IREE applies such a flag only to a target that it creates, never to halcfg's."""
    base, ignored = BACKENDS[prefix], []
    assert find_target_flags(prefix) or prefix == "metal"
    for flag, value in find_target_flags(prefix).items():
        iree_flags = base.extend("", {flag: value}).get_iree_flags()
        command = [HALCFG, "compile", "-", "-t=x", base.write_config(tmp_path), "-o", "m.vmfb"]
        result = run(
            *command, "--", f"--iree-{flag}={value}", stdin=SQUARE, status=None, cwd=tmp_path
        )
        if result.returncode != 0:
            assert result.returncode > 0
            assert flag in result.stderr
        elif extract_target((tmp_path / "m.vmfb").read_bytes()) != compile_and_extract_target(
            iree_flags, tmp_path
        ):
            ignored.append(flag)
    assert not ignored


@pytest.mark.parametrize("prefix", BACKENDS)
def test_option_gives_the_same_target_as_its_flag(prefix, tmp_path):
    base = BACKENDS[prefix]
    keys = {case.flag for case in CASES}
    for flag, value in find_target_flags(prefix).items():
        if flag not in keys:
            literal = value if re.fullmatch(r"true|false|\d+", value) else f'"{value}"'
            device = base.extend(f"options.{flag} = {literal}", {flag: value})
            halcfg_flags = get_flags("x", device.write_config(tmp_path))
            assert compile_and_extract_target(halcfg_flags, tmp_path) == compile_and_extract_target(
                device.get_iree_flags(), tmp_path
            ), flag
