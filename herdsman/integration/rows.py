"""Requests to merge, as the person sees them."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select

from herdsman.model.states import IntegrationState
from herdsman.model.views import MergeRow
from herdsman.store.tables import Assignment, Integration
from herdsman.store.transaction import Tx

IS_OPEN = Integration.state.in_([IntegrationState.REVIEWING, IntegrationState.ASKING, IntegrationState.QUEUED])


def newest_requests(tx: Tx, *conditions: ColumnElement[bool], limit: int | None = None) -> Sequence[Integration]:
    query = select(Integration).join(Assignment).where(*conditions)
    return tx.scalars(query.order_by(Integration.id.desc()).limit(limit)).all()


def merge_row(request: Integration) -> MergeRow:
    work = request.assignment
    return {
        "id": request.id,
        "branch": work.branch,
        "project": str(work.project.root),
        "session": work.lead_id,
        "head": request.head,
        "state": request.outcome or ("checking" if request.checking and not work.project.suspended else request.state),
        "is_open": not request.outcome,
        "ending": request.ending,
    }
