"""`integration` messages, for the Manager and for whoever can mend the branch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from herdsman.delivery import mailbox
from herdsman.model.messages import Delivery, Kind
from herdsman.model.states import Lifecycle
from herdsman.model.text import ending
from herdsman.store.tables import Assignment
from herdsman.store.transaction import Tx

_OUTPUT_SHOWN_LENGTH = 3000


@dataclass(frozen=True)
class News:
    text: str
    attributes: Mapping[str, str]
    output: str = ""
    evidence: Sequence[str] = ()


def tell_manager(tx: Tx, work: Assignment, news: News, advice: str, delivery: Delivery = Delivery.NOW) -> None:
    _tell(tx, work.project, work, news, advice, delivery)


def tell_both(tx: Tx, work: Assignment, news: News, advice: str, to_manager: Delivery = Delivery.NOW) -> None:
    """`advice` is for the Lead. Where that cannot act on it, the Manager is always woken."""
    if not (lead := work.lead):
        tell_manager(tx, work, news, "The person has taken this work over, so it is theirs to mend.")
    elif lead.lifecycle is Lifecycle.ENDED:
        tell_manager(tx, work, news, "Its Lead is gone. To have it mended, call delegate_work with this branch.")
    else:
        if lead.lifecycle is Lifecycle.PAUSED:
            tell_manager(tx, work, news, "Its Lead is paused: call resume_work.")
        else:
            tell_manager(tx, work, news, "Its Lead is mending that. Review its next result, and ask again.", to_manager)
        _tell(tx, lead, work, news, advice, Delivery.NOW)


def _tell(tx: Tx, to: mailbox.Mailbox, work: Assignment, news: News, advice: str, delivery: Delivery) -> None:
    address = {"url": work.pull_request} if work.pull_request else {}
    mailbox.send(
        tx,
        to,
        Kind.INTEGRATION,
        "\n".join(filter(None, (news.text, advice, _shown(news.output)))),
        gives_work=to is work.lead,
        delivery=delivery,
        attributes={"branch": work.branch, **address, **news.attributes},
        evidence=news.evidence,
    )


def _shown(output: str) -> str:
    if len(output) > _OUTPUT_SHOWN_LENGTH:
        return f"The end of the output. The evidence has more:\n{ending(output, _OUTPUT_SHOWN_LENGTH)}"
    return output and f"The whole output:\n{output}"
