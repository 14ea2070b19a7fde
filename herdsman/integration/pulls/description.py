"""The text of a pull request: the Lead's reports, one below the other. What people have written there stays."""

import re
from collections.abc import Mapping

from herdsman.model.text import beginning

_LONGEST = 65_536  # that GitHub takes
_LONGEST_REPORT = 20_000
_MARK = re.compile(r"<!-- herdsman: m([0-9]{1,18}) -->")  # GitHub does not show it


def with_reports(body: str, reports: Mapping[str, str]) -> str:
    """Add those that it lacks, as far as there is room. They are given by their messages' IDs."""
    last = max(map(int, _MARK.findall(body)), default=0)
    for message_id, report in reports.items():
        section = f"{beginning(report, _LONGEST_REPORT)}\n\n<!-- herdsman: {message_id} -->"
        longer = f"{body}\n\n---\n\n{section}" if body else section
        if int(message_id.removeprefix("m")) > last and len(longer) <= _LONGEST:
            body = longer
    return body
