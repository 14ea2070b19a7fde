"""Answers a harness's permission requests: by the policy, or by a person."""

import re

from herdsman import approvals
from herdsman.harness.port import PermissionRequest
from herdsman.model.errors import HerdsmanError
from herdsman.model.states import ApprovalKind, ApprovalState
from herdsman.policy.engine import Verdict
from herdsman.policy.questions import Hub, Question, UsingTool, unasked
from herdsman.services import Services
from herdsman.sessions.subjects import session_subject
from herdsman.store.signals import Topic
from herdsman.store.tables import Approval, Session
from herdsman.store.transaction import Tx
from herdsman.turns.lease import Lease, LeaseLostError
from herdsman.workspace.local import Workspace

_ACTION = "use_harness_tool"
_EDITING_KINDS = ("edit", "delete", "move")
# It errs on the side of asking. A command can always hide what it does, so this stops accidents only.
_RISKY = re.compile(
    r"""(?<![\w.-]) (?: sudo | git (?: \s+ (?: -[Cc] \s+ (?:"[^"]*"|'[^']*'|\S+) | --\S+ ) )* \s+ push ) (?![\w.-])""",
    re.VERBOSE,
)


class Permissions:
    def __init__(self, services: Services, lease: Lease) -> None:
        self._services = services
        self._lease = lease

    async def permits(self, request: PermissionRequest) -> bool:
        try:
            return await self._decide(request)
        except (LeaseLostError, HerdsmanError):  # such as settings that do not parse, which must not fail open
            return False

    async def _decide(self, request: PermissionRequest) -> bool:
        session = self._lease.session
        rulebook = self._services.rulebook(session.project)
        workspace, edits = Workspace(session.folder), request.kind in _EDITING_KINDS
        context = UsingTool(
            permissions=rulebook.settings.permissions,
            kind=request.kind,
            edits=edits,
            outside=not all([await workspace.holds(path) for path in request.paths]) or (edits and not request.paths),
            command=request.command or "",
            risky=is_risky(request.command or ""),
        )

        def decide(action: str) -> Verdict:
            return rulebook.policies.decide(Question(session_subject(session), action, Hub(), context))

        if not (verdict := decide(_ACTION)).allowed:
            await self._lease.run(_note_denial, verdict)
            return False
        return decide(unasked(_ACTION)).allowed or await self._ask_person(request)

    async def _ask_person(self, request: PermissionRequest) -> bool:
        approval = await self._lease.run(_ask, request)

        def answer(tx: Tx) -> ApprovalState | None:
            state = tx.get_one(Approval, approval.id).state
            return None if state is ApprovalState.PENDING else state

        return await self._services.store.until(Topic.APPROVAL, approval.id, answer) is ApprovalState.APPROVED


def is_risky(command: str) -> bool:
    return _RISKY.search(command) is not None


def _ask(tx: Tx, session: Session, request: PermissionRequest) -> Approval:
    wish = f"run: {request.command}" if request.command else f"use {request.title} {' '.join(request.paths)}".strip()
    return approvals.ask(tx, ApprovalKind.PERMISSION, session, f"{session.name} wants to {wish}")


def _note_denial(tx: Tx, session: Session, verdict: Verdict) -> None:
    tx.record("policy.denied", session, action=_ACTION, rules=[rule.name for rule in verdict.rules])
