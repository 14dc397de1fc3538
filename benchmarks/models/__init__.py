"""Pretrained models for the benchmarks. The scripts here run in an environment of their own."""

import sys
from pathlib import Path

from support.tools import run

SCRIPT_DIRECTORY = Path(__file__).parent
VENV_DIRECTORY = Path(sys.prefix) / "models"
PYTHON = VENV_DIRECTORY / "bin/python"


def install_packages() -> None:
    """Creates the virtual environment of `PYTHON`."""
    run(sys.executable, "-m", "venv", VENV_DIRECTORY)
    run(PYTHON, "-m", "pip", "install", "--no-compile", "-r", SCRIPT_DIRECTORY / "requirements.txt")


def export_model(name: str) -> Path:
    """Exports the model `name` unless an earlier run has, and returns its directory."""
    directory = VENV_DIRECTORY / "exported" / name
    if not (directory / "model.mlir").exists():
        install_packages()
        directory.mkdir(parents=True, exist_ok=True)
        run(PYTHON, SCRIPT_DIRECTORY / "export.py", name, directory)
    return directory


def get_run_arguments(directory: Path, thread_count: int) -> list[str]:
    return [
        "--device=local-sync" if thread_count == 1 else "--device=local-task",
        "--function=" + ("torch_jit" if directory.name == "minilm" else "main"),
        *(f"--input=@{path}" for path in sorted(directory.glob("input*.npy"))),
        *(f"--parameters=model={path}" for path in directory.glob("*.irpa")),
    ]
