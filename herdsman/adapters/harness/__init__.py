"""Drives agent programs over the Agent Client Protocol."""
