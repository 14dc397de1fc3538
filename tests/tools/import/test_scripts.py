"""`import` of shell scripts: it reads every flag, or reports what it cannot read."""

import tomllib

import pytest

from support.tools import HALCFG, run

pytestmark = pytest.mark.usefixtures("require_iree")

DEVICE = "--iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu"
# Without CPU, the profile would be the generic x86-64.
CPU = "--iree-llvmcpu-target-cpu=znver2"
COMPILE = f"iree-compile m.mlir {DEVICE}"


@pytest.fixture
def import_script(tmp_path):
    (tmp_path / "cpu.rsp").write_text(f"'{CPU}'\n")
    (tmp_path / "outer.rsp").write_text("@cpu.rsp\n")
    (tmp_path / "cycle.rsp").write_text("@cycle.rsp\n")

    def run_import(text, status):
        (tmp_path / "build.sh").write_text(text + "\n")
        return run(HALCFG, "import", tmp_path / "build.sh", "--name=d", status=status)

    return run_import


@pytest.mark.parametrize(
    "text",
    [
        f"FLAGS='{DEVICE} {CPU}'\niree-compile m.mlir $FLAGS -o m.vmfb",
        f'A={CPU}; export B="{DEVICE} \\\n  ${{A}}"\niree-compile m.mlir $B\nB=other',
        f'CPU=znver\nCPU+=2\n{COMPILE} "--iree-llvmcpu-target-cpu=$CPU"',
        f'A="{DEVICE}"\nA="$A\n{CPU}"\nA=ignored true\niree-compile m.mlir $A',
        '#!/bin/bash\nset -eu\nCOMPILER="${IREE_COMPILE:-tools/iree-compile}"\n'
        f'FLAGS=(\n  {DEVICE} # the device\n)\nFLAGS+=("{CPU}")\nmkdir -p out\n'
        '"$COMPILER" model.mlir "${FLAGS[@]}" -o out/cpu.vmfb',
        f'COMMAND="{COMPILE}"\n$COMMAND {CPU}',
        f'"$COMPILER" "$DIR/m.mlir" {DEVICE} {CPU} -o "$(mktemp -d)/m.vmfb"',
        f"F={CPU}\nif command -v iree-compile >/dev/null; then\n  time {COMPILE} $F\nfi",
        f"if true; then\n  echo\nfi\nF={CPU}\nbuild() {{\n  {COMPILE} $F\n}}\nbuild",
        f"{COMPILE} @cpu.rsp",
        f"{COMPILE} @outer.rsp -o m.vmfb",
        f"$ {COMPILE} \\\n> {CPU} -o m.vmfb",
        f"$ {COMPILE} \\\n> @cpu.rsp",
        f"PS C:\\src> {COMPILE} `\n  {CPU}",
        f"iree-compile {DEVICE} < m.mlir 2>&1 {CPU} >m.vmfb",
        f"iree-compile {DEVICE} <model> {CPU}",
        f"iree-compile - {DEVICE} {CPU} <<'END'\n--iree-llvmcpu-target-cpu=haswell\nEND",
        f"Here's the command:\n{COMPILE} \\\n  # the CPU\n  {CPU}\nIt doesn't link.",
    ],
)
def test_every_flag_is_read(import_script, text):
    result = import_script(text, status=0)
    assert tomllib.loads(result.stdout)["device"]["d"] == {"extends": "znver2"}
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("text", "line", "spelling", "reason"),
    [
        (f"{COMPILE} $FLAGS", 1, "$FLAGS", "does not set it"),
        (f'{COMPILE} "$@"', 1, "$@", "only a shell"),
        (f"{COMPILE} $(cat flags)", 1, "$(cat flags)", "only a shell"),
        (f"{COMPILE} `cat flags`", 1, "`cat flags`", "only a shell"),
        (f"{COMPILE} %FLAGS%", 1, "%FLAGS%", "only a shell"),
        (f"{COMPILE} ${{F:-{CPU}}}", 1, "${F:-", "only a shell"),
        (f'{COMPILE} "{CPU}', 1, '"', "not closed"),
        (f'F="$EXTRA {CPU}"\n{COMPILE} $F', 1, "$EXTRA", "does not set it"),
        (f"F+={CPU}\n{COMPILE} $F", 2, "$F", "without setting it"),
        (f"F=(a)\nF[0]={CPU}\n{COMPILE} $F", 2, "F[0]=", "only a shell"),
        (f"F=\nif true; then F={CPU}; fi\n{COMPILE} $F", 3, "$F", "depends on a branch"),
        (f"F=\ntrue && F={CPU}\n{COMPILE} $F", 3, "$F", "depends on a branch"),
        (f"F=\ncase $1 in\n a) F={CPU};;\nesac\n{COMPILE} $F", 5, "$F", "depends on a branch"),
        (f"set_cpu() {{ F={CPU}; }}\nF=\nset_cpu\n{COMPILE} $F", 4, "$F", "or a function"),
        (f"F=\nbuild() {{ {COMPILE} $F; }}\nF={CPU}\nbuild", 2, "iree-compile", "a later line"),
        (f"F=\nfor F in {CPU}; do {COMPILE} $F; done", 2, "$F", "`for`"),
        (f"F=\n. ./flags.sh\n{COMPILE} $F", 3, "$F", "`source`"),
        ("A=a\n" + "A=$A$A\n" * 40 + f"{COMPILE} $A", 42, "$A", "1 MiB"),
        (f"cat flags | xargs {COMPILE}", 1, "iree-compile", "xargs"),
        (f"{COMPILE} \N{EN DASH}{CPU[2:]}", 1, "\N{EN DASH}", "is not a flag"),
        (f"{COMPILE}\n\N{EM DASH}{CPU[2:]}", 2, "\N{EM DASH}", "is not a flag"),
        (f"{COMPILE} --iree-opt-data-tiling {CPU[2:]}", 1, CPU[2:], "is not a flag"),
        (f"{COMPILE} --iree-opt-level=O2 znver2", 1, "znver2", "takes one input"),
        (f"{COMPILE} @missing.rsp", 1, "@missing.rsp", "cannot read the response file"),
        (f"{COMPILE} @.", 1, "@.", "not a regular file"),
        (f"{COMPILE} @cycle.rsp", 1, "@cycle.rsp", "may include itself"),
        (f"cd build\n{COMPILE} @cpu.rsp", 2, "@cpu.rsp", "changes its directory"),
        (f"halcfg flags host >cpu.rsp\n{COMPILE} @cpu.rsp", 2, "@cpu.rsp", "itself writes"),
        (f"set -eu\nireec m.mlir {DEVICE}", 1, "set", "found no iree-compile command"),
    ],
)
def test_unreadable_text_is_a_located_error(import_script, text, line, spelling, reason):
    result = import_script(text, status=1)
    column = text.split("\n")[line - 1].index(spelling) + 1
    heading = result.stderr.partition("\n")[0]
    assert f"build.sh:{line}:{column}: error: " in heading and reason in heading
    assert result.stdout == ""


def test_unicode_dash_is_an_error_in_arguments_too():
    arguments = [*DEVICE.split(), f"\N{EN DASH}{CPU[2:]}"]
    assert "is not a flag" in run(HALCFG, "import", "--name=d", "--", *arguments, status=1).stderr
