"""What a Lead has said of the work that a request would merge."""

from sqlalchemy import func, select

from herdsman.model.messages import MEASURED, Kind, ResultOutcome
from herdsman.model.states import IntegrationOutcome
from herdsman.store.tables import Integration, Message
from herdsman.store.transaction import Tx


def reports_before(tx: Tx, request: Integration) -> dict[str, str]:
    """By message, oldest first. It takes them all, as a later one tells only what has changed."""
    work = request.assignment
    merged = (Integration.assignment_id == work.id, Integration.outcome == IntegrationOutcome.MERGED)
    since = tx.scalar(select(func.max(Integration.created)).where(*merged)) or 0
    of_its_lead = (Message.sender_id == work.lead_id, Message.kind == Kind.RESULT)
    query = select(Message).where(*of_its_lead, Message.created.between(since, request.created)).order_by(Message.id)
    done = (result for result in tx.scalars(query) if result.attributes["outcome"] == ResultOutcome.DONE)
    return {result.id: result.text.rsplit(MEASURED, 1)[0].strip() for result in done}
