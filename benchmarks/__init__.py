"""Herdsman's own cost, measured from outside. docs/performance.md has the figures and the methods."""
