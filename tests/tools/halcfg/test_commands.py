"""Tests `list`, `show`, `check` and `flags`, and the layers that they read."""

import json
import re
import shutil
import subprocess

import pytest

from support.targets import list_profiles, show_device
from support.tools import (
    BUILD,
    HALCFG,
    HALCFG_OPT,
    PROFILE_FILES,
    ROOT,
    get_flags,
    get_option_flags,
    make_environment,
    run,
)

BOX_PROFILE = '[device.box]\nextends = "vmvx"\nconfig.n = {}\n'


@pytest.mark.parametrize("program", [HALCFG, HALCFG_OPT])
def test_help_and_version(program):
    assert run(program, "--version").stdout.startswith(f"{program.name} 0.")
    assert "--config" in run(program, "--help").stdout


@pytest.mark.parametrize(
    "arguments",
    [[], ["shwo"], ["show"], ["flags"], ["show", "vmvx", "--format=yaml"], ["list", "--nope"]],
)
def test_usage_error_exits_with_2(arguments):
    result = run(HALCFG, *arguments, status=2)
    assert result.stderr and not result.stdout


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("RTX4090", 'did you mean "rtx4090"?'),
        ("rtx-4090", 'did you mean "rtx4090"?'),
        ("gfx90a:xnack-", 'features = ["-xnack"]'),
        ("local", "choose host"),
        ("llvm-cpu", "choose host"),
        ("hip", "such as mi300x"),
        ("amdgpu", "such as amdgpu-mi300x"),
        ("vulkan-spirv", "is a backend"),
        ("vmvx[x]", "malformed ordinal"),
    ],
)
def test_invalid_name_gets_a_hint(name, message):
    result = run(HALCFG, "flags", name, status=1)
    assert message in result.stderr
    assert not result.stdout


def test_list_filter_ignores_case_and_punctuation():
    names = [line.split()[0] for line in run(HALCFG, "list", "RTX-4090").stdout.splitlines()]
    assert names == ["rtx4090", "vulkan-rtx4090"]
    assert "no profile matches" in run(HALCFG, "list", "abacus", status=1).stderr


def test_partial_load_matches_full_load(tmp_path):
    """A command parses only the shipped files that it needs, but every file of a user's layer."""
    copy = shutil.copytree(ROOT / "configs", tmp_path / "copy")
    for row in list_profiles():
        for name in [row["name"], *row["aliases"][-1:]]:
            command = [HALCFG, "show", name, "--format=toml"]
            assert run(*command).stdout == run(*command, "--config", copy).stdout


def test_show_prints_origins():
    origins = show_device("znver3", "--origin")["origins"]
    assert origins["executable.cpu"]["location"]["file"].endswith("cpu-x86-64.toml")
    assert origins["executable.data_layout"]["derived_by"] == "LLVM"
    assert '"znver3"  # ' in run(HALCFG, "show", "znver3", "--origin").stdout


def test_later_layers_take_precedence(write_file, tmp_path):
    first, second, third = (
        write_file(BOX_PROFILE.format(number), f"dir é {number}/box.toml") for number in (1, 2, 3)
    )
    path = {"HALCFG_PATH": f":{first.parent}:{second}"}
    assert "n = 2 : i64" in run(HALCFG, "show", "box", env=path).stdout
    assert "n = 3 : i64" in run(HALCFG, "show", "box", "--config", third, env=path).stdout
    run(HALCFG, "show", "box", cwd=first.parent, env={"HALCFG_PATH": ":"}, status=1)


def test_profile_may_come_from_a_pipe():
    show_output = run(HALCFG, "show", "box", "--config=/dev/stdin", stdin=BOX_PROFILE.format(5))
    assert "n = 5 : i64" in show_output.stdout


def test_directory_is_one_layer(write_file):
    write_file(BOX_PROFILE.format(1), "site/a.toml")
    write_file("not TOML", "site/._a.toml")
    second = write_file(BOX_PROFILE.format(2), "site/B.TOML")
    assert "defined twice in one layer" in run(HALCFG, "check", second.parent, status=1).stderr


def test_check_resolves_a_file_within_its_layer(write_file):
    write_file(BOX_PROFILE.format(1), "site/b.toml")
    child = write_file('device.child.extends = "box"', "site/a.toml")
    assert run(HALCFG, "check", child, "--config", child.parent).stdout == "ok: 1 table in 1 file\n"


def test_unreadable_path_is_an_error(tmp_path):
    loop = tmp_path / "loop.toml"
    loop.symlink_to(loop)
    for path, message in [
        (tmp_path / "absent.toml", "No such file"),
        (loop, "levels of symbolic links"),
        (tmp_path, "levels of symbolic links"),
        ("/dev/zero", "larger than 32 MiB"),
    ]:
        assert message in run(HALCFG, "check", path, status=1).stderr
        assert message in run(HALCFG, "flags", "vmvx", "--config", path, status=1).stderr


def test_full_disk_is_an_error():
    with open("/dev/full", "w") as full_device:  # noqa: PTH123
        result = subprocess.run(
            [HALCFG, "list"], stdout=full_device, stderr=subprocess.PIPE, env=make_environment()
        )
    assert (result.returncode, b"No space left" in result.stderr) == (1, True)


def test_flags_name_the_devices_and_the_default():
    assert get_flags("vmvx")[0].startswith(
        "--iree-hal-target-device=__device_0=#hal.device.target<"
    )
    device_flags = get_flags("z=vulkan[1]", "a=vmvx")
    assert [flag.split("=")[1] for flag in device_flags[:3]] == ["z", "a", "z"]
    assert device_flags[3:] == [
        "--iree-flow-inline-constants-max-byte-length=0",
        "--iree-hal-link-executables=false",
        "--iree-hal-preprocess-executables-with=halcfg-preprocess",
        "--iree-input-demote-f64-to-f32=false",
        "--iree-opt-const-expr-hoisting=false",
    ]
    assert "{ordinal=1:index}" in device_flags[0]
    assert "two devices are named" in run(HALCFG, "flags", "a=vmvx", "a=cuda", status=1).stderr


def test_options_become_flags_and_must_not_conflict(write_file):
    path = write_file(
        'device.a = { extends = "vmvx", options = { opt-level = "O3", opt-data-tiling = true } }\n'
        'device.b = { extends = "cuda", options.opt-level = "O1" }'
    )
    assert get_option_flags("a", "--config", path) == [
        "--iree-opt-data-tiling=true",
        "--iree-opt-level=O3",
    ]
    errors = run(HALCFG, "flags", "a", "b", "--config", path, status=1).stderr
    assert "conflicting values for options.opt-level" in errors


def test_attribute_with_a_required_space_needs_json_output(write_file):
    path = write_file(BOX_PROFILE.format('{ mlir = "affine_map<(d0) -> (d0 mod 2)>" }'))
    assert "needs whitespace" in run(HALCFG, "flags", "box", "--config", path, status=1).stderr
    json_flags = json.loads(run(HALCFG, "flags", "box", "--config", path, "--format=json").stdout)
    assert "d0 mod 2" in json_flags[0]


def test_editing_a_shipped_file_needs_no_rebuild(tmp_path):
    (tmp_path / "bin").mkdir()
    opt = shutil.copy(HALCFG_OPT, tmp_path / "bin")
    shipped = shutil.copytree(ROOT / "configs", tmp_path / "share/halcfg")
    vulkan = shipped / "vulkan.toml"
    original = vulkan.read_text()

    def resolve_alias(status=0):
        module = 'util.global private @d = #hal.device.alias<"vulkan"> : !hal.device'
        return run(opt, "--iree-hal-resolve-device-aliases", stdin=module, status=status)

    validator = shutil.copy(BUILD / "halcfg-check", tmp_path / "bin")
    vulkan.write_text(original.replace("choices = [64]", "choices = [32]", 1))
    (shipped / "new.toml").write_text(BOX_PROFILE.format(1))
    assert "subgroup_size_choices = [32]" in resolve_alias().stdout
    assert f" in {len(PROFILE_FILES) + 1} files" in run(validator).stdout

    vulkan.write_text(original.replace("choices = [64]", "choices = [33]", 1))
    location = f"vulkan.toml:{original[: original.index('choices = [64]')].count(chr(10)) + 1}:"
    assert location in resolve_alias(status=1).stderr
    assert location in run(validator, status=1).stderr

    vulkan.write_text(original)
    (shipped / "new.toml").write_text('device."vulkan".extends = "vmvx"')
    assert "defined twice" in resolve_alias(status=1).stderr


def test_subdirectories_of_a_user_layer_are_not_read(tmp_path):
    (tmp_path / "releases").mkdir()
    (tmp_path / "releases/notes.toml").write_text("title = 1")
    assert run(HALCFG, "show", "vmvx", "--config", tmp_path).stdout


def test_validator_needs_no_llvm(write_file):
    validator = BUILD / "halcfg-check"
    assert b"llvm::" not in run("nm", "-C", validator).stdout.encode()
    board = 'device.d = { extends = "raspberry-pi-4", executable.cpu_features = "+%s" }'
    assert run(validator, write_file(board % "crc")).stdout.startswith("ok: ")
    assert 'did you mean "+crc"?' in run(validator, write_file(board % "crcc"), status=1).stderr
    assert run(validator, write_file('device.d.extends = "host"')).stdout.startswith("ok: ")
    assert "usage" in run(validator, "--nope", status=2).stderr


def test_cpu_facts_are_current(tmp_path):
    run(BUILD / "scripts/cpu_facts/cpu-facts", tmp_path)
    run("diff", "--recursive", tmp_path, ROOT / "configs/cpu-facts")


def test_read_profile_example():
    output = run(BUILD / "examples/read_profile", ROOT / "configs", "sm_80").stdout
    assert output == "166912 bytes of shared memory\n" + run(HALCFG, "show", "sm_80").stdout


def test_deeply_nested_attribute_is_rejected_before_parsing(write_file):
    path = write_file(BOX_PROFILE.format(f'{{ mlir = "{"[" * 100_000}{"]" * 100_000}" }}'))
    errors = run(HALCFG, "check", path, status=1).stderr
    assert errors.count("error") == 1
    assert "at most 32 deep" in errors


@pytest.mark.parametrize(
    "command",
    [
        [HALCFG, "import", "--name=new"],
        [HALCFG, "compile", "-t=vmvx", "-o=out", "--iree-compile=true"],
        [HALCFG_OPT],
    ],
)
def test_endless_input_is_an_error(command, tmp_path):
    errors = run("prlimit", f"--as={1 << 28}", *command, "/dev/zero", status=1, cwd=tmp_path).stderr
    assert re.search("larger than 16 MiB|UTF-16 or binary|out of memory", errors)
    assert not list(tmp_path.iterdir())


def test_halcfg_opt_accepts_a_byte_order_mark_and_rejects_utf16(tmp_path):
    text, path = "util.global @g : i1\r\n", tmp_path / "m.mlir"
    path.write_bytes(text.encode("utf-8-sig"))
    assert run(HALCFG_OPT, path).stdout == run(HALCFG_OPT, stdin=text).stdout
    for encoding in ("utf-16", "utf-16-le"):
        path.write_bytes(text.encode(encoding))
        assert "UTF-16" in run(HALCFG_OPT, path, status=1).stderr
