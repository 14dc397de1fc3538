"""`./dev bench [SUITE...]`: prints a table that compares each job with its baseline."""

import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import HEADER, format_row


def main() -> None:
    package_path = [str(Path(__file__).parent)]
    all_suites = [
        module.name
        for module in pkgutil.iter_modules(package_path)
        if module.name not in ("__main__", "harness", "models")
    ]
    print(HEADER)
    for suite in sys.argv[1:] or all_suites:
        with tempfile.TemporaryDirectory() as scratch_directory:
            for row in importlib.import_module(f"benchmarks.{suite}").generate_rows(
                Path(scratch_directory)
            ):
                print(format_row(row, Path(scratch_directory)), flush=True)


main()
