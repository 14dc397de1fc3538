"""Tests `compile`, `show` and `fits` on fleets."""

import hashlib
import json
import shlex

import pytest

from support.modules import PRODUCT, format_matmul, run_on_llvmpipe
from support.qemu import run_module
from support.targets import FLEET_DEVICES
from support.tools import HALCFG, IREE_COMPILE, get_flags, run

pytestmark = pytest.mark.usefixtures("require_iree")

RUN_AND_VERIFY_FLAGS = ["--function=main", "--input=64x64xf32=1", "--expected_output=64x64xf32=64"]


@pytest.fixture
def write_fleet(write_file):
    """A function that writes the fleet `f`, and returns the arguments that load it."""
    return lambda names, extra_toml="": [
        "--config",
        write_file(f"fleet.f.devices = {json.dumps(names)}\n{extra_toml}"),
    ]


@pytest.fixture
def compile_fleet(tmp_path):
    def compile_text(config, *arguments, text=PRODUCT, status=0, output_directory="out"):
        (tmp_path / "m.mlir").write_text(text)
        command = [
            HALCFG,
            "compile",
            "m.mlir",
            "-v",
            "-t",
            "f",
            "-o",
            output_directory,
            *config,
            *arguments,
        ]
        return run(*command, cwd=tmp_path, status=status).stderr

    return compile_text


def show_fleet(config):
    return json.loads(run(HALCFG, "show", "f", "--format=json", *config).stdout)


def list_device_groups(config):
    return sorted(file["devices"] for file in show_fleet(config)["files"].values())


def read_directory(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_twelve_devices_need_five_modules(write_fleet, compile_fleet, tmp_path):
    config, output_directory = write_fleet(FLEET_DEVICES), tmp_path / "out"
    compile_fleet(config)
    manifest = json.loads((output_directory / "manifest.json").read_text())
    assert sorted(manifest["files"]) == [
        f"{name}.vmfb" for name in ["cpu", "cuda", "mi300x", "rx7900xtx", "vulkan"]
    ]
    assert manifest["files"]["cuda.vmfb"]["run_flags"] == ["--device=cuda"]
    assert manifest["files"]["cuda.vmfb"]["iree"].startswith("3.14")
    assert manifest["devices"]["znver3"]["variant"] == "znver2+znver3"
    for name in FLEET_DEVICES:
        entry = manifest["devices"][name]
        assert (
            hashlib.sha256((output_directory / entry["file"]).read_bytes()).hexdigest()
            == entry["sha256"]
        )
        result = json.loads(
            run(HALCFG, "fits", output_directory / entry["file"], name, "--format=json").stdout
        )
        assert [selection["variant"] for selection in result["picks"]] in ([], [entry["variant"]])

    for arch, cpu in [
        ("x86_64", "EPYC-Rome"),
        ("aarch64", "cortex-a72"),
        ("aarch64", "neoverse-n1"),
    ]:
        assert (
            "SUCCESS"
            in run_module(output_directory / "cpu.vmfb", arch, cpu, *RUN_AND_VERIFY_FLAGS).stdout
        )
    assert (
        "SUCCESS"
        in run_on_llvmpipe(output_directory / "vulkan.vmfb", 16, *RUN_AND_VERIFY_FLAGS).stdout
    )

    rows = run(
        HALCFG, "fits", output_directory / "cpu.vmfb", "f", *config, status=1
    ).stdout.splitlines()
    assert [row.split(":")[0] for row in rows if row[0] != " "] == ["yes"] * 6 + ["no"] * 6
    compile_fleet(config, output_directory="again")
    assert read_directory(output_directory) == read_directory(tmp_path / "again")


def test_show_lists_dropped_features(write_fleet):
    show_output = run(HALCFG, "show", "f", *write_fleet(FLEET_DEVICES)).stdout
    assert show_output.startswith("f: 5 modules for 12 devices")
    assert "  znver3 runs znver2+znver3\n" in show_output
    devices = show_fleet(write_fleet(FLEET_DEVICES))["devices"]
    assert any("vaes" in dropped_feature for dropped_feature in devices["znver3"]["loses"])
    assert devices["mi300x"]["loses"] == []


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            ["znver3", "tuned", "haswell", "tuned-too"],
            [["tuned", "tuned-too"], ["znver3", "haswell"]],
        ),
        (["mi300x", "rx7900xtx", "mi300a"], [["mi300x", "mi300a"], ["rx7900xtx"]]),
        (["amdgpu-mi300x", "amdgpu-rx7900xtx"], [["amdgpu-mi300x", "amdgpu-rx7900xtx"]]),
        (
            ["x86-64-fat", "graviton2", "x86-64-v3", "box"],
            [["box"], ["x86-64-fat", "graviton2", "x86-64-v3"]],
        ),
        (["linux", "android"], [["android"], ["linux"]]),
        (["vmvx-inline", "vmvx", "vmvx"], [["vmvx"], ["vmvx-inline"]]),
    ],
)
def test_compatible_devices_share_a_module(write_fleet, compile_fleet, names, expected):
    config = write_fleet(
        names,
        """
        device.tuned = { extends = "znver4", options.opt-data-tiling = true }
        device.tuned-too = { extends = "haswell", options.opt-data-tiling = true }
        machine.box.devices = { cpu = "znver3", gpu = "a100" }
        device.linux.extends = "cortex-a76"
        device.linux.executable = { link_embedded = false, target_triple = "aarch64-linux-gnu" }
        device.android.extends = "cortex-a53"
        device.android.executable.link_embedded = false
        device.android.executable.target_triple = "aarch64-linux-android"
        """,
    )
    assert list_device_groups(config) == expected
    if "android" not in names:
        assert compile_fleet(config).count(": built") == len(expected)


def test_each_of_many_distinct_members_gets_its_own_variant(write_fleet):
    features = ["lse", "fullfp16", "dotprod", "bf16", "i8mm"]
    names = [f"cpu{mask}" for mask in range(2 ** len(features))]
    profiles = [
        f'device.{name}.extends = "cortex-a53"\ndevice.{name}.executable.cpu_features = '
        + json.dumps([f"{'-+'[mask >> bit & 1]}{feature}" for bit, feature in enumerate(features)])
        for mask, name in enumerate(names)
    ]
    devices = show_fleet(write_fleet(names, "\n".join(profiles)))["devices"]
    assert {name: (entry["file"], entry["variant"]) for name, entry in devices.items()} == {
        name: ("cpu.vmfb", name) for name in names
    }


def test_second_run_rebuilds_only_what_changed(write_fleet, compile_fleet, tmp_path):
    output_directory = tmp_path / "out"
    custom_profile = 'device.mine = { extends = "a100" }'
    compile_fleet(write_fleet(["vmvx", "mine", "vulkan"], custom_profile), "--depfile=out.d")
    (output_directory / "notes.txt").write_text("mine")
    assert (tmp_path / "out.d").read_text().startswith("out/manifest.json: \\\n  m.mlir")
    before = read_directory(output_directory)
    assert (
        compile_fleet(write_fleet(["vmvx", "mine", "vulkan"], custom_profile)).count("up to date")
        == 3
    )
    assert read_directory(output_directory) == before

    changed = write_fleet(["vmvx", "mine"], custom_profile.replace("a100", "h100"))
    progress = compile_fleet(changed)
    assert "vmvx.vmfb: up to date" in progress and "mine.vmfb: built" in progress
    assert sorted(read_directory(output_directory)) == [
        "manifest.json",
        "mine.vmfb",
        "notes.txt",
        "vmvx.vmfb",
    ]
    (output_directory / "vmvx.vmfb").unlink()
    assert "vmvx.vmfb: built" in compile_fleet(changed)
    assert compile_fleet(changed, text=PRODUCT + "\n").count("built") == 2
    assert (
        compile_fleet(changed, "--", "--iree-opt-level=O1", text=PRODUCT + "\n").count("built") == 2
    )


def test_failure_names_its_devices_and_changes_nothing(write_fleet, compile_fleet, tmp_path):
    config = write_fleet(["znver3", "graviton2", "mali-g715", "mali-g710"])
    unsupported_model = format_matmul("i64", "i64")
    assert "cannot build vulkan.vmfb, for mali-g715, mali-g710" in compile_fleet(
        config, text=unsupported_model, status=1
    )
    assert not (tmp_path / "out").exists()
    compile_fleet(config)
    before = read_directory(tmp_path / "out")
    assert "hint:" in compile_fleet(config, text=unsupported_model, status=1)
    assert read_directory(tmp_path / "out") == before


def test_member_without_a_variant_is_an_error(write_fleet, compile_fleet):
    errors = compile_fleet(
        write_fleet(["vulkan", "mali-g715"]), text=format_matmul("f16", "f16"), status=1
    )
    assert 'no code that runs on "vulkan"' in errors


@pytest.mark.parametrize("name", ["manifest.json", "vmvx.vmfb"])
def test_unrelated_file_is_never_replaced(write_fleet, compile_fleet, write_file, tmp_path, name):
    write_file('{"name": "my app"}', f"out/{name}")
    assert "will not replace it" in compile_fleet(write_fleet(["vmvx"]), status=1)
    assert read_directory(tmp_path / "out") == {name: b'{"name": "my app"}'}


def test_manifest_paths_cannot_escape_the_directory(write_fleet, compile_fleet, write_file):
    other = write_file("keep", "other.vmfb")
    entry = {"sha256": hashlib.sha256(b"keep").hexdigest()}
    write_file(json.dumps({"fleet": "f", "files": {"../other.vmfb": entry}}), "out/manifest.json")
    compile_fleet(write_fleet(["vmvx"]))
    assert other.exists()


def test_interrupt_leaves_no_output(write_fleet, compile_fleet, write_file, tmp_path):
    script = (
        f'#!/bin/bash\n[[ $1 == --version ]] && exec {IREE_COMPILE} "$@"\nkill -INT $PPID; sleep 60'
    )
    write_file(script, "compiler").chmod(0o755)
    compile_fleet(write_fleet(["vmvx", "a100", "vulkan"]), "--iree-compile=./compiler", status=-2)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["znver33"], 'did you mean "znver3"?'),
        ([], "needs at least one value"),
        (["f"], '"f" is a fleet, not a device'),
        (["static"], "cannot hold a static build"),
    ],
)
def test_error_is_located(write_fleet, names, message):
    static = """[device.static]
        extends = "x86-64"
        executable = { format = "static", static_library_output = "a.o" }"""
    errors = run(HALCFG, "check", write_fleet(names, static)[1], status=1).stderr
    assert "my.toml:1:" in errors and message in errors


def test_usage_errors(write_fleet, compile_fleet, compile_module):
    assert "must name a directory" in compile_fleet(
        write_fleet(["vmvx"]), output_directory="m.mlir", status=2
    )
    assert "is a fleet" in run(HALCFG, "flags", "f", *write_fleet(["vmvx"]), status=1).stderr
    assert "fleet" in run(HALCFG, "list", "f", *write_fleet(["vmvx"])).stdout
    for pair in [("raspberry-pi-4", "x86-64-v3"), ("znver3", "a100")]:
        assert "[fleet] or a bundle" in compile_module(
            PRODUCT, "-t", pair[0], "-t", pair[1], status=1
        )


def test_directory_holds_one_fleet(write_fleet, compile_fleet, tmp_path):
    config = write_fleet(["x86-64"], 'fleet.other.devices = ["a100"]')
    compile_fleet(config)
    before = read_directory(tmp_path / "out")
    command = [HALCFG, "compile", "m.mlir", "-t", "other", "-o", "out", *config]
    assert 'contains the fleet "f"' in run(*command, cwd=tmp_path, status=1).stderr
    assert read_directory(tmp_path / "out") == before


def test_argument_that_names_a_directory_is_never_up_to_date(write_fleet, compile_fleet, tmp_path):
    (tmp_path / "src").mkdir()
    flag = "--iree-hal-substitute-executable-sources-from=src"
    compile_fleet(write_fleet(["x86-64"]), "--", flag)
    assert "up to date" not in compile_fleet(write_fleet(["x86-64"]), "--", flag)
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    assert [file["arguments"] for file in manifest["files"].values()] == [[flag]]


def test_shared_variant_keeps_the_lower_stack_limit(write_fleet, compile_fleet, tmp_path):
    extra_toml = "\n".join(
        f'device.{name} = {{ extends = "{cpu}", executable.max_stack_allocation_size = {size} }}'
        for name, cpu, size in [("a", "znver2", 131072), ("b", "znver3", 65536)]
    )
    compile_fleet(write_fleet(["a", "b"], extra_toml))
    [module] = (tmp_path / "out").glob("*.vmfb")
    assert "stack_allocation_size = 65536" in run(HALCFG, "import", module, "--name=x").stdout


def test_manifest_lists_only_variants_that_were_built(write_fleet, compile_fleet, tmp_path):
    compile_fleet(write_fleet(["vulkan-fat"]), text=format_matmul("i8", "i32"))
    member = json.loads((tmp_path / "out/manifest.json").read_text())["devices"]["vulkan-fat"]
    show_output = run(HALCFG, "show", tmp_path / "out" / member["file"]).stdout
    assert all(variant in show_output for variant in member["variant"].split(", "))


def test_dry_run_prints_what_verbose_runs_and_writes_nothing(write_fleet, compile_fleet, tmp_path):
    config = write_fleet(["x86-64", "a100"])
    assert compile_fleet(config).count("iree-compile m.mlir -o ") == 2
    for target, count in [("f", 2), ("x86-64", 1)]:
        command = [HALCFG, "compile", "m.mlir", "-t", target, "-o", "new", "--dry-run", *config]
        commands = [shlex.split(line) for line in run(*command, cwd=tmp_path).stdout.splitlines()]
        assert len(commands) == count
        assert any(get_flags("x86-64")[0] in command for command in commands)
        assert not (tmp_path / "new").exists()
