"""The demo's scenario: a backlog of three goals, the three tasks of the first, and the commits that carry them out.

The second goal needs the person's answer, and the third cannot be done. Whatever the person says, in an answer, a
denial or a goal of their own, is written down in a file, so that there is something to review.

All three branches start at one commit, and sales-tax merges first. Then gift-cards conflicts, since it changes the
same line. The receipt passes the check on its own branch, but fails it once the total includes tax. Neither failure
depends on which Lead is faster.
"""

from dataclasses import dataclass
from importlib import resources
from string import Template


@dataclass(frozen=True)
class Commit:
    subject: str
    folder: str  # under `sample/`

    def files(self, **placeholders: str) -> dict[str, str]:
        """Return the content of each file that the commit writes, by name, with its `$placeholders` filled in.

        The files are stored with a `.txt` suffix, so that linters and pytest do not take them for Herdsman's code.
        """
        stored = resources.files(__package__).joinpath("sample", self.folder).iterdir()
        return {
            file.name.removesuffix(".txt"): Template(file.read_text(encoding="utf-8")).substitute(placeholders)
            for file in sorted(stored, key=lambda file: file.name)
        }


@dataclass(frozen=True)
class Task:
    branch: str
    text: str
    work: Commit
    question: str | None = None  # the Lead asks the Manager this before it starts
    fix: Commit | None = None  # the Lead commits this after a failed merge


GOAL = "Add sales tax, gift cards and a receipt to the shopping cart."
UNCLEAR_GOAL = "Offer free shipping on large orders."
QUESTION = "From what total is an order large?"
IMPOSSIBLE_GOAL = "Take the prices from prices.csv."
IMPOSSIBLE_BECAUSE = "There is no prices.csv in the repository, so nothing was changed. Add it, and try again."
BACKLOG = (GOAL, UNCLEAR_GOAL, IMPOSSIBLE_GOAL)
SUMMARY = "The total has 8% tax, a gift card comes off it after the tax, and the receipt shows the tax."
TARGET = "main"
START = Commit("Add a shopping cart", "start")
REVIEW = "Review my last commit. Does it come with a test?"
TAX_RATE_ANSWER = "Charge 8%."
NOTE_QUESTION = "The scripted model cannot write code, but it can write your goal down. What else should the note say?"
NOTE_OPTIONS = ("That it is urgent", "That it can wait")
NOTE_TASK = "Add this to notes/"  # and then the file's name, a colon, and the words from the next line on
NOTE_BRANCH = "note-"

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
