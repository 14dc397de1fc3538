import signal

import pytest

from support.tools import HALCFG, IREE_COMPILE, IREE_RUN_MODULE, run

# A shell's background job ignores SIGINT, and programs that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def require_iree():
    """Fails unless stock IREE is installed. A test that needs IREE is never skipped."""
    for program in (IREE_COMPILE, IREE_RUN_MODULE):
        assert program.exists(), f"{program} is missing; `./dev test` installs IREE"


@pytest.fixture
def write_file(tmp_path):
    """A function that writes `text` to the file `name` in `tmp_path`, and returns the path."""

    def write_text(text, name="my.toml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    return write_text


@pytest.fixture
def compile_module(tmp_path, require_iree):
    """A function that runs `halcfg compile` on `text`, and expects the exit `status`.

    It returns the module's path if `status` is 0, and the standard error otherwise.
    """

    def compile_text(text, *arguments, status=0):
        (tmp_path / "m.mlir").write_bytes(text.encode())
        command = [HALCFG, "compile", "m.mlir", "-o", "m.vmfb", *arguments]
        result = run(*command, cwd=tmp_path, status=status)
        return result.stderr if status else tmp_path / "m.vmfb"

    return compile_text
