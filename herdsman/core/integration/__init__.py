"""Merges branches. The target only ever moves to a tree that passed the check."""
