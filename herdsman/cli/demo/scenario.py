"""The sample project's story: a goal, its three tasks, and the commits that carry them out.

All three branches start at one commit, and sales-tax merges first. Then gift-cards has changed the same line as it,
and the receipt, right on its own branch, no longer adds up. Neither mishap depends on who is faster.
"""

from dataclasses import dataclass
from importlib import resources
from string import Template


@dataclass(frozen=True)
class Commit:
    subject: str
    folder: str

    def files(self, **blanks: str) -> dict[str, str]:
        """What it writes, by name. The `.txt` suffix keeps Herdsman's own tools from taking that for their code."""
        stored = resources.files(__package__).joinpath("sample", self.folder).iterdir()
        return {
            file.name.removesuffix(".txt"): Template(file.read_text(encoding="utf-8")).substitute(blanks)
            for file in sorted(stored, key=lambda file: file.name)
        }


@dataclass(frozen=True)
class Task:
    branch: str
    text: str
    work: Commit
    question: str | None = None  # is asked before the work
    fix: Commit | None = None  # follows a merge that failed


GOAL = "Add sales tax, gift cards and a receipt to the shopping cart."
TARGET = "main"
START = Commit("Add a shopping cart", "start")
REVIEW = "Review my last commit. Does it come with a test?"
TAX_RATE_ANSWER = "Charge 8%."

SALES_TAX = Task(
    "sales-tax",
    "Add sales tax to the total.",
    Commit("Add sales tax to the total", "sales-tax"),
    question="What is the tax rate?",
)
GIFT_CARDS = Task(
    "gift-cards",
    "Let a gift card pay for a cart.",
    Commit("Take a gift card off the total", "gift-cards"),
    fix=Commit("Resolve the conflict: tax first, then the gift card", "gift-cards-fix"),
)
RECEIPT = Task(
    "receipt",
    "Make a receipt that adds up.",
    Commit("Add a receipt", "receipt"),
    fix=Commit("Fix the check: show the new tax on the receipt", "receipt-fix"),
)
TASKS = (SALES_TAX, GIFT_CARDS, RECEIPT)
