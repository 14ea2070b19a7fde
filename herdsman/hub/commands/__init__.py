"""The hub's side of the person's commands, each served as POST /api/NAME.

The dispatcher authorizes a command before it runs, as its `action`. Unlike a tool, it does not ask the policy itself.
projects.py and resolve.py hold no command: they find the project, the session or the branch that a command names.

To add a command:

1. Write its result as a TypedDict in model/api/commands.py.
2. Write `async def NAME(call: CommandContext, arguments: MODEL) -> RESULT` under `@command()`. A new file goes in
   hub/routes.py. If it applies to a project, derive MODEL from `InFolder` and read `call.folder`.
3. Give it an existing `action`, such as "status" for one that only reads, which no policy can deny the person. Or
   declare the action NAME in policies/schema.cedarschema and policy/schema.py.
4. Run `make reference`, which writes its method in client/commands.py. See cli/__init__.py for the command line.

Routes, arguments and keys are released, since clients outlive an upgrade. An older hub refuses an argument that it
lacks, so a client sends a new one only when the person uses it.

A command that shows something before the person decides has two routes, such as `untrusted` and `trust`. The second
acts only on what the first showed.
"""
