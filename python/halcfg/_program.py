"""Runs the `halcfg` program, and turns its failures into exceptions."""

from __future__ import annotations

import importlib.util
import json
import os
import shutil
import subprocess
import sysconfig
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Union

PathLike = Union[str, "os.PathLike[str]"]

_ERRORS_PREFIX = '{"errors":'
_WARNING_PREFIX = "halcfg: warning: "


class Diagnostic(NamedTuple):
    """One error. `file` and `line` are None if its location has no file or no line."""

    file: str | None
    line: int | None
    message: str
    hint: str

    def __str__(self) -> str:
        location = "".join(f"{part}:" for part in (self.file, self.line) if part)
        return f"{location} {self.message}".lstrip() + (f"\nhint: {self.hint}" if self.hint else "")


class Error(Exception):
    """An error in a profile, a module or a call. `output` is what IREE printed, if anything."""

    def __init__(self, diagnostics: list[Diagnostic], output: str = "") -> None:
        super().__init__(diagnostics, output)
        self.diagnostics = diagnostics
        self.output = output

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.output, *map(str, self.diagnostics)]))


def read_diagnostics(report: dict[str, Any]) -> list[Diagnostic]:
    return [
        Diagnostic(location.get("file"), location.get("line"), error["message"], error["hint"])
        for error in report["errors"]
        for location in [error["location"] or {}]
    ]


def _find_iree_directories() -> list[str]:
    """Returns the directories of IREE's native programs. pip's launchers start much slower."""
    spec = importlib.util.find_spec("iree")
    roots = (spec.submodule_search_locations if spec else None) or []
    return [f"{root}/{part}" for root in roots for part in ("compiler/_mlir_libs", "_runtime_libs")]


def run(
    command: str,
    *arguments: PathLike,
    config: PathLike | Iterable[PathLike],
    iree_release: str | None,
    stdin: bytes = b"",
) -> bytes:
    """Returns the standard output of `command`. A negative answer, as of `fits`, is no error."""
    directories = [
        *_find_iree_directories(),
        sysconfig.get_path("scripts"),
        os.environ.get("PATH", os.defpath),
    ]
    search_path = os.pathsep.join(directories)
    program, compiler = (
        shutil.which(name, path=search_path) for name in ("halcfg", "iree-compile")
    )
    if not program:
        raise Error([Diagnostic(None, None, "the halcfg program is not on PATH", "")])
    layers = [config] if isinstance(config, (str, os.PathLike)) else list(config)
    if "" in layers:
        raise Error([Diagnostic(None, None, "a path in config is empty", "")])
    options = ["--error-format=json", *(f"--config={Path(layer)}" for layer in layers)]
    if iree_release:
        options.append(f"--iree-release={iree_release}")
    if compiler and command not in ("fits", "detect"):
        options.append(f"--iree-compile={compiler}")

    pipe, environment = subprocess.PIPE, {**os.environ, "PATH": search_path}
    with subprocess.Popen(
        [program, command, *options, *arguments],
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        env=environment,
    ) as process:
        try:
            output, errors = process.communicate(stdin)
        except BaseException:
            process.terminate()  # Unlike SIGKILL, SIGTERM lets it stop IREE and remove its files.
            process.wait()
            raise

    diagnostics, other_lines = [], []
    # Unlike str.splitlines, bytes.splitlines does not split at U+2028, which JSON may contain.
    for line in (raw_line.decode(errors="replace") for raw_line in errors.splitlines()):
        if line.startswith(_ERRORS_PREFIX):
            diagnostics += read_diagnostics(json.loads(line))
        elif line.startswith(_WARNING_PREFIX):
            warnings.warn(line[len(_WARNING_PREFIX) :], stacklevel=3)
        else:
            other_lines.append(line)
    is_negative_answer = command in ("fits", "check") and process.returncode == 1 and output
    if diagnostics or (process.returncode != 0 and not is_negative_answer):
        status_error = Diagnostic(
            None, None, f"{command} failed with status {process.returncode}", ""
        )
        raise Error(diagnostics or [status_error], "\n".join(other_lines))
    if command == "compile" and other_lines:
        warnings.warn("\n".join(other_lines), stacklevel=4)
    return output
