"""Tests `halcfg tune`. IREE compiles and runs each candidate, but a fake runner reports times."""

import json
import re
import signal
import subprocess
import sys
import tomllib

import pytest

from support.modules import PRODUCT, SOFTMAX
from support.qemu import AARCH64_PROGRAMS, get_emulator_command
from support.tools import HALCFG, IREE_RUN_MODULE, ROOT, make_environment, run

pytestmark = pytest.mark.usefixtures("require_iree")

# A module holds its target as text, so the fake runner can see a candidate's `executable` keys.
FAKE_RUNNER_SCRIPT = """#!{python}
import json, os, random, sys, time
module = open(sys.argv[-1].split("=", 1)[1], "rb").read()
has = lambda *words: all(word.encode() in module for word in words)
if "iree-run-module" in sys.argv[1]:
    os.execv(sys.argv[1], sys.argv[1:])
with open(__file__ + ".calls", "a") as calls:
    calls.write(".")
    noise = random.Random(calls.tell())
print(json.dumps({{"benchmarks": [{{"run_type": "iteration", "real_time": 1e6 * ({time})}}]}}))
"""
SHIPPED_TABLE_NAMES = [
    name
    for path in ROOT.glob("configs/advice/tuning-*")
    for name in tomllib.loads(path.read_text())["tuning"]
]
INPUT_FLAG = "--input=64x64xf32=1"
UNROLL, VECTORIZE, INTERLEAVE = (
    f"executable.loop_{name} = true" for name in ["unrolling", "vectorization", "interleaving"]
)
MARKED = "executable.extra.marked = 1"
LOWER_PRECISION = """options.global-opt-demote-contraction-inputs-operations = 'all',
options.global-opt-demote-contraction-inputs-type = 'bf16'""".replace("\n", " ")


@pytest.fixture
def make_command(tmp_path, write_file):
    """A function that returns the command to tune `module`, with only `settings` as candidates."""

    def make_tune_command(*settings, time=None, module=PRODUCT, target="x86-64", extra=""):
        tables = [f"tuning.{name}.try = []" for name in SHIPPED_TABLE_NAMES]
        tables += [
            f"tuning.t{i} = {{ try = [{{ {setting} }}]{extra} }}"
            for i, setting in enumerate(settings)
        ]
        command = [HALCFG, "tune", write_file(module, "m.mlir"), "-t", target, "--name=fast", "-v"]
        command += ["--config", write_file("\n".join(tables))]
        if time:
            script = write_file(
                FAKE_RUNNER_SCRIPT.format(python=sys.executable, time=time), "runner"
            )
            script.chmod(0o755)
            command += ["--runner", script]
        return command

    return make_tune_command


def parse_tuned_profile(output):
    return tomllib.loads(output)["device"]["fast"]


def test_search_combines_useful_settings_and_drops_redundant_ones(
    make_command, compile_module, write_file
):
    time = """4 if has("loop_vectorization", "loop_interleaving") else
        6 if has("loop_vectorization") else 8 if has("loop_unrolling") else 10"""
    result = run(*make_command(UNROLL, VECTORIZE, INTERLEAVE, MARKED, time=time), "--", INPUT_FLAG)
    assert parse_tuned_profile(result.stdout) == {
        "extends": "x86-64",
        "executable": {"loop_vectorization": True, "loop_interleaving": True},
    }
    assert (
        "# 2.50x as fast as x86-64 for m.mlir with IREE 3.14: 4.00 ms, down from 10.0 ms."
        in result.stdout
    )
    assert re.search(r"4.00 ms +2.50x +chosen", result.stderr)
    assert (
        b"loop_interleaving"
        in compile_module(PRODUCT, "-t", "fast", "--config", write_file(result.stdout)).read_bytes()
    )


def test_noise_selects_no_candidate(make_command):
    settings = [f"executable.extra.n = {index}" for index in range(8)]
    result = run(*make_command(*settings, time="noise.uniform(9, 11)"), "--", INPUT_FLAG)
    assert parse_tuned_profile(result.stdout) == {"extends": "x86-64"}
    assert "Nothing was clearly faster" in result.stdout
    assert "not clearly faster" in result.stderr


def test_incorrect_module_is_detected_despite_uniform_inputs(make_command):
    """A product of ones is exact in bf16."""
    command = make_command(f"{MARKED}, {LOWER_PRECISION}", time='5 if has("marked") else 10')
    strict = run(*command, "--", INPUT_FLAG)
    assert "wrong: result 0 has" in strict.stderr
    assert parse_tuned_profile(strict.stdout) == {"extends": "x86-64"}
    assert "options" in parse_tuned_profile(
        run(*command, "--tolerance=0.01", "--", INPUT_FLAG).stdout
    )


def test_lower_precision_is_tried_only_on_request(make_command):
    command = make_command(
        f"{MARKED}, {LOWER_PRECISION}",
        time='5 if has("marked") else 10',
        extra=", lowers_precision = true",
    )
    assert "1 of 1 candidates" in run(*command, "--tolerance=1", "--", INPUT_FLAG).stderr
    assert (
        "It computes with lower precision"
        in run(*command, "--lower-precision", "--", INPUT_FLAG).stdout
    )


def test_failing_candidates_are_skipped(make_command):
    time = """os.abort() if has("loop_unrolling") else time.sleep(600) if has("loop_interleaving")
        else 5 if has("marked") else 10"""
    broken = "options.input-type = 'unknown'"
    no_op = "options.opt-outer-dim-concat = true"
    too_new = "options.llvmgpu-enable-prefetch = true"
    result = run(*make_command(MARKED, UNROLL, INTERLEAVE, too_new, time=time), "--", INPUT_FLAG)
    assert parse_tuned_profile(result.stdout)["executable"] == {"extra": {"marked": 1}}
    assert re.search(r"loop_unrolling = true: does not run", result.stderr)
    assert re.search(r"loop_interleaving = true: too slow", result.stderr)
    assert "prefetch" not in result.stderr

    errors = run(*make_command(broken, no_op, time="10"), "--", INPUT_FLAG).stderr
    assert "does not compile" in errors
    assert "the same module as an earlier one" in errors


@pytest.mark.parametrize(("length", "limit"), [(12288, 65536), (32768, None)])
def test_stack_limit_is_raised_as_far_as_threads_allow(make_command, write_file, length, limit):
    config = write_file(
        'device.own = { extends = "x86-64", executable.max_stack_allocation_size = 262144 }',
        "own.toml",
    )
    setting = f"{MARKED}, executable.max_stack_allocation_size = 1024"
    command = make_command(
        setting, time='5 if has("marked") else 10', module=SOFTMAX.format(length), target="own"
    )
    arguments = ["--config", config, "--", f"--input=1x{length}xf32=1", "--device=local-sync"]
    tuned_profile = parse_tuned_profile(run(*command, *arguments).stdout)
    assert tuned_profile.get("executable", {}).get("max_stack_allocation_size") == limit


def test_pipelines_are_concatenated(make_command, write_file):
    line = 'options.preprocessing-pass-pipeline = "builtin.module(cse)"'
    config = write_file(f'[device.own]\nextends = "x86-64"\n{line}', "own.toml")
    setting = f'{MARKED}, options.preprocessing-pass-pipeline = "builtin.module(canonicalize)"'
    command = make_command(setting, time='5 if has("marked") else 10', target="own")
    tuned_profile = parse_tuned_profile(run(*command, "--config", config, "--", INPUT_FLAG).stdout)
    assert tuned_profile["options"] == {
        "preprocessing-pass-pipeline": "builtin.module(cse,canonicalize)"
    }


@pytest.mark.parametrize("is_interrupted", [True, False])
def test_early_exit_reports_the_best_candidate_and_cleans_up(
    make_command, tmp_path, is_interrupted
):
    time = 'time.sleep(600) if has("never") else 5 if has("marked") else 10'
    command = make_command(
        MARKED, *(f"executable.extra.never = {index}" for index in range(50)), time=time
    )
    (tmp_path / "tmp").mkdir()
    with subprocess.Popen(
        [*command, f"--time={600 if is_interrupted else 20}", "--", INPUT_FLAG],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=make_environment({"TMPDIR": str(tmp_path / "tmp")}),
    ) as process:
        assert any("marked = 1: 5.00 ms" in line for line in process.stderr)
        if is_interrupted:
            process.send_signal(signal.SIGINT)
        output, _ = process.communicate()
    assert process.returncode == 0
    assert parse_tuned_profile(output)["executable"] == {"extra": {"marked": 1}}
    assert "ended before it had tried everything" in output
    assert list((tmp_path / "tmp").iterdir()) == []
    assert run("pgrep", "-f", tmp_path, status=None).stdout == ""


def test_settings_apply_to_all_bundle_members(make_command, compile_module, write_file):
    command = make_command(UNROLL, time='5 if has("loop_unrolling") else 10', target="x86-64-fat")
    output = run(*command, "--", INPUT_FLAG).stdout
    assert "The settings also hold for the other members" in output
    module = compile_module(PRODUCT, "-t", "fast", "--config", write_file(output))
    assert module.read_bytes().count(b"loop_unrolling = true") >= 3
    assert (
        "SUCCESS"
        in run(
            IREE_RUN_MODULE, f"--module={module}", INPUT_FLAG, "--expected_output=64x64xf32=64"
        ).stdout
    )


@pytest.mark.parametrize("target", ["x86-64-fat", "vulkan", "vmvx"])
def test_tuning_runs_on_the_host(make_command, target):
    result = run(
        *make_command("options.opt-generalize-matmul = true", target=target), "--", INPUT_FLAG
    )
    assert parse_tuned_profile(result.stdout)["extends"] == target
    assert re.search(r"untuned: [\d.]+ [mu]s", result.stderr)


def test_foreign_target_needs_a_runner(make_command, write_file):
    assert (
        'no "cuda" device' in run(*make_command(target="a100"), "--", INPUT_FLAG, status=1).stderr
    )
    command = make_command("options.global-opt-data-tiling = true", target="raspberry-pi-5")
    assert "does not fit this machine" in run(*command, "--", INPUT_FLAG, status=1).stderr

    qemu = " ".join(get_emulator_command("aarch64", "cortex-a76"))
    runner = write_file(
        f'#!/bin/bash\nexec {qemu} {AARCH64_PROGRAMS}/"${{1##*/}}" "${{@:2}}"', "qemu"
    )
    runner.chmod(0o755)
    assert (
        "2 of 2 candidates were timed" in run(*command, "--runner", runner, "--", INPUT_FLAG).stderr
    )


def test_ssh_runner_example(make_command, write_file, tmp_path):
    """The fake ssh runs its command in another directory of this machine."""
    (tmp_path / "board").mkdir()
    write_file(f'#!/bin/bash\ncd {tmp_path}/board && exec bash -c "${{*:2}}"', "bin/ssh").chmod(
        0o755
    )
    (tmp_path / "a b.bin").write_bytes(bytes(64 * 64 * 4))
    env = {
        "BOARD": "board",
        "PATH": f"{tmp_path}/bin:{IREE_RUN_MODULE.parent}:{make_environment()['PATH']}",
    }
    command = [*make_command(UNROLL), "--runner", ROOT / "examples/tune/over-ssh.sh"]
    result = run(*command, "--", "--input=64x64xf32=@a b.bin", env=env, cwd=tmp_path)
    assert "2 of 2 candidates were timed" in result.stderr
    assert [path.name for path in (tmp_path / "board").rglob("a b.bin")] == ["a b.bin"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--", "--input=2xf32=1"], 1, "iree-run-module failed"),
        (["--", INPUT_FLAG, "--output=@a.npy"], 2, "leave out --output"),
        (["--time=0"], 2, "--time takes"),
        (["--runner=no-such-program"], 1, "cannot run no-such-program"),
    ],
)
def test_invalid_arguments_are_rejected(make_command, arguments, status, message):
    result = run(*make_command(), *arguments, status=status)
    assert (message in result.stderr, result.stdout) == (True, "")


def test_error_in_a_tuning_setting_is_located(make_command):
    errors = run(*make_command("options.opt-datatiling = true"), "--", INPUT_FLAG, status=1).stderr
    assert re.search(r'my.toml:\d+:\d+: error(.|\n)*did you mean "opt-data-tiling"', errors)


def test_timeout_before_the_baseline_is_an_error(make_command):
    command = make_command(UNROLL, time="10")
    assert "before the untuned" in run(*command, "--time=0.001", "--", INPUT_FLAG, status=1).stderr


def test_json_has_each_candidate_and_a_pipe_gets_no_progress(make_command):
    command = make_command(MARKED, UNROLL, time='5 if has("marked") else 10')
    command.remove("-v")
    result = run(*command, "--format=json", "--", INPUT_FLAG)
    report = json.loads(result.stdout)
    assert (result.stderr, parse_tuned_profile(report["profile"])["extends"]) == ("", "x86-64")
    assert report["candidates"][0] == {"settings": {}, "seconds": 0.01, "verdict": "beaten"}
    [chosen] = [candidate for candidate in report["candidates"] if candidate["verdict"] == "chosen"]
    assert chosen["settings"] == {"executable": {"extra": {"marked": 1}}}


def test_ratios_come_from_paired_runs_on_a_machine_that_slows_down(make_command):
    """Each timing takes 5% longer than the one before it, and the marked module half as long."""
    time = '1.05 ** os.path.getsize(__file__ + ".calls") * (5 if has("marked") else 10)'
    settings = [f"executable.extra.n = {index}" for index in range(3)]
    result = run(*make_command(*settings, MARKED, time=time), "--", INPUT_FLAG)
    speedup, tuned, untuned = map(
        float, re.search(r"([\d.]+)x .*: ([\d.]+) ms, down from ([\d.]+)", result.stdout).groups()
    )
    assert 1.85 < speedup < 2.15
    assert untuned / tuned == pytest.approx(speedup, rel=0.01)
    assert re.search(r"Settings\n.* chosen", result.stderr)
    assert "tune on an idle machine" in result.stdout
    assert "tune on an idle machine" in result.stderr
