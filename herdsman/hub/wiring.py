"""Everything that the hub serves and runs."""

from herdsman.agents import asking, observation
from herdsman.agents import control as agent_control
from herdsman.agents import delegation as agent_delegation
from herdsman.commands import (
    attach,
    cleaning,
    decisions,
    goals,
    harnesses,
    hub,
    overview,
    pausing,
    progress,
    reading,
    roles,
    sessions,
    stats,
    trust,
    watching,
)
from herdsman.hub.notifier import NOTIFY_WORKER
from herdsman.hub.retention import RETENTION_WORKER
from herdsman.integration.queue import MERGE_WORKER
from herdsman.integration.requests import integrate_branch
from herdsman.messaging import handoffs, receiving, staff, supervisor
from herdsman.peers import asking as peer_asking
from herdsman.peers import messages, seeing
from herdsman.turns.quotas import QUOTA_WORKER
from herdsman.turns.worker import SESSION_WORKER
from herdsman.work import control, delegation, removal_requests
from herdsman.work.lending import LOAN_WORKER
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
    observation.list_agents,
    agent_delegation.delegate_agent,
    agent_delegation.continue_agent,
    agent_control.steer_agent,
    agent_control.interrupt_agent,
    agent_control.reply_agent,
    agent_control.stop_agent,
    observation.inspect_agent,
    observation.read_agent_transcript,
    asking.ask_owner,
    handoffs.attach_handoff,
    messages.list_peers,
    messages.message_peer,
    peer_asking.prompt_peer,
    peer_asking.compact_session,
    seeing.list_sessions,
    seeing.search_output,
    seeing.read_activity,
    seeing.leave_note,
    receiving.read_evidence,
    receiving.wait_for_messages,
)

COMMANDS = (
    goals.run,
    progress.progress,
    sessions.start,
    sessions.join,
    sessions.say,
    sessions.compact,
    sessions.interrupt,
    sessions.stop,
    pausing.pause,
    pausing.resume,
    pausing.resume_one,
    roles.role,
    roles.takeover,
    attach.attach,
    attach.hand_back,
    overview.status,
    overview.messages,
    overview.events,
    watching.watch,
    watching.transcript,
    reading.grep,
    reading.diff,
    reading.last_check,
    stats.stats,
    decisions.list_approvals,
    decisions.review,
    decisions.approve,
    decisions.deny,
    cleaning.review_cleaning,
    cleaning.clean,
    trust.untrusted,
    trust.trust,
    harnesses.review_installation,
    harnesses.install,
    hub.hub_status,
    hub.hub_stop,
)

WORKERS = (
    SESSION_WORKER,
    START_WORKER,
    MERGE_WORKER,
    REMOVAL_WORKER,
    LOAN_WORKER,
    asking.QUESTION_WORKER,
    QUOTA_WORKER,
    RETENTION_WORKER,
    NOTIFY_WORKER,
)
