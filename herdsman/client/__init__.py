"""Reaches the hub from another process. Standard library only, so that a command starts at once."""
