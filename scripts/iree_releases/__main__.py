"""The entry point of `./dev add-release VERSION` and `./dev test-releases`."""

import argparse
from concurrent.futures import ThreadPoolExecutor

from iree_releases.audit import audit_catalogue
from iree_releases.differences import find_differences
from iree_releases.installed import PINNED, Release, list_known_releases
from iree_releases.options import write_options
from iree_releases.runtimes import write_runtimes
from iree_releases.write import format_tables, write_release_tables


def add_release(new_release: Release) -> None:
    is_newer = new_release.number > PINNED.number
    releases = (
        [new_release]
        if is_newer
        else sorted(
            {*list_known_releases(), new_release} - {PINNED}, key=lambda release: release.number
        )
    )
    for release in releases:
        release.install()
    with ThreadPoolExecutor(2) as pool:
        facts = dict(zip(releases, pool.map(find_differences, releases), strict=True))
    if not is_newer:
        write_release_tables(facts)
        write_options([*releases, PINNED])
        write_runtimes([*releases, PINNED])
        return
    print(f"# How IREE {new_release.version} differs from the catalogue. Make these changes in")
    print("# configs/, pin it in requirements.txt, and run this command again.")
    print(*format_tables(facts).values(), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("command", choices=["install", "add", "audit"])
    parser.add_argument("versions", nargs="*", type=lambda text: ".".join(text.split(".")[:2]))
    arguments = parser.parse_args()
    releases = [Release(version) for version in arguments.versions] or list_known_releases()
    for release in releases:
        release.install()
    if arguments.command == "add":
        add_release(releases[-1])
    elif arguments.command == "audit":
        raise SystemExit(0 if audit_catalogue(releases) else 1)


main()
