"""What holds while the person has a Lead in a terminal, by `herdsman attach`."""

from collections.abc import Sequence

import anyio
from sqlalchemy import select

from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.states import PauseCause
from herdsman.process.identity import ProcessId
from herdsman.process.trees import mark_of
from herdsman.services import Services
from herdsman.store.tables import Loan, Session

_MARKS = "terminal/"


def check_not_in_terminal(session: Session | None) -> None:
    """Before anything that would start its process, or take its worktree away."""
    if session and session.pause_cause is PauseCause.IN_TERMINAL:
        advice = "It comes back when they quit that program. Try again after that."
        raise HerdsmanError(Code.CONFLICT, f"The person has {session.name} open in a terminal. {advice}")


def mark_for(services: Services, loan: Loan) -> str:
    """Not the Lead's own. Ending a tree ends its whole POSIX session, and this one's holds the person's shell."""
    return services.mark(f"{_MARKS}{loan.lead_id}/{loan.pid}")


async def is_below_a_borrower(services: Services, above: Sequence[ProcessId]) -> bool:
    """Whether this is the lineage of something that a terminal program started. That may outlive `attach`."""
    borrowers = await services.store.run(lambda tx: [loan.borrower for loan in tx.scalars(select(Loan))])
    if any(borrower in above for borrower in borrowers):
        return True
    marks = await anyio.to_thread.run_sync(lambda: [mark_of(process) for each in above if (process := each.find())])
    return any(mark and mark.startswith(services.mark(_MARKS)) for mark in marks)
