"""Searches for incorrect modules: PYTHONPATH=tests python -m differential --cases 3000

A seed determines one program, target, route and choice of hardware. Its case must give NumPy's
results, or be rejected with a message. The exit status is 1 if any case is incorrect, except those
with a fault that only `compile` can detect, which are counted separately. To reproduce one case and
keep its files: --seed SEED --cases 1 --keep
"""

import argparse
import re
import resource
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from differential.runner import DEFAULT_TIMEOUT_SECONDS, Outcome, Verdict, generate_case, run_case


def print_summary(outcomes: list[Outcome]) -> None:
    for verdict in Verdict:
        matching = [outcome for outcome in outcomes if outcome.verdict is verdict]
        print(f"{len(matching):5} {verdict.value}")
        if verdict in (Verdict.CORRECT, Verdict.INCORRECT):
            continue
        # Messages that differ only in their numbers are grouped.
        patterns = [re.sub(r"\d+", "N", outcome.message)[:100] for outcome in matching]
        for pattern, count in Counter(patterns).most_common(10):
            example = matching[patterns.index(pattern)]
            print(f"{count:11} like seed {example.seed}: {example.message[:200]}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="differential", description=__doc__)
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0, help="of the first case; the rest count up")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--keep", action="store_true", help="print and keep every case")
    parser.add_argument(
        "--timeout",
        type=float,
        default=DEFAULT_TIMEOUT_SECONDS,
        help="in seconds, for each command",
    )
    parser.add_argument(
        "--filter", default="", help="skip seeds unless 'TARGET # PROGRAM' matches this regex"
    )
    arguments = parser.parse_args()
    scratch_directory = Path(tempfile.mkdtemp(prefix="halcfg-differential-"))

    def is_selected(seed: int) -> bool:
        target, program = generate_case(seed)
        return bool(re.search(arguments.filter, f"{target} # {program.description}"))

    def run_seed(seed: int) -> Outcome:
        outcome = run_case(seed, scratch_directory / str(seed), arguments.timeout)
        if arguments.keep or outcome.verdict is Verdict.INCORRECT:
            print(f"{outcome}\n", end="", flush=True)
            return outcome
        shutil.rmtree(scratch_directory / str(seed))
        if outcome.verdict is not Verdict.CORRECT:
            print(f"{replace(outcome, commands=[])}\n", end="", flush=True)
        return outcome

    seeds = range(arguments.seed, arguments.seed + arguments.cases)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        outcomes = list(
            pool.map(run_seed, filter(is_selected, seeds) if arguments.filter else seeds)
        )
    print_summary(outcomes)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{len(outcomes):5} cases took {usage.ru_utime + usage.ru_stime:.0f} CPU seconds")
    if not any(scratch_directory.iterdir()):
        scratch_directory.rmdir()
    return int(any(outcome.verdict is Verdict.INCORRECT for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
