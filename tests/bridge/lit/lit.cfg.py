"""The lit configuration. meson.build passes the paths as parameters."""

import os
from pathlib import Path
from typing import Any

import lit.formats

config: Any = globals()["config"]
params: dict[str, str] = globals()["lit_config"].params

config.name = "halcfg"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = params["output"]
config.environment["PATH"] = os.pathsep.join(
    [params["tools"], params["llvm_tools"], os.environ["PATH"]]
)

inputs = f"{config.test_source_root}/Inputs"
opt = f"halcfg-opt --config='{inputs}/devices.toml' --split-input-file --mlir-print-local-scope"
config.substitutions += [("%opt", opt), ("%inputs", inputs)]
