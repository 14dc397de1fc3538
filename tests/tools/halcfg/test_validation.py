"""Each common kind of error is reported at its line, with its cause and a fix."""

import json

import pytest

from support.targets import show_device
from support.tools import HALCFG, run

WGP = "executable.gpu.wgp"

# The parent, the invalid line, and a fragment of the expected diagnostic.
INVALID_SETTINGS = [
    # Names of the wrong kind
    ("vmvx", 'id = "llvm-cpu"', 'is a backend (executable.backend); it runs on id = "local"'),
    ("vmvx", 'id = "znver3"', 'write extends = "znver3"'),
    (
        "vmvx",
        'executable.backend = "x86-64"',
        'is a profile; to build on it, write extends = "x86-64"',
    ),
    ("vulkan", 'executable.backend = "vulkan"', 'it takes executable.backend = "vulkan-spirv"'),
    # Unknown names
    ("znver3", 'executable.cpu = "zenver3"', 'did you mean "znver3"?'),
    ("generic-rv64", 'executable.cpu = "veyron-v1"', "unknown riscv64 CPU"),
    ("znver3", 'executable.cpu_features = "+avx512"', 'did you mean "+avx512f"?'),
    ("znver3", 'executable.cpu_features = "+AVX2"', 'did you mean "+avx2"?'),
    ("znver3", 'executable.cpu_features = "+dotprod"', "unknown x86_64 feature"),
    ("znver3", 'executable.sanitizer = "adress"', 'did you mean "address"?'),
    ("znver3", 'executable.triple = "x86_64"', "unknown key executable.triple"),
    ("vmvx", 'executable.ukernels = "mmt4d"', 'choose "none" or "all"'),
    ("sm_80", 'executable.gpu.arch = "sm80"', 'did you mean "sm_80"?'),
    ("sm_80", f'{WGP}.mma = ["NV_WMMA_F32_16x16x16_FP16"]', '"NV_WMMA_F32_16x16x16_F16"?'),
    ("vulkan", 'executable.gpu.features = "cap:Flaot16"', 'did you mean "cap:Float16"?'),
    ("vulkan", 'executable.gpu.compute = ["fp32"]', "did you mean executable.gpu.wgp.compute?"),
    # Impossible values
    ("znver3", "executable.native_vector_size = 0", "at least 4"),
    ("znver3", "executable.native_vector_size = 48", "a power of two"),
    ("znver3", "executable.max_stack_allocation_size = 1000", "a power of two"),
    ("znver3", 'executable.data_layout = "nonsense"', "must match"),
    ("vulkan", f"{WGP}.subgroup_size_choices = []", "at least one value"),
    ("vulkan", f"{WGP}.subgroup_size_choices = [0]", "a power of two"),
    ("vulkan", f"{WGP}.max_workgroup_sizes = [64, 64]", "takes 3 values"),
    ("vulkan", f"{WGP}.max_workgroup_counts = [4294967295, 1, 1]", "at most 2147483647"),
    ("vulkan", f"{WGP}.max_workgroup_memory_bytes = 48", "in bytes"),
    ("vulkan", f'{WGP}.compute = ["fp16"]', 'needs "int32"'),
    ("sm_80", f"{WGP}.subgroup_size_choices = [64]", "at most 32"),
    ("a100", "executable.gpu.chip.wgp_count = 0", "at least 1"),
    ("cortex-a76", 'executable.cpu_features = "-reserve-x18"', "always adds"),
    ("host", 'executable.static_library_output = "../a.o"', "below the working directory"),
    # Missing dependent keys
    ("sm_80", 'executable.gpu.arch = { unchecked = "sm_130" }', 'needs "+ptx*"'),
    ("vulkan", 'executable.gpu.features = "-spirv:v1.3"', 'needs "spirv:v1.*"'),
    ("generic-rv64", 'executable.target_abi = "lp64d"', 'needs "+d"'),
    ("znver3", 'executable.format = "static"', "needs executable.static_library_output"),
    # Vendors' spellings
    (
        "gfx90a",
        'executable.gpu.arch = "gfx90a:sramecc+:xnack-"',
        'extends = "gfx90a" and executable.gpu.features = ["+sramecc", "-xnack"]',
    ),
    ("gfx90a", 'executable.gpu.features = "xnack-"', 'write "+xnack" or "-xnack"'),
    ("generic-rv64", 'executable.cpu = "rv64gcv_zvl256b"', '"+c", "+v", "+zvl256b"]'),
    ("generic-rv32", 'executable.cpu_features = "RV32IMC"', 'features = ["+m", "+c"]'),
    ("gfx90a", 'executable.gpu.features = "sramecc+:xnack-"', '= ["+sramecc", "-xnack"]'),
    ("generic-rv64", 'executable.cpu = "rv64imac_zicsr2p0"', '"+c", "+zicsr"]'),
    ("cortex-a76", 'executable.cpu_features = "+fp16"', '"+fullfp16"'),
    ("cortex-a76", 'executable.cpu = "cortex-a76+nocrypto"', "name a core alone"),
    ("znver3", 'executable.cpu = "native"', 'write "host"'),
    ("znver3", 'executable.cpu_features = "host"', 'write cpu = "host"'),
    ("vulkan", f'{WGP}.compute = "fp32|int32"', "write a list"),
    ("valhall4", 'executable.gpu.arch = "mali-g715"', "extend this profile"),
    # What IREE or LLVM would abort on, or silently drop
    ("rv64gc", 'executable.cpu_features = "+zvl256b"', '"+v" brings it'),
    ("rv64gc", 'executable.cpu_features = "+zfinx"', '"+f" is incompatible with'),
    ("rv64gc", 'executable.cpu_features = "+32bit"', "is incompatible with"),
    ("x86-64", 'executable.cpu_features = "-sse2"', "is incompatible with"),
    ("x86-64", 'executable.data_layout = "e-garbage"', "invalid data layout for x86_64"),
    ("x86-64", 'executable.data_layout = "e-m:e-p:32:32"', "invalid data layout for x86_64"),
    ("x86-64", 'executable.ukernels = "mmt4,pack"', 'did you mean "mmt4d"?'),
    (
        "x86-64",
        'executable = { link_embedded = false, target_triple = "x86_64-pc-windwos" }',
        '"windwos" is unknown',
    ),
    ("cortex-m4", 'executable.target_triple = "armv99"', "architecture is not one"),
    ("cortex-a76", 'executable.target_abi = "apcs-gnu"', "is incompatible with"),
    ("sm_80", 'executable.gpu.features = "+ptx76,-ptx60"', "replaces the old one"),
    ("gfx1250", f"{WGP}.subgroup_size_choices = [64]", "at most 32"),
    ("vulkan", f'{WGP}.dot = "dp4xi8toi32"', 'needs "spirv:v1.6"'),
    ("vulkan", 'executable.gpu.features = "-cap:Shader"', 'needs "cap:Shader"'),
    ("vulkan", 'executable.gpu.features = ["spirv:v1.3", "spirv:v1.6"]', "give one version"),
    ("vulkan", 'executable.gpu.features = ["spirv:v1.6", "spirv:v1.5"]', "give one version"),
    ("vulkan", 'executable.gpu.features = "spirv:v1.0"', "SPV_KHR_storage_buffer_storage_class"),
    ("vulkan", "options.spirv-index-bits = 64", 'needs "int64"'),
    ("sm_80", 'options.execution-model = "inline-static"', "is incompatible with the backend"),
    # Attributes
    (
        "znver3",
        """executable."iree.encoding.resolver" = { mlir = "#iree_cpu.cpu<>" }""",
        "must match",
    ),
    ("vmvx", 'config.a = { mlir = "4 : indx" }', "invalid MLIR attribute"),
    ("vmvx", 'config.a = { mlir = "4 5" }', "invalid MLIR attribute"),
]

CONFLICTING_SETTINGS = [
    ("mi300x", 'id = "local"', 'backend "rocm" cannot run on device id "local"'),
    ("mi300x", 'executable.gpu.arch = "gfx90a"', 'executable.gpu.arch must be "gfx942"'),
    ("vulkan-mi300x", 'executable.gpu.arch = "gfx90a"', 'executable.gpu.arch must be "gfx942"'),
    ("vulkan-rtx4090", 'executable.gpu.arch = "gfx1100"', "NV_WMMA"),
    ("gfx1100", 'executable.gpu.arch = "gfx1030"', "write mma = []"),
    ("gfx942", f"{WGP}.subgroup_size_choices = [32]", "at least 64"),
    ("gfx1100", 'executable.gpu.features = "+xnack"', "is incompatible with"),
    ("amdgpu-mi300x", 'executable.format = "gfx90a"', 'must be "gfx942"'),
    ("sm_120", 'executable.gpu.features = "+ptx76"', "at least +ptx87"),
    ("sm_80", 'executable.gpu.arch = "sm_86"', "at most 101376"),
    ("sm_80", f'{WGP}.mma = ["MFMA_F32_16x16x4_F32"]', 'executable.gpu.arch = "sm_80"'),
    ("vulkan", f"{WGP}.max_thread_count_per_workgroup = 32", "at most 32"),
    ("znver3", 'executable.cpu = "cortex-a76"', "a CPU of aarch64, but the triple is for x86_64"),
    ("znver3", 'executable.target_triple = "aarch64"', "a CPU of x86_64"),
    ("cortex-a76", 'executable.cpu = "host"', "this machine is x86_64"),
    ("znver3", 'executable.format = "embedded-elf-arm_64"', 'write "embedded-elf-x86_64"'),
    ("znver3", 'executable.target_abi = "lp64d"', "is incompatible with executable.target_triple"),
    ("sifive-u74", 'executable.target_abi = "ilp32d"', 'must be "lp64*"'),
]


def collect_errors(write_file, text):
    path = write_file(text)
    errors = json.loads(run(HALCFG, "check", path, "--format=json", status=1).stdout)["errors"]
    assert {error["location"]["file"] for error in errors} == {str(path)}
    return errors


def find_error(errors, message):
    matches = [error for error in errors if message in f"{error['message']} {error['hint']}"]
    assert matches, errors
    return matches[0]


@pytest.mark.parametrize(("parent", "line", "message"), INVALID_SETTINGS)
def test_invalid_setting_is_reported_at_its_line(write_file, parent, line, message):
    errors = collect_errors(write_file, f'[device.x]\nextends = "{parent}"\n{line}\n')
    assert len(errors) == 1, errors
    assert find_error(errors, message)["location"]["line"] == 3


@pytest.mark.parametrize(("parent", "line", "message"), CONFLICTING_SETTINGS)
def test_conflict_cites_both_lines(write_file, parent, line, message):
    error = find_error(
        collect_errors(write_file, f'[device.x]\nextends = "{parent}"\n{line}\n'), message
    )
    assert error["location"]["line"] == 3
    assert any("/configs/" in note["location"]["file"] for note in error["notes"])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('id = "local"', "has no executable.backend"),
        ('extends = "llvm-cpu"', "executable.cpu is not set"),
        ('extends = "llvm-cpu"\nexecutable.cpu = "generic"', "missing executable.target_triple"),
        ('id = "cuda"\nexecutable.backend = "cuda"', "missing executable.gpu"),
        ('extends = "via-vulkan"\nexecutable.gpu.arch = "x"', "missing executable.gpu.wgp"),
    ],
)
def test_missing_required_key_is_reported(write_file, table, message):
    errors = collect_errors(write_file, f"[device.x]\n{table}\n")
    assert len(errors) == 1, errors
    assert find_error(errors, message)["location"]["line"] == 1


@pytest.fixture
def resolve_executable(write_file):
    def resolve(parent, *lines):
        text = "".join(f"executable.{line}\n" for line in lines)
        path = write_file(f'[device.x]\nextends = "{parent}"\n{text}')
        return show_device("x", f"--config={path}")["executable"]

    return resolve


def test_explicit_generic_passes(resolve_executable):
    assert resolve_executable("x86-64", 'cpu = "generic"')["cpu_features"] == []


def test_dependent_keys_are_derived(resolve_executable):
    assert resolve_executable("host", 'cpu = "cortex-a76"')["format"] == "embedded-elf-arm_64"
    assert "+fp-armv8d16" in resolve_executable("cortex-m4", 'cpu = "cortex-m7"')["cpu_features"]
    assert resolve_executable("sifive-u74")["target_abi"] == "lp64d"
    assert resolve_executable("sifive-s21")["target_abi"] == "lp64"
    assert resolve_executable("sifive-e76")["target_abi"] == "ilp32f"
    assert resolve_executable("sm_90", 'gpu.arch = "sm_103a"')["gpu"]["features"] == ["+ptx88"]
    with_modes = resolve_executable("amdgpu-gfx90a", 'gpu.features = "-xnack,+sramecc"')
    assert with_modes["format"] == "gfx90a:sramecc+:xnack-"


def test_added_feature_keeps_base_features_and_adds_implied_ones(resolve_executable):
    base_features = resolve_executable("x86-64-v4")["cpu_features"]
    added = resolve_executable("x86-64-v4", 'cpu_features = "+amx-int8"')["cpu_features"]
    assert set(added) == {*base_features, "+amx-int8", "+amx-tile"}


def test_removed_feature_removes_its_dependents(resolve_executable):
    x86 = resolve_executable("x86-64-v4", 'cpu_features = "-avx2"')
    assert [name for name in x86["cpu_features"] if "avx" in name] == ["+avx", "-avx2"]
    assert x86["native_vector_size"] == 32
    arm = resolve_executable("cortex-a710", 'cpu_features = "-sve"')["cpu_features"]
    assert [name for name in arm if "sve" in name] == ["-sve"]


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize(
    "parent",
    ['extends = "sifive-x280"', 'extends = "rv64gc"\nexecutable.cpu_features = "+v,+zvl512b"'],
)
def test_vector_length_can_be_lowered_from_the_parent(write_file, parent, frozen):
    first = write_file(f"[device.p]\n{parent}\n")
    if frozen:
        first.write_text(run(HALCFG, "show", "p", "--format=toml", "--config", first).stdout)
    child = write_file(
        'device.x = { extends = "p", executable.cpu_features = "+zvl256b" }', "x.toml"
    )
    shorter = show_device("x", f"--config={first}", f"--config={child}")["executable"]
    assert {"+v", "+zvl256b"} <= set(shorter["cpu_features"])
    assert "+zvl512b" not in shorter["cpu_features"]
    assert shorter["native_vector_size"] == 64


def test_unchecked_names_bypass_validation(resolve_executable):
    cpu = resolve_executable(
        "znver5", 'cpu = { unchecked = "znver6" }', 'cpu_features = [{ unchecked = "+avx512bmm" }]'
    )
    assert (cpu["cpu"], cpu["cpu_features"]) == ("znver6", ["+avx512bmm"])
    gpu = resolve_executable("sm_80", 'gpu.wgp.mma = [{ unchecked = "NV_NEXT" }]')
    assert gpu["gpu"]["wgp"]["mma"] == ["NV_NEXT"]


@pytest.mark.parametrize(
    ("parent", "removal", "component_prefix"),
    [
        ("spacemit-x60", "-v", "+zve"),
        ("sifive-u74", "-c", "+zc"),
        ("cortex-a76", "-crypto", "+aes"),
    ],
)
def test_removed_feature_removes_its_components(
    resolve_executable, parent, removal, component_prefix
):
    assert component_prefix in ",".join(resolve_executable(parent)["cpu_features"])
    assert component_prefix not in ",".join(
        resolve_executable(parent, f'cpu_features = "{removal}"')["cpu_features"]
    )


def test_gpu_accepts_exactly_the_intrinsics_of_its_generation(write_file):
    gpus = [
        "gfx908",
        "gfx90a",
        "gfx942",
        "gfx950",
        "gfx1100",
        "gfx1200",
        "gfx1250",
        "sm_75",
        "sm_80",
        "sm_89",
    ]
    supported = {gpu: show_device(gpu)["executable"]["gpu"]["wgp"]["mma"] for gpu in gpus}
    all_intrinsics = sorted({name for names in supported.values() for name in names})
    for gpu in gpus:
        lines = [
            f'device.{name} = {{ extends = "{gpu}", {WGP}.mma = "{name}" }}'
            for name in all_intrinsics
        ]
        rejected = {
            all_intrinsics[error["location"]["line"] - 1]
            for error in collect_errors(write_file, "\n".join(lines))
        }
        assert set(all_intrinsics) - rejected == set(supported[gpu]), gpu


def test_conflict_between_parents_cites_the_table_that_combines_them(write_file):
    path = write_file('[device.x]\nextends = ["znver3", "via-vulkan"]\n')
    assert f"{path}:2:11: note: these parents" in run(HALCFG, "check", path, status=1).stderr


@pytest.mark.parametrize(
    ("first", "base", "change"),
    [
        ("x86-64-v2", "host", 'executable.cpu from "x86-64-v2" to "host"'),
        ("x86-64-v2", "x86-64-fat", "other members"),
        ("x86-64", "with-avx2", "executable.cpu_features"),
        ("znver3", "sm_80", "executable.backend"),
        ("t4", "a100", "executable.gpu.arch"),
        ("vulkan", "llvmpipe", "executable.gpu."),
    ],
)
def test_later_parent_cannot_replace_the_hardware(write_file, first, base, change):
    path = write_file(f"""[device]
with-avx2 = {{ extends = "x86-64", executable.cpu_features = "+avx2" }}
fast = {{ extends = "{base}", options.opt-data-tiling = true }}
child.extends = "old"
old.extends = [
  "{first}",
  "fast",
]""")
    for command in [["check", path], ["show", "child", "--config", path]]:
        errors = run(HALCFG, *command, status=1).stderr
        assert f'{path}:7:3: error: "fast" is for other hardware' in errors
        assert change in errors


def test_parents_for_the_same_hardware_combine(write_file):
    path = write_file("""[device]
fast = { extends = "znver3", executable.native_vector_size = 16 }
lowered = { extends = "znver3", executable.cpu_features = "-avx2" }
shared = { abstract = true, options.opt-data-tiling = true }
a.extends = ["lowered", "fast", "shared"]
b.extends = ["fast", "lowered"]""")
    run(HALCFG, "check", path)


def test_unknown_cpu_does_not_hide_an_unknown_feature(write_file):
    table = (
        'device.x = { extends = "x86-64", executable = { cpu = "znvr3", cpu_features = "+avx3" } }'
    )
    assert len(collect_errors(write_file, table)) == 2
