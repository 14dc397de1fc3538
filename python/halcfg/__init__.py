"""IREE devices in TOML. Each function runs the `halcfg` command of its name.

`config` adds layers of profiles, and `iree_release` names the release of IREE to write for.
"""

from __future__ import annotations

import io
import json
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Union, overload

from halcfg._program import Diagnostic, Error, PathLike, read_diagnostics
from halcfg._program import run as _run

__all__ = ["Diagnostic", "Error", "Fit", "Reason"]
__all__ += ["check", "compile", "detect", "fits", "flags", "show", "tune"]

_Layers = Union[PathLike, Iterable[PathLike]]
_Names = Union[str, Iterable[str]]


class Reason(NamedTuple):
    """A reason why code may not run. Unless it is `certain`, the answer is "unknown"."""

    topic: str
    message: str
    certain: bool


class Fit(NamedTuple):
    """The result of `fits`. It is truthy only if `answer` is "yes", not "no" or "unknown"."""

    answer: str
    reasons: list[Reason]

    def __bool__(self) -> bool:
        return self.answer == "yes"


def _to_list(names: _Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _escape_argument(name: PathLike) -> str:
    """Prefixes `name` with `./` if halcfg would parse it as a flag or a response file."""
    text = os.fspath(name)
    return f"./{text}" if text.startswith(("-", "@")) else text


def _escape_name_or_path(name: PathLike) -> str:
    """Prefixes a path object with `./` if halcfg would parse it as the name of a profile."""
    text = _escape_argument(name)
    return text if isinstance(name, str) or os.sep in text else f"./{text}"


def _read_model(model: Any) -> bytes | None:
    """Returns the MLIR of `model`, or None if `model` is a path."""
    if isinstance(model, str):
        return model.encode() if "{" in model or "\n" in model else None
    if isinstance(model, os.PathLike):
        return None
    if isinstance(model, (bytes, bytearray, memoryview)):
        return bytes(model)
    stream = io.BytesIO()
    getattr(model, "mlir_module", model).operation.write_bytecode(stream)
    return stream.getvalue()


def _run_with_model(
    command: str, model: Any, *arguments: str, needs_file: bool, **options: Any
) -> bytes:
    mlir = _read_model(model)
    if mlir is None:
        return _run(command, _escape_argument(model), *arguments, **options)
    if not needs_file:  # Standard input keeps a temporary path out of the result.
        return _run(command, "-", *arguments, stdin=mlir, **options)
    with tempfile.TemporaryDirectory() as directory:
        (Path(directory) / "model.mlir").write_bytes(mlir)
        return _run(command, Path(directory) / "model.mlir", *arguments, **options)


@overload
def compile(
    model: Any,
    target: _Names,
    *,
    output: None = None,
    arguments: Iterable[str] = (),
    config: _Layers = (),
    iree_release: str | None = None,
) -> bytes: ...
@overload
def compile(
    model: Any,
    target: _Names,
    *,
    output: PathLike,
    arguments: Iterable[str] = (),
    config: _Layers = (),
    iree_release: str | None = None,
) -> None: ...
def compile(
    model: Any,
    target: _Names,
    *,
    output: PathLike | None = None,
    arguments: Iterable[str] = (),
    config: _Layers = (),
    iree_release: str | None = None,
) -> bytes | None:
    """Returns the module for `target`, or writes it to `output` (a directory, for a fleet).

    `model` is a path, MLIR as text or bytes, a module of `iree.compiler`, or an export of
    iree-turbine. `arguments` are passed to `iree-compile`.
    """
    command_arguments = [f"-t={name}" for name in _to_list(target)]
    command_arguments += [
        "-o=-" if output is None else f"-o={_escape_argument(output)}",
        "--",
        *_to_list(arguments),
    ]
    module = _run_with_model(
        "compile",
        model,
        *command_arguments,
        needs_file=False,
        config=config,
        iree_release=iree_release,
    )
    return module if output is None else None


def flags(
    target: _Names, *, run: bool = False, config: _Layers = (), iree_release: str | None = None
) -> list[str]:
    """Returns the arguments for `iree-compile` or, with `run`, for `iree-run-module`."""
    arguments = [
        "--format=json",
        *(["--run"] if run else []),
        *map(_escape_argument, _to_list(target)),
    ]
    return list(json.loads(_run("flags", *arguments, config=config, iree_release=iree_release)))


def show(
    name: PathLike, *, config: _Layers = (), iree_release: str | None = None
) -> dict[str, Any]:
    """Returns the JSON description of a device, a machine, a fleet or a `.vmfb`."""
    arguments = ["--format=json", _escape_name_or_path(name)]
    return dict(json.loads(_run("show", *arguments, config=config, iree_release=iree_release)))


def check(
    *paths: PathLike, iree: bool = False, config: _Layers = (), iree_release: str | None = None
) -> None:
    """Raises `Error` if a profile in `paths` is invalid. With `iree`, also compiles for each."""
    arguments = ["--format=json", *(["--iree"] if iree else []), *map(_escape_argument, paths)]
    report = json.loads(_run("check", *arguments, config=config, iree_release=iree_release))
    if not report["ok"]:
        raise Error(read_diagnostics(report))


def fits(
    code: PathLike, device: _Names, *, config: _Layers = (), iree_release: str | None = None
) -> Fit:
    """Returns whether `code`, a `.vmfb` or a profile, runs on every device in `device`."""
    arguments = [
        "--format=json",
        _escape_name_or_path(code),
        *map(_escape_argument, _to_list(device)),
    ]
    report = json.loads(_run("fits", *arguments, config=config, iree_release=iree_release))
    rows = report.get("devices", [report])
    answer = min((row["answer"] for row in rows), key=["no", "unknown", "yes"].index)
    reasons = [reason for row in rows for reason in row["reasons"]]
    return Fit(answer, [Reason(*(reason[key] for key in Reason._fields)) for reason in reasons])


def detect(name: str = "detected", *, config: _Layers = (), iree_release: str | None = None) -> str:
    """Returns TOML text with the profiles of this machine, named after `name`."""
    return _run("detect", f"--name={name}", config=config, iree_release=iree_release).decode()


def tune(
    model: Any,
    target: str,
    name: str,
    *,
    seconds: float = 600,
    run_arguments: Iterable[str] = (),
    config: _Layers = (),
    iree_release: str | None = None,
) -> str:
    """Returns a TOML profile `name`: `target` with the fastest settings found for `model`.

    `run_arguments` are those of `iree-run-module`, such as `--input=`.
    """
    arguments = [
        f"-t={target}",
        f"--name={name}",
        f"--time={seconds}",
        "--",
        *_to_list(run_arguments),
    ]
    return _run_with_model(
        "tune", model, *arguments, needs_file=True, config=config, iree_release=iree_release
    ).decode()
