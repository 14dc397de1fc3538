"""Random programs on random devices give NumPy's results, or are rejected with a message.

This is a one-minute sample of `python -m differential`.
"""

import pytest

from differential.runner import Verdict, run_case
from differential.targets import Route

pytestmark = pytest.mark.usefixtures("require_iree")

# A range of seeds, then seeds of rarer cases. Changing the generators changes each seed's case.
SEEDS = [
    *range(22),
    *(49, 68, 87, 97, 108, 121),  # Selects, bundles and machines.
    *(24, 25),  # A single CPU's module on an older CPU.
    *(28, 37, 43),  # f64 arguments and intermediates.
    *(72, 103, 154),  # 8-bit and 16-bit integers on Vulkan, without `compile`.
    407,  # An i8 batch_matmul on Vulkan, with `compile`.
]


def test_every_case_is_correct_or_rejected(tmp_path):
    outcomes = [run_case(seed, tmp_path / str(seed)) for seed in SEEDS]
    incorrect = [str(outcome) for outcome in outcomes if outcome.verdict is Verdict.INCORRECT]
    assert not incorrect, "\n".join(incorrect)

    # Rejecting every case must not pass.
    correct = [outcome for outcome in outcomes if outcome.verdict is Verdict.CORRECT]
    rejected = [str(outcome) for outcome in outcomes if outcome not in correct]
    assert len(correct) >= 0.6 * len(SEEDS), "\n".join(rejected)
    assert {outcome.target.route for outcome in correct} == set(Route)
