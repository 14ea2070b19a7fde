"""The built-in harness: a coding agent on pydantic-ai that speaks ACP over stdio, in a process of its own."""
