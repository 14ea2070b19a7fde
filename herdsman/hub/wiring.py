"""Everything that the hub serves and runs."""

from herdsman.commands import decisions, goals, harnesses, hub, overview, sessions, trust
from herdsman.integration.queue import MERGE_WORKER
from herdsman.integration.requests import integrate_branch
from herdsman.messaging import receiving, staff, supervisor
from herdsman.turns.worker import SESSION_WORKER
from herdsman.work import control, delegation, removal_requests
from herdsman.work.removal_worker import REMOVAL_WORKER
from herdsman.work.starting import START_WORKER

TOOLS = (
    delegation.delegate_work,
    control.resume_work,
    control.stop_lead,
    delegation.cancel_work,
    integrate_branch,
    removal_requests.remove_worktree,
    staff.list_staff,
    staff.inspect_staff,
    staff.read_staff_transcript,
    staff.message_staff,
    supervisor.message_supervisor,
    receiving.read_evidence,
    receiving.wait_for_messages,
)

COMMANDS = (
    goals.run,
    goals.progress,
    sessions.start,
    sessions.join,
    sessions.say,
    sessions.compact,
    sessions.stop,
    overview.status,
    overview.messages,
    overview.events,
    decisions.list_approvals,
    decisions.review,
    decisions.approve,
    decisions.deny,
    trust.untrusted,
    trust.trust,
    harnesses.review_installation,
    harnesses.install,
    hub.hub_status,
    hub.hub_stop,
)

WORKERS = (SESSION_WORKER, START_WORKER, MERGE_WORKER, REMOVAL_WORKER)
