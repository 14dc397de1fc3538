"""Checks the layering rules of docs/architecture.md."""

import re

import pytest

from support.tools import ROOT

MODEL = ["support", "schema", "catalogue", "resolve", "emit", "compatibility", "plan"]
BRIDGE = ["IR", "Target", "Transforms"]
COMPILE = ["compile/rewrites", "compile/plan", "compile/execute", "compile"]
TOOLS = ["support", "asm", "iree", "vmfb", *COMPILE, "run", "import", "tune", "describe"]
# A directory may include itself and those before it.
ORDER = [
    *(f"include/halcfg/impl/{name}" for name in MODEL),
    "include/halcfg",
    "tools/halcfg-check",
    "tools/halcfg-preprocess",
    *(f"bridge/halcfg/{name}" for name in BRIDGE),
    *(f"tools/{name}" for name in TOOLS),
    "tools/halcfg-opt",
    "tools/halcfg",
]
SOURCES = sorted(
    str(path.relative_to(ROOT))
    for directory in ["include", "bridge", "tools"]
    for path in (ROOT / directory).rglob("*")
    if path.suffix in {".hpp", ".inl", ".h", ".cpp"}
)


def get_layer_index(path):
    # A documented header is in the layer of its definitions.
    name = path.removeprefix("include/halcfg/").removesuffix(".hpp")
    path = next((source for source in SOURCES if source.endswith(f"/{name}.inl")), path)
    return ORDER.index(
        max((directory for directory in ORDER if path.startswith(directory)), key=len)
    )


def find_matching_files(pattern, paths):
    return [path for path in paths if re.search(pattern, read_code(path))]


def read_code(path):
    return re.sub(r"//.*", "", (ROOT / path).read_text())


def test_includes_follow_the_layer_order():
    violations = [
        (path, included)
        for path in SOURCES
        for name in re.findall(r'#include ["<](.*)[">]', read_code(path))
        for included in {name, f"include/{name}", f"bridge/{name}"} & set(SOURCES)
        if get_layer_index(included) > get_layer_index(path)
    ]
    assert violations == []


@pytest.mark.parametrize("directory", ["include", "tools/halcfg-check", "tools/halcfg-preprocess"])
def test_model_does_not_include_llvm(directory):
    paths = [path for path in SOURCES if path.startswith(directory)]
    assert find_matching_files(r'#include ["<](llvm|mlir)', paths) == []


def test_only_the_model_uses_the_detail_namespace():
    paths = [path for path in SOURCES if not path.startswith("include/")]
    assert find_matching_files(r"(model|halcfg)::detail", paths) == []


def test_only_programs_print():
    programs = ("tools/halcfg", "tools/support/Process")
    paths = [path for path in SOURCES if not path.startswith(programs)]
    assert find_matching_files(r"\b(outs|errs)\(\)|std::c(out|err)", paths) == []


def test_cpu_and_gpu_keys_appear_only_in_their_directories():
    key_directories = ("include/halcfg/impl/resolve/cpu", "include/halcfg/impl/resolve/gpu")
    client_directories = tuple(
        f"include/halcfg/impl/{name}" for name in MODEL[MODEL.index("resolve") :]
    )
    paths = [
        path
        for path in SOURCES
        if path.startswith(client_directories) and not path.startswith(key_directories)
    ]
    keys = r'"(executable\.)?(gpu|cpu|cpu_features|target_triple|native_vector_size)[."]'
    assert find_matching_files(keys, paths) == []
