"""The tools that carry messages and evidence up and down the hierarchy."""
