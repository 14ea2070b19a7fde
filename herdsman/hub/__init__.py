"""The hub process: one a user. It serves the tools and the commands, and owns every worker."""
