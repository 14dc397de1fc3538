"""Each shipped profile fits real reports of its hardware, whose values are reproduced here."""

import json
import tomllib
from fnmatch import fnmatchcase

import pytest

from support import vulkan
from support.tools import HALCFG, ROOT, run


@pytest.fixture
def assert_fits(write_file):
    """A function that imports a report, and asserts that code for each of `names` runs on it."""

    def import_and_check(names, report):
        config = write_file(run(HALCFG, "import", "-", "--name=real", stdin=report).stdout)
        for name in names.split():
            run(HALCFG, "fits", name, "real", "--config", config)
        return config

    return import_and_check


def make_gpu_report(name, memory, *, missing="", count=65_535, z=1024, subgroup=32, **overrides):
    """Returns a report that has every type and operation except those in `missing`."""
    features = {"shaderFloat64": True, "cooperativeMatrix": True}
    return vulkan.make_report(
        deviceName=name,
        maxComputeSharedMemorySize=memory,
        maxComputeWorkGroupCount=[count, 65_535, 65_535],
        maxComputeWorkGroupSize=[1024, 1024, z],
        subgroupSize=subgroup,
        minSubgroupSize=None,
        maxSubgroupSize=None,
        **(features | dict.fromkeys(missing.split(), False) | overrides),
    )


def make_nvidia_report(name, missing=""):
    return make_gpu_report(f"NVIDIA GeForce {name}", 49_152, missing=missing, count=2**31 - 1, z=64)


def make_radeon_report(name, memory, count, missing=""):
    return make_gpu_report(
        f"AMD Radeon RX {name}", memory, missing=missing, count=count, subgroup=64
    )


MATRIX, FP64, MAX_COUNT = "cooperativeMatrix", "shaderFloat64", 2**32 - 1
MATRIX_AND_FP64 = f"{MATRIX} {FP64}"

# From the device files under profiles/LunarG of KhronosGroup/Vulkan-Profiles. A count above 65,535
# may be given as that. Reports that repeat another's limits are left out, as are drivers before
# Vulkan 1.3, which IREE's runtime rejects. The second column names the driver.
GPUS = [
    (
        "vulkan-sm_61 vulkan-pascal",
        "535",
        make_nvidia_report("GTX 1060", f"shaderFloat16 {MATRIX}"),
    ),
    ("vulkan-turing", "610", make_nvidia_report("GTX 1650", MATRIX)),
    ("vulkan-rtx2060 vulkan-turing", "525", make_nvidia_report("RTX 2060", MATRIX)),
    ("vulkan-rtx2060 vulkan-turing", "537", make_nvidia_report("RTX 2060")),
    ("vulkan-rtx2070 vulkan-turing", "610", make_nvidia_report("RTX 2070")),
    ("vulkan-rtx4070 vulkan-ada", "551", make_nvidia_report("RTX 4070")),
    ("vulkan-sm_120", "610", make_nvidia_report("RTX 5080")),
    ("vulkan-rtx5090", "610", make_nvidia_report("RTX 5090")),
    ("rdna1 gfx1010", "Windows", make_radeon_report("5700 XT", 32_768, MAX_COUNT)),
    (
        "rdna1 gfx1010",
        "Mesa",
        make_radeon_report("5700 XT (RADV NAVI10)", 65_536, MAX_COUNT, MATRIX),
    ),
    ("rdna2 gfx1032", "Mesa", make_radeon_report("6600 (RADV NAVI23)", 65_536, 65_535, MATRIX)),
    ("rdna2 gfx1030", "Windows", make_radeon_report("6800 XT", 32_768, MAX_COUNT, MATRIX)),
    (
        "vulkan-rx7800xt vulkan-gfx1101 rdna3",
        "Windows",
        make_radeon_report("7800 XT", 32_768, MAX_COUNT),
    ),
    ("vulkan-rx7800xt rdna3", "Mesa", make_radeon_report("7800 XT (RADV NAVI32)", 65_536, 65_535)),
    (
        "vulkan-rx9070xt vulkan-gfx1201 rdna4",
        "Windows",
        make_radeon_report("9070 XT", 32_768, MAX_COUNT),
    ),
    (
        "vulkan-rx9070xt rdna4",
        "Mesa",
        make_radeon_report("9070 XT (RADV GFX1201)", 65_536, MAX_COUNT),
    ),
    (
        "intel-uhd",
        "Windows",
        make_gpu_report("Intel(R) UHD Graphics 620", 32_768, missing=MATRIX, z=64),
    ),
    (
        "intel-uhd",
        "Windows",
        make_gpu_report("Intel(R) UHD Graphics 750", 32_768, missing=MATRIX_AND_FP64, z=64),
    ),
    (
        "intel-uhd",
        "Mesa",
        make_gpu_report("Intel(R) HD Graphics 620 (KBL GT2)", 49_152, missing=MATRIX),
    ),
    (
        "iris-xe",
        "Mesa",
        make_gpu_report("Intel(R) Iris(R) Xe Graphics (TGL GT2)", 49_152, missing=MATRIX_AND_FP64),
    ),
    (
        "arc-a380",
        "Windows",
        make_gpu_report(
            "Intel(R) Arc(TM) A380 Graphics", 32_768, missing=f"{MATRIX_AND_FP64} shaderInt64", z=64
        ),
    ),
    (
        "arc-a750",
        "Windows",
        make_gpu_report("Intel(R) Arc(TM) A750 Graphics", 32_768, missing=MATRIX_AND_FP64, z=64),
    ),
    (
        "arc-a770",
        "Windows",
        make_gpu_report("Intel(R) Arc(TM) A770 Graphics", 32_768, missing=MATRIX_AND_FP64, z=64),
    ),
    (
        "arc-a770",
        "Mesa",
        make_gpu_report("Intel(R) Arc(tm) A770 Graphics (DG2)", 49_152, missing=FP64),
    ),
    (
        "arc-140t",
        "Windows",
        make_gpu_report("Intel(R) Arc(TM) 140T GPU (16GB)", 49_152, missing=FP64, z=64),
    ),
    ("arc-b580", "Windows", make_gpu_report("Intel(R) Arc(TM) B580 Graphics", 49_152, z=64)),
    (
        "vulkan-apple-m1-gpu",
        "MoltenVK",
        make_gpu_report("Apple M1", 32_768, missing=MATRIX_AND_FP64, count=2**30),
    ),
    (
        "vulkan-apple-m5-gpu",
        "Mesa",
        make_gpu_report(
            "Apple M5",
            32_768,
            missing=MATRIX_AND_FP64,
            subgroupSupportedOperations=[op for op in vulkan.OPERATIONS if "ARITHMETIC" not in op],
        ),
    ),
]


@pytest.mark.parametrize(
    ("names", "report"),
    [pytest.param(names, report, id=f"{names} on {driver}") for names, driver, report in GPUS],
)
def test_profiles_fit_vulkan_reports(assert_fits, names, report):
    assert_fits(names, report)


V8 = "fp asimd evtstrm crc32 cpuid"
V8_2 = f"{V8} aes pmull sha1 sha2 atomics fphp asimdhp asimdrdm lrcpc dcpop asimddp"
V8_4 = f"{V8_2} jscvt fcma sha3 sha512 asimdfhm dit uscat ilrcpc flagm paca pacg dcpodp i8mm"
V9 = f"{V8_4} sb flagm2 frint bti"
SVE2 = "sve sve2 sveaes svepmull svebitperm svesha3 svei8mm svebf16"
PHONE = f"{V9} ssbs sm3 sm4"

IMPLEMENTERS = {"001": "0x51", "004": "0x4e", "ac4": "0xc0"}

# The `CPU part` and `Features` lines of /proc/cpuinfo, from results/cpuinfo of
# ThomasKaiser/sbc-bench and cpuinfo-data of hrw/arm-socs-table.
CPUS = [
    ("raspberry-pi-3", "d03", V8),
    ("raspberry-pi-4", "d08", V8),
    ("raspberry-pi-5", "d0b", V8_2),
    ("rk3588", "d05 d0b", V8_2),
    ("graviton2 aws-m6g", "d0c", f"{V8_2} ssbs"),
    ("gcp-t2a azure-dpsv5", "d0c", f"{V8_2} ssbs"),  # An Ampere Altra Max.
    ("graviton3 aws-c7g", "d40", f"{V8_4} ssbs sm3 sm4 sve svei8mm svebf16 bf16 dgh rng"),
    ("graviton4 aws-c8g", "d4f", f"{V9} {SVE2} ssbs bf16 dgh rng"),
    ("google-axion gcp-c4a", "d4f", f"{V9} {SVE2} sm3 sm4 svesm4 bf16 dgh rng"),
    ("snapdragon-8-gen-1", "d46 d47 d48", f"{PHONE} {SVE2} svesm4 bf16"),
    ("snapdragon-8-gen-1", "d46 d47 d48", f"{PHONE} sve bf16"),
    ("snapdragon-8-gen-2", "d46 d47 d4d d4e", f"{PHONE} bf16"),
    ("snapdragon-8-gen-3", "d80 d81 d82", f"{PHONE} bf16 dgh ecv afp"),
    ("snapdragon-8-elite", "001", f"{PHONE} bf16 rng ecv afp rpres"),
    ("oryon-1", "001", f"{V8_4} sb flagm2 frint ssbs sm3 sm4 bf16 rng ecv afp rpres"),
    (
        "grace",
        "d4f",
        f"{PHONE} {SVE2} svesm4 bf16 dgh".replace(" paca pacg", "").replace(" bti", ""),
    ),
    ("gb10", "d85 d87", f"{V9} {SVE2} sm3 sm4 svesm4 bf16 dgh ecv afp wfxt"),
    ("ampere1a", "ac4", f"{PHONE} bf16 rng ecv"),
    ("carmel", "004", "fp asimd evtstrm aes pmull sha1 sha2 crc32 atomics fphp asimdhp"),
    ("google-tensor-g1", "d05 d0b d44", V8_2),
    ("google-tensor-g2", "d05 d41 d44", V8_2),
    ("google-tensor-g3", "d46 d4d d4e", f"{PHONE} {SVE2} svesm4 mte mte3"),
]


@pytest.mark.parametrize(("names", "parts", "features"), CPUS, ids=[cpu[0] for cpu in CPUS])
def test_profiles_fit_proc_cpuinfo(assert_fits, names, parts, features):
    cores = (
        f"processor\t: {index}\nFeatures\t: {features}\n"
        f"CPU implementer\t: {IMPLEMENTERS.get(part, '0x41')}\n"
        f"CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0x{part}\nCPU revision\t: 0\n"
        for index, part in enumerate(parts.split())
    )
    assert_fits(names, "\n".join(cores))


def test_proc_cpuinfo_of_a_spacemit_x60(assert_fits):
    isa = """rv64imafdcv zicbom zicboz zicntr zicond zicsr zifencei zihintpause zihpm zfh zfhmin zca
        zcd zba zbb zbc zbs zkt zve32f zve32x zve64d zve64f zve64x zvfh zvfhmin zvkt sscofpmf sstc
        svinval svnapot svpbmt"""
    assert_fits(
        "spacemit-x60", f"processor : 0\nisa : {'_'.join(isa.split())}\nuarch : spacemit,x60\n"
    )


def test_report_overrides_what_other_drivers_lack(assert_fits):
    assert_fits("adreno-710", make_gpu_report("Adreno (TM) 710", 32_768, subgroup=64))
    config = assert_fits("", make_nvidia_report("RTX 2060"))
    assert "NV_WMMA_F32_16x16x16_F16" in run(HALCFG, "show", "real", "--config", config).stdout


def test_code_for_the_report_of_an_m4_runs_on_apple_m4(write_file):
    """From iree-org/iree, pull request 21427. The report names only some features."""
    enabled = (
        "fp-armv8 lse lse128 fullfp16 fp16fml dotprod i8mm bf16 sme sme2 sme-f64f64 sme-i16i64"
    )
    disabled = "sve sve2 sve2p1 sve2-bitperm f32mm f64mm sme2p1 sme-f16f16"
    report = "".join(
        f"{name} {int(name in enabled.split())}\n" for name in f"{enabled} {disabled}".split()
    )
    config = write_file(run(HALCFG, "import", "-", "--name=real", stdin=report).stdout)
    run(HALCFG, "fits", "real", "apple-m4", "--config", config)


@pytest.mark.parametrize("name", ["graviton4", *(f"snapdragon-8-gen-{n}" for n in (1, 2, 3))])
def test_chips_have_the_cryptography_that_they_list(name):
    show_output = json.loads(run(HALCFG, "show", name, "--format=json").stdout)
    assert {"+aes", "+sha2", "+sha3"} <= set(show_output["executable"]["cpu_features"])


@pytest.mark.parametrize(
    ("product", "arch"),
    [
        ("AMD Radeon RX 6800 XT", "rdna2"),
        ("AMD Radeon RX 6750 XT", "rdna2"),
        ("AMD RADV NAVI10", "rdna1"),
        ("AMD Radeon RX 570 Series (RADV POLARIS10)", "generic"),
        ("NVIDIA GeForce RTX 2080 SUPER", "sm_75"),
        ("NVIDIA GeForce RTX 2050", "sm_86"),
        ("NVIDIA A10G", "sm_86"),
        ("NVIDIA RTX 5880 Ada Generation", "sm_89"),
        ("Apple M3 Max", "apple"),
    ],
)
def test_product_name_selects_the_architecture(assert_fits, product, arch):
    config = assert_fits("", vulkan.make_report(deviceName=product))
    assert f'arch = "{arch}"' in run(HALCFG, "show", "real", "--config", config).stdout


@pytest.mark.parametrize(
    ("product", "name"),
    [
        ("Tesla P40", "sm_61"),
        ("NVIDIA TITAN V", "sm_70"),
        ("Tesla T4", "sm_75"),
        ("Quadro RTX 6000", "sm_75"),
        ("A100-SXM4-40GB", "sm_80"),
        ("NVIDIA A30", "sm_80"),
        ("NVIDIA A10", "sm_86"),
        ("NVIDIA RTX A1000", "sm_86"),
        ("NVIDIA RTX A3000", "sm_86"),
        ("NVIDIA GeForce RTX 2050", "sm_86"),
        ("NVIDIA RTX 6000 Ada Generation", "sm_89"),
        ("NVIDIA H100 80GB HBM3", "sm_90"),
    ],
)
def test_nvidia_product_has_one_architecture(product, name):
    backend = tomllib.loads((ROOT / "configs/backends/cuda.toml").read_text())["backend"]["cuda"]
    rows = backend["detect"]["products"].items()
    assert [key for key, row in rows if any(fnmatchcase(product, pattern) for pattern in row)] == [
        name
    ]
