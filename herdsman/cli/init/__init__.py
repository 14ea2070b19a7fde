"""Looks at a project and at this machine, and drafts the project's first settings."""
