"""Tests `import` on synthetic /proc/cpuinfo files, in the formats that kernels print."""

import random
import tomllib

import pytest

from support.targets import show_device
from support.tools import HALCFG, run

V80 = "fp asimd evtstrm crc32 cpuid"
V82 = f"{V80} aes pmull sha1 sha2 atomics fphp asimdhp asimdrdm lrcpc dcpop asimddp"
V7 = "half thumb fastmult vfp edsp neon vfpv3 tls"
X86 = "fpu cx8 cmov mmx fxsr sse sse2 lm pni ssse3 sse4_1 sse4_2 popcnt xsave avx"


def format_arm_cpuinfo(*cores, version=8):
    """Each core is a tuple of its features, its part and optionally its implementer and variant."""
    return "".join(
        f"processor\t: {index}\nFeatures\t: {features}\nCPU implementer\t: {implementer:#x}\n"
        f"CPU architecture: {version}\nCPU variant\t: {variant:#x}\nCPU part\t: {part:#05x}\n\n"
        for index, core in enumerate(cores)
        for features, part, implementer, variant in [(*core, 0x41, 0)[:4]]
    )


def format_x86_cpuinfo(flags, vendor="GenuineIntel", family=6, model=60):
    return (
        f"vendor_id\t: {vendor}\ncpu family\t: {family}\nmodel\t\t: {model}\nflags\t\t: {flags}\n\n"
    )


@pytest.fixture
def import_cpuinfo(write_file):
    """A function that imports a text, and returns the parent and the enabled features."""

    def import_text(text):
        output = run(HALCFG, "import", "-", "--name=new", stdin=text).stdout
        features = show_device("new", "--config", str(write_file(output)))["executable"][
            "cpu_features"
        ]
        enabled = {feature[1:] for feature in features if feature[0] == "+"}
        return tomllib.loads(output)["device"]["new"]["extends"], enabled

    return import_text


@pytest.mark.parametrize(
    ("text", "parent", "expected_features", "absent_features"),
    [
        (format_arm_cpuinfo((V80, 0xD08)), "cortex-a72", "crc neon", "aes sha2"),
        (format_arm_cpuinfo((V82, 0xD0B), (V82, 0xD05)), "cortex-a76", "dotprod aes", "ssbs"),
        (
            format_arm_cpuinfo((V82, 0xD05), (V82.replace(" asimddp", ""), 0xD0B)),
            "cortex-a76",
            "lse",
            "dotprod",
        ),
        (
            format_arm_cpuinfo((V82, 0xD05), (V82, 0x002, 0x53, 1)),
            "exynos-m3",
            "aes",
            "lse fullfp16 dotprod",
        ),
        (format_arm_cpuinfo((V82, 0xD4E)), "cortex-x3", "fullfp16", "sve sve2 mte i8mm"),
        (format_arm_cpuinfo((V80, 0x123, 0x70, 0)), "aarch64", "crc", "lse"),
        (format_arm_cpuinfo((V7, 0xC09), version=7), "cortex-a9", "neon", "vfp4 hwdiv"),
        (
            format_arm_cpuinfo((V7 + " vfpv4 idiva idivt", 0xC0F), version=7),
            "cortex-a15",
            "vfp4 hwdiv",
            "",
        ),
        (
            format_arm_cpuinfo(("half thumb fastmult edsp tls", 0xC09), version=7),
            "cortex-a9",
            "",
            "neon fpregs",
        ),
        (
            "model name : ARMv6-compatible processor rev 7 (v6l)\n"
            + format_arm_cpuinfo(("half thumb fastmult vfp edsp java tls", 0xB76), version=7),
            "arm1176jzf-s",
            "vfp2",
            "neon vfp3d16",
        ),
        (
            format_x86_cpuinfo(X86 + " avx2 bmi1 abm") + format_x86_cpuinfo(X86 + " avx2 bmi1"),
            "haswell",
            "bmi avx2",
            "lzcnt fma",
        ),
        (
            format_x86_cpuinfo(X86 + " clwb sha_ni", "AuthenticAMD", 23, 49),
            "znver2",
            "sha crc32",
            "avx2",
        ),
        (format_x86_cpuinfo(X86, "CentaurHauls", 7), "x86-64", "avx sse3", "avx2"),
        ("isa : rv64imafdc_zba\nuarch : sifive,u74-mc", "sifive-u74", "m d zba", "zbb v"),
        ("isa : rv64imafdcv_zicbom_zvfh", "rv64gc", "v zvfh", ""),
        ("isa : rv64imafdcvsu", "rv64gc", "d", "v zve32x"),
        ("isa : rv64imafdcv_zicsr\nmvendorid : 0x5b7\nmarchid : 0x0", "rv64gc", "c", "v"),
        ("isa : rv64i2p0m2p0a2p0f2p0d2p0c2p0xv5-0p0", "rv64gc", "m a f d c", "v"),
    ],
)
def test_core_and_features_are_identified(
    import_cpuinfo, text, parent, expected_features, absent_features
):
    actual_parent, enabled = import_cpuinfo(text)
    assert (
        actual_parent,
        set(expected_features.split()) - enabled,
        set(absent_features.split()) & enabled,
    ) == (parent, set(), set())
    mangled = "\x1b[1m" + text.replace(" ", "\xa0").replace("\n", "\r")
    assert import_cpuinfo(mangled) == (actual_parent, enabled)
    assert import_cpuinfo("\ufeff" + text.upper().replace("\n", " \r\n")) == (
        actual_parent,
        enabled,
    )


@pytest.mark.parametrize("seed", range(8))
def test_only_features_of_every_core_are_enabled(import_cpuinfo, seed):
    names = {"atomics": "lse", "asimddp": "dotprod", "asimdhp": "fullfp16", "crc32": "crc"}
    names |= {name: name for name in ["sve", "sve2", "i8mm", "bf16", "aes", "mte", "sme"]}
    rng = random.Random(seed)
    feature_lists = [[name for name in names if rng.random() < 0.8] for _ in range(2)]
    parts = [0xD05, 0xD0B, 0xD40, 0xD46, 0xD48, 0xD4F]
    cores = [
        (" ".join(["fp asimd fphp pmull", *features]), rng.choice(parts))
        for features in feature_lists
    ]
    unsupported = {
        names[name] for name in names if not all(name in features for features in feature_lists)
    }
    assert import_cpuinfo(format_arm_cpuinfo(*cores))[1] & unsupported == set()


@pytest.mark.parametrize(
    "text",
    [
        "processor : 0\nisa : mips1 mips2",
        "processor : 0\nisa : loongarch64\nFeatures : cpucfg lam ual fpu lsx",
        "processor : 0\ncpu : POWER9",
        format_x86_cpuinfo(X86.replace(" lm", "")),
    ],
)
def test_other_architectures_are_rejected(text):
    assert (
        "no x86-64, AArch64" in run(HALCFG, "import", "-", "--name=a", stdin=text, status=1).stderr
    )


def test_iree_cpuinfo_report_includes_baseline_features(import_cpuinfo):
    assert {"m", "a", "f", "d", "c", "v"} <= import_cpuinfo("v 1\nzvfhmin 0\nzvfh 0\n")[1]
