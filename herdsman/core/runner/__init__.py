"""Runs managed sessions: their processes, their turns and the results that follow."""
