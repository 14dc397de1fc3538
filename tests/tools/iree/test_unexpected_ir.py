"""If IREE's intermediate form changes, `compile` fails instead of miscompiling."""

import shlex

import pytest

from support.modules import PRODUCT, SUM
from support.tools import IREE_COMPILE

pytestmark = pytest.mark.usefixtures("require_iree")

FAT, TILED = ["-t=x86-64-fat"], ["-t=x86-64-fat", "--", "--iree-opt-data-tiling"]


@pytest.fixture
def write_renaming_compiler(tmp_path):
    """A function that writes an iree-compile wrapper, whose intermediate IR has `new` for `old`."""

    def write_wrapper(old, new):
        program = tmp_path / "iree-compile"
        program.write_text(f"""#!/bin/bash
for word; do
  [[ $last == -o ]] && output=$word
  [[ $word == *.* || $word == /* ]] && [[ -f $word && $last != -o ]] &&
    sed -i 's/{new}/{old}/g' "$word"
  last=$word
done
{shlex.quote(str(IREE_COMPILE))} "$@" || exit
[[ $* != *--compile-to=* ]] || sed -i 's/{old}/{new}/g' "$output"
""")
        program.chmod(0o755)
        return f"--iree-compile={program}"

    return write_wrapper


def test_renaming_wrapper_changes_nothing_else(compile_module, write_renaming_compiler):
    assert (
        compile_module(PRODUCT, write_renaming_compiler("util.return", "util.leave"), *TILED)
        .stat()
        .st_size
        > 0
    )


@pytest.mark.parametrize(
    ("old", "arguments"),
    [
        ("hal.executable.binary", FAT),
        ("hal.executable.create", FAT),
        ("hal.device.query", FAT),
        ("hal.executable.format", FAT),
        ("hal.devices.get", FAT),
        ("util.global.load", FAT),
        ("executable_target", FAT),
        (" format", FAT),
        ("hal.executable.variant", TILED),
        ('"hal.executable', TILED),
        ("hal.interface.binding.subspan", TILED),
        ("iree_encoding.layout", TILED),
        ("hal.executable.binary", ["-t=llvmpipe"]),
        ("hal.device.query", ["-t=llvmpipe"]),
        ("hal.executable.variant", ["-t=vulkan"]),
        ("hal.interface.binding.subspan", ["-t=vulkan"]),
        ("ext.dispatch.tensor", ["-t=vulkan"]),
    ],
)
def test_renamed_ir_name_is_rejected(
    compile_module, write_renaming_compiler, tmp_path, old, arguments
):
    text = SUM if "-t=llvmpipe" in arguments else PRODUCT
    errors = compile_module(text, write_renaming_compiler(old, old + "_2"), *arguments, status=1)
    assert "intermediate form is not as halcfg expects" in errors
    assert not (tmp_path / "m.vmfb").exists()
