"""Starts programs, and ends them with everything that they started."""
