"""The tools with which a Lead, or an Agent, owns Agents; and the one with which an Agent asks its owner."""
