"""The devices, options and routes that a case draws from, and the hardware that must run it."""

import json
import random
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache

from differential.hardware import (
    NATIVE,
    Hardware,
    get_arm_hardware,
    get_llvmpipe_hardware,
    get_x86_hardware,
)
from differential.tuning import TuningSetting, Values, draw_tuning_setting

# IREE chooses SPIR-V pipelines and tile sizes by `arch`. These give each vendor's to llvmpipe.
VENDOR_ARCHITECTURES = {"amd": "rdna2", "nvidia": "sm_75", "adreno": "adreno-740"}
# The profiles that cases need in addition to the shipped ones.
PROFILES = "\n".join(
    [
        """\
[device]
x86-or-arm.bundle = ["x86-64", "aarch64"]
fat-x86-or-arm.bundle = ["x86-64-fat", "aarch64-fat"]
v3-or-vmvx.bundle = ["x86-64-v3", "vmvx"]
only-v3.bundle = ["x86-64-v3"]
only-host.bundle = ["host"]
no-8-bit-storage = { extends = "llvmpipe", executable.gpu.wgp.storage = ["b64", "b32", "b16"] }
no-dot-product = { extends = "llvmpipe", executable.gpu.wgp.dot = [] }""",
        *(
            f'subgroups-{size} = {{ extends = "llvmpipe", '
            f"executable.gpu.wgp.subgroup_size_choices = [{size}] }}"
            for size in (4, 8, 16)
        ),
        *(
            f'{vendor}-tiling = {{ extends = "llvmpipe", executable.gpu.arch = "{arch}" }}'
            for vendor, arch in VENDOR_ARCHITECTURES.items()
        ),
    ]
)
TUNING_PROBABILITY = 0.25


class Route(Enum):
    """How the devices get into the module."""

    COMPILE = "compile -t"
    ALIASES = "compile with aliases"
    WRITTEN_OUT = "compile with written-out targets"
    FLAGS = "flags"
    EXPAND = "expand"
    PASSES = "halcfg-opt"

    @property
    def is_compile(self) -> bool:
        return self in (Route.COMPILE, Route.ALIASES, Route.WRITTEN_OUT)


@dataclass(frozen=True)
class Profile:
    name: str
    supported_hardware: frozenset[Hardware]  # The hardware that must run its code.
    family_hardware: frozenset[Hardware]  # All hardware of the same architecture or API.
    is_bundle: bool = False
    weight: int = 1

    @property
    def is_vulkan(self) -> bool:
        return any(hardware.subgroup_size for hardware in self.family_hardware)

    @property
    def backend(self) -> str:
        """The backend of a profile that is not a bundle."""
        return "vulkan-spirv" if self.is_vulkan else "vmvx" if self.name == "vmvx" else "llvm-cpu"


@cache
def get_profiles() -> dict[str, Profile]:
    cpus, gpus = get_x86_hardware() | get_arm_hardware(), get_llvmpipe_hardware(4, 8, 16)
    rows = [
        Profile("x86-64", get_x86_hardware(), get_x86_hardware()),
        *(
            Profile(f"x86-64-v{level}", get_x86_hardware(level), get_x86_hardware(), weight=2)
            for level in (2, 3, 4)
        ),
        Profile("host", frozenset([NATIVE]), get_x86_hardware(), weight=3),
        Profile("aarch64", get_arm_hardware(), get_arm_hardware()),
        Profile("cortex-a53", get_arm_hardware(), get_arm_hardware()),
        Profile("cortex-a76", get_arm_hardware("cortex-a76"), get_arm_hardware()),
        Profile("aarch64-i8mm", get_arm_hardware("max,sve=off"), get_arm_hardware()),
        Profile("neoverse-v2", get_arm_hardware("max"), get_arm_hardware()),
        Profile("vmvx", cpus, cpus),
        Profile("vulkan", gpus, gpus, weight=4),  # It has no subgroup operations.
        Profile("llvmpipe", get_llvmpipe_hardware(8), gpus, weight=6),
        Profile("mali-g715", get_llvmpipe_hardware(16), gpus, weight=3),
        *(
            Profile(name, get_llvmpipe_hardware(8), gpus)
            for name in ("no-8-bit-storage", "no-dot-product")
        ),
        *(
            Profile(f"{vendor}-tiling", get_llvmpipe_hardware(8), gpus)
            for vendor in VENDOR_ARCHITECTURES
        ),
        *(Profile(f"subgroups-{size}", get_llvmpipe_hardware(size), gpus) for size in (4, 8, 16)),
        # Their subgroups are larger than any of llvmpipe's.
        *(
            Profile(name, get_llvmpipe_hardware(), gpus)
            for name in ("adreno-740", "rdna3", "vulkan-rtx4090")
        ),
        Profile("x86-64-fat", get_x86_hardware(), get_x86_hardware(), is_bundle=True),
        Profile("aarch64-fat", get_arm_hardware(), get_arm_hardware(), is_bundle=True),
        Profile("x86-or-arm", cpus, cpus, is_bundle=True),
        Profile("fat-x86-or-arm", cpus, cpus, is_bundle=True),
        Profile("v3-or-vmvx", cpus, cpus, is_bundle=True),
        Profile("only-v3", get_x86_hardware(3), get_x86_hardware(), is_bundle=True),
        Profile("only-host", frozenset([NATIVE]), get_x86_hardware(), is_bundle=True),
        Profile("vulkan-fat", gpus, gpus, is_bundle=True),
    ]
    return {row.name: row for row in rows}


# A comma separates the choices of a select, and a plus the two devices of a machine.
SELECTS = [
    "x86-64-v3,vmvx",
    "cortex-a76,vmvx",
    "x86-64-fat,vmvx",
    "vulkan,x86-64",
    "vulkan,x86-64-fat",
    "llvmpipe,x86-64-v3",
    "llvmpipe,x86-64-fat",
    "mali-g715,x86-64",
    "mali-g715,vmvx",
    "vulkan-fat,x86-64-fat",
]
MACHINES = [
    "x86-64-v3+x86-64-v3",
    "x86-64-v3+x86-64-v2",
    "x86-64+host",
    "aarch64-i8mm+cortex-a53",
    "x86-64-fat+x86-64",
    "x86-64-v2+x86-64-fat",
    "x86-64-fat+x86-64-fat",
    "aarch64-fat+cortex-a76",
    "x86-64-v3+vmvx",
    "vmvx+x86-64",
    "x86-64-v3,vmvx+x86-64",
    "llvmpipe+llvmpipe",
    "vulkan+subgroups-4",
    "subgroups-8+subgroups-16",
]

# A profile can set these in `options`.
OPTIONS: list[Values] = [
    {"opt-data-tiling": True},
    {"opt-data-tiling": True},
    {"dispatch-creation-data-tiling": True},
    {"opt-data-tiling": True, "opt-level": "O3"},
    {"opt-data-tiling": True, "opt-const-eval": False},
    {"opt-level": "O2"},
    {"opt-level": "O3"},
]
# These can be given only as IREE's flags.
FLAG_OPTIONS: list[Values] = [
    {"global-opt-data-tiling": True},
    {"opt-experimental-early-data-tiling": True},
    {"opt-data-tiling": True, "stream-experimental-unify-encoding-for-globals": True},
]


def _format_flag(name: str, value: str | int | bool) -> str:
    return f"--{name}={value if isinstance(value, str) else json.dumps(value)}"


@dataclass(frozen=True)
class Target:
    """Device a, and perhaps b. Each is a list of choices, which is a select if it has several."""

    devices: dict[str, list[Profile]]
    route: Route
    values: Values  # For the profiles: keys under `options`, `executable` and `run`.
    options_are_flags: bool
    # Whether the profile file declares the machine and the selects, instead of their specs.
    is_declared: bool
    # Whether a module that has devices keeps them in globals, or in `hal.device.targets`.
    uses_globals: bool
    tuning: TuningSetting | None = None  # The source of `values`, if they are a shipped setting.

    def __str__(self) -> str:
        names = "+".join(",".join(profile.name for profile in row) for row in self.devices.values())
        settings = [f"{key}={value}" for key, value in self.values.items()]
        notes = ["(tuning)"] * bool(self.tuning) + ["(as flags)"] * bool(self.get_iree_flags())
        return " ".join([names, "by", self.route.value, *settings, *notes])

    def get_values(self, table: str) -> Values:
        """The entries of `values` under `table`, without that prefix."""
        entries = [(key.partition("."), value) for key, value in self.values.items()]
        return {name: value for (prefix, _, name), value in entries if prefix == table}

    def get_supported_hardware(self) -> frozenset[Hardware]:
        """Returns the hardware that one choice of each device supports."""
        return self._get_hardware(includes_family=False)

    def get_testable_hardware(self) -> frozenset[Hardware]:
        """Returns the hardware on which the module must be correct or fail to load."""
        return self._get_hardware(includes_family=self.route.is_compile)

    def _get_hardware(self, includes_family: bool) -> frozenset[Hardware]:
        def get_device_hardware(choices: list[Profile]) -> frozenset[Hardware]:
            # A module from `compile` tests the device when it loads.
            return frozenset().union(
                *(
                    profile.family_hardware if includes_family else profile.supported_hardware
                    for profile in choices
                )
            )

        return frozenset.intersection(*map(get_device_hardware, self.devices.values()))

    def get_runtime_flags(self, hardware: Hardware) -> list[str]:
        count = len(self.devices)
        cpu = "local-sync" if hardware.cpu and count == 1 else "local-task"
        has_cpu = any(not profile.is_vulkan for row in self.devices.values() for profile in row)
        drivers = ["vulkan"] * bool(hardware.subgroup_size) + [cpu] * has_cpu
        flags = [_format_flag(name, value) for name, value in self.get_values("run").items()]
        return [f"--device={driver}" for driver in drivers for _ in range(count)] + flags

    def get_iree_flags(self) -> list[str]:
        options = self.get_values("options") if self.options_are_flags else {}
        return [_format_flag(f"iree-{name}", value) for name, value in options.items()]

    def get_aliases(self, device: str) -> list[str]:
        """Returns the names of the choices of `device` in `format_profile_file`."""
        choices = [f"{device}{index}" for index in range(len(self.devices[device]))]
        return [f"{device}-select"] if self.is_declared and len(choices) > 1 else choices

    def format_ordinal(self, device: str) -> str:
        return "[1]" if device == "b" else ""

    def get_specs(self) -> list[str]:
        """Returns the device specs for `compile -t`, `flags` and the passes."""
        if self.is_declared and len(self.devices) > 1:
            return ["both"]
        return [
            f"{device}="
            + ",".join(name + self.format_ordinal(device) for name in self.get_aliases(device))
            for device in self.devices
        ]

    def format_profile_file(self) -> str:
        lines = [PROFILES]
        for device, choices in self.devices.items():
            names = [f"{device}{index}" for index in range(len(choices))]
            for name, profile in zip(names, choices, strict=True):
                lines += [f"[device.{name}]", f'extends = "{profile.name}"']
                tables = ["executable"] * (
                    not profile.is_bundle and (bool(self.tuning) or not profile.is_vulkan)
                )
                # An option of one device applies to the whole program.
                tables += ["options"] * (device == "a" and not self.options_are_flags)
                lines += [
                    f"{table}.{key} = {json.dumps(value)}"
                    for table in tables
                    for key, value in self.get_values(table).items()
                ]
            if self.get_aliases(device) != names:
                lines += [f"[device.{device}-select]", f"select = {json.dumps(names)}"]
        if self.get_specs() == ["both"]:
            lines += ["[machine.both]", f'devices.a = "{self.get_aliases("a")[0]}"']
            lines.append(f'devices.b = {{ use = "{self.get_aliases("b")[0]}", ordinal = 1 }}')
        return "\n".join(lines) + "\n"


def _draw_target(rng: random.Random, tuning_rng: random.Random) -> Target:
    single_names = [
        row.name for row in get_profiles().values() if not row.is_bundle for _ in range(row.weight)
    ]
    bundle_names = [name for name in get_profiles() if name not in single_names]
    is_tuned = rng.random() < TUNING_PROBABILITY
    weights = [1, 0, 0, 0] if is_tuned else [16, 1, 1, 2]
    text = rng.choice(rng.choices([single_names, bundle_names, SELECTS, MACHINES], weights)[0])
    rows = [[get_profiles()[name] for name in device.split(",")] for device in text.split("+")]
    # The other routes reject most targets that are not a single device, so they get fewer cases.
    weights = [3, 1, 1, 3, 2, 2] if text in single_names else [6, 3, 1, 1, 1, 1]
    [route] = rng.choices(list(Route), weights)
    # Only `compile` sees IREE's flags, and a written-out target has no profile to hold options.
    as_flags = route is Route.WRITTEN_OUT or (route.is_compile and rng.random() < 0.5)
    options = rng.choice(OPTIONS + FLAG_OPTIONS * as_flags) if rng.random() < 0.35 else {}
    values: Values = {f"options.{name}": value for name, value in options.items()}
    if ukernels := rng.choice(["", "", "", "all", "none"]):
        values["executable.ukernels"] = ukernels
    target = Target(
        devices=dict(zip("ab", rows, strict=False)),
        route=route,
        values=values,
        options_are_flags=as_flags,
        is_declared=rng.random() < 0.5,
        uses_globals=rng.random() < 0.5,
    )
    if not is_tuned:
        return target
    # CPUs have most of the settings.
    profile = get_profiles()["host"] if rng.random() < 0.5 else rows[0][0]
    tuning = draw_tuning_setting(tuning_rng, profile.backend)
    return replace(target, devices={"a": [profile]}, values=tuning.values, tuning=tuning)


def generate_target(seed: int) -> Target:
    """Returns the target of `seed`, whose module can run on this machine.

    A change to the shipped tuning settings affects only the seeds that draw one.
    """
    rng, tuning_rng = random.Random(f"target {seed}"), random.Random(f"tuning {seed}")
    while not (target := _draw_target(rng, tuning_rng)).get_testable_hardware():
        pass
    return target
