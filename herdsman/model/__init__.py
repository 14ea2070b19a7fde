"""Herdsman's vocabulary: roles, states, messages, limits and errors. Nothing here does I/O."""
