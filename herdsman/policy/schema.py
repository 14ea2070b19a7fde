"""The Cedar schema, and the actions that it declares. cedarpy cannot list those, so a test keeps the two in step."""

import functools
from dataclasses import dataclass

import cedarpy

from herdsman.policy.requests import Commanding, Context, Delegating, Merging, Reading, Removing, UsingTool
from herdsman.settings.home import bundled


@dataclass(frozen=True)
class Action:
    context: type[Context] = Context
    has_target: bool = False


ACTIONS = {
    **dict.fromkeys(["propose_plan", "finish_goal", "ask_person"], Action()),
    "delegate_work": Action(Delegating, has_target=True),
    **dict.fromkeys(["resume_work", "stop_lead", "cancel_work", "drop_work"], Action(has_target=True)),
    **dict.fromkeys(["integrate_branch", "integrate_branch_unasked"], Action(Merging, has_target=True)),
    "integrate_branch_unreviewed": Action(Merging, has_target=True),
    **dict.fromkeys(["remove_worktree", "remove_worktree_unasked"], Action(Removing, has_target=True)),
    **dict.fromkeys(["inspect_staff", "read_staff_transcript", "message_staff"], Action(has_target=True)),
    **dict.fromkeys(["list_staff", "message_supervisor", "wait_for_messages"], Action()),
    **dict.fromkeys(["list_agents", "ask_owner", "attach_handoff"], Action()),
    **dict.fromkeys(["delegate_agent", "continue_agent", "steer_agent", "interrupt_agent"], Action(has_target=True)),
    **dict.fromkeys(["reply_agent", "stop_agent", "inspect_agent", "read_agent_transcript"], Action(has_target=True)),
    **dict.fromkeys(["list_peers", "message_peer", "prompt_peer", "compact_session"], Action(has_target=True)),
    **dict.fromkeys(["list_sessions", "search_output", "read_activity", "leave_note"], Action(has_target=True)),
    "read_evidence": Action(Reading),
    **dict.fromkeys(["use_harness_tool", "use_harness_tool_unasked"], Action(UsingTool)),
    **dict.fromkeys(["run", "start", "join", "say", "stop", "approve", "deny", "trust"], Action(Commanding)),
    **dict.fromkeys(["add", "edit", "work", "answer", "drop", "revert", "web"], Action(Commanding)),
    **dict.fromkeys(["compact", "install", "role", "takeover", "attach", "pause", "resume"], Action(Commanding)),
    **dict.fromkeys(["status", "approvals", "messages", "events", "hub_status", "hub_stop"], Action(Commanding)),
}


@functools.cache
def schema() -> cedarpy.Schema:
    return cedarpy.Schema.from_str((bundled("policies") / "schema.cedarschema").read_text(encoding="utf-8"))
