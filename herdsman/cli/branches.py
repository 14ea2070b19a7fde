"""The commands diff and clean."""

import re
import sys
import textwrap
from argparse import Namespace
from typing import TextIO

from herdsman.cli.output import Exit, print_json, respond, show, warn
from herdsman.cli.render.changes import colour_of, describe_check, remarks_on
from herdsman.cli.terminal import confirm, current_folder, here
from herdsman.client.startup import connect
from herdsman.model.api.commands import BranchDiff
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.model.text import counted

_LINE = re.compile("(.*?)(\r?\n)")  # a CRLF stays, so that the patch applies


def diff(arguments: Namespace) -> None:
    if arguments.check:
        check = connect().last_check(branch=arguments.branch, folder=here())
        respond(arguments, check, describe_check(check))
        return
    answer = connect().diff(branch=arguments.branch, folder=here(), stat_only=arguments.stat)
    if arguments.json:
        print_json(answer)
    else:
        show_diff(answer, sys.stdout, stat_only=arguments.stat)


def show_diff(answer: BranchDiff, stream: TextIO, *, stat_only: bool = False) -> None:
    for line, end in _LINE.findall(f"{answer['stat']}\n".lstrip("\n") if stat_only else answer["diff"]):
        show(line, colour_of(line), end, stream)
    for remark in remarks_on(answer):
        warn(remark)


def clean(arguments: Namespace) -> Exit:
    hub = connect()
    review = hub.review_cleaning(folder=None if arguments.all else str(current_folder()))
    for offer in (offers := review["offers"]):
        warn(textwrap.indent(offer["summary"], "    ").lstrip())
    if offers and not arguments.yes:
        confirm(f"Remove {counted(len(offers), 'worktree')}?")
    done = hub.clean(offers=offers)

    kept = review["kept"] + done["kept"]
    answer: dict[str, object] = {**done, "kept": kept}
    lines = [f"Kept {row['branch']}. {row['reason']}" for row in kept]
    if removed := done["removed"]:
        lines.append(f"Removed {counted(len(removed), 'worktree')}: {join_names(removed)}. The branches stay.")
    if failed := [row["branch"] for row in done["kept"]]:
        answer["error"] = HerdsmanError(
            Code.UNSAFE, f"Not removed after all: {join_names(failed)}. See `kept`."
        ).as_json()
    respond(arguments, answer, "\n".join(lines) or "No merged work has a worktree left.")
    return Exit.FAILED if failed else Exit.DONE
