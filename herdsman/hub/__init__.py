"""The one way in, for tools and commands alike: authenticate, validate, authorize, then the use case.

The hub process: one a user. It serves the tools and the commands, and owns every worker.
"""
