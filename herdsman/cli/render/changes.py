"""A branch's diff and its last check, as text."""

from herdsman.model.api.commands import BranchDiff, LastCheck
from herdsman.model.errors import join_names
from herdsman.model.text import escape_terminal

_COLOURS = {"diff ": "bold", "+++ ": "bold", "--- ": "bold", "@@": "cyan", "+": "green", "-": "red"}


def colour_of(line: str) -> str:
    return next((colour for start, colour in _COLOURS.items() if line.startswith(start)), "")


def remarks_on(diff: BranchDiff) -> list[str]:
    """List what a reader of the diff alone would get wrong."""
    branch, target = diff["branch"], diff["target"]
    is_altered = "\ufffd" in diff["diff"] or escape_terminal(diff["diff"]) != diff["diff"]
    remarks = (
        diff["asked_head"]
        and diff["asked_head"] != diff["head"]
        and f"{branch} has moved since its merge was asked for at {diff['asked_head'][:10]}, which is therefore stale.",
        is_altered
        and "Control characters or bytes that are not UTF-8 are shown as others, so do not apply this. "
        f"The exact patch is `git diff {diff['base'][:12]}...{diff['head'][:12]}`.",
        not diff["stat"] and f"{branch} has no committed changes.",
        diff.get("unjoined") and f"Not yet part of it, and so not shown: {join_names(diff['unjoined'])}.",
        diff["merged"] and f"{target} has these changes already.",
        diff["uncommitted"] and f"Not committed, and so not shown: {join_names(diff['uncommitted'])}.",
    )
    return [remark for remark in remarks if remark]


def describe_check(check: LastCheck) -> str:
    heading = f"{check['branch']} at {check['head'][:10]}: {check['state']}"
    return "\n\n".join(filter(None, (heading, check["ending"], check["report"], check["output"].rstrip())))
