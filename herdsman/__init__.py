"""Run a team of coding agents in a hierarchy.

The public interface is the `herdsman` command, the tools and the names in `__all__`. The rest is internal.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
