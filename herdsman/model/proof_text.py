"""The parts of a proof's text, so that a short report can leave some out, and a page can lay them out."""

from typing import NamedTuple

OUTPUT_HEADING = "That run ended with:"
CHANGE_HEADING = "What it changes in the tests:"
ONLY_AT_AN_IMPORT = "only at an import or a missing name"


class ProofParts(NamedTuple):
    finding: str  # a sentence, and then a line for each test that it names
    output: str
    change: str


def split_proof(text: str) -> ProofParts:
    """Split a proof at its headings. The output and the change are quoted, so neither can hold one."""
    before, _, change = text.partition(f"\n{CHANGE_HEADING}\n")
    finding, _, output = before.partition(f"\n{OUTPUT_HEADING}\n")
    return ProofParts(finding, output, change)
