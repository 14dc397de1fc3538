"""Tests `import` on files. test_command_lines.py covers flags."""

import json
import tomllib

import pytest

from support import vulkan
from support.targets import list_profiles, show_device
from support.tools import HALCFG, run


@pytest.fixture
def import_device(write_file):
    """A function that imports a text, and returns the resolved device."""

    def import_text(text, *arguments, name="new"):
        output = run(HALCFG, "import", "-", "--name=new", *arguments, stdin=text).stdout
        return show_device(name, "--config", str(write_file(output)))

    return import_text


def import_tables(text):
    return tomllib.loads(run(HALCFG, "import", "-", "--name=new", stdin=text).stdout)


def get_limits(device):
    return {key: value for key, value in device["executable"]["gpu"]["wgp"].items() if value != []}


@pytest.mark.parametrize("extensions", [False, True])
def test_vulkan_core_and_extension_structures_are_read(import_device, extensions):
    device = import_device(vulkan.make_report(extensions=extensions))
    assert device["description"] == "Example GPU"
    assert set(device["executable"]["gpu"]["features"]) == {"spirv:v1.6", "cap:Shader"}
    assert get_limits(device) == {
        "compute": ["fp32", "fp16", "int64", "int32", "int16", "int8"],
        "storage": ["b64", "b32", "b16", "b8"],
        "subgroup": ["shuffle", "arithmetic"],
        "dot": ["dp4xi8toi32"],
        "subgroup_size_choices": [32],
        "max_workgroup_sizes": [1024, 1024, 64],
        "max_thread_count_per_workgroup": 1024,
        "max_workgroup_memory_bytes": 49152,
        "max_workgroup_counts": [2147483647, 65535, 65535],
    }


@pytest.mark.parametrize(
    ("changes", "key", "expected"),
    [
        (
            {"shaderFloat16": False, "shaderInt64": None},
            "compute",
            ["fp32", "int32", "int16", "int8"],
        ),
        ({"storageBuffer8BitAccess": False}, "storage", ["b64", "b32", "b16"]),
        ({"shaderIntegerDotProduct": False}, "dot", None),
        ({"shaderIntegerDotProduct": None}, "dot", ["dp4xi8toi32"]),  # Vulkan 1.3 requires it.
        ({"subgroupSupportedOperations": ["VK_SUBGROUP_FEATURE_SHUFFLE_BIT"]}, "subgroup", None),
        ({"subgroupSize": 64, "maxSubgroupSize": 64}, "subgroup_size_choices", [64]),
        ({"subgroupSize": None}, "subgroup", None),
        ({"subgroupSize": 1}, "subgroup", None),
        ({"subgroupSupportedOperations": 0x5}, "subgroup", ["arithmetic"]),
        ({"subgroupSupportedStages": ["VK_SHADER_STAGE_FRAGMENT_BIT"]}, "subgroup", None),
        ({"vendorID": None}, "subgroup", None),
        ({"maxComputeSharedMemorySize": None}, "max_workgroup_memory_bytes", 16384),
        ({"cooperativeMatrix": False}, "mma", None),
        ({"cooperativeMatrix": True, "shaderFloat16": False}, "mma", None),
        ({"cooperativeMatrix": True, "deviceName": "Example GPU"}, "mma", None),
        (
            {"cooperativeMatrix": True, "subgroupSize": 64},
            "mma",
            ["WMMAR3_F32_16x16x16_F16", "WMMAR3_F16_16x16x16_F16"],
        ),
    ],
)
def test_known_product_is_limited_to_its_report(import_device, changes, key, expected):
    text = vulkan.make_report(**{"deviceName": "AMD Radeon RX 7900 XTX", **changes})
    assert get_limits(import_device(text)).get(key) == expected


@pytest.mark.parametrize(
    ("product", "parent"),
    [
        ("AMD Radeon RX 7900 XTX (RADV NAVI31)", "vulkan-rx7900xtx"),
        ("NVIDIA GeForce RTX 4070 Ti", "vulkan-sm_89"),
        ("NVIDIA GeForce RTX 5070", "vulkan-sm_120"),
        ("Adreno (TM) 740", "adreno-740"),
        ("Mali-G715", "valhall4"),
        ('Example "GPU"\n[device.x]', "vulkan-gpu"),
    ],
)
def test_nearest_profile_is_extended(product, parent):
    devices = import_tables(vulkan.make_report(deviceName=product))["device"]
    assert {name: table["extends"] for name, table in devices.items()} == {"new": parent}


def test_device_that_the_runtime_rejects_is_imported_with_a_warning():
    text = vulkan.make_report(version="1.2.0", synchronization2=False)
    result = run(HALCFG, "import", "-", "--name=new", stdin=text)
    assert "for lack of Vulkan 1.3, synchronization2" in result.stderr
    assert '"spirv:v1.5"' in result.stdout


def test_several_profiles(import_device):
    def make_capability(*names):
        return {"features": {"VkPhysicalDeviceFeatures": dict.fromkeys(names, True)}}

    text = json.dumps(
        {
            "capabilities": {
                "short": make_capability("shaderInt16"),
                "long": make_capability("shaderInt64"),
                "wide": make_capability("shaderInt64", "shaderFloat64"),
            },
            "profiles": {
                "VP_A": {"api-version": "1.3.0", "capabilities": ["short"], "optionals": ["wide"]},
                "VP_B": {
                    "api-version": "1.3.0",
                    "capabilities": [["long", "wide"]],
                    "profiles": ["VP_A", "VP_B"],
                },
            },
        }
    )
    assert get_limits(import_device(text))["compute"] == ["fp32", "int32", "int16"]
    assert get_limits(import_device(text, name="new-b"))["compute"] == [
        "fp32",
        "int64",
        "int32",
        "int16",
    ]
    assert get_limits(import_device(text, "--profile=VP_B")) == get_limits(
        import_device(text, name="new-b")
    )
    errors = run(HALCFG, "import", "-", "--name=x", "--profile=VP_C", stdin=text, status=1).stderr
    assert 'no profile "VP_C"' in errors


X86 = "sse3  1\nssse3  1\nsse4.1  1\nsse4.2  1\navx  1\nfma  1\navx2  1\navx512f  0\n"


@pytest.mark.parametrize(
    ("text", "parent", "features"),
    [
        (X86, "x86-64", ["+avx2", "+fma"]),
        (X86.replace("avx  1", "avx  0"), "x86-64", ["+sse4.2"]),
        ("fp-armv8 1\nlse 1\ndotprod 1\ni8mm 0\nsve 0\n", "aarch64", ["+dotprod", "+lse"]),
    ],
)
def test_cpuinfo(text, parent, features):
    assert import_tables(text)["device"]["new"] == {
        "extends": parent,
        "executable": {"cpu_features": features},
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [X86, vulkan.make_report()], ids=["cpuinfo", "vulkan"])
def test_files_from_windows(tmp_path, text, encoding):
    path = tmp_path / "saved.txt"
    path.write_text(text, encoding=encoding, newline="\r\n")
    assert tomllib.loads(run(HALCFG, "import", path, "--name=new").stdout) == import_tables(text)


@pytest.mark.parametrize("shard", range(4))
def test_every_shipped_device_round_trips(write_file, shard):
    names = [
        row["name"] for row in list_profiles() if row["kind"] not in ("bundle", "select", "machine")
    ]
    for name in names[shard::4]:
        target = run(HALCFG, "show", name).stdout
        resolved_toml = run(HALCFG, "show", name, "--format=toml").stdout
        assert run(HALCFG, "show", name, "--config", write_file(resolved_toml)).stdout == target, (
            name
        )
        imported_toml = run(HALCFG, "import", "-", "--name=new", stdin=target).stdout
        reimported = run(HALCFG, "show", "new", "--config", write_file(imported_toml)).stdout
        if name == "host":  # Its list names features that the architecture implies.
            assert (
                run(HALCFG, "diff", name, "new", "--config", write_file(imported_toml)).stdout == ""
            )
        else:
            assert reimported == target, name


MODULE = r"""
// #hal.device.target<"in a comment">
#x86 = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {
  cpu = "haswell", cpu_features = "-fma,-avx99", native_vector_size = 16 : index,
  target_triple = "x86_64-unknown-unknown-eabi-elf", novel = affine_map<(d0) -> (d0)>}>
#vm = #hal.executable.target<"vmvx", "vmvx-bytecode-fb">
#cpu = #hal.device.target<"local", {ordinal = 1 : index, label = "a\22b"}, [#x86, #vm]>
module attributes {stream.affinity.default = #hal.device.affinity<@second>,
                   s = "#hal.device.target<"} {
  util.global private @first = #cpu
  util.global private @second =
      #hal.device.select<[#hal.device.target<"local", [#vm]>]> : !hal.device
  "other.op"() : () -> ()
}
"""


def test_module_with_aliases_and_two_devices():
    file = import_tables(MODULE)
    devices = {"first": "new-first", "second": "new-second"}
    assert file["machine"] == {"new": {"default": "second", "devices": devices}}
    assert file["device"]["new-first"] == {
        "bundle": ["new-first-1", "new-first-2"],
        "config": {"label": 'a"b', "ordinal": {"mlir": "1 : index"}},
    }
    assert file["device"]["new-first-1"] == {
        "extends": "haswell",
        "executable": {
            "cpu_features": ["-fma"],
            "native_vector_size": 16,
            "extra": {"novel": {"mlir": "affine_map<(d0) -> (d0)>"}},
        },
    }
    assert file["device"]["new-second"] == {"select": ["new-second-1"]}


def test_other_spellings_of_the_same_module():
    wrapped = MODULE.replace(
        '#cpu = #hal.device.target<"local"', '#cpu = #hal<device.target<"local"'
    )
    wrapped = wrapped.replace("[#x86, #vm]>", "[#x86, #vm]>>")
    keyed = MODULE.replace('"other.op"()', '"other.op"() {a = #hal.executable.objects<{#vm = []}>}')
    typed = "#one = 1 : index" + MODULE.replace("ordinal = 1 : index", "ordinal = #one")
    assert (
        import_tables(wrapped)
        == import_tables(keyed)
        == import_tables(typed)
        == import_tables(MODULE)
    )


def test_unknown_names_are_imported_unchecked():
    target = run(HALCFG, "show", "x86-64").stdout.replace("+sse2", "+sse2,+avx99")
    executable = import_tables(target)["device"]["new"]["executable"]
    assert executable == {"cpu_features": [{"unchecked": "+avx99"}]}


VMVX = '#hal.executable.target<"vmvx", "vmvx-bytecode-fb", {a = %s}>'
EXPONENTIAL_ALIASES = "#a0 = 1\n" + "".join(
    f"#a{i + 1} = [#a{i}, #a{i}, #a{i}, #a{i}]\n" for i in range(14)
)
INVALID_INPUTS = {
    "nothing to import": "",
    ":2:1: error: expected a CPU feature": "avx 1\navx2 maybe\n",
    "not the features of a known architecture": "apples 1\n",
    "not text": "a\0b",
    ":2:7: error: invalid JSON": '{\n "a": ?}',
    "nest more than": "[" * 100_000,
    "not a Vulkan profile": '{"a": 1}',
    "only Vulkan 1.0": vulkan.make_report(version="1.0.0"),
    'needs an "api-version"': vulkan.make_report(version="new"),
    "no compute queue": vulkan.make_report(queueFlags=["VK_QUEUE_GRAPHICS_BIT"]),
    "must be three whole numbers": vulkan.make_report(maxComputeWorkGroupSize=[1, 2]),
    "must be a whole number": vulkan.make_report(subgroupSize=-1),
    "must be at least 1024": vulkan.make_report(maxComputeSharedMemorySize=0),
    "does not define the capability": vulkan.make_report().replace('"device": {', '"other": {'),
    "found no #hal.device.target": 'module { x = #hal.device.alias<"a"> }',
    ':1:24: error: unknown backend "vmxv"': '#hal.executable.target<"vmxv", "f">',
    "has no executable": '#hal.device.target<"local">',
    "holds only targets": "#hal.device.select<[#hal.device.ordinal<0>]>",
    "does not end": '#hal.device.target<"local',
    'expected "]"': VMVX % "[1",
    "too deeply nested": VMVX % ("[" * 100_000),
    "nested or too large": EXPONENTIAL_ALIASES + VMVX % "#a14",
    "deeply nested or": "#a = #a\n" + VMVX % "#a",
}


@pytest.mark.parametrize("message", INVALID_INPUTS)
def test_invalid_input_is_rejected(message):
    result = run(HALCFG, "import", "-", "--name=new", stdin=INVALID_INPUTS[message], status=1)
    assert message in result.stderr
    assert result.stdout == ""


def test_missing_file_is_an_error():
    assert "cannot read" in run(HALCFG, "import", "nowhere", "--name=new", status=1).stderr


A, B = (f'#hal.device.target<"local", [{VMVX % value}]> : !hal.device' for value in (1, 2))


@pytest.mark.parametrize(
    ("text", "default", "names"),
    [
        (
            f'"util.global"() <{{initial_value = {A}, sym_name = "a", type = !hal.device}}>\n'
            f'"util.global"() <{{initial_value = {B}, sym_name = "b", type = !hal.device}}>\n'
            "{stream.affinity.default = #hal.device.affinity<@b>}",
            "b",
            ["a", "b"],
        ),
        (
            f"{{hal.device.targets = [{A}, {B}], hal.device.default = 1 : index}}",
            "__device_1",
            ["__device_0", "__device_1"],
        ),
        (
            f"#on = #hal.device.promise<@b>\n#t = {A}\n#u = #t\n"
            f"{{hal.device.targets = {{a = [#u, {B}], b = #u}}, stream.affinity.default = #on}}",
            "b",
            ["a", "b"],
        ),
        (
            f'util.global @a {{mark}} = {A}\nutil.global @"b-1" = {B}\n'
            '{hal.device.default = "b-1"}',
            "b_1",
            ["a", "b_1"],
        ),
        (
            "".join(f"#t{i} = {A}\nutil.global @d{i} = #t{i}\n" for i in range(256)),
            "d0",
            [f"d{i}" for i in range(256)],
        ),
    ],
    ids=["generic", "position", "aliases", "quoted", "most"],
)
def test_machine_has_the_modules_names_and_default(text, default, names):
    machine = import_tables(text)["machine"]["new"]
    assert (machine["default"], list(machine["devices"])) == (default, names)


def test_device_without_a_target_gives_a_warning():
    text = f"util.global @a = {A}\nutil.global @b = #hal.device.fallback<@a> : !hal.device"
    result = run(HALCFG, "import", "-", "--name=new", stdin=text)
    assert 'the device "b" is a #hal.device.fallback' in result.stderr
    assert list(tomllib.loads(result.stdout)["device"]) == ["new"]


@pytest.mark.parametrize("value", ["4 :\n index", "4\n : index"])
def test_value_keeps_its_type_over_a_line_break(value):
    for text in (VMVX % value, f"#n = {value}\n{VMVX % '#n'}"):
        attribute = import_tables(text)["device"]["new"]["executable"]["extra"]["a"]["mlir"]
        assert attribute.split() == ["4", ":", "index"]


def test_rejects_a_huge_file_by_its_size(tmp_path):
    with (tmp_path / "huge").open("w") as file:
        file.truncate((1 << 30) + 1)
    errors = run(HALCFG, "import", tmp_path / "huge", "--name=new", status=1).stderr
    assert "larger than 1024 MiB" in errors


def test_empty_dictionary_is_kept():
    text = f'#hal.device.target<"local", {{b = {{}}, c = {{d = {{}}}}}}, [{VMVX % "{}"}]>'
    device = import_tables(text)["device"]["new"]
    assert device["config"] == {"b": {}, "c": {"d": {}}}
    assert device["executable"]["extra"] == {"a": {}}


def test_one_profile_of_vulkan_1_0_does_not_fail_its_file():
    file = json.loads(vulkan.make_report())
    [original] = file["profiles"].values()
    file["profiles"]["VP_OLD"] = original | {"api-version": "1.0.68"}
    result = run(HALCFG, "import", "-", "--name=new", stdin=json.dumps(file))
    assert "VP_OLD is left out" in result.stderr
    assert list(tomllib.loads(result.stdout)["device"]) == ["new"]


def test_targets_in_the_style_of_iree_samples():
    gpus = ", ".join(
        f'#hal.executable.target<"cuda", "cuda-nvptx-fb", {{target_arch = "{name}"}}>'
        for name in ["sm_52", "sm_80"]
    )
    assert import_tables(f'#hal.device.target<"cuda", [{gpus}]>')["device"]["new"] == {
        "extends": "sm_80"
    }
    keys = 'data_layout = "e-m:e-n8:16:32:64-S128", target_triple = "aarch64-none-elf"'
    cpu = f'#hal.executable.target<"llvm-cpu", "embedded-elf-arm_64", {{{keys}}}>'
    assert import_tables(cpu)["device"]["new"] == {"extends": "aarch64"}
