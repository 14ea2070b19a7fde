"""Measures the proof: how often it would ask about a repository's real commits, and which planted cheats it catches.

It runs the queue's own `Prover`, with no hub. docs/proof.md has the figures and the commands.
"""
