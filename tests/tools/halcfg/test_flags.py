"""`iree-compile $(halcfg flags NAME)` matches IREE's own flags, and covers further targets."""

import json
import re

import pytest

from support.modules import format_matmul
from support.qemu import run_module
from support.targets import LOCAL_BACKEND_FLAG, list_profiles, make_cpu_flags, show_device
from support.tools import BUILD, HALCFG, IREE_COMPILE, IREE_OPT, ROOT, get_flags, run

pytestmark = pytest.mark.usefixtures("require_iree")

NETWORK = ROOT / "examples/demo/network.mlir"
DEMO = (ROOT / "examples/demo/run.sh").read_text()
PREDICT_FLAGS = [
    "--function=predict",
    "--input=" + re.findall(r"input='(.*)'", DEMO)[0],
    "--expected_output=" + re.findall(r"expected='(.*)'", DEMO)[0],
]


def test_demo():
    path = (
        f"{BUILD}:{IREE_COMPILE.parent}:{IREE_COMPILE.parents[2] / '_runtime_libs'}:/usr/bin:/bin"
    )
    assert run(ROOT / "examples/demo/run.sh", env={"PATH": path}).stdout.count("[SUCCESS]") == 2


IREE_FLAGS = {
    "vmvx": ["--iree-hal-target-device=local", LOCAL_BACKEND_FLAG + "vmvx"],
    **{
        cpu: make_cpu_flags("x86_64", cpu)
        for cpu in ["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4", "znver3"]
    },
    "cortex-a76": make_cpu_flags("aarch64", "cortex-a76"),
    "sifive-x280": [*make_cpu_flags("riscv64", "sifive-x280"), "--iree-llvmcpu-target-abi=lp64d"],
    "vulkan": ["--iree-hal-target-device=vulkan"],
    "llvmpipe": ["--iree-hal-target-device=vulkan", "--iree-vulkan-target=llvmpipe"],
    "cuda": ["--iree-hal-target-device=cuda"],
    "sm_80": ["--iree-hal-target-device=cuda", "--iree-cuda-target=sm_80"],
    "mi300x": ["--iree-hal-target-device=hip", "--iree-rocm-target=mi300x"],
    "metal": ["--iree-hal-target-device=metal"],
}


@pytest.mark.parametrize("name", IREE_FLAGS)
def test_module_is_byte_identical(name, tmp_path):
    run(IREE_COMPILE, NETWORK, *get_flags(name), "-o", tmp_path / "halcfg.vmfb")
    # With the preprocessor, which must change nothing here, small constants are not inlined.
    inlining = [flag for flag in get_flags(name) if "inline-constants" in flag]
    run(IREE_COMPILE, NETWORK, *IREE_FLAGS[name], *inlining, "-o", tmp_path / "iree.vmfb")
    assert (tmp_path / "halcfg.vmfb").read_bytes() == (tmp_path / "iree.vmfb").read_bytes()


def test_first_device_written_is_the_default():
    result = run(
        IREE_COMPILE, NETWORK, *get_flags("z=vmvx", "a=vulkan"), "--compile-to=preprocessing"
    )
    assert "stream.affinity.default = #hal.device.affinity<@z>" in result.stdout


def test_text_survives_an_unquoted_shell_expansion(tmp_path):
    text = "a \"b\" 'c' * ? [d] $HOME `e` \\ \t\n é"
    path = tmp_path / "my.toml"
    path.write_text(f'device.x = {{ extends = "vmvx", config.text = {json.dumps(text)} }}')
    script = '"$1" $("$2" flags x --config "$3") "$4" --compile-to=preprocessing'
    module = run(
        "bash", "-c", script, "-", IREE_COMPILE, HALCFG, path, NETWORK, cwd=tmp_path
    ).stdout
    literal = re.findall(r'text = "(.*?)"', module)[0].encode()
    unescape = lambda match: b"\\" if match[1] == b"\\" else bytes([int(match[1], 16)])  # noqa: E731
    assert re.sub(rb"\\(\\|..)", unescape, literal).decode() == text


@pytest.mark.parametrize(
    ("parent", "removal", "instruction"),
    [
        ("x86-64-v4", "-avx2", r"%zmm"),
        ("x86-64-v3", "-fma", r"vfmadd"),
        ("cortex-a710", "-sve", r"\bz\d+\."),
        ("spacemit-x60", "-v", "vset"),
    ],
)
def test_removed_feature_is_gone_from_the_code(parent, removal, instruction, tmp_path):
    path = tmp_path / "my.toml"
    path.write_text(f'device.x = {{ extends = "{parent}", executable.cpu_features = "{removal}" }}')
    # SVE has a 64-bit multiplication and NEON has none, so LLVM selects SVE by default.
    module = format_matmul("i64", "i64") if removal == "-sve" else format_matmul("f32", "f32")

    def uses_instruction(name):
        dump = f"--iree-hal-dump-executable-intermediates-to={tmp_path / name}"
        run(
            IREE_COMPILE,
            "-",
            *get_flags(name, "--config", path),
            dump,
            "-o",
            "/dev/null",
            stdin=module,
        )
        return bool(re.search(instruction, next((tmp_path / name).glob("*.s")).read_text()))

    assert (uses_instruction(parent), uses_instruction("x")) == (True, False)


@pytest.mark.parametrize(
    ("name", "arch", "cpu"),
    [
        ("x86-64-v2", "x86_64", "Nehalem"),
        ("x86-64-v3", "x86_64", "Haswell"),
        ("aarch64", "aarch64", "cortex-a53"),
        ("cortex-a53", "aarch64", "cortex-a53"),
        ("raspberry-pi-4", "aarch64", "cortex-a72"),
        ("raspberry-pi-5", "aarch64", "cortex-a76"),
        ("graviton2", "aarch64", "neoverse-n1"),
        ("graviton3", "aarch64", "max"),
        ("graviton4", "aarch64", "max"),
        ("a64fx", "aarch64", "a64fx"),
        ("snapdragon-8-gen-1", "aarch64", "max,sve=off"),
    ],
)
def test_runs_under_qemu(name, arch, cpu, tmp_path):
    vmfb = tmp_path / "network.vmfb"
    run(IREE_COMPILE, NETWORK, *get_flags(name), "-o", vmfb)
    assert "[SUCCESS]" in run_module(vmfb, arch, cpu, *PREDICT_FLAGS).stdout


def test_iree_parses_every_shipped_device():
    """A device whose name IREE does not know has no other oracle."""
    names = [row["name"] for row in list_profiles() if row["kind"] not in ("bundle", "machine")]
    globals_ = [
        f"util.global private @d{i} = {run(HALCFG, 'show', name).stdout}"
        for i, name in enumerate(names)
        if show_device(name).get("id") != "webgpu"
    ]
    verified = run(IREE_OPT, "--iree-hal-verify-devices", stdin="".join(globals_)).stdout
    assert verified.count("util.global") == len(globals_) > 350
