"""Tests `bundle`, `select` and `[machine]` on each route that needs no IREE."""

import itertools
import json

import pytest

from support.tools import HALCFG, HALCFG_OPT, run

MACHINES = """
[machine.trainer]
default = "host"
devices.host = "vmvx"
devices.gpu = { use = "mi300x", count = 2 }
links = [{ from = "gpu", to = "gpu", transparent_access = true }]
[machine.phone]
devices = { big = "cortex-a76", little = { use = "cortex-a55", ordinal = 1 } }
"""


@pytest.fixture
def write_bundle(write_file):
    def write_members(*members, kind="bundle"):
        return f"--config={write_file(f'device.d.{kind} = {list(members)}')}"

    return write_members


def list_variants(*arguments):
    return json.loads(run(HALCFG, "show", "--format=json", *arguments).stdout)["variants"]


def test_variant_order_ignores_member_order(write_bundle):
    best_first = ["znver4", "x86-64-v3", "x86-64", "vmvx"]
    for members in itertools.permutations(best_first):
        assert [
            variant["name"] for variant in list_variants("d", write_bundle(*members))
        ] == best_first


def test_x86_variant_disables_untestable_features(write_bundle):
    (variant,) = list_variants("d", write_bundle("znver3"))
    assert {"avx2", "fma", "sse4a"} <= set(variant["features"])
    assert {"bmi2", "vaes", "sha"} <= set(variant["left_out"])
    assert {f"-{name}" for name in variant["left_out"]} <= set(
        variant["executable"]["cpu_features"]
    )


def test_arm_variant_uses_the_generic_cpu(write_bundle):
    (variant,) = list_variants("d", write_bundle("cortex-a76"))
    assert variant["features"] == ["dotprod", "fullfp16", "lse"]
    assert {"rdm", "rcpc", "v8.2a"} <= set(variant["left_out"])
    assert variant["executable"]["cpu"] == "generic"
    assert "+rdm" not in variant["executable"]["cpu_features"]


def test_cuda_variants_are_ordered_by_capability_and_fit_their_range(write_file):
    path = write_file(
        '[device]\nd.bundle = ["sm_80", "sm_90", "exact"]\n'
        'exact = { extends = "sm_90", executable.gpu.arch = "sm_90a" }'
    )
    all_variants = list_variants("d", f"--config={path}")
    ranges = [
        (variant["capability"]["min"], variant["capability"]["max"]) for variant in all_variants
    ]
    assert ranges == [(90, 90), (90, None), (80, None)]
    memory = [
        variant["executable"]["gpu"]["wgp"]["max_workgroup_memory_bytes"]
        for variant in all_variants
    ]
    assert memory == [227 << 10, 99 << 10, 99 << 10]


def test_show_lists_variant_requirements(write_file):
    show_output = run(HALCFG, "show", "x86-64-fat").stdout
    assert "x86-64-v3: needs embedded-elf-x86_64, avx2, fma" in show_output
    assert "leaves out bmi" in show_output
    assert list_variants("x86-64-fat", f"--config={write_file(show_output)}") == list_variants(
        "x86-64-fat"
    )


@pytest.mark.parametrize(
    ("kind", "members", "hint"),
    [
        ("bundle", ["znver2", "znver3"], "both have the same load conditions"),
        ("bundle", ["rtx3070", "rtx3090"], "both have the same load conditions"),
        ("bundle", ["mi300x", "rx7900xtx"], "amdgpu-NAME"),
        ("bundle", ["vulkan-rtx3070", "vulkan-rtx3090"], "both have the same load conditions"),
        ("select", ["x86-64-v3", "x86-64"], "put them in a bundle"),
    ],
)
def test_indistinguishable_members_are_rejected(write_bundle, kind, members, hint):
    config = write_bundle(*members, kind=kind)
    assert hint in run(HALCFG, "check", config, status=1).stderr
    assert hint in run(HALCFG, "show", "d", config, status=1).stderr


def test_rejects_a_cpu_whose_features_are_unknown(write_file):
    path = write_file(
        '[device]\nd.bundle = ["new"]\n'
        'new = { extends = "x86-64", executable.cpu = { unchecked = "znver9" } }'
    )
    assert "features are unknown" in run(HALCFG, "check", path, status=1).stderr


def assign_devices(spec, *arguments, module="", status=0):
    pipeline = f"--iree-hal-device-assignment-pipeline=target-devices={spec}"
    return run(HALCFG_OPT, pipeline, *arguments, stdin=module, status=status)


@pytest.mark.parametrize("name", ["x86-64-fat", "phone"])
def test_only_compile_accepts_several_executables_of_a_format(write_file, name):
    config = f"--config={write_file(MACHINES)}"
    for result in [
        run(HALCFG, "flags", name, config, status=1),
        run(HALCFG, "show", name, config, "--format=mlir", status=1),
        assign_devices(name, config, status=1),
    ]:
        assert "only `halcfg compile`" in result.stderr


def test_pass_detects_conflicts_between_aliases():
    assert "put them in a bundle" in assign_devices('{"znver3,x86-64"}', status=1).stderr
    assert "its own code" in assign_devices("znver3,x86-64", status=1).stderr


def test_passes_accept_a_machine(write_file):
    config = f"--config={write_file(MACHINES)}", "--flags-file=/dev/null"
    module = assign_devices("trainer", *config).stdout
    assert "stream.affinity.default = #hal.device.affinity<@host>" in module
    assert "(@gpu_0 -> @gpu_1 = {transparent_access = true}), (@gpu_1 -> @gpu_0" in module
    assert "util.global private @gpu_1 = #device_target_hip_1_" in module
    assert "affinity<@gpu_1>" in assign_devices("trainer default-device=gpu_1", *config).stdout
    module_with_default = 'module attributes {hal.device.default = "gpu_0"} {}'
    assert (
        "affinity<@gpu_0>" in assign_devices("trainer", *config, module=module_with_default).stdout
    )


def test_flags_for_a_machine(write_file):
    config = f"--config={write_file(MACHINES)}"
    assert "no flag for the links" in run(HALCFG, "flags", "trainer", config, status=1).stderr
    run_flags = run(HALCFG, "flags", "--run", "trainer", config).stdout.split()
    assert run_flags == ["--device=local-task", "--device=hip", "--device=hip://1"]
    assert run(HALCFG, "flags", "--run", "phone", config).stdout == "--device=local-task\n" * 2


@pytest.mark.parametrize("kind", ["bundle", "select"])
def test_conflict_is_reported_at_the_combining_table(write_bundle, kind):
    config = write_bundle("znver2", "znver3", kind=kind)
    for command in (["check"], ["flags", "d"]):
        errors = run(HALCFG, *command, config, status=1).stderr
        assert "my.toml:1:8: error" in errors.splitlines()[0]
        assert '"znver2" is defined here' in errors
        assert '"znver3" is defined here' in errors


def test_vulkan_variant_drops_untestable_capabilities(write_bundle):
    best, last = list_variants("d", write_bundle("vulkan", "vulkan-rtx4090"))
    assert (best["subgroup_size"], last["name"]) == (32, "vulkan")
    assert best["limits"]["shader_float16"] == 1
    assert best["limits"]["max_compute_workgroup_invocations"] == 1024
    limits = best["executable"]["gpu"]["wgp"]
    assert (limits["max_workgroup_memory_bytes"], limits["mma"]) == (16384, [])


def test_risc_v_variants_are_ordered_by_vector_features(write_bundle):
    x60, x280, scalar = list_variants("d", write_bundle("rv64gc", "sifive-x280", "spacemit-x60"))
    assert x60["features"] == ["xsmtvdot", "zvl256b", "zvfh", "zvfhmin", "v"]
    assert "zvl512b" in x280["left_out"]
    assert x280["executable"]["native_vector_size"] == 64
    assert (scalar["features"], scalar["left_out"]) == ([], [])


@pytest.mark.parametrize("spec", ["x86-64-v3,vmvx", "vmvx,cortex-a76", "llvmpipe,x86-64"])
def test_only_compile_accepts_a_select_that_needs_a_device_query(spec):
    aliases = ", ".join(f'#hal.device.alias<"{name}">' for name in spec.split(","))
    module = f"module attributes {{hal.device.targets = [[{aliases}]]}} {{}}"
    for result in [
        run(HALCFG, "flags", spec, status=1),
        run(HALCFG, "expand", "-", "--flags-file=/dev/null", stdin=module, status=1),
        assign_devices(f'{{"{spec}"}}', "--flags-file=/dev/null", status=1),
    ]:
        assert "without testing whether the device supports it" in result.stderr
