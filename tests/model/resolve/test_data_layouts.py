"""IREE compiles with each data layout that `check` accepts."""

import pytest

from support.modules import TWO_KERNELS
from support.tools import HALCFG, IREE_RUN_MODULE, run

pytestmark = pytest.mark.usefixtures("require_iree")

INVALID = """e-i64:63 e-i64:0 e-i64 e-i64: e-i0:8 e-i8:16 e-i32:64 e-f32:64 e-i64:64:32
e-v128:24 e-v128:65536 e-i99999999999999999999:8 e-a:3 e-a8:64 e-p:64 e-p:64:63 e-p:64:64:64:128
e-p:64:64:64:32 e-p0:32:32 e-p:64:64-p:32:32 e-p1:0:64 e-m:z e-m:ee e-n0 e-n:8 e-ni:0 e-ni1 e-Fi3
e-A1 e-P1 e-G1:1 e--i64:64 e-i64:64- e-E e-i64:64:64:64"""
VALID = ["e-i64:64", "e-p:64:64:64:64-i1:8:32-f80:128-v96:128-a:0:64", "e-p0:64:64-ni:1:2-Fn8-A0"]


def format_profile(name, layout):
    return f'device.{name} = {{ extends = "x86-64", executable.data_layout = "{layout}" }}\n'


@pytest.mark.parametrize("layout", [*INVALID.split(), "e- i64:64"])
def test_invalid_layout_is_an_error(write_file, layout):
    errors = run(HALCFG, "check", write_file(format_profile("d", layout)), status=1).stderr
    assert "invalid data layout for x86_64" in errors


@pytest.mark.parametrize("layout", VALID)
def test_valid_layout_gives_correct_code(compile_module, write_file, layout):
    module = compile_module(
        TWO_KERNELS, "-t=d", "--config", write_file(format_profile("d", layout))
    )
    result = run(IREE_RUN_MODULE, f"--module={module}", "--input=4xf32=1 2 3 4")
    assert "2 8 18 32" in result.stdout
