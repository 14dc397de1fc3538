"""No profile can make IREE run a program, or write outside the working directory."""

import json
import re
import tomllib

import pytest

from support.tools import HALCFG, ROOT, run

FLAGS = tomllib.loads((ROOT / "configs/options/iree-compile.toml").read_text())
ALLOWED = {name: entry for name, entry in FLAGS.items() if "type" in entry}
DEVICE = '[device.x]\nextends = "znver3"\n'
CUSTOM_BACKEND = """
[device.x]
id = "local"
executable = { backend = "llvm-cpu", format = "static", a = "/tmp/a.o" }
[backend.llvm-cpu]
devices = ["local"]
"""


def expect_error(path, *arguments):
    result = run(HALCFG, "flags", "x", "--config", path, *arguments, status=1)
    assert result.stdout == ""
    return result.stderr


def test_every_flag_has_been_reviewed():
    runtime = tomllib.loads((ROOT / "configs/options/iree-run-module.toml").read_text())
    assert [
        name for name, entry in (FLAGS | runtime).items() if "nobody" in entry.get("withheld", "")
    ] == []
    assert [name for name, entry in ALLOWED.items() if not entry.get("description")] == []


def test_no_allowed_flag_name_suggests_a_path_or_a_program():
    unsafe_pattern = (
        r"dump|(path|dir|file|filename|from|to|with|library|export)$|substitute|ptxas|load-plugin"
    )
    assert [
        name
        for name, entry in ALLOWED.items()
        if re.search(unsafe_pattern, name) and "reads" not in entry
    ] == ["scheduling-dump-statistics-format"]


def test_each_withheld_flag_is_rejected(write_file):
    withheld = [name for name, entry in FLAGS.items() if "withheld" in entry]
    errors = expect_error(
        write_file(DEVICE + "".join(f'options.{name} = "a"\n' for name in withheld))
    )
    assert sorted(re.findall(r"a profile cannot hold options\.([\w-]+)", errors)) == sorted(
        withheld
    )
    assert {"load-plugin", "llvmcpu-embedded-linker-path", "hal-preprocess-executables-with"} < set(
        withheld
    )


def test_backend_cannot_declare_an_iree_flag(write_file):
    names = [*FLAGS, "hal-newer-than-halcfg", "load-plugin=a.so --x"]
    lines = "".join(f'options."{name}".type = "string"\n' for name in names)
    errors = expect_error(write_file(f'{DEVICE}[backend.npu]\ndevices = ["npu"]\n{lines}'))
    assert sorted(re.findall(r"cannot declare the flag --iree-(.*)", errors)) == sorted(names)


@pytest.mark.parametrize("value", ["/bin/sh", "..", "a b", "a;b", "$HOME", "a\nb"])
@pytest.mark.parametrize("option", ["input-type", "acme-tool"])
def test_free_form_value_is_never_a_path(write_file, option, value):
    backend = 'backend.npu = { devices = ["npu"], options.acme-tool.type = "string" }\n'
    text = f"{backend}{DEVICE}options.{option} = {json.dumps(value)}"
    assert "takes only letters" in expect_error(write_file(text))


@pytest.mark.parametrize(
    "passes",
    [
        "hal.executable(iree-hal-preprocess-executables-with-tool{command=sh})",
        "iree-util-dump-module{path=a}",
        "iree-hal-transformation-pipeline",
        "snapshot-op-locations",
        "inline{default-pipeline=snapshot-op-locations}",
        "iree-preprocessing-transform-interpreter{transform-spec-path=spec.mlir}",
        "canonicalize{top-down=1}, iree-io-export-parameters{path=a}",
        "canonicalize{top-down='},iree-util-dump-module{path=a'}",
        "iree-util-dump-module()",
    ],
)
def test_pipeline_only_rewrites_the_model(write_file, passes):
    line = f'options.preprocessing-pass-pipeline = "builtin.module({passes})"'
    assert "my.toml:3:" in expect_error(write_file(DEVICE + line))


def test_rule_cannot_inject_a_pass(write_file):
    text = """
    [backend.llvm-cpu]
    extends = "llvm-cpu"
    keys.a = { type = "string", default = "" }
    rules.a.default.options.preprocessing-pass-pipeline = "builtin.module(cse{a})"
    """
    errors = expect_error(write_file(f'{text}{DEVICE}executable.a = ",iree-util-dump-module"'))
    assert "cannot run the pass iree-util-dump-module" in errors


@pytest.mark.parametrize(
    "spec",
    [
        b'transform.apply_registered_pass "iree-util-dump-module" to %module',
        b'"transform.apply\\5Fregistered_pass"(%module)',
        b'transform.param.constant #iree_codegen.pass_pipeline<"iree-util-dump-module">',
        b'transform.annotate %function "preprocessing_pipeline" = %text',
        b'#hal.executable.target<"llvm-cpu", "static", {static_library_output = "/tmp/a.o"}>',
        b"transform.util.deserialize_module %bytes",
        b"ML\xefR",
    ],
)
@pytest.mark.parametrize(
    "option", [name for name, entry in ALLOWED.items() if "SPEC" in entry.get("reads", "")]
)
def test_spec_cannot_run_a_pass(write_file, tmp_path, option, spec):
    (tmp_path / "spec.mlir").write_bytes(spec)
    assert "cannot use" in expect_error(write_file(f'{DEVICE}options.{option} = "spec.mlir"'))


@pytest.mark.parametrize(
    "text",
    [
        CUSTOM_BACKEND + 'keys.a = { type = "string", printed_as = "static_library_output" }',
        CUSTOM_BACKEND.replace(" a =", " extra.static_library_output ="),
        CUSTOM_BACKEND.replace(
            'a = "/tmp/a.o"', """extra.static_library_output = { mlir = '"a.o"' }"""
        ),
        DEVICE.replace("znver3", "x86-64-fat") + 'executable.static_library_output = "/tmp/a.o"',
        """[[releases.llvm-cpu.differs]]
        until = "3.14"
        key = "static_library_output"
        instead = "/tmp/a.o"
        """
        + DEVICE,
    ],
)
def test_no_declaration_moves_the_static_object(write_file, text):
    assert "only below the working directory" in expect_error(write_file(text))


def test_declaration_cannot_add_keys_to_the_target(write_file):
    mnemonic = '1, static_library_output = "/tmp/a.o", b = #c.d'
    declaration = f"keys.a = {{ type = 'record', mnemonic = '{mnemonic}' }}"
    assert "mnemonic must be a name" in expect_error(write_file(CUSTOM_BACKEND + declaration))

    release_override = (
        f"[[releases.llvm-cpu.differs]]\nuntil = '3.14'\nkey = 'b'\ninstead = '{mnemonic}'"
    )
    keys = "keys = { a.type = 'string', b.type = 'keyword' }\n"
    show_output = run(
        HALCFG, "show", "x", "--config", write_file(CUSTOM_BACKEND + keys + release_override)
    ).stdout
    assert 'b = "1, static_library_output = \\22' in show_output


def test_later_layer_cannot_extend_the_allow_lists(write_file, tmp_path):
    write_file(DEVICE + 'options.load-plugin = "a.so"', "layer/my.toml")
    (tmp_path / "layer/cpu-facts").mkdir()
    write_file('load-plugin = { type = "string" }', "layer/options/iree-compile.toml")
    assert "a profile cannot hold options.load-plugin" in expect_error(tmp_path / "layer")
