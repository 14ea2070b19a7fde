"""The tools that models call, over MCP. Each file is one group of them.

A tool first gathers what Git and the files must say. It then finds its target, authorizes and makes its change in one
`call.transact`, which rolls back unless the policy was asked. So a right cannot end between the check and the change.

To add a tool:

1. Write its result as a TypedDict in model/api/tools.py.
2. Write `async def NAME(call: ToolContext, arguments: MODEL) -> RESULT` under `@tool()`, in its group's file. Tools are
   listed in the order in which they are written. A new file goes in hub/routes.py.
3. Declare the action NAME in policies/schema.cedarschema and policy/schema.py, permit it in policies/roles.cedar, and
   give it a case for each role in policies/tests/. If it has a target, limit that in policies/invariants.cedar.
4. Run `make reference`, which writes docs/tools.md and the method of `Client`.
5. If a role must know when to use it, say so in its brief, in core/sessions/briefs/.

A tool's docstring and its fields' descriptions are read by a model in every turn, so keep them short. Explain the code
in comments.
"""
