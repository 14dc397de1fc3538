"""Compiles and runs the case of a seed, and classifies the outcome."""

import random
import re
import shlex
import signal
import subprocess
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

import numpy as np

from differential.builder import Program
from differential.hardware import NATIVE, Hardware
from differential.programs import (
    generate_operations,
    generate_program,
    generate_promoted_contraction,
)
from differential.targets import Route, Target, generate_target
from differential.tuning import PIPELINE_KEY
from support.tools import HALCFG, HALCFG_OPT, IREE_COMPILE, IREE_OPT, make_environment, run

# The timeout of each command. llvmpipe takes minutes to compile a few of IREE's shaders.
DEFAULT_TIMEOUT_SECONDS = 60
CONFIG = "--config=profiles.toml"
# Multithreading only adds overhead for programs of this size.
NO_THREADS = "--mlir-disable-threading"
# iree-run-module reads results through its first device, even if the module has chosen another.
FOREIGN_BUFFER_MESSAGE = "not backed by the Vulkan HAL"
# Matches the messages of `compile -v` for the faults that only it detects; see docs/types.md.
COMPILE_ONLY_FAULTS = r"has a data race|repeats an update|unsigned operands"
# IREE quotes the line in which halcfg-preprocess rejects a kernel.
PREPROCESSOR_PREFIX = "^ halcfg: "

# `halcfg compile` forwards IREE's exit status, so this records the status of IREE's last run.
COMPILER_WRAPPER_SCRIPT = f"""#!/bin/sh
{shlex.quote(str(IREE_COMPILE))} "$@"
status=$?
echo $status >"${{0%/*}}/iree-status"
exit $status
"""


class Verdict(Enum):
    CORRECT = "correct"
    REJECTED_BY_HALCFG = "rejected by halcfg"
    REJECTED_BY_IREE = "rejected by iree-compile"
    REJECTED_AT_LOAD = "rejected at load"
    TIMEOUT = "timeout"
    UNCHECKED = "incorrect, in a way that only `compile` detects"
    INCORRECT = "incorrect"


@dataclass(frozen=True)
class Outcome:
    seed: int
    target: Target
    program: str
    verdict: Verdict
    message: str
    commands: list[str]

    def __str__(self) -> str:
        heading = f"seed {self.seed}: {self.verdict.value}: {self.message}"
        return "\n    ".join([heading, f"# {self.target}", f"# {self.program}", *self.commands])


class _CaseError(Exception):
    """Ends a case that has not produced the expected results."""

    def __init__(self, verdict: Verdict, message: str) -> None:
        self.verdict = verdict
        self.message = message


def _get_first_error(stderr: str) -> str:
    """Returns the first error message in `stderr`, without its location."""
    errors = re.findall(r"(?:error: |ERROR: |[:;] (?=[A-Z_]+; ))(.*)", stderr)
    return str(errors[0] if errors else stderr.strip().partition("\n")[0])[:300]


def generate_case(seed: int) -> tuple[Target, Program]:
    target, rng = generate_target(seed), random.Random(f"program {seed}")
    if not target.tuning and target.devices["a"][0].name in ("amd-tiling", "nvidia-tiling"):
        return target, generate_promoted_contraction(rng)
    if not target.tuning:
        return target, generate_program(rng, two_devices=len(target.devices) > 1)
    mentions = target.tuning.mentions or [""]
    # A pass changes few kinds of operation. On Vulkan, several would too often fail to compile.
    has_several_operations = PIPELINE_KEY in target.values and not target.devices["a"][0].is_vulkan
    for _ in range(1000):
        program = generate_operations(rng, operation_count=3 if has_several_operations else 1)
        if any(text in program.text for text in mentions):
            return target, program
    raise AssertionError(f"no generated program contains one of {mentions}")


class _Case:
    def __init__(self, seed: int, directory: Path, timeout: float) -> None:
        self.rng = random.Random(f"hardware {seed}")
        self.target, self.program = generate_case(seed)
        self.timeout = timeout
        self.directory = directory
        self.commands = [f"cd {shlex.quote(str(directory))}"]

    def run_command(self, failure_verdict: Verdict, *command: str | Path) -> str:
        """Returns the output of `command`. An ordinary error exit raises `failure_verdict`."""
        self.commands.append(shlex.join(map(str, command)))
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            cwd=self.directory,
            env=make_environment(),
        ) as process:
            try:
                stdout, stderr = process.communicate(timeout=self.timeout)
            except subprocess.TimeoutExpired:
                # Unlike SIGKILL, this lets halcfg stop IREE too.
                process.terminate()
                phase = "the run" if failure_verdict is Verdict.REJECTED_AT_LOAD else "the build"
                raise _CaseError(Verdict.TIMEOUT, f"{phase} took over {self.timeout} s") from None
        if process.returncode != 0:
            raise self.classify_failure(failure_verdict, process.returncode, stderr)
        if command[0] == HALCFG and re.search(r"\berror: ", stderr):
            raise _CaseError(
                Verdict.INCORRECT, f"exits with 0 after an error: {_get_first_error(stderr)}"
            )
        return stdout

    def classify_failure(self, failure_verdict: Verdict, status: int, stderr: str) -> _CaseError:
        status_file = self.directory / "iree-status"
        iree_status = int(status_file.read_text()) if status_file.exists() else 0
        if failure_verdict is Verdict.REJECTED_BY_HALCFG and status > 0 and iree_status:
            # A shell reports a signal as 128 plus its number.
            failure_verdict = Verdict.REJECTED_BY_IREE
            status = 128 - iree_status if iree_status > 128 else iree_status
        if failure_verdict is Verdict.REJECTED_BY_IREE and PREPROCESSOR_PREFIX in stderr:
            return _CaseError(
                Verdict.REJECTED_BY_HALCFG,
                _get_first_error(stderr.partition(PREPROCESSOR_PREFIX)[2]),
            )
        if status < 0:
            # A compiler crash produces no module, so it counts as a rejection.
            verdict = (
                failure_verdict
                if failure_verdict is Verdict.REJECTED_BY_IREE
                else Verdict.INCORRECT
            )
            return _CaseError(verdict, f"terminated by {signal.Signals(-status).name}")
        if not stderr.strip():
            return _CaseError(Verdict.INCORRECT, f"exits with {status} and no message")
        # Some tuning settings are for other releases of IREE.
        if (
            re.search("(?i)unknown (option|command line argument)", stderr)
            and not self.target.tuning
        ):
            return _CaseError(
                Verdict.INCORRECT,
                f"the test passed an invalid argument: {_get_first_error(stderr)}",
            )
        if failure_verdict is Verdict.REJECTED_AT_LOAD and "creating run context" not in stderr:
            return _CaseError(
                Verdict.INCORRECT, f"loads, and then fails: {_get_first_error(stderr)}"
            )
        return _CaseError(failure_verdict, _get_first_error(stderr))

    def run_halcfg(self, command: str, *arguments: str) -> str:
        return self.run_command(Verdict.REJECTED_BY_HALCFG, HALCFG, command, CONFIG, *arguments)

    def format_device_attribute(self, device: str) -> str:
        names, ordinal = self.target.get_aliases(device), self.target.format_ordinal(device)
        if self.target.route is Route.WRITTEN_OUT:
            choices = [self.run_halcfg("show", name, "--format=mlir").strip() for name in names]
            if ordinal:
                start, config = r'(#hal\.device\.target<"\w+", )', r"\1{ordinal = 1 : index}, "
                choices = [re.sub(start, config, choice) for choice in choices]
        else:
            choices = [f'#hal.device.alias<"{name}"{ordinal}> : !hal.device' for name in names]
        select = f"#hal.device.select<[{', '.join(choices)}]> : !hal.device"
        return choices[0] if len(choices) == 1 else select

    def format_module(self) -> str:
        if self.target.route in (Route.COMPILE, Route.FLAGS, Route.PASSES):
            return self.program.text
        devices = [f"{name} = {self.format_device_attribute(name)}" for name in self.target.devices]
        if self.target.uses_globals:
            attribute = "stream.affinity.default = #hal.device.affinity<@a>"
            declarations = "".join(f"util.global private @{device}\n" for device in devices)
        else:
            attribute, declarations = f"hal.device.targets = {{{', '.join(devices)}}}", ""
        return f"module attributes {{{attribute}}} {{\n{declarations}{self.program.text}}}\n"

    def compile_module(self) -> None:
        """Writes model.vmfb."""
        (self.directory / "profiles.toml").write_text(self.target.format_profile_file())
        (self.directory / "model.mlir").write_text(self.format_module())
        route, specs = self.target.route, self.target.get_specs()
        if route.is_compile:
            (self.directory / "iree-compile").write_text(COMPILER_WRAPPER_SCRIPT)
            (self.directory / "iree-compile").chmod(0o755)
            arguments = [f"-t={spec}" for spec in specs if route is Route.COMPILE]
            arguments += [
                "--iree-compile=./iree-compile",
                "--",
                NO_THREADS,
                *self.target.get_iree_flags(),
            ]
            self.run_halcfg("compile", "model.mlir", "-o", "model.vmfb", *arguments)
            return
        outputs = ["-o", "resolved.mlir", "--flags-file", "flags.txt"]
        inputs = ["resolved.mlir", "@flags.txt"]
        if route is Route.FLAGS:
            inputs = ["model.mlir", *self.run_halcfg("flags", *specs).split()]
        elif route is Route.EXPAND:
            self.run_halcfg("expand", "model.mlir", *outputs)
        else:
            generic = ["--mlir-print-op-generic", "--mlir-print-local-scope", "-o", "generic.mlir"]
            self.run_command(Verdict.INCORRECT, IREE_OPT, "model.mlir", *generic)
            quoted = ",".join(f'"{spec}"' for spec in specs)
            pipeline = f"--iree-hal-device-assignment-pipeline=target-devices={{{quoted}}}"
            arguments = [CONFIG, "--allow-unregistered-dialect", pipeline, "generic.mlir", *outputs]
            self.run_command(Verdict.REJECTED_BY_HALCFG, HALCFG_OPT, *arguments)
        self.run_command(
            Verdict.REJECTED_BY_IREE, IREE_COMPILE, NO_THREADS, *inputs, "-o", "model.vmfb"
        )

    def has_compile_only_fault(self) -> bool:
        """Returns whether `compile` reports for this case one of `COMPILE_ONLY_FAULTS`."""
        (self.directory / "plain.mlir").write_text(self.program.text)
        specs = [f"-t={spec}" for spec in replace(self.target, route=Route.COMPILE).get_specs()]
        arguments = [CONFIG, "-v", "plain.mlir", "-o", "checked.vmfb", *specs]
        arguments += ["--", *self.target.get_iree_flags()]
        messages = run(HALCFG, "compile", *arguments, cwd=self.directory, status=None).stderr
        return bool(re.search(COMPILE_ONLY_FAULTS, messages))

    def run_module(self, hardware: Hardware) -> None:
        files = [self.directory / f"actual{i}.npy" for i in range(len(self.program.results))]
        for file in files:
            file.unlink(missing_ok=True)
        arguments = ["--module=model.vmfb", "--function=main"]
        arguments += [f"--input=@argument{i}.npy" for i in range(len(self.program.arguments))]
        arguments += [f"--output=@{file.name}" for file in files]
        command, flags = (
            [*hardware.get_runtime_command(), *arguments],
            self.target.get_runtime_flags(hardware),
        )
        try:
            self.run_command(Verdict.REJECTED_AT_LOAD, *command, *flags)
        except _CaseError as error:
            if FOREIGN_BUFFER_MESSAGE not in error.message:
                raise
            self.run_command(Verdict.REJECTED_AT_LOAD, *command, *reversed(flags))
        for index, (file, result) in enumerate(zip(files, self.program.results, strict=True)):
            if mismatch := result.find_mismatch(np.load(file), is_tuned=bool(self.target.tuning)):
                np.save(self.directory / f"expected{index}.npy", result.expected)
                raise _CaseError(Verdict.INCORRECT, f"{file.name} {mismatch}")

    def choose_hardware(self) -> list[Hardware]:
        """Returns one supported and one unsupported item of hardware, where they exist."""
        supported = self.target.get_supported_hardware()
        # A single CPU's code is the same on each supported CPU, and QEMU is slower.
        choices = [profile for row in self.target.devices.values() for profile in row]
        prefers_native = NATIVE in supported and len(choices) == 1 and not choices[0].is_bundle
        groups = [
            {NATIVE} if prefers_native else supported,
            self.target.get_testable_hardware() - supported,
        ]
        return [self.rng.choice(sorted(group)) for group in groups if group]

    def compile_and_run(self) -> None:
        self.compile_module()
        for index, argument in enumerate(self.program.arguments):
            np.save(self.directory / f"argument{index}.npy", argument)
        supported, selected = self.target.get_supported_hardware(), self.choose_hardware()
        load_error = None
        for hardware in selected:
            try:
                self.run_module(hardware)
            except _CaseError as error:
                if error.verdict is not Verdict.REJECTED_AT_LOAD:
                    raise _CaseError(error.verdict, f"on {hardware}: {error.message}") from None
                # A module may fail to load on hardware that its profiles do not support.
                if hardware in supported:
                    load_error = _CaseError(
                        error.verdict, f"on supported hardware: {error.message}"
                    )
                elif hardware == selected[0]:
                    load_error = error
        if load_error:
            raise load_error


def run_case(seed: int, directory: Path, timeout: float = DEFAULT_TIMEOUT_SECONDS) -> Outcome:
    """Runs the case of `seed`. Its files stay in `directory`, for the outcome's commands."""
    directory.mkdir(parents=True, exist_ok=True)
    case = _Case(seed, directory, timeout)
    verdict, message = Verdict.CORRECT, ""
    try:
        case.compile_and_run()
    except _CaseError as error:
        verdict, message = error.verdict, error.message
    is_other_route = not case.target.route.is_compile
    if verdict is Verdict.INCORRECT and is_other_route and case.has_compile_only_fault():
        verdict = Verdict.UNCHECKED
    return Outcome(seed, case.target, case.program.description, verdict, message, case.commands)
