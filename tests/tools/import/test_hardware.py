"""Checks `detect`, `import`, `fits` and `baseline` against IREE, llvmpipe and QEMU."""

import tomllib

import pytest

from support import vulkan
from support.qemu import AARCH64_PROGRAMS, get_emulator_command, run_module
from support.targets import make_cpu_flags
from support.tools import HALCFG, IREE_COMPILE, IREE_CPUINFO, IREE_RUN_MODULE, get_flags, run

pytestmark = pytest.mark.usefixtures("require_iree")

# Two float widths and a bit count make LLVM select the instructions of newer CPUs.
MODULE = """
func.func @f(%a: tensor<32x64xf32>, %b: tensor<64x32xf32>,
             %n: tensor<32x32xi32>) -> tensor<32x32xf32> {
  %zero = arith.constant dense<0.0> : tensor<32x32xf32>
  %c = linalg.matmul ins(%a, %b : tensor<32x64xf32>, tensor<64x32xf32>)
                     outs(%zero : tensor<32x32xf32>) -> tensor<32x32xf32>
  %bits = math.ctlz %n : tensor<32x32xi32>
  %half = arith.sitofp %bits : tensor<32x32xi32> to tensor<32x32xf16>
  %twice = arith.addf %half, %half : tensor<32x32xf16>
  %real = arith.extf %twice : tensor<32x32xf16> to tensor<32x32xf32>
  %sum = arith.addf %c, %real : tensor<32x32xf32>
  %floor = math.floor %sum : tensor<32x32xf32>
  return %floor : tensor<32x32xf32>
}
"""
RUN_AND_VERIFY_FLAGS = [
    "--function=f",
    "--input=32x64xf32=1",
    "--input=64x32xf32=2",
    "--input=32x32xi32=1",
    "--expected_output=32x32xf32=190",
]


@pytest.fixture
def save_profiles(tmp_path):
    """A function that saves the profiles that a command prints, and returns their --config."""

    def run_and_save(*command, **options):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.toml"
        path.write_text(run(*command, **options).stdout)
        return ["--config", path]

    return run_and_save


def compile_with_iree(directory, *arguments):
    run(IREE_COMPILE, "-", "-o", directory / "m.vmfb", *arguments, stdin=MODULE)
    return directory / "m.vmfb"


@pytest.mark.parametrize("name", ["detected", "detected-cpu", "detected-vulkan"])
def test_detected_profiles_run_on_the_host(tmp_path, save_profiles, name):
    config = save_profiles(HALCFG, "detect")
    module = compile_with_iree(tmp_path, *get_flags(name, *config))
    run(
        IREE_RUN_MODULE,
        f"--module={module}",
        *get_flags("--run", name, *config),
        *RUN_AND_VERIFY_FLAGS,
    )


@pytest.mark.parametrize(
    ("cpu", "parent"), [("Haswell", "haswell"), ("Nehalem", "nehalem"), ("Haswell,-avx", "haswell")]
)
def test_profile_detected_under_qemu_runs_there(tmp_path, save_profiles, cpu, parent):
    config = save_profiles(*get_emulator_command("x86_64", cpu), HALCFG.resolve(), "detect")
    assert tomllib.loads(config[1].read_text())["device"]["detected-cpu"]["extends"] == parent
    run_module(
        compile_with_iree(tmp_path, *get_flags("detected-cpu", *config)),
        "x86_64",
        cpu,
        *RUN_AND_VERIFY_FLAGS,
    )


@pytest.mark.parametrize(("arch", "cpu"), [("x86_64", "Nehalem"), ("aarch64", "cortex-a76")])
def test_boards_cpuinfo_gives_code_that_runs_there(tmp_path, save_profiles, arch, cpu):
    tool = AARCH64_PROGRAMS / "iree-cpuinfo" if arch == "aarch64" else IREE_CPUINFO
    report = run(*get_emulator_command(arch, cpu), tool).stdout
    config = save_profiles(HALCFG, "import", "-", "--name=board", stdin=report)
    run_module(
        compile_with_iree(tmp_path, *get_flags("board", *config)), arch, cpu, *RUN_AND_VERIFY_FLAGS
    )


# Maps each profile to QEMU's name of its CPU.
QEMU_CPUS = {
    "x86_64": {
        "core2": "core2duo",
        "nehalem": "Nehalem",
        "sandybridge": "SandyBridge",
        "haswell": "Haswell",
        "znver2": "EPYC-Rome",
    },
    "aarch64": {name: name for name in ("cortex-a53", "cortex-a76", "a64fx")},
}
CODE_TARGETS = {
    "x86_64": ["x86-64", "x86-64-v2", "x86-64-v3", *QEMU_CPUS["x86_64"]],
    "aarch64": ["aarch64", "cortex-a55", "neoverse-n1", *QEMU_CPUS["aarch64"]],
}


@pytest.mark.parametrize(
    ("arch", "code"), [(arch, code) for arch in CODE_TARGETS for code in CODE_TARGETS[arch]]
)
def test_code_runs_wherever_it_fits(tmp_path, arch, code):
    module = compile_with_iree(tmp_path, *get_flags(code))
    hosts = [
        host
        for host in QEMU_CPUS[arch]
        if run(HALCFG, "fits", code, host, status=None).returncode == 0
    ]
    assert hosts
    for host in hosts:
        run_module(module, arch, QEMU_CPUS[arch][host], *RUN_AND_VERIFY_FLAGS)


@pytest.mark.parametrize(
    ("arch", "code", "host"),
    [("x86_64", "haswell", "nehalem"), ("aarch64", "cortex-a76", "cortex-a53")],
)
def test_code_faults_where_it_does_not_fit(tmp_path, arch, code, host):
    run(HALCFG, "fits", code, host, status=1)
    result = run_module(
        compile_with_iree(tmp_path, *get_flags(code)),
        arch,
        QEMU_CPUS[arch][host],
        *RUN_AND_VERIFY_FLAGS,
        status=None,
    )
    assert "Illegal instruction" in result.stderr


def test_baseline_runs_on_each_input(tmp_path, save_profiles):
    config = save_profiles(HALCFG, "baseline", "a64fx", "cortex-a76", "--name=fleet")
    module = compile_with_iree(tmp_path, *get_flags("fleet", *config))
    for cpu in ("a64fx", "cortex-a76"):
        run_module(module, "aarch64", cpu, *RUN_AND_VERIFY_FLAGS)


def test_imported_gpus_and_their_baseline_pass_the_smoke_tests(save_profiles):
    radeon = vulkan.make_report(deviceName="AMD Radeon RX 7900 XT", cooperativeMatrix=True)
    small = vulkan.make_report(subgroupSize=8, subgroupSizeControl=False, shaderFloat16=False)
    configs = save_profiles(HALCFG, "import", "-", "--name=a", stdin=radeon)
    configs += save_profiles(HALCFG, "import", "-", "--name=b", stdin=small)
    configs += save_profiles(HALCFG, "baseline", "a", "b", "--name=both", *configs)
    assert run(HALCFG, "check", "--iree", *configs[1::2]).stdout.startswith("ok: 3 tables")


@pytest.mark.parametrize(
    "iree_flags",
    [
        [*make_cpu_flags("x86_64-linux-gnu", "znver3"), "--iree-opt-level=O3"],
        [*make_cpu_flags("x86_64", "generic"), "--iree-llvmcpu-target-cpu-features=+avx2,+fma"],
        ["--iree-hal-target-backends=llvm-cpu", "--iree-llvmcpu-target-cpu=host"],
        [
            *make_cpu_flags("aarch64", "cortex-a76"),
            "--iree-llvmcpu-target-cpu-features=+i8mm",
            "--iree-opt-data-tiling",
        ],
        [
            *make_cpu_flags("riscv64", "generic-rv64"),
            "--iree-llvmcpu-target-cpu-features=+m,+a,+f,+d,+c,+v,+zvl256b",
            "--iree-llvmcpu-target-abi",
            "lp64d",
        ],
        ["--iree-hal-target-device=metal", "--iree-metal-compile-to-metallib=false"],
        ["--iree-hal-target-device=hip", "--iree-rocm-target=mi300x", "--iree-rocm-waves-per-eu=2"],
        ["--iree-hal-target-device=cuda", "--iree-cuda-target=sm_86"],
        ["--iree-hal-target-device=vulkan", "--iree-vulkan-target=rdna3"],
    ],
    ids=lambda iree_flags: iree_flags[-1],
)
def test_imported_flags_give_the_same_machine_code(tmp_path, save_profiles, iree_flags):
    def dump_binaries(name, arguments):
        # Debug information would contain the feature string, whose order is irrelevant.
        no_debug_info = ["--iree-hal-executable-debug-level=0"]
        compile_with_iree(
            tmp_path,
            *arguments,
            *no_debug_info,
            f"--iree-hal-dump-executable-binaries-to={tmp_path / name}",
        )
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    config = save_profiles(HALCFG, "import", "--name=mine", "--", *iree_flags)
    expected = dump_binaries("iree", iree_flags)
    assert expected
    assert dump_binaries("halcfg", get_flags("mine", *config)) == expected


def test_limits_above_the_hardware_are_lowered():
    iree_flags = ["--iree-hal-target-device=cuda", "--iree-cuda-target=rtx3090"]
    result = run(HALCFG, "import", "--name=mine", "--", *iree_flags)
    assert tomllib.loads(result.stdout)["device"]["mine"] == {"extends": "rtx3090"}
    assert "max_workgroup_memory_bytes was more than sm_86 has" in result.stderr


def test_flag_that_no_profile_can_hold_is_reported():
    iree_flags = ["--iree-hal-target-device=vulkan", "--iree-hal-dump-executable-files-to=a"]
    iree_flags += ["--iree-scheduling-optimize-bindings=false"]
    result = run(HALCFG, "import", "--name=mine", "--", *iree_flags)
    assert "options.scheduling-optimize-bindings = false" in result.stdout
    warnings = result.stderr
    assert warnings.count("cannot hold") == 1
    assert iree_flags[1] in warnings


@pytest.mark.parametrize(
    ("flag", "message"),
    [("--iree-opt-level=O2", "choose no device"), ("--iree-nonsense", "does not accept")],
)
def test_invalid_flags_are_rejected(flag, message):
    assert message in run(HALCFG, "import", "--name=mine", "--", flag, status=1).stderr
