"""Checks which release of IREE a command targets, with a fake compiler."""

import tomllib

import pytest

from support.modules import format_alias
from support.tools import HALCFG, run

NEW_INTRINSIC = "NV_MMA_SYNC_F32_16x8x16_BF16"


@pytest.fixture
def install_fake_compiler(tmp_path):
    """A function that installs a fake iree-compile of `version`, which logs each run and fails."""

    def install(version):
        program = tmp_path / "iree-compile"
        program.write_text(f"""#!/bin/sh
echo "$1" >>{tmp_path}/log
[ "$1" = --version ] && echo "  IREE compiler version {version} @ abc" && exit
echo "error: a long complaint" >&2; exit 1""")
        program.chmod(0o755)
        return {"PATH": f"{tmp_path}:/usr/bin:/bin"}

    return install


def get_release_comment(*arguments, env):
    return run(HALCFG, "show", "a100", "--origin", *arguments, env=env).stdout.splitlines()[0]


def test_release_precedence(install_fake_compiler, tmp_path):
    env = install_fake_compiler("3.8.0rc20251010")
    for name, version in (("a", "3.9"), ("b", "3.10")):
        (tmp_path / f"{name}.toml").write_text(f'iree = "{version}"')
    a, b = (f"--config={tmp_path / name}.toml" for name in "ab")
    assert (
        get_release_comment(env={"PATH": "/nowhere"})
        == "# For IREE 3.14, the newest that halcfg knows"
    )
    assert get_release_comment(env=env) == f"# For IREE 3.8, the release of {tmp_path}/iree-compile"
    assert get_release_comment(a, b, env=env) == f"# For IREE 3.10, as {tmp_path}/b.toml:1:8 says"
    assert (
        get_release_comment(a, "--iree-release=3.11.0", env=env)
        == "# For IREE 3.11, as --iree-release says"
    )
    errors = run(HALCFG, "check", tmp_path, status=1).stderr
    assert "two files of one layer name different releases" in errors


def test_origins_list_release_changes():
    show_output = run(HALCFG, "show", "a100", "--origin", "--iree-release=3.11").stdout
    assert f"#   a100: executable.gpu.wgp.mma: loses {NEW_INTRINSIC}\n" in show_output


def test_compiler_is_queried_once_and_only_if_needed(install_fake_compiler, tmp_path):
    env, log = install_fake_compiler("3.11.0"), tmp_path / "log"
    for name in ["znver3", "vmvx", "vulkan", "mali-g715", "cuda"]:
        run(HALCFG, "flags", name, env=env)
        run(HALCFG, "expand", "-", stdin=format_alias(name), env=env, status=None)
    run(HALCFG, "check", env=env)
    run(HALCFG, "flags", "--run", "a100", env=env)
    assert not log.exists()
    assert NEW_INTRINSIC not in run(HALCFG, "flags", "a100", "a100[1]", env=env).stdout
    assert log.read_text() == "--version\n"
    assert (
        NEW_INTRINSIC not in run(HALCFG, "expand", "-", stdin=format_alias("a100"), env=env).stdout
    )


@pytest.mark.parametrize(
    ("parent", "line", "minimum_release"),
    [
        ("a100", f'executable.gpu.wgp.mma = ["{NEW_INTRINSIC}"]', "3.12"),
        ("gfx942", "executable.gpu.wgp.dma_sizes = [32]", "3.9"),
        ("sm_80", 'executable.gpu.features = "+ptx91"', "3.11"),
        ("x86-64", 'executable.cpu_features = "+avx10.1"', "3.8"),
        ("diamondrapids", 'executable.cpu_features = "-avx10.2"', "3.8"),
        ("neoverse-v2", "executable.vscale_range = [1, 1]", "3.13"),
        ("x86-64", 'options.llvmcpu-mlir-opt-level = "O3"', "3.11"),
    ],
)
def test_explicit_setting_is_never_dropped(write_file, parent, line, minimum_release):
    path = write_file(f'[device.d]\nextends = "{parent}"\n{line}')
    run(HALCFG, "check", path, f"--iree-release={minimum_release}")
    errors = run(HALCFG, "check", path, "--iree-release=3.7", status=1).stderr
    assert errors.startswith(f"{path}:3:")
    assert f"needs IREE {minimum_release} or later" in errors


def test_vulkan_bundle_is_rejected_however_the_release_is_chosen(install_fake_compiler):
    for option, env in ((["--iree-release=3.11"], {}), ([], install_fake_compiler("3.11.0"))):
        errors = run(HALCFG, "show", "vulkan-fat", *option, env=env, status=1).stderr
        assert errors.count("\n") == 1
        assert "needs IREE 3.12 or later" in errors


def test_explicit_compiler_must_exist():
    assert "cannot run" in run(HALCFG, "flags", "a100", "--iree-compile=./nope", status=1).stderr


def test_baseline_for_an_older_release_works_there(write_file):
    names, old = ["vulkan-rtx4090", "vulkan-a100"], "--iree-release=3.7"
    run(HALCFG, "check", write_file(run(HALCFG, "baseline", *names, "--name=b", old).stdout), old)


def test_hardware_that_is_too_new_gets_one_line():
    errors = run(HALCFG, "flags", "mi455x", "--iree-release=3.7", status=1).stderr
    assert errors.count("\n") == 1
    assert "needs IREE 3.8 or later" in errors
    run(HALCFG, "check", "--iree-release=3.7")


@pytest.mark.parametrize(
    ("version", "message"),
    [("3.6.0", "halcfg needs IREE 3.7 or later"), ("3.15.0rc20270101", "newer than halcfg knows")],
)
def test_compiler_outside_the_range_gets_one_line(
    install_fake_compiler, tmp_path, version, message
):
    command = [HALCFG, "compile", "-", "-t=a100", "-o", tmp_path / "out"]
    errors = run(*command, stdin="module {}", env=install_fake_compiler(version), status=1).stderr
    assert errors.count("\n") == 1
    assert message in errors


@pytest.mark.parametrize(
    ("line", "message"), [("iree = 3.10", "must be a string"), ('iree = "new"', "is not a release")]
)
def test_invalid_release_pin_is_rejected(write_file, line, message):
    assert message in run(HALCFG, "check", write_file(line), status=1).stderr


def import_device(text, status=0):
    result = run(HALCFG, "import", "-", "--name=d", stdin=text, status=status)
    return result.stderr if status else tomllib.loads(result.stdout)["device"]["d"]


def test_import_reads_former_spellings():
    gpu = run(HALCFG, "show", "t4").stdout
    assert import_device(
        gpu.replace("iree_codegen.target_info", "iree.gpu.target").replace("NV_", "")
    ) == import_device(gpu)
    cpu = run(HALCFG, "show", "haswell").stdout.replace("encoding_resolver", "encoding_layout")
    assert import_device(cpu) == {"extends": "haswell"}


def test_import_names_what_replaced_a_spelling():
    target = '#hal.executable.target<"cuda", "cuda-nvptx-fb", {target_arch = "sm_80"}>'
    assert import_device(target) == {"extends": "sm_80"}
    command = [
        HALCFG,
        "import",
        "--name=d",
        "--",
        "--iree-vulkan-target-triple=rdna3-unknown-linux",
    ]
    assert "--iree-vulkan-target replaced it" in run(*command, status=1).stderr
