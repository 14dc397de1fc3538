"""Runs the examples in the manual.

A `toml` block whose first line is `# NAME.toml` is that file. In a `console` block, each `$ ` line
must succeed, or print an error or a "no", and print what follows it; `…` stands for any text.
"""

import os
import re

import pytest

from support.tools import BUILD, ROOT, make_environment, run

pytestmark = pytest.mark.usefixtures("require_iree")

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def find_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if find_code_blocks(page, "console")],
    ids=lambda page: page.name,
)
def test_examples(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for block in find_code_blocks(page, "toml"):
        if name := re.match(r"# (\S+\.toml)\n", block):
            (tmp_path / name[1]).write_text(block)
    path = {"PATH": f"{BUILD}{os.pathsep}{make_environment()['PATH']}"}
    for block in find_code_blocks(page, "console"):
        for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            status = int("error:" in expected or expected.startswith("no:"))
            result = run(
                "bash", "-c", f"exec 2>&1; {command}", cwd=tmp_path, env=path, status=status
            )
            pattern = ".*".join(map(re.escape, expected.strip().split("…")))
            assert re.fullmatch(pattern, result.stdout.strip(), re.S), result.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    def is_valid_link(path, anchor):
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in list_anchors(target))

    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    assert [link for link in links if not is_valid_link(*link)] == []
