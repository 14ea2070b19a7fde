// What must hold whatever a user permits. A `forbid` outranks every `permit`.

@id("commands-are-the-persons")
@reason("Only the person may do this, and HERDSMAN_TOKEN makes this a session's call. Use your tools, or ask the person.")
forbid (principal is Session, action in Action::"commands", resource);

@id("no-approval-below-an-agent")
@reason("An agent started this process. The person must run the command in a terminal of their own.")
forbid (
  principal,
  action in [
    Action::"approve",
    Action::"answer",
    Action::"work",
    Action::"drop",
    Action::"revert",
    Action::"web",
    Action::"trust",
    Action::"install"
  ],
  resource
)
when { context.below_agent };

@id("project-work-is-the-managers")
@reason("Only a project's Manager may do this. Ask the Manager.")
forbid (principal, action in Action::"project_work", resource)
unless { principal.role == "manager" };

@id("own-project-only")
@reason("This work belongs to another project. Ask that project's Manager.")
forbid (principal is Session, action, resource is Work)
unless { resource.project == principal.project };

@id("staff-needs-a-supervisor")
@reason("Only a Chief or a Manager has staff.")
forbid (principal, action in Action::"staff", resource)
unless { ["chief", "manager"].contains(principal.role) };

@id("direct-reports-only")
@reason("That session does not report to you. Call list_staff to see who does.")
forbid (principal, action in Action::"staff", resource is Session)
unless {
  (principal.role == "manager" && resource.role == "lead" && resource.project == principal.project) ||
  (principal.role == "chief" && (resource.role == "manager" || (resource.role == "lead" && !resource.assigned)))
};

@id("only-supervisors-ask-the-person")
@reason("Only a Chief or a Manager asks the person. Ask your supervisor or your owner.")
forbid (principal, action == Action::"ask_person", resource)
unless { ["chief", "manager"].contains(principal.role) };

@id("no-supervisor")
@reason("A Chief answers to the person, and an Agent to its owner. Say it in your answer instead.")
forbid (principal, action == Action::"message_supervisor", resource)
when { ["chief", "agent"].contains(principal.role) };

@id("owners-only")
@reason("Only a Lead, or an Agent whose definition lists `agents`, has Agents.")
forbid (principal, action in Action::"owning", resource)
unless { principal.role == "lead" || (principal.role == "agent" && !principal.delegates_to.isEmpty()) };

@id("own-agents-only")
@reason("That session is not an Agent of your own. Call list_agents to see which are.")
forbid (principal, action in Action::"owning", resource is Session)
unless { resource.owner == principal.id };

@id("listed-definitions-only")
@reason("Your own definition does not list that one. Call list_agents to see which it does.")
forbid (principal, action == Action::"delegate_agent", resource)
when { principal.role == "agent" && !principal.delegates_to.containsAny([resource.definition, "*"]) };

@id("only-agents-have-an-owner")
@reason("Only an Agent has an owner. Use message_supervisor, or say it in your answer.")
forbid (principal, action == Action::"ask_owner", resource)
unless { principal.role == "agent" };

@id("reviewers-stand-alone")
@reason("A reviewer has no owner. Put all that you have to say in your report.")
forbid (principal is Session, action in [Action::"ask_owner", Action::"attach_handoff"], resource)
when { principal.reviews };

@id("only-leads-and-managers-have-peers")
@reason("A Chief has staff, and an Agent has its owner. Neither has peers.")
forbid (principal, action in Action::"peers", resource)
unless { ["manager", "lead"].contains(principal.role) };

@id("peers-share-a-role")
@reason("That session is not your peer, as it has another role. Call list_peers to see who is.")
forbid (principal, action in Action::"peers", resource)
unless { resource.role == principal.role };

@id("compaction-crosses-one-edge")
@reason("You may compact only a peer, a direct report or an Agent of your own.")
forbid (principal, action == Action::"compact_session", resource)
unless {
  (["manager", "lead"].contains(principal.role) && resource.role == principal.role) ||
  (principal.role == "manager" && resource.role == "lead" && resource.project == principal.project) ||
  (principal.role == "chief" && (resource.role == "manager" || (resource.role == "lead" && !resource.assigned))) ||
  ((principal.role == "lead" || !principal.delegates_to.isEmpty()) && resource.owner == principal.id)
};

@id("agents-see-no-others")
@reason("An Agent deals only with its owner and its own Agents. Ask your owner.")
forbid (principal, action in Action::"seeing", resource)
when { principal.role == "agent" };

@id("handoffs-need-a-result")
@reason("Only an Agent or an assigned Lead sends results. Give the files to a message, as `files`.")
forbid (principal, action == Action::"attach_handoff", resource)
unless { principal.role == "agent" || principal.assigned };

@id("evidence-is-for-its-receivers")
@reason("Only its author and those it was sent to may read it. Ask its author to send it.")
forbid (principal, action == Action::"read_evidence", resource)
unless { context.holds };

@id("managed-sessions-are-woken")
@reason("The hub wakes you when a message comes. End your turn instead.")
forbid (principal, action == Action::"wait_for_messages", resource)
unless { principal.attached };

@id("plan-before-work")
@reason("The person wants to approve your plan first. Call propose_plan unless you have, and wait for the `plan` message.")
forbid (principal, action == Action::"delegate_work", resource)
when { context.plan && !context.plan_approved };

@id("review-before-merging")
@reason("[integration] review is on.")
forbid (principal, action == Action::"integrate_branch_unreviewed", resource)
when { context.review };

@id("integration-is-off")
@reason("[integration] mode is \"off\", so the person merges by hand. Tell them which branch is ready.")
forbid (principal, action == Action::"integrate_branch", resource)
when { context.mode == "off" };

@id("settings-changes-need-a-person")
@reason("The branch changes .herdsman/.")
forbid (principal, action == Action::"integrate_branch_unasked", resource)
when { context.changes_settings };

@id("weaker-tests-need-a-person")
@reason("It changes what existing tests expect, or runs fewer of them. Approve it if you meant that.")
forbid (principal, action == Action::"integrate_branch_unasked", resource)
when { context.proof_required && ["weakened", "thinned"].contains(context.proof) };

@id("untrusted-projects-need-a-person")
@reason("The project's own settings are not trusted yet, so its check may not be in force. See `herdsman trust`.")
forbid (principal, action == Action::"integrate_branch_unasked", resource)
unless { context.trusted };

@id("supervisors-do-not-edit")
@reason("A Chief or a Manager does not edit files. Delegate the change.")
forbid (principal, action == Action::"use_harness_tool", resource)
when { context.edits && ["chief", "manager"].contains(principal.role) && context.permissions != "all" };

@id("agents-keep-to-their-tools")
@reason("Your definition does not give you this tool or command. Go on without it, or tell your owner what you need.")
forbid (principal, action == Action::"use_harness_tool", resource)
when { context.withheld };

@id("shared-state-is-left-alone")
@reason("The command would change what other checkouts share.")
forbid (principal, action == Action::"use_harness_tool", resource)
when { context.shared && context.permissions == "workspace" };
