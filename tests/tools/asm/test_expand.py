"""Tests of `halcfg expand`."""

import random
import resource
import signal
import subprocess
from pathlib import Path

import pytest

from support.tools import HALCFG, HALCFG_OPT, make_environment, run

ALIAS = '#hal.device.alias<"vmvx">'
TYPE = " : !hal.device"
# The number of bytes that `expand` reads at a time.
CHUNK_SIZE = 128 << 10
PROFILES = """
[device.tuned]
extends = "vmvx"
config = { queues = 2, pool.bytes = 4, ordinal = 7 }
[device.either]
select = ["vulkan", "tuned"]
[device.both]
bundle = ["amdgpu-gfx942", "amdgpu-gfx90a"]
[machine.pair]
devices = { a = "vmvx", b = "vulkan" }
"""


@pytest.fixture
def config(write_file):
    return f"--config={write_file(PROFILES)}"


def show_target(name):
    return run(HALCFG, "show", name).stdout.strip()


def expand_bytes(data, *arguments, **options):
    command = [HALCFG, "expand", "-", *arguments]
    return subprocess.run(
        command, input=data, capture_output=True, env=make_environment(), **options
    )


def generate_alias(rng, names):
    def draw_whitespace():
        return rng.choice(["", "", " ", "\n  ", "\r\n", "\t"])

    entries = [
        "queues = 3 : i32",
        "flag",
        '"odd key\\22" = "a > b // \\" }"',
        "pool = {other = [1, 2]}",
        "map = affine_map<(d0) -> (d0 mod 2)>",
        "shared = #shared",
        "ordinal = 5 : index",
    ]
    body = f'<{draw_whitespace()}"{rng.choice(names)}"'
    if rng.random() < 0.5:
        body += f"{draw_whitespace()}[{rng.choice(['0', '12', '010', '0x1F'])}]"
    if rng.random() < 0.6:
        selected = rng.sample(entries, rng.randrange(4))
        body += f",{draw_whitespace()}{{{f',{draw_whitespace()}'.join(selected)}}}"
    body += f"{draw_whitespace()}>"
    return f"#hal<device.alias{body}>" if rng.random() < 0.2 else f"#hal.device.alias{body}"


def generate_statement(rng, index):
    def draw_alias():
        return generate_alias(rng, ["vmvx", "tuned", "either", "both", "vulkan", "mi300x"])

    return rng.choice(
        [
            f"util.global private @g{index} = {draw_alias()}{TYPE}",
            f'util.global private @g{index} = {draw_alias()} // "\n',
            f"util.global private @g{index} = "
            f"#hal.device.select<[{draw_alias()}{TYPE}, {draw_alias()}{TYPE}]>{TYPE}",
            f'util.global private @g{index} = "\\\\"  // #hal.device.alias<"no">\n',
            f'util.global private @g{index} = "\\" #hal.device.alias<\\"no\\"> // "',
        ]
    )


@pytest.mark.parametrize("seed", range(20))
def test_output_matches_the_pipeline_at_any_chunk_boundary(tmp_path, config, seed):
    rng = random.Random(seed)
    text = '#shared = "text"\n'
    for index in range(30):
        statement = generate_statement(rng, index)
        # Pads with a comment, so that a chunk ends within the statement.
        boundary = rng.randrange(len(statement))
        text += "//" + "x" * (-(len(text) + 3 + boundary) % CHUNK_SIZE) + f"\n{statement}\n"
    source, expanded = tmp_path / "in.mlir", tmp_path / "out.mlir"
    source.write_bytes(text.encode())

    expand_flag, pipeline_flag = (
        f"--flags-file={tmp_path / name}" for name in ("expand.flags", "pipeline.flags")
    )
    run(HALCFG, "expand", source, "-o", expanded, config, expand_flag)
    pipeline = run(
        HALCFG_OPT, source, config, pipeline_flag, "--iree-hal-device-assignment-pipeline"
    )
    assert (tmp_path / "expand.flags").read_text() == (tmp_path / "pipeline.flags").read_text()
    assert run(HALCFG_OPT, expanded).stdout == pipeline.stdout
    assert expanded.read_bytes().count(b"\n") == text.count("\n")
    assert expand_bytes(text.encode(), config, expand_flag).stdout == expanded.read_bytes()


def test_device_without_a_value_is_unchanged():
    text = "module attributes {hal.device.targets = {a, b}} {}"
    assert run(HALCFG, "expand", "-", stdin=text).stdout == text


def test_chunk_may_end_at_any_byte(tmp_path):
    module = tmp_path / "m.mlir"
    line = f'"\\\\" "\\"{ALIAS}" / {ALIAS}{TYPE} // "{ALIAS}\n'
    expected = line.replace(ALIAS + TYPE, show_target("vmvx"))
    # An alias causes a read-ahead, so each boundary needs a separate run.
    for boundary in range(len(line)):
        module.write_text(" " * (CHUNK_SIZE - boundary) + line)
        output = run(HALCFG, "expand", module).stdout
        assert output.lstrip() == expected, boundary


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"#",
        b'"no end #hal.device.alias<',
        b"\xef\xbb\xbf// \xff\x00\r\n#hal.device.alias2<1> #hal.device.alias-x #hal<other>\r",
    ],
)
def test_other_bytes_are_preserved(data):
    assert expand_bytes(data, check=True).stdout == data


def test_comments_and_line_endings_within_an_alias_are_preserved():
    result = expand_bytes(b'#hal.device.alias< // why\r\n"vmvx"> : !my_type\r\n')
    target = show_target("vmvx").removesuffix(TYPE)
    assert result.stdout.decode() == f"{target} // why\r\n : !my_type\r\n"


def test_alias_in_a_configuration_is_expanded():
    output = run(HALCFG, "expand", "-", stdin=f'#hal.device.alias<"vulkan", {{peer = {ALIAS}}}>')
    assert f"{{peer = {show_target('vmvx')}}}" in output.stdout


@pytest.mark.parametrize(
    ("alias", "column", "message"),
    [
        ('<"znver33">', 23, 'unknown device "znver33"'),
        ('<"local">', 23, "names no hardware"),
        ('<"pair">', 23, "is a machine, not a device"),
        ('<"x86-64-fat">', 5, "only `halcfg compile`"),
        ("<vmvx>", 23, "expected a name in quotes"),
        ('<"vmvx"[-1]>', 30, "expected an ordinal"),
        ('<"vmvx"[99999999999999999999]>', 30, "expected an ordinal"),
        ('<"vmvx", 3>', 31, "expected a configuration"),
        ('<"vmvx", {a = 1, a = 2}>', 39, 'duplicate key "a"'),
        ('<"vmvx", {ordinal = "x"}>', 32, "ordinal must be an integer"),
        ('<"vmvx" x>', 30, "expected '>'"),
        ('<"vmvx", {a = [', 5, "does not end"),
        ('<"a", {a = #hal.device.alias' * 40 + '<"a">' + "}>" * 40, 929, "nest too deeply"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_error_is_located_and_preserves_the_file(tmp_path, config, alias, column, message):
    module = tmp_path / "in" / "m.mlir"
    module.parent.mkdir()
    text = f'{ALIAS}\n"{"0" * 3 * CHUNK_SIZE}"\nx = #hal.device.alias{alias}'
    module.write_text(text)
    errors = run(HALCFG, "expand", module, "-o", module, config, status=1).stderr
    assert errors.startswith(f"{module}:3:{column}: error: ")
    assert message in errors
    assert module.read_text() == text
    assert list(module.parent.iterdir()) == [module]


def test_reports_several_errors_with_their_lines():
    text = '#hal.device.alias<\n"nope">\n  é #hal.device.alias<"vulkn">\n'
    errors = run(HALCFG, "expand", "-", stdin=text, status=1).stderr
    assert "<stdin>:2:1: error" in errors
    assert f'  é #hal.device.alias<"vulkn">\n{" " * 22}^\nhint: did you mean "vulkan"?' in errors


def test_ambiguous_aliases_are_rejected():
    text = '#hal.device.alias<"znver3"> #hal.device.alias<"x86-64">'
    assert "cannot distinguish at load" in run(HALCFG, "expand", "-", stdin=text, status=1).stderr


def test_ambiguous_select_is_rejected():
    def format_select(*names):
        aliases = ", ".join(f'#hal.device.alias<"{name}"> : !hal.device' for name in names)
        return f"#hal.device.select<[{aliases}]>\n"

    text = (
        format_select("znver3", "aarch64", "znver3")
        + "  "
        + format_select("vmvx", "znver3", "x86-64")
    )
    errors = run(HALCFG, "expand", "-", stdin=text, status=1).stderr
    assert errors.startswith('<stdin>:2:3: error: "znver3" and "x86-64" are different')
    assert "put them in a bundle" in errors


def test_multiline_attribute_preserves_line_numbers(write_file):
    path = write_file('device.d = { extends = "vmvx", config.a = { mlir = "[1,\\r\\n2]" } }')
    output = run(HALCFG, "expand", "-", "--config", path, stdin='#hal.device.alias<"d">\n').stdout
    assert "{a = [1,  2]}" in output
    assert len(output.splitlines()) == 1


@pytest.mark.parametrize("destination", ["link", "absent"])
def test_dangling_symlink_is_preserved(tmp_path, destination):
    link = tmp_path / "link"
    link.symlink_to(destination)
    assert "through the link" in run(HALCFG, "expand", "-", "-o", link, status=1).stderr
    assert link.is_symlink()


@pytest.mark.parametrize(
    ("data", "hint"),
    [
        (b"ML\xefR\x0d", "halcfg compile"),
        (ALIAS.encode("utf-16"), "iconv"),
        (ALIAS.encode("utf-16-be"), "iconv"),
    ],
)
def test_non_text_input_gets_a_hint(data, hint):
    result = expand_bytes(data)
    assert (result.returncode, result.stdout) == (1, b"")
    assert hint in result.stderr.decode()


def test_rewrites_in_place_through_a_link(tmp_path):
    module, link = tmp_path / "100%" / "m.mlir", tmp_path / "link.mlir"
    module.parent.mkdir()
    module.write_text(ALIAS)
    module.chmod(0o640)
    link.symlink_to(module)
    run(HALCFG, "expand", link, "-o", link)
    assert link.is_symlink()
    assert module.read_text() == show_target("vmvx")
    assert module.stat().st_mode & 0o777 == 0o640


def test_io_errors_are_reported(tmp_path):
    assert "cannot read" in run(HALCFG, "expand", tmp_path / "none", status=1).stderr
    assert "Is a directory" in run(HALCFG, "expand", tmp_path, status=1).stderr
    assert "cannot write" in run(HALCFG, "expand", "-", "-o", tmp_path / "a/b", status=1).stderr


def test_full_disk_is_an_error():
    with Path("/dev/full").open("w") as full_device:
        command = [HALCFG, "expand", "-"]
        result = subprocess.run(command, input=b"x", stdout=full_device, stderr=subprocess.PIPE)
    assert result.returncode == 1
    assert b"No space left" in result.stderr


def test_failed_write_preserves_the_old_file(tmp_path):
    output = tmp_path / "out.mlir"
    output.write_text("old")
    limit = resource.RLIMIT_FSIZE, (CHUNK_SIZE, CHUNK_SIZE)
    result = expand_bytes(
        b" " * 4 * CHUNK_SIZE, "-o", output, preexec_fn=lambda: resource.setrlimit(*limit)
    )
    assert result.returncode == 1
    assert b"File too large" in result.stderr
    assert output.read_text() == "old"
    assert list(tmp_path.iterdir()) == [output]


def test_closed_pipe_exits_silently(tmp_path):
    module = tmp_path / "m.mlir"
    module.write_text(" " * 4 * CHUNK_SIZE)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([HALCFG, "expand", module], **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == -signal.SIGPIPE


def test_memory_does_not_grow_with_the_module():
    limit = resource.RLIMIT_DATA, (32 << 20, 32 << 20)
    data = f'"{"0" * (48 << 20)}" {ALIAS}'.encode()
    result = expand_bytes(data, preexec_fn=lambda: resource.setrlimit(*limit), check=True)
    assert result.stdout.endswith(show_target("vmvx").encode())
