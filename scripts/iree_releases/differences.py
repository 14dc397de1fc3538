"""Finds how a release differs from the pinned one, which the catalogue describes."""

import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from iree_releases.installed import (
    PINNED,
    Release,
    get_cpu_target,
    get_flag_descriptions,
    get_llvm_names,
    get_release_target,
)
from support.targets import GPUS, apply_corrections, get_effective_features
from support.tools import ROOT

BACKENDS = {
    name: table
    for path in ROOT.glob("configs/backends/*.toml")
    for name, table in tomllib.loads(path.read_text())["backend"].items()
}
BACKEND_BY_DEVICE = {"hip": "rocm", "cuda": "cuda", "vulkan": "vulkan-spirv"}
GPU_BACKENDS = [*BACKEND_BY_DEVICE.values(), "metal-spirv", "webgpu-spirv"]
# Maps LLVM's name of an architecture to a triple, and to the patterns of all its triples.
ARCHITECTURES = {
    "x86_64": ("x86_64", ("x86_64*", "amd64*")),
    "aarch64": ("aarch64", ("aarch64*", "arm64*")),
    "riscv64": ("riscv64", ("riscv64*",)),
    "riscv32": ("riscv32", ("riscv32*",)),
    "i386": ("i686", ("i*86*",)),
    "arm": ("armv7a", ("armv*",)),
    "wasm32": ("wasm32", ("wasm32*",)),
}
# Architectures that share one table of features.
FAMILIES = {
    **dict.fromkeys(["x86_64", "i386"], ("x86_64*", "amd64*", "i*86*")),
    **dict.fromkeys(["riscv64", "riscv32"], ("riscv*",)),
}


@dataclass(frozen=True, order=True)
class Fact:
    """The smallest part of an entry in configs/releases/."""

    table: str
    section: str
    key: str
    # `items`, `adds` or `drops` with one item, or `instead` with a value in TOML.
    field: str = ""
    value: str = ""
    triples: tuple[str, ...] = ()
    # For `differs`: the CPU, or the GPU's architecture and product.
    hardware: tuple[str, ...] = ()
    instead: str = ""


def split_top_level(text: str) -> list[str]:
    """Splits `text` at the commas that are outside brackets and strings."""
    parts, depth = [""], 0
    for token in re.findall(r'"[^"]*"|.', text):
        depth += (token in "<[{(") - (token in ">]})")
        parts[-1:] = [parts[-1], ""] if token == "," and depth == 0 else [parts[-1] + token]
    return [part.strip() for part in parts if part.strip()]


def flatten_entries(entries: str, parent: str = "") -> dict[str, Any]:
    """Maps the dotted path of each value of a dictionary or record to a list or a string."""
    values: dict[str, Any] = {}
    for key, _, text in (entry.partition(" = ") for entry in split_top_level(entries)):
        if record := re.fullmatch(r"(?:#iree_gpu.target)?<(\w+ = .*)>", text):
            values |= flatten_entries(record[1], f"{parent}{key}." if parent else "gpu.")
        elif key == "mma":
            values[parent + key] = [item.strip("<>") for item in split_top_level(text[1:-1])]
        elif key == "features":
            values[parent + key] = split_top_level(text.strip('"'))
        else:
            values[parent + key] = text
    return values


def parse_target_keys(target: str) -> dict[str, Any]:
    match = re.search(r'#hal.executable.target<"[^"]*", "[^"]*", \{(.*)\}>\]', target)
    return flatten_entries(match[1]) if match else {}


def format_toml_value(value: Any) -> str:
    if isinstance(value, list):
        return json.dumps(value)
    if value.startswith("#"):
        return f"{{ mlir = '{value}' }}"
    if "|" in value or (value.isalnum() and not value.isdigit()):
        return json.dumps(value.split("|"))
    return re.sub(r" : \w+", "", value)


def diff_gpu_targets(release: Release) -> Iterator[Fact]:
    for name, device, flag in GPUS:
        if device not in BACKEND_BY_DEVICE:
            continue
        pinned_keys, release_keys = (
            parse_target_keys(
                apply_corrections(get_release_target(candidate, device, flag), name, device)
            )
            for candidate in (PINNED, release)
        )
        hardware = (
            pinned_keys["gpu.arch"].strip('"'),
            pinned_keys.get("gpu.chip.sku", "").strip('"'),
        )
        if release_keys and "gpu.chip.wgp_count" in pinned_keys.keys() - release_keys.keys():
            pinned_keys = {key: pinned_keys[key] for key in pinned_keys if "chip" not in key} | {
                "gpu.chip": "all"
            }
        # On Vulkan the name only chooses tuning, and some releases print none.
        for key in (
            (pinned_keys.keys() | release_keys.keys()) - {"gpu.arch"} if release_keys else []
        ):
            pinned, older = pinned_keys.get(key), release_keys.get(key)
            changes = [("instead", format_toml_value(older))] if older else [("", "")]
            if isinstance(pinned, list) and [item for item in pinned if item in (older or [])] == (
                older or []
            ):
                changes = [("drops", item) for item in pinned if item not in (older or [])]
            for field, value in changes if pinned != older else []:
                yield Fact(
                    BACKEND_BY_DEVICE[device], "differs", key, field, value, hardware=hardware
                )


def add_implied_features(architecture: str, features: set[str]) -> set[str]:
    """Returns `features` and the features that they imply.

    Older releases omit some implied features from their lists. LLVM still uses them, so halcfg's
    targets keep them, and a bundle can test for them.
    """
    facts = (ROOT / f"configs/cpu-facts/{architecture}.txt").read_text()
    rows = (line.split() for line in re.findall(r"^feature (.*)", facts, re.M))
    return features.union(*(row for row in rows if row[0] in features))


def diff_cpu_targets(release: Release) -> Iterator[Fact]:
    for triple, patterns in list(ARCHITECTURES.values())[:3]:
        for cpu in get_llvm_names(PINNED, triple)[0] & get_llvm_names(release, triple)[0]:
            pinned, older = (
                get_cpu_target(candidate, triple, cpu) for candidate in (PINNED, release)
            )
            if not pinned or not older:
                continue
            pinned_features, release_features = (
                get_effective_features(pinned),
                get_effective_features(older),
            )
            changes = [
                ("drops", pinned_features - add_implied_features(triple, release_features)),
                ("adds", release_features - pinned_features),
            ]
            for field, name in ((field, name) for field, names in changes for name in names):
                yield Fact(
                    "llvm-cpu", "differs", "cpu_features", field, f"+{name}", patterns, (cpu,)
                )


def diff_llvm_names(release: Release) -> Iterator[Fact]:
    for name, (triple, patterns) in ARCHITECTURES.items():
        facts = (ROOT / f"configs/cpu-facts/{name}.txt").read_text()
        catalogue_names = set(re.findall(r"^(?:cpu|feature) (\S+)", facts, re.M))
        table = BACKENDS["llvm-cpu"]["architectures"][name]
        catalogue_names |= {gain for gain in table.get("gains", {}).values()}
        generic = table.get("generic_cpus", ["generic"])[0]
        pairs = zip(get_llvm_names(PINNED, triple), get_llvm_names(release, triple), strict=True)
        for key, replacement, (pinned, older) in zip(
            ("cpu", "cpu_features"), (generic, ""), pairs, strict=True
        ):
            for item in catalogue_names & pinned - older:
                triples = patterns if replacement else FAMILIES.get(name, patterns)
                yield Fact("llvm-cpu", "lacks", key, "items", item, triples, instead=replacement)
    pairs = zip(get_llvm_names(PINNED, "cuda"), get_llvm_names(release, "cuda"), strict=True)
    for key, (pinned, older) in zip(("arch", "features"), pairs, strict=True):
        for item in set(BACKENDS["cuda"]["keys"]["gpu"]["keys"][key]["values"]) & pinned - older:
            yield Fact("cuda", "lacks", f"gpu.{key}", "items", item)


@cache
def compiles_for_amd(release: Release, arch: str) -> bool:
    target = get_release_target(release, "hip", "--iree-rocm-target=gfx908").replace("gfx908", arch)
    target = target if arch.startswith("gfx9") else target.replace("[64]", "[32]")
    result = release.compile_kernel(f"--iree-hal-target-device={target}")
    return result.returncode == 0 and "not a recognized" not in result.stderr


def diff_amd_architectures(release: Release) -> Iterator[Fact]:
    for arch in BACKENDS["rocm"]["keys"]["gpu"]["keys"]["arch"]["values"]:
        if compiles_for_amd(PINNED, arch) and not compiles_for_amd(release, arch):
            yield Fact("rocm", "lacks", "gpu.arch", "items", arch)


def generate_attribute_probes() -> Iterator[tuple[list[str], str, str, str]]:
    """Yields the backends, path, item and a sample attribute of each key that IREE parses."""
    gpu = BACKENDS["gpu-base"]["keys"]["gpu"]["keys"]

    def generate_samples(keys: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
        for name, declaration in keys.items():
            number = "[32, 32, 32]" if declaration.get("list") else "32"
            samples = {"integer": number, "real": "1.0 : f32", "string": '"a"', "table": "{}"}
            if declaration["type"] in samples:
                yield name, "", samples[declaration["type"]]
            for item in declaration.get("values", []):
                yield name, item, f"[<{item}>]" if declaration["type"] == "enumerator" else item

    required_fields = {
        record: {
            name: text for name, _, text in generate_samples(keys) if keys[name].get("required")
        }
        for record, keys in ((record, gpu[record]["keys"]) for record in ("wgp", "chip"))
    }
    for record in required_fields:
        for name, item, text in generate_samples(gpu[record]["keys"]):
            records = required_fields | {record: required_fields[record] | {name: text}}
            wgp, chip = (
                ", ".join(f"{k} = {v}" for k, v in record_fields.items())
                for record_fields in records.values()
            )
            target = f'#iree_gpu.target<arch = "a", features = "", wgp = <{wgp}>, chip = <{chip}>>'
            yield GPU_BACKENDS, f"gpu.{record}.{name}", item, target
    for backend, table in BACKENDS.items():
        for name, declaration in table.get("keys", {}).items():
            values = declaration.get("values", []) if declaration.get("type") == "attribute" else []
            for item in [values] if isinstance(values, str) else values:
                backends = GPU_BACKENDS if backend == "gpu-base" else [backend]
                yield backends, name, item, item.replace("*", "")


def diff_attributes(release: Release) -> Iterator[Fact]:
    probes = list(generate_attribute_probes())
    text = "\n// -----\n".join(
        f"module @probe{i} attributes {{a.a = {probe[3]}}} {{}}" for i, probe in enumerate(probes)
    )
    pinned, older = (
        candidate.run_opt(text, "--split-input-file").stdout for candidate in (PINNED, release)
    )
    for i, (backends, key, item, attribute) in enumerate(probes):
        assert f"@probe{i} " in pinned, attribute
        # A backend's table lists only the intrinsics of its own vendor.
        for backend in backends if f"@probe{i} " not in older else []:
            if not re.match({"cuda": "MFMA|WMMA", "rocm": "NV_"}.get(backend, "$ "), item):
                yield Fact(backend, "lacks", key, "items" if item else "", item)


@cache
def find_former_flag_names(release: Release) -> dict[str, str]:
    """Maps the pinned name of each flag that `release` lacks to its name in `release`.

    That is a removed flag with the same description or, for AMD, the same name after `hip-`.
    """
    pinned, older = get_flag_descriptions(PINNED), get_flag_descriptions(release)
    removed = {text: name for name, text in older.items() if name not in pinned}
    candidates = {
        name: removed.get(pinned[name], name.replace("rocm-", "hip-"))
        for name in pinned.keys() - older.keys()
    }
    return {name: former_name for name, former_name in candidates.items() if former_name in older}


def diff_flags(release: Release) -> Iterator[Fact]:
    supported_flags = get_flag_descriptions(release).keys() | find_former_flag_names(release).keys()
    # IREE ignores an unknown key. A release supports a key if it has the corresponding flag.
    for backend, table in BACKENDS.items():
        for flag, key in table.get("replaces", {}).items():
            if flag not in supported_flags and key == "format":
                declaration = table["keys"]["format"]
                for item in set(declaration["values"]) - {declaration["default"]}:
                    yield Fact(backend, "lacks", key, "items", item)
            elif flag not in supported_flags and not key.startswith("gpu"):
                yield Fact(backend, "lacks", key.strip('"'))


@cache
def has_feature_bit(release: Release, architecture: str, feature: str) -> bool:
    """Returns whether the release's cpu_feature_bits.inl lists `feature`.

    No wheel has a RISC-V runtime, so this probes the compiler, which is built with the same list.
    It passes a microkernel the bits of the target's features as a constant.
    """

    def lower_call(features: str) -> str:
        target = f'{{cpu_features = "{features}", target_triple = "{architecture}-none-elf"}}'
        module = f"""module attributes {{
            hal.executable.target = #hal.executable.target<"llvm-cpu", "elf", {target}>}} {{
          func.func private @ukernel() -> i32 attributes {{
              hal.import.bitcode = true, hal.import.fields = ["processor_data"]}}
          func.func @main() {{
            %status = call @ukernel() : () -> i32
            return
          }}
        }}"""
        result = release.run_opt(module, "--iree-convert-to-llvm")
        assert result.returncode == 0, result.stderr
        return result.stdout.split("llvm.func @main")[1]

    return lower_call(f"+{feature}") != lower_call("")


def diff_device_queries(release: Release) -> Iterator[Fact]:
    """A runtime supports a category of queries only if its binary contains the category's name."""
    for name, architecture in BACKENDS["llvm-cpu"]["architectures"].items():
        for feature in architecture.get("at_load", {}).get("tests", {}):
            if not has_feature_bit(release, name, feature):
                yield Fact("llvm-cpu", "untested", name, "items", feature)
    runtime = release.get_program_path("iree-run-module").read_bytes()
    for backend, table in BACKENDS.items():
        for category in set(re.findall(r"'category': '(.*?)'", str(table.get("at_load")))):
            if category.encode() not in runtime:
                yield Fact(backend, "untested", category)


def find_differences(release: Release) -> set[Fact]:
    probes = (
        diff_gpu_targets,
        diff_cpu_targets,
        diff_llvm_names,
        diff_amd_architectures,
        diff_attributes,
        diff_flags,
        diff_device_queries,
    )
    facts = {fact for probe in probes for fact in probe(release)}
    missing_items = {
        (fact.table, fact.key, fact.value) for fact in facts if fact.section == "lacks"
    }

    def is_redundant(fact: Fact) -> bool:
        if fact.section == "lacks":
            return bool(fact.value) and (fact.table, fact.key, "") in missing_items
        return any(
            (fact.table, fact.key, item) in missing_items for item in ("", fact.value.lstrip("+"))
        )

    return {fact for fact in facts if not is_redundant(fact)}
