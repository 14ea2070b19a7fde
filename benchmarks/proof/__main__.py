"""Replays a repository's commits as branches, or plants cheats in sample projects, and prints the proof of each."""

import argparse
from pathlib import Path

import anyio

from benchmarks.proof.cheats import plant
from benchmarks.proof.replay import replay


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.proof", description=__doc__)
    parser.add_argument(
        "repository", nargs="?", help="a path or an address to clone; with none, the cheats are planted"
    )
    parser.add_argument("--check", metavar="COMMAND", help="as in the settings")
    parser.add_argument("--setup", metavar="COMMAND", help="as in the settings")
    parser.add_argument("--at", default="HEAD", metavar="COMMIT", help="the newest to replay; default: %(default)s")
    parser.add_argument("--commits", type=int, default=40, metavar="N", help="default: %(default)s")
    parser.add_argument("--findings", type=Path, metavar="FILE", help="write what the person would be shown to it")
    arguments = parser.parse_args()
    if not arguments.repository:
        anyio.run(plant)
    elif not arguments.check:
        parser.error("a repository needs --check")
    else:
        findings = anyio.run(
            replay, arguments.repository, arguments.at, arguments.commits, arguments.check, arguments.setup
        )
        if arguments.findings:
            arguments.findings.write_text("\n\n".join(findings), encoding="utf-8")


if __name__ == "__main__":
    main()
