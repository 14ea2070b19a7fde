// Only a person merges changes to migrations/. A Manager may still ask, and the request then waits for one.
// A project's `forbid` needs no `herdsman trust`, so it binds everyone who has pulled it.

@id("a-person-merges-migrations")
@reason("The branch changes migrations/.")
forbid (principal, action == Action::"integrate_branch_unasked", resource)
when { context.folders.contains("migrations/") };
