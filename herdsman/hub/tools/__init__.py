"""The tools with which a Lead, or an Agent, owns Agents; and the one with which an Agent asks its owner.

The tools that carry messages and evidence up and down the hierarchy.

The tools with which sessions side by side find, watch, message and ask each other.
"""
