// What each role may do. Whatever no rule permits is denied.

@id("person-commands")
permit (principal is Person, action in Action::"commands", resource);

@id("manager-runs-project-work")
permit (
  principal,
  action in [
    Action::"propose_plan",
    Action::"delegate_work",
    Action::"resume_work",
    Action::"stop_lead",
    Action::"cancel_work",
    Action::"drop_work",
    Action::"finish_goal",
    Action::"integrate_branch",
    Action::"remove_worktree"
  ],
  resource
)
when { principal.role == "manager" };

@id("auto-mode-merges-unasked")
permit (principal, action == Action::"integrate_branch_unasked", resource)
when { context.mode == "auto" };

@id("reviews-are-off-by-default")
permit (principal, action == Action::"integrate_branch_unreviewed", resource);

@id("supervisors-see-staff")
permit (principal, action in Action::"staff", resource)
when { ["chief", "manager"].contains(principal.role) };

@id("supervisors-ask-the-person")
permit (principal, action == Action::"ask_person", resource)
when { ["chief", "manager"].contains(principal.role) };

@id("staff-reach-supervisor")
permit (principal, action == Action::"message_supervisor", resource)
when { ["manager", "lead"].contains(principal.role) };

@id("leads-and-agents-own-agents")
permit (principal, action in Action::"owning", resource)
when { ["lead", "agent"].contains(principal.role) };

@id("agents-ask-their-owner")
permit (principal, action == Action::"ask_owner", resource)
when { principal.role == "agent" };

@id("peers-reach-each-other")
permit (principal, action in Action::"peers", resource)
when { ["manager", "lead"].contains(principal.role) };

@id("sessions-compact-each-other")
permit (principal, action == Action::"compact_session", resource);

@id("chief-sees-everything")
permit (principal, action in Action::"seeing", resource)
when { principal.role == "chief" };

@id("sessions-see-their-project")
permit (principal, action in Action::"seeing", resource)
when { (principal.project != "" && resource.project == principal.project) || resource.owner == principal.id };

@id("peers-and-the-chief-are-listed")
permit (principal, action == Action::"list_sessions", resource)
when { resource.role == principal.role || (resource.role == "chief" && !principal.assigned) };

@id("results-carry-files")
permit (principal, action == Action::"attach_handoff", resource)
when { principal.role == "agent" || principal.assigned };

@id("everyone-reads-evidence")
permit (principal, action == Action::"read_evidence", resource);

@id("attached-sessions-wait")
permit (principal, action == Action::"wait_for_messages", resource)
when { principal.attached };

@id("harness-tools")
permit (principal, action == Action::"use_harness_tool", resource);

@id("all-permissions")
permit (principal, action == Action::"use_harness_tool_unasked", resource)
when { context.permissions == "all" };

@id("workspace-permissions")
permit (principal, action == Action::"use_harness_tool_unasked", resource)
when { context.permissions == "workspace" }
unless { context.risky || context.kind == "unknown" || (context.edits && context.outside) };
