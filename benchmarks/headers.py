"""Times the model without the bridge, and the compilation of a program that includes it."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Command, Row
from support.tools import BUILD, IREE_OPT, ROOT

TOML_ONLY_SOURCE = """#include <toml++/toml.h>
int main(int, char **argv) { return toml::parse(std::string_view(argv[1])).empty(); }
"""


def generate_rows(scratch_directory: Path) -> Iterator[Row]:
    module = scratch_directory / "alias.mlir"
    module.write_text('util.global private @d = #hal.device.alias<"hip"> : !hal.device\n')
    resolve: Command = [
        IREE_OPT,
        "--iree-hal-resolve-device-aliases",
        module,
        "--iree-rocm-target=mi300x",
    ]
    for load_mode in ("all", "part"):
        command: Command = [BUILD / "benchmarks/one_device", ROOT / "configs", load_mode, "mi300x"]
        yield Row(f"Headers: `library::{load_mode}`, resolve and print mi300x", command, resolve)

    baseline_source = scratch_directory / "parse.cpp"
    baseline_source.write_text(TOML_ONLY_SOURCE)
    for mode, is_header_only in (("compiled", 0), ("header-only", 1)):
        for level in ("-O0", "-O2"):
            compiler = ["g++", "-std=c++23", level, f"-I{ROOT / 'include'}", "-c", "-o/dev/null"]
            compiler += [
                f"-D{library}_HEADER_ONLY={is_header_only}" for library in ("HALCFG", "TOML")
            ]
            yield Row(
                f"Compile `read_profile.cpp`, {mode}, `{level}`",
                [*compiler, ROOT / "examples/read_profile.cpp"],
                [*compiler, baseline_source],
                "`toml::parse`",
            )
