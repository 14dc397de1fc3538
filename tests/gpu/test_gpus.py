"""`./dev test-gpu`: modules run on this machine's GPUs, and must give NumPy's results.

Without a GPU, they run on llvmpipe. A known failure of IREE's compiler is an expected failure,
since it produces no module. Any other failure to compile fails the test.
"""

import json
import random
import re

import pytest

from differential.chains import generate_chain
from gpu.machine import assert_correct_results, detect_profiles, list_gpus, run_halcfg
from gpu.products import SHAPES, TYPES, make_product
from support.tools import HALCFG, IREE_COMPILE, get_flags, run

PROFILES = """
[device]
cuda-fat.bundle = ["sm_60", "sm_75", "sm_80", "sm_90", "sm_120"]
[fleet.gpus]
devices = ["host", "t4", "a100", "rtx5090", "mali-g715", "rdna3", {detected}]
"""
# The runtime cannot choose among HIP GPUs.
BUNDLES = {"cuda": "cuda-fat", "vulkan": "vulkan-fat", "hip": "this-hip"}
# For each element type, a regular expression for the first error that IREE's compiler gives on it.
KNOWN_IREE_ERRORS = {
    "bf16": r"'spirv\.Bitcast' op mismatch in result type bitwidth",
    "f8E": r"cannot be converted to LLVM IR: .* for op: arith\.sitofp",
}
for_each_gpu = pytest.mark.parametrize("gpu", list_gpus(), ids=lambda gpu: gpu.driver)


def generate_program(seed, two_devices=False):
    return generate_chain(random.Random(seed), two_devices)


def is_known_iree_error(program, message):
    patterns = [
        pattern for element, pattern in KNOWN_IREE_ERRORS.items() if element in program.text
    ]
    return any(re.match(pattern, message) for pattern in patterns)


@pytest.fixture
def config(write_file):
    detected_names = ", ".join(f'"{gpu.profile}"' for gpu in list_gpus())
    files = [
        write_file(detect_profiles(), "this.toml"),
        write_file(PROFILES.format(detected=detected_names)),
    ]
    return [f"--config={file}" for file in files]


@pytest.fixture
def compile_program(tmp_path, config):
    def compile_for_specs(program, *specs):
        (source := tmp_path / "m.mlir").write_text(program.text)
        arguments = [source, *config, *(f"-t={spec}" for spec in specs), "-o", tmp_path / "m.vmfb"]
        result = run(HALCFG, "compile", *arguments, status=None)
        first_error = result.stderr.partition("error: ")[2].partition("\n")[0]
        if result.returncode == 1 and is_known_iree_error(program, first_error):
            pytest.xfail(f"{program.description}: {first_error[:160]}")
        assert result.returncode == 0, f"{program.description}: {result.stderr[:4000]}"
        return tmp_path / "m.vmfb"

    return compile_for_specs


def test_gpu_is_detected():
    assert list_gpus(), detect_profiles()


@for_each_gpu
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("element", "sum_element"), TYPES)
def test_products(compile_program, gpu, shape, element, sum_element):
    program = make_product(shape, element, sum_element)
    module = compile_program(program, gpu.profile)
    assert_correct_results(module, program, f"--device={gpu.driver}")


@for_each_gpu
@pytest.mark.parametrize("seed", range(40))
def test_generated_programs(compile_program, gpu, seed):
    program, spec = generate_program(seed), [gpu.profile, BUNDLES[gpu.driver]][seed % 2]
    assert_correct_results(compile_program(program, spec), program, f"--device={gpu.driver}")


@pytest.mark.parametrize(
    ("driver", "name"),
    [(gpu.driver, name) for gpu in list_gpus() for name in gpu.list_compatible_profiles()],
)
def test_each_profile_that_fits_runs(compile_program, driver, name):
    has_f16 = '"fp16"' in run_halcfg("show", name, "--format=toml")
    program = make_product("transposed", "f16" if has_f16 else "f32", "f32")
    assert_correct_results(compile_program(program, name), program, f"--device={driver}")


@for_each_gpu
def test_flags_work_with_stock_iree(tmp_path, config, gpu):
    program, module = make_product("square", "f32", "f32"), tmp_path / "m.vmfb"
    run(IREE_COMPILE, "-", *get_flags(gpu.profile, *config), "-o", module, stdin=program.text)
    assert_correct_results(module, program, *get_flags("--run", gpu.profile, *config))


@for_each_gpu
def test_select_runs_with_and_without_the_gpu(compile_program, gpu):
    program = make_product("transposed", "f32", "f32")
    module = compile_program(program, f"{gpu.profile},x86-64-fat")
    for driver in (gpu.driver, "local-task"):
        assert_correct_results(module, program, f"--device={driver}")


@for_each_gpu
@pytest.mark.parametrize("seed", range(6))
def test_two_devices_on_one_gpu(compile_program, gpu, seed):
    program = generate_program(seed, two_devices=True)
    module = compile_program(program, f"a={gpu.profile}", f"b={BUNDLES[gpu.driver]}")
    assert_correct_results(module, program, f"--device={gpu.driver}")


@for_each_gpu
def test_fleet_module_runs(tmp_path, config, gpu):
    program = make_product("transposed", "f32", "f32")
    (source := tmp_path / "m.mlir").write_text(program.text)
    run(HALCFG, "compile", source, *config, "-t=gpus", "-o", tmp_path / "out")
    entry = json.loads((tmp_path / "out/manifest.json").read_text())["devices"][gpu.profile]
    assert_correct_results(tmp_path / "out" / entry["file"], program, *entry["run_flags"])
