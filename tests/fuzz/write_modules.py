"""Writes the seeds of the `vmfb` fuzzer into the directory that is its argument."""

import sys

from support.modules import SUM
from support.tools import HALCFG, run

TARGETS = ["x86-64-fat", "vulkan-fat", "mali-g715", "a100,vmvx", "a100", "mi300x", "cortex-m4"]

for target in TARGETS:
    # Without a ZIP archive there are no checksums, which would reject nearly every mutation.
    for is_zip in ["true", "false"]:
        output = f"{sys.argv[1]}/{target}-{is_zip}.vmfb"
        zip_flag = f"--iree-vm-emit-polyglot-zip={is_zip}"
        run(HALCFG, "compile", "-", "-t", target, "-o", output, "--", zip_flag, stdin=SUM)
