"""configs/options/ matches the help text of each release's programs."""

import json
import tomllib

import pytest

from iree_releases.installed import Release, list_tested_releases
from iree_releases.options import (
    OPTIONS_DIRECTORY,
    read_compiler_flags,
    read_passes,
    read_runtime_flags,
)
from support.tools import HALCFG, run

RELEASES = list_tested_releases()
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda each: each.version)


def read_listed_entries(file, release):
    def is_in_release(entry):
        bounds = entry.get("from", "0.0"), entry.get("until", "99.0")
        return Release(bounds[0]).number <= release.number <= Release(bounds[1]).number

    entries = tomllib.loads((OPTIONS_DIRECTORY / file).read_text())
    return {name: entry for name, entry in entries.items() if is_in_release(entry)}


def format_sample_value(entry):
    defaults = {"boolean": False, "integer": entry.get("min", 2), "real": 0.5, "string": "auto"}
    return json.dumps(entry["values"][0] if "values" in entry else defaults[entry["type"]])


@pytest.mark.parametrize(
    ("file", "read_entries"),
    [
        ("iree-compile.toml", read_compiler_flags),
        ("iree-run-module.toml", read_runtime_flags),
        ("passes.toml", read_passes),
    ],
)
def test_list_is_current(release, file, read_entries):
    listed_entries, actual_entries = read_listed_entries(file, release), read_entries(release)
    assert listed_entries.keys() == actual_entries.keys()
    for name, entry in listed_entries.items():
        if not {"withheld", "now"} & entry.keys():
            assert set(actual_entries[name].get("values", [])) <= set(entry.get("values", [])), name


def test_release_accepts_every_option_and_setting(release, write_file):
    options = read_listed_entries("iree-compile.toml", release)
    all_options = tomllib.loads((OPTIONS_DIRECTORY / "iree-compile.toml").read_text())
    names = {entry.get("now", name) for name, entry in options.items()} - {"plugin"}
    values = {
        name: format_sample_value(all_options[name])
        for name in names
        if "type" in all_options[name] and "reads" not in all_options[name]
    }
    values |= {"execution-model": '"async-external"', "hal-local-host-device-backends": '"vmvx"'}
    settings = {
        name: format_sample_value(entry)
        for name, entry in read_listed_entries("iree-run-module.toml", release).items()
    }
    lines = [f"options.{name} = {value}" for name, value in values.items()]
    lines += [f"run.{name} = {value}" for name, value in settings.items()]
    config = write_file("\n".join(['[device.x]\nextends = "vmvx"', *lines]))
    command = [HALCFG, "flags", "x", "--config", config, f"--iree-release={release.version}"]

    compiled = release.compile_kernel(*run(*command).stdout.split(), "--compile-to=input")
    assert (compiled.returncode, len(values) > 100) == (0, True), compiled.stderr
    run(
        release.get_program_path("iree-run-module"),
        *run(*command, "--run").stdout.split(),
        "--list_drivers",
    )
