"""Tests `halcfg compile` with scripts in place of iree-compile."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.tools import HALCFG, make_environment, run

ALIAS = '#hal.device.alias<"vmvx"> : !hal.device'
# Writes its arguments to the output.
ECHO_SCRIPT = 'printf "%s\\n" "$@" > "$3"'


@pytest.fixture
def prepare_command(tmp_path):
    """A function that writes a module and a fake compiler, and returns the compile command."""
    (tmp_path / "tmp").mkdir()

    def prepare(module, *arguments, script=ECHO_SCRIPT):
        (tmp_path / "m.mlir").write_text(module)
        compiler = tmp_path / "compiler"
        compiler.write_text(f"#!/bin/sh\n{script}\n")
        compiler.chmod(0o755)
        return [HALCFG, "compile", "m.mlir", "-o", "out", f"--iree-compile={compiler}", *arguments]

    return prepare


@pytest.fixture
def compile_with_script(tmp_path, prepare_command):
    def compile_text(module, *arguments, status=0, script=ECHO_SCRIPT):
        command = prepare_command(module, *arguments, script=script)
        result = run(*command, status=status, cwd=tmp_path, env={"TMPDIR": str(tmp_path / "tmp")})
        assert not list_leftover_files(tmp_path)
        return result.stderr if status else (tmp_path / "out").read_text()

    return compile_text


def list_leftover_files(directory):
    return [*directory.glob(".*"), *(directory / "tmp").iterdir()]


def test_every_unresolved_promise_is_reported(compile_with_script):
    module = '#hal.device.promise<@a> "#hal.device.promise<@no>"\n#hal.device.promise<@gpu0, [1]>'
    module += '\n#hal<device.promise<@"c">> #hal.device.promise<@c>'
    errors = compile_with_script(module, "-t", "a=vmvx", "-t", "gpu_0=vulkan", status=1)
    assert 'm.mlir:2:21: error: the module promises a device "gpu0"' in errors
    assert 'did you mean "gpu_0"?' in errors
    assert 'm.mlir:3:21: error: the module promises a device "c"' in errors
    assert errors.count("error") == 2


@pytest.mark.parametrize(
    "module",
    [
        f"util.global private @d = {ALIAS}",
        "util.global private mutable @d {x} : !hal.device",
        f"#d = {ALIAS}\nutil.global @d = #d",
        '"util.global"() <{sym_name = "d", type = !hal.device}> : () -> ()',
        f"module attributes {{hal.device.targets = [{ALIAS}]}} {{}}",
        f'module attributes {{"hal.device.targets" = {{d = {ALIAS}}}}} {{}}',
    ],
)
def test_rejects_a_target_that_the_module_would_override(compile_with_script, module):
    assert "IREE would ignore -t" in compile_with_script(module, "-t", "x86-64", status=1)


def test_other_globals_are_not_devices(compile_with_script):
    module = "util.global private @n : i32\nutil.func private @f(%d: !hal.device)"
    assert compile_with_script(module, "-t", "vmvx").startswith("m.mlir\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "names no device"),
        (["-t", "nope"], 'unknown device "nope"'),
        (["-t", "x86-64-v3,x86-64"], "put them in a bundle"),
        (["-t", "znver3", "--", "--iree-llvmcpu-target-cpu=host"], "set executable.cpu "),
        (["-t", "a100", "--", "-iree-cuda-target", "sm_86"], "set executable.gpu.arch"),
        (["-t", "vmvx", "--", "--iree-hal-target-backends=vmvx"], "competes with the profiles"),
        (["-t", "x86-64-fat", "--", "--compile-to=flow"], "complete only from"),
        (
            ["-t", "x86-64-fat", "--", "--iree-execution-model=inline-dynamic"],
            "cannot query a device",
        ),
    ],
)
def test_invalid_targets_and_flags_are_rejected(compile_with_script, arguments, message):
    assert message in compile_with_script("", *arguments, status=1)


def test_checks_the_aliases_and_the_default_of_a_module(compile_with_script):
    errors = compile_with_script('util.global @d = #hal.device.alias<"vmxv">', status=1)
    assert errors.startswith('m.mlir:1:36: error: unknown device "vmxv"')
    choices = '#hal.device.alias<"znver3">, #hal.device.alias<"x86-64">'
    errors = compile_with_script(
        f"module attributes {{hal.device.targets = [[{choices}]]}}", status=1
    )
    assert "put them in a bundle" in errors
    errors = compile_with_script(
        'module attributes {hal.device.default = "x"}', "-t", "vmvx", status=1
    )
    assert 'defaults to a device "x"' in errors


@pytest.mark.parametrize("prefix", ["#a = [", "util.global @a = [", '"util.global"() <{a = ['])
def test_nested_definition_is_not_a_device(compile_with_script, prefix):
    """Scanning each unclosed definition to its end would take minutes."""
    module = f"{prefix} " * 100_000 + f"util.global @d = {ALIAS}"
    assert "names no device" in compile_with_script(module, status=1)


def test_invalid_output_paths_are_rejected(compile_with_script, tmp_path):
    assert "before the --" in compile_with_script("", "--", "-o", "x", status=2)
    assert "one file" in compile_with_script("", "-t", "vmvx", "--depfile=out", status=2)
    (tmp_path / "site").mkdir()
    (tmp_path / "site/p.toml").write_text("# Mine.")
    for input_path in ("m.mlir", "site/p.toml"):
        for outputs in (["-o", input_path], ["-o", "out", "--depfile", input_path]):
            command = [HALCFG, "compile", "m.mlir", "-t", "vmvx", "--config=site", *outputs]
            assert "replace the input" in run(*command, status=2, cwd=tmp_path).stderr


def test_flag_overrides_profile_option(compile_with_script, write_file):
    path = write_file(
        '[device.d]\nextends = "vmvx"\noptions = { opt-level = "O3", opt-const-eval = false }'
    )
    arguments = compile_with_script("", "-t", "d", f"--config={path}", "--", "--iree-opt-level=O1")
    assert "--iree-opt-level=O1" in arguments
    assert "O3" not in arguments
    assert "--iree-opt-const-eval=false" in arguments


def test_depfile_lists_dependencies(compile_with_script, write_file, tmp_path):
    write_file("", "my $1 #2.toml")
    compile_with_script("", "-t", "vmvx", "--config=my $1 #2.toml", "--depfile=out.d")
    lines = (tmp_path / "out.d").read_text().split(" \\\n  ")
    assert lines[:2] == ["out:", "m.mlir"]
    assert any(line.endswith("/vmvx.toml") for line in lines)
    assert lines[-1] == "my\\ $$1\\ \\#2.toml\n"


@pytest.mark.parametrize(("last_command", "status"), [("exit 7", 7), ("kill -SEGV $$", 1)])
def test_failure_preserves_the_old_output(compile_with_script, tmp_path, last_command, status):
    (tmp_path / "out").write_text("old")
    script = f'echo part > "$3"; touch "$TMPDIR/object"; echo "$1:1:2: oh" >&2; {last_command}'
    errors = compile_with_script(
        f"util.global @d = {ALIAS}", "--depfile=d", script=script, status=status
    )
    assert errors.startswith("m.mlir:1:2: oh\n")
    assert (tmp_path / "out").read_text() == "old"
    assert not (tmp_path / "d").exists()


@pytest.mark.parametrize(
    ("compiler_output", "message"),
    [
        ("not IR", "cannot read IREE's output"),
        (
            '"hal.executable"() ({ "hal.executable.binary"() '
            '<{format = "embedded-elf-x86_64.0000.x86-64-v4"}> : () -> () }) : () -> ()',
            'no device asks for the code of "x86-64-v4"',
        ),
    ],
)
def test_unexpected_ir_is_an_error(compile_with_script, compiler_output, message):
    script = f"""echo '"builtin.module"() ({{ {compiler_output} }}) : () -> ()' > "$3" """
    assert message in compile_with_script("", "-t", "x86-64-fat", script=script, status=1)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_interrupt_leaves_no_files_or_processes(prepare_command, tmp_path, signal_number):
    script = 'echo part > "$3"; touch "$TMPDIR/object"; sleep 60 & echo $$ $! > p; mv p pids; wait'
    process = subprocess.Popen(
        prepare_command(f"util.global @d = {ALIAS}", script=script),
        cwd=tmp_path,
        env=make_environment({"TMPDIR": str(tmp_path / "tmp")}),
        preexec_fn=lambda: signal.signal(signal_number, signal.SIG_DFL),
    )
    wait_until((tmp_path / "pids").exists)
    os.kill(process.pid, signal_number)
    assert process.wait() == -signal_number
    wait_until(lambda: not any(map(is_running, (tmp_path / "pids").read_text().split())))
    assert not list_leftover_files(tmp_path)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("target", ["vmvx", "f"])
def test_sigkill_leaves_no_files_or_processes(prepare_command, tmp_path, write_file, target):
    script = """[ "$1" = --version ] && exit
        echo part > "$3"; touch "$TMPDIR/object"
        sleep 60 & echo $$ $! > pids; kill -KILL $PPID; wait"""
    config = write_file('fleet.f.devices = ["vmvx"]')
    command = prepare_command("", "-t", target, "--config", config, script=script)
    run(*command, status=-signal.SIGKILL, cwd=tmp_path, env={"TMPDIR": str(tmp_path / "tmp")})
    wait_until(lambda: not any(map(is_running, (tmp_path / "pids").read_text().split())))
    wait_until(lambda: not list_leftover_files(tmp_path) and not any(tmp_path.glob("out/*")))


def test_sighup_is_ignored_under_nohup(prepare_command, tmp_path):
    script = 'touch started; while [ ! -e go ]; do sleep 0.01; done; echo done > "$3"'
    command = ["nohup", *prepare_command(f"util.global @d = {ALIAS}", script=script)]
    process = subprocess.Popen(command, cwd=tmp_path, env=make_environment())
    wait_until((tmp_path / "started").exists)
    os.kill(process.pid, signal.SIGHUP)
    (tmp_path / "go").touch()
    assert process.wait() == 0
    assert (tmp_path / "out").read_text() == "done\n"
