"""Tests the order, suggestions, help text, colour and completion of the command line."""

import itertools
import json
import os
import pty
import re
import subprocess

import pytest

from support.modules import SUM
from support.tools import HALCFG, ROOT, make_environment, run


def run_on_terminal(*arguments, **variables):
    controller_fd, terminal_fd = pty.openpty()
    env = make_environment({"TERM": "xterm", "NO_COLOR": ""} | variables)
    subprocess.run([HALCFG, *arguments], stdout=terminal_fd, stderr=terminal_fd, env=env)
    os.close(terminal_fd)
    with os.fdopen(controller_fd, "rb", buffering=0) as terminal:
        return terminal.read(4096).decode()


def test_whole_words_are_listed_first():
    rows = run(HALCFG, "list", "pi").stdout.splitlines()
    is_pi = ["Pi " in row or "-pi-" in row for row in rows]
    assert is_pi[0] and is_pi == sorted(is_pi, reverse=True)
    assert run_on_terminal("list", "znver3").startswith("NAME ")


def test_list_is_grouped_by_kind_and_vendor():
    rows = json.loads(run(HALCFG, "list", "--format=json").stdout)
    groups = [(row["kind"], row["description"].split()[0]) for row in rows]
    consecutive_groups = [group for group, _ in itertools.groupby(groups)]
    assert (
        consecutive_groups.count(("local", "Intel"))
        == consecutive_groups.count(("vulkan", "AMD"))
        == 1
    )


def test_fleet_shows_its_progress_only_on_a_terminal(write_file, tmp_path):
    config = write_file('fleet.f.devices = ["vmvx", "vulkan"]')
    arguments = [
        "compile",
        write_file(SUM, "m.mlir"),
        "-t=f",
        "--config",
        config,
        "-o",
        tmp_path / "out",
    ]
    assert run(HALCFG, *arguments).stderr == ""
    assert "vmvx.vmfb: up to date" in run_on_terminal(*arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        ["detect"],
        ["baseline", "a100", "t4"],
        ["import", ROOT / "tests/fuzz/seeds/hardware/cpu.mlir"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_generated_profile_is_available_as_json(arguments):
    report = json.loads(run(HALCFG, *arguments, "--name=x", "--format=json").stdout)
    text = run(HALCFG, *arguments, "--name=x")
    assert report["profile"] == text.stdout
    assert len(report["warnings"]) == text.stderr.count("warning:")


@pytest.mark.parametrize(("name", "suggestion"), [("pi4", "raspberry-pi-4"), ("mi300", "mi300")])
def test_short_name_suggests_the_long_one(name, suggestion):
    assert f'did you mean "{suggestion}' in run(HALCFG, "flags", name, status=1).stderr


def test_help_accepts_a_command():
    assert run(HALCFG, "help", "fits").stdout == run(HALCFG, "fits", "--help").stdout


def test_colour_needs_a_terminal_and_respects_no_color():
    assert "\x1b[" in run_on_terminal("flags", "pi4")
    assert "\x1b[" not in run_on_terminal("flags", "pi4", NO_COLOR="1")
    assert "\x1b[" not in run(HALCFG, "flags", "pi4", status=1).stderr


def test_each_command_has_examples():
    commands = re.findall(r"^  ([a-z]+) +- ", run(HALCFG, "help").stdout, re.M)
    assert len(commands) > 12
    for name in commands:
        assert f"halcfg {name}" in run(HALCFG, "help", name).stdout.split("EXAMPLES:")[1]


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("halcfg fi", "fits"),
        ("halcfg compile --dry", "--dry-run"),
        ("halcfg compile m.mlir -t znv", "znver3"),
        ("halcfg show raspberry-", "raspberry-pi-5"),
    ],
)
def test_completion(shell, line, expected, tmp_path):
    call = f"COMP_WORDS=({line}); COMP_CWORD={line.count(' ')}; _halcfg; echo ${{COMPREPLY[@]}}"
    script = {
        "bash": f"source <(halcfg completion bash); {call}",
        # zsh calls a bash completion function in this mode.
        "zsh": f"source <(halcfg completion zsh); emulate sh -c '{call}'",
        "fish": f"halcfg completion fish | source; complete -C '{line}'",
    }[shell]
    variables = {"PATH": f"{HALCFG.parent}:/usr/bin:/bin", "HOME": str(tmp_path)}
    assert expected in run(shell, "-c", script, env=variables).stdout.split()
