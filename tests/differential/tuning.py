"""The settings that `halcfg tune` tries, read from the profiles of the build under test."""

import random
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache
from typing import Any

from support.tools import HALCFG

ADVICE_DIRECTORY = HALCFG.resolve().parents[1] / "share/halcfg/advice"
PIPELINE_KEY = "options.preprocessing-pass-pipeline"
# A preprocessing pass rewrites the program's operations, so it is likelier to change their meaning.
PIPELINE_WEIGHT = 8

Values = dict[str, str | int | bool]  # By dotted key, such as options.opt-level.


@dataclass(frozen=True)
class TuningSetting:
    """One item of the `try` list of a `[tuning.NAME]` table."""

    values: Values
    backend_patterns: list[str]
    prerequisite_patterns: list[str]  # An option that matches one of these must be true.
    mentions: list[str]  # The program must contain one of these, unless there are none.

    def applies_to(self, backend: str) -> bool:
        return any(fnmatch(backend, pattern) for pattern in self.backend_patterns)

    def satisfies(self, dependent: "TuningSetting") -> bool:
        return any(
            value is True and fnmatch(key.removeprefix("options."), pattern)
            for key, value in self.values.items()
            for pattern in dependent.prerequisite_patterns
        )


def _flatten_table(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten_table(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _get_strings(table: dict[str, Any], key: str) -> list[str]:
    value = table.get(key, [])
    return [value] if isinstance(value, str) else list(value)


@cache
def load_tuning_settings() -> list[TuningSetting]:
    settings = [
        TuningSetting(
            dict(_flatten_table(item)),
            _get_strings(table, "backends") or ["*"],
            _get_strings(table, "with"),
            _get_strings(table, "mentions"),
        )
        for path in sorted(ADVICE_DIRECTORY.glob("*.toml"))
        for table in tomllib.loads(path.read_text()).get("tuning", {}).values()
        for item in table.get("try", [])
    ]
    assert settings, f"{ADVICE_DIRECTORY} has no [tuning] table"
    return settings


def draw_tuning_setting(rng: random.Random, backend: str) -> TuningSetting:
    """A setting for `backend`, whose `values` include those of one prerequisite."""
    settings = [setting for setting in load_tuning_settings() if setting.applies_to(backend)]
    weights = [PIPELINE_WEIGHT if PIPELINE_KEY in setting.values else 1 for setting in settings]
    [setting] = rng.choices(settings, weights)
    if not setting.prerequisite_patterns:
        return setting
    prerequisite = rng.choice([other for other in settings if other.satisfies(setting)])
    mentions = setting.mentions or prerequisite.mentions
    return TuningSetting(prerequisite.values | setting.values, [backend], [], mentions)
