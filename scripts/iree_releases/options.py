"""Writes configs/options/ from the help text of each release's programs.

The help text gives a flag's type, values and releases. It cannot say whether a profile may safely
hold the flag, so a new flag is written as withheld until it has been reviewed.
"""

import json
import re
import tomllib
from collections.abc import Callable
from fnmatch import fnmatch
from typing import Any

from iree_releases.differences import BACKENDS, find_former_flag_names
from iree_releases.installed import PINNED, Release
from support.tools import ROOT, run

OPTIONS_DIRECTORY = ROOT / "configs/options"
UNREVIEWED_REASON = "nobody has checked what it does"
Entries = dict[str, dict[str, Any]]

TYPES = {
    "": "boolean",
    "number": "real",
    **dict.fromkeys(["int", "uint", "long", "ulong"], "integer"),
}
# Passes that only rewrite the model. Their options that take free text are left out below.
PASSES = [
    *["canonicalize", "cse", "inline", "sccp", "symbol-dce", "linalg-*", "iree-flow-canonicalize"],
    *["iree-preprocessing-*", "iree-global-opt-*", "iree-linalg-ext-*", "iree-input-conversion-*"],
    *["iree-dispatch-creation-*", "iree-util-fold-globals", "iree-util-hoist-into-globals"],
]
SAFE_TEXT_OPTIONS = {"filter-layout", "filter-ops"}
# These flags select what to run and what to do with its results, or name files.
EXCLUDED_RUNTIME_FLAGS = [
    *["agents_md", "function", "module", "input", "parameters", "output*", "expected_*"],
    *["equality_mode", "executable_plugin", "*file", "*_path", "*_snapshot"],
    *["device_capture_*", "device_profiling_*", "device_replay_*"],
]


def read_compiler_flags(release: Release) -> Entries:
    text = run(release.get_program_path("iree-compile"), "--help-hidden").stdout
    matches = re.findall(r"^  --iree-([\w-]+)(?:\[?=<(.*?)>)?.*((?:\n    =.*)*)", text, re.M)
    return {
        name: {"type": TYPES.get(kind, "string")}
        | (
            {"values": re.findall(r"^    =(\S+)", choices, re.M)}
            if kind == "value" and choices
            else {}
        )
        for name, kind, choices in matches
    }


def read_passes(release: Release) -> Entries:
    text = run(release.get_program_path("iree-opt"), "--help-hidden").stdout
    matches = re.findall(r"^      --([\w-]+).*((?:\n(?! {0,6}--).*)*)", text, re.M)
    return {
        name: {
            "values": [
                option
                for option, kind in re.findall(r"^        --([\w-]+)(?:=<(.*?)>)?", options, re.M)
                if kind in TYPES or kind == "value" or option in SAFE_TEXT_OPTIONS
            ]
        }
        for name, options in matches
        if any(fnmatch(name, pattern) for pattern in PASSES)
    }


def read_runtime_flags(release: Release) -> Entries:
    text = run(release.get_program_path("iree-run-module"), "--help", status=None).stdout
    kinds = {"true|false": "boolean", r"-?\d+": "integer", ".*": "string"}
    return {
        name: {
            "type": next(kind for pattern, kind in kinds.items() if re.fullmatch(pattern, default))
        }
        for name, default in re.findall(r"^(?:# )?--(\w+)=(.*)", text, re.M)
        if not any(fnmatch(name, pattern) for pattern in EXCLUDED_RUNTIME_FLAGS)
    }


def merge_releases(by_release: dict[Release, Entries]) -> Entries:
    """Returns each entry as of its last release, with all its values and their release ranges."""
    oldest = next(iter(by_release))
    merged: Entries = {}
    for release, entries in by_release.items():
        for name, entry in entries.items():
            is_new = name not in merged
            merged_entry = merged.setdefault(
                name, {} if release == oldest else {"from": release.version}
            )
            values = merged_entry.get("values", [])
            added = [value for value in entry.get("values", []) if value not in values]
            merged_entry |= entry | {"values": values + added, "until": release.version}
            if added and not is_new:
                merged_entry["since"] = merged_entry.get("since", {}) | dict.fromkeys(
                    added, release.version
                )
    for entry in merged.values():
        if entry["until"] == PINNED.version:
            del entry["until"]
    return merged


def annotate_flags(entries: Entries, releases: list[Release]) -> Entries:
    """Links renamed flags to each other, and withholds the flags that a target's key replaces."""
    for flag in {flag for table in BACKENDS.values() for flag in table.get("replaces", {})}:
        entries[flag]["withheld"] = "the target says it"
    renamed = {
        current_name: former_name
        for release in releases
        for current_name, former_name in find_former_flag_names(release).items()
    }
    for name in entries:
        if name.startswith("hip-"):
            renamed[name.replace("hip-", "rocm-")] = name
    for current_name, former_name in renamed.items():
        entries[current_name]["was"], entries[former_name]["now"] = former_name, current_name
    return entries


def format_entry(name: str, entry: dict[str, Any]) -> str:
    def format_value(value: Any) -> str:
        if isinstance(value, dict):
            return "{ " + ", ".join(f"{k} = {format_value(v)}" for k, v in value.items()) + " }"
        return json.dumps(value)

    order = "type list values min max power_of_two reads fit from until since was description"
    if "withheld" in entry or "now" in entry:
        order = "from until was now withheld"
    fields = {key: entry[key] for key in order.split() if entry.get(key, []) != []}
    return f"{name} = {format_value(fields) if fields else '{}'}\n"


def regenerate_file(file: str, entries: Entries, needs_review: bool = True) -> str:
    """Returns the header comment of `file`, then `entries` with their manually written fields."""
    text = (OPTIONS_DIRECTORY / file).read_text()
    reviewed = tomllib.loads(text)
    lines = re.findall(r"^#.*\n", text, re.M)
    for name, entry in sorted(entries.items()):
        old = {k: v for k, v in reviewed.get(name, {}).items() if k not in ("from", "until")}
        # The help text lists some numbers as strings, and omits the values of some enumerations.
        if old.get("type") == "integer" and entry.get("type") == "string":
            entry["type"] = "integer"
        new = old | {key: value for key, value in entry.items() if value != []}
        if needs_review and not {"description", "withheld", "now"} & new.keys():
            new["withheld"] = UNREVIEWED_REASON
        lines.append(format_entry(name, new))
    return "".join(lines)


def generate_option_files(releases: list[Release]) -> dict[str, str]:
    """Maps file names to their text. `releases` are oldest first, and end with the pinned one."""

    def read_all_releases(read_entries: Callable[[Release], Entries]) -> Entries:
        return merge_releases({release: read_entries(release) for release in releases})

    flags = annotate_flags(read_all_releases(read_compiler_flags), releases)
    return {
        "iree-compile.toml": regenerate_file("iree-compile.toml", flags),
        "iree-run-module.toml": regenerate_file(
            "iree-run-module.toml", read_all_releases(read_runtime_flags)
        ),
        "passes.toml": regenerate_file(
            "passes.toml", read_all_releases(read_passes), needs_review=False
        ),
    }


def write_options(releases: list[Release]) -> None:
    for name, text in generate_option_files(releases).items():
        (OPTIONS_DIRECTORY / name).write_text(text)
