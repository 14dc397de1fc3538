"""Tests the Python package from its sources. tests/packaging tests the wheel."""

import json
import os
import re
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import halcfg
import numpy as np
import pytest
from iree import runtime
from iree.compiler import ir

from support.modules import PRODUCT
from support.tools import HALCFG, ROOT, get_flags


@pytest.fixture(autouse=True)
def without_iree_on_path(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", f"{HALCFG.parent}:/usr/bin:/bin")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("form", ["text", "bytes", "path", "name", "module"])
def test_each_model_form_gives_correct_results(form, tmp_path):
    (tmp_path / "@m.mlir").write_text(PRODUCT)
    model = {
        "text": PRODUCT,
        "bytes": PRODUCT.encode(),
        "path": tmp_path / "@m.mlir",
        "name": "@m.mlir",
        "module": ir.Module.parse(PRODUCT, ir.Context()),
    }[form]
    module = runtime.load_vm_flatbuffer(halcfg.compile(model, "x86-64-fat"), driver="local-sync")
    assert (module.main(np.ones((64, 64), np.float32)).to_host() == 64).all()


def test_compile_and_fits_accept_modules_and_fleets(tmp_path, write_file):
    config = write_file('fleet.prod.devices = ["raspberry-pi-4", "raspberry-pi-5"]')
    halcfg.compile(PRODUCT, "prod", output="out", config=config)
    assert json.loads((tmp_path / "out/manifest.json").read_text())["fleet"] == "prod"
    assert halcfg.fits("out/cpu.vmfb", "prod", config=[config])
    halcfg.compile(PRODUCT, "raspberry-pi-5", output="m.vmfb")
    fit = halcfg.fits(tmp_path / "m.vmfb", "prod", config=config)
    assert (bool(fit), fit.answer, fit.reasons[0].topic) == (False, "no", "cpu_features")


def test_text_model_gives_a_fleet_the_same_bytes_each_time(tmp_path, write_file):
    config = write_file('fleet.prod.devices = ["x86-64"]')
    for output in ["first", "second"]:
        halcfg.compile(PRODUCT, "prod", output=output, config=config)
    for name in ["x86-64.vmfb", "manifest.json"]:
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()


@pytest.mark.parametrize("arguments", [{"config": ""}, {"config": [""]}, {"output": ""}])
def test_empty_path_is_an_error(arguments):
    with pytest.raises(halcfg.Error, match="is empty"):
        halcfg.compile(PRODUCT, "vmvx", **arguments)


def test_path_object_never_names_a_profile():
    halcfg.compile(PRODUCT, "vmvx", output="a100")
    assert halcfg.fits("a100", "a100")
    assert not halcfg.fits(Path("a100"), "a100")
    assert halcfg.show(Path("a100")) != halcfg.show("a100")


def test_diagnostic_may_contain_a_unicode_line_separator():
    with pytest.raises(halcfg.Error, match="a\u2028b"):
        halcfg.flags("x", config="a\u2028b.toml")


def test_flags_show_detect_and_tune():
    assert halcfg.flags("rtx4090") == get_flags("rtx4090")
    assert halcfg.flags("rtx4090", run=True) == ["--device=cuda"]
    assert halcfg.show("znver3")["executable"]["cpu"] == "znver3"
    assert "my-cpu" in tomllib.loads(halcfg.detect("my"))["device"]
    tuned = halcfg.tune(PRODUCT, "x86-64", "fast", seconds=8, run_arguments="--input=64x64xf32=1")
    assert tomllib.loads(tuned)["device"]["fast"]["extends"] == "x86-64"


def test_errors_have_locations(write_file):
    path = write_file('[device.d]\nextends = "zenver3"\n')
    for call in [lambda: halcfg.check(path), lambda: halcfg.compile(PRODUCT, "d", config=path)]:
        with pytest.raises(halcfg.Error) as raised:
            call()
        [diagnostic] = raised.value.diagnostics
        assert (diagnostic.file, diagnostic.line, diagnostic.hint) == (
            str(path),
            2,
            'did you mean "znver3"?',
        )
    with pytest.raises(halcfg.Error, match="custom op 'nonsense' is unknown"):
        halcfg.compile("module { nonsense }", "x86-64")
    with pytest.raises(halcfg.Error, match="unknown device"):
        halcfg.fits("a100", "no-such-gpu")


def test_iree_diagnostics_of_a_successful_compile_become_warnings():
    with pytest.warns(UserWarning, match="Execution time report") as caught:
        halcfg.compile(PRODUCT, "x86-64", arguments=["--mlir-timing"])
    assert caught[0].filename == __file__


def test_documented_examples_run(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    assert len(examples) == 2
    for example in examples:
        exec(example, {})


def test_interrupt_stops_the_compiler(tmp_path):
    compiler = tmp_path / "iree/compiler/_mlir_libs/iree-compile"
    compiler.parent.mkdir(parents=True)
    compiler.write_text(
        '#!/bin/sh\n[ "$1" = --version ] && exit\necho $$ >a; mv a pid; exec sleep 99'
    )
    compiler.chmod(0o755)
    script = f"import halcfg; halcfg.compile({PRODUCT!r}, 'x86-64')"
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    with subprocess.Popen([sys.executable, "-c", script], env=environment) as process:
        while process.poll() is None and not (tmp_path / "pid").exists():
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)
