"""Puts the bridge and its hook into an agent program's own settings, and takes them out."""
