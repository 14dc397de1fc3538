"""Checks which inputs `halcfg tune` runs, and which results it compares."""

import json
import sys
import tomllib

import numpy as np
import pytest

from support.tools import HALCFG, ROOT, run

pytestmark = pytest.mark.usefixtures("require_iree")

# It reports the marked candidate as faster, and runs `wrong.vmfb` in its place.
FAKE_RUNNER_SCRIPT = """#!{python}
import json, os, sys
is_marked = b"marked" in open(sys.argv[-1].split("=", 1)[1], "rb").read()
if "iree-run-module" in sys.argv[1]:
    os.execv(sys.argv[1], [*sys.argv[1:-1], "--module=wrong.vmfb" if is_marked else sys.argv[-1]])
print(json.dumps({{"benchmarks": [{{"run_type": "iteration", "real_time": 2 - is_marked}}]}}))
"""
TABLES = [
    f"tuning.{name}.try = []"
    for path in ROOT.glob("configs/advice/tuning-*")
    for name in tomllib.loads(path.read_text())["tuning"]
]


def format_function(input_type, body, result_type=None):
    """`body` computes `%r`, of type `!r`, from `%x` and `%y`, of type `!t`."""
    return f"""!t = {input_type}
    !r = {result_type or input_type}
    util.func public @main(%x: !t, %y: !t) -> !r {{
      {body}
      util.return %r : !r
    }}"""


@pytest.fixture
def tune_model(tmp_path, write_file):
    """Tunes `module` with one candidate, which computes `substitute`. Returns its verdict."""

    def tune(module, substitute, *arguments, status=0):
        if substitute:
            source = write_file(substitute, "wrong.mlir")
            run(HALCFG, "compile", source, "-t", "x86-64", "-o", tmp_path / "wrong.vmfb")
        runner = write_file(FAKE_RUNNER_SCRIPT.format(python=sys.executable), "runner")
        runner.chmod(0o755)
        config = write_file(
            "\n".join([*TABLES, "tuning.t.try = [{ executable.extra.marked = 1 }]"])
        )
        command = [HALCFG, "tune", write_file(module, "m.mlir"), "-t", "x86-64", "--name=fast"]
        command += ["--config", config, "--runner", runner, "--format=json", "--", *arguments]
        result = run(*command, cwd=tmp_path, status=status)
        return result.stderr if status else json.loads(result.stdout)["candidates"][1]["verdict"]

    return tune


ADD = format_function("tensor<64xf32>", "%r = arith.addf %x, %y : !t")
DOUBLE = format_function("tensor<64xf32>", "%r = arith.addf %x, %x : !t")


@pytest.mark.parametrize(
    "arguments",
    [
        ["--input=@ones.npy", "--input=+ones.npy"],
        ["--input=*ones.npy"],
        ["--input=64xf32=@ones.bin", "--input=64xf32=+ones.bin"],
        ["--input=64xf32=" + "1," * 64] * 2,
        ["--input=64xf32"] * 2,
        ["--input=64xf32=nan"] * 2,
        ["--flagfile=outer.flags"],
    ],
    ids=["npy", "all-npy", "binary", "list", "zeros", "nan", "flagfile"],
)
def test_uniform_inputs_are_varied(tune_model, tmp_path, arguments):
    with (tmp_path / "ones.npy").open("wb") as file:
        for _ in range(2):
            np.save(file, np.ones(64, np.float32))
    np.ones(128, np.float32).tofile(tmp_path / "ones.bin")
    (tmp_path / "outer.flags").write_text("# A comment\n --input = 64xf32=1\n--flagfile=in.flags")
    (tmp_path / "in.flags").write_text("--input=64xf32=" + " " * 200_000 + "1\n")
    assert tune_model(ADD, DOUBLE, *arguments).startswith("wrong: result 0")


@pytest.mark.parametrize(
    ("element", "correct_operation", "incorrect_operation"),
    [("i8", "maxui", "maxsi"), ("i64", "maxui", "maxsi"), ("f32", "maximumf", "maximumf")],
)
def test_inputs_have_both_signs(tune_model, element, correct_operation, incorrect_operation):
    """The two functions are equal on all the positive inputs that the user gives."""
    tensor = f"tensor<64x{element}>"
    first = "%a = math.absf %x : !t" if element == "f32" else "%a = arith.ori %x, %x : !t"
    module = format_function(tensor, f"%r = arith.{correct_operation} %x, %y : !t")
    substitute = format_function(tensor, f"{first}\n%r = arith.{incorrect_operation} %a, %y : !t")
    argument = f"--input=64x{element}=" + ",".join(map(str, range(1, 65)))
    assert tune_model(module, substitute, argument, argument).startswith("wrong: result 0")


def format_lookup(index):
    return f"""func.func @main(%table: tensor<8xf32>, %indices: tensor<64xi64>) -> tensor<64xf32> {{
      %empty = tensor.empty() : tensor<64xf32>
      %r = linalg.generic {{
        indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]
      }} outs(%empty : tensor<64xf32>) {{
      ^bb0(%unused: f32):
        %i = linalg.index 0 : index
        %first = arith.constant 0 : index
        %integer = tensor.extract %indices[{index}] : tensor<64xi64>
        %index = arith.index_cast %integer : i64 to index
        %value = tensor.extract %table[%index] : tensor<8xf32>
        linalg.yield %value : f32
      }} -> tensor<64xf32>
      return %r : tensor<64xf32>
    }}"""


@pytest.mark.parametrize(("index", "verdict"), [("%i", "chosen"), ("%first", "wrong")])
def test_indices_are_varied_within_their_bounds(tune_model, index, verdict):
    inputs = ["--input=8xf32=1", "--input=64xi64=7"]
    assert tune_model(format_lookup("%i"), format_lookup(index), *inputs).startswith(verdict)


def test_scalars_are_varied(tune_model):
    body = """%splat = flow.tensor.splat %x : !r
    %a = util.optimization_barrier %splat : !r
    %r = arith.{} %a, %a : !r"""
    module, substitute = (
        format_function("i32", body.format(name), "tensor<4xi32>") for name in ["addi", "muli"]
    )
    assert tune_model(module, substitute, "--input=0", "--input=0").startswith("wrong")


def format_scaling(element, conversion, factor):
    return format_function(
        "tensor<64xf32>",
        f"""%factor = arith.constant dense<{factor}> : !t
        %scaled = arith.mulf %x, %factor : !t
        %empty = tensor.empty() : !r
        %r = linalg.generic {{
          indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
          iterator_types = ["parallel"]
        }} ins(%scaled : !t) outs(%empty : !r) {{
        ^bb0(%a: f32, %unused: {element}):
          %converted = {conversion}
          linalg.yield %converted : {element}
        }} -> !r""",
        f"tensor<64x{element}>",
    )


@pytest.mark.parametrize(
    ("element", "conversion", "near_factor"),
    [
        ("complex<f32>", "complex.create %a, %a : complex<f32>", 1.00001),
        ("f8E4M3FN", "arith.truncf %a : f32 to f8E4M3FN", 1.02),
    ],
)
def test_complex_and_f8_results_have_a_tolerance(tune_model, element, conversion, near_factor):
    module, near, far = (
        format_scaling(element, conversion, factor) for factor in [1.0, near_factor, 2.0]
    )
    assert tune_model(module, near, *["--input=64xf32=1"] * 2) == "chosen"
    assert tune_model(module, far, *["--input=64xf32=1"] * 2).startswith("wrong")


@pytest.mark.parametrize(
    ("body", "result_type", "message"),
    [
        ("%r = hal.tensor.export %x : !t -> !r", "!hal.buffer", "result 0, of type hal.buffer"),
        ("%r = util.list.create : !r", "!util.list<i32>", "result 0, of type vm.list"),
        (
            "%nan = arith.constant dense<0x7FC00000> : !t\n%r = arith.addf %x, %nan : !t",
            None,
            "only NaN or infinity",
        ),
        (
            """%i = arith.constant 0 : index
            %a = tensor.extract %x[%i] : !t
            %b = tensor.extract %y[%i] : !t
            %is_equal = arith.cmpf oeq, %a, %b : f32
            cf.assert %is_equal, "x[0] must equal y[0]"
            %r = arith.addf %x, %y : !t""",
            None,
            "fails on random values",
        ),
    ],
    ids=["buffer", "list", "nan", "no-random-inputs"],
)
def test_incomparable_results_are_rejected(tune_model, body, result_type, message):
    module = format_function("tensor<64xf32>", body, result_type)
    assert message in tune_model(module, None, *["--input=64xf32=1"] * 2, status=1)


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [("--output=@a.npy", 2, "leave out --output"), ("--flagfile=f", 1, "nested more than")],
)
def test_invalid_flag_file_is_an_error(tune_model, tmp_path, text, status, message):
    (tmp_path / "f").write_text(text)
    assert message in tune_model(ADD, None, "--flagfile=f", status=status)
