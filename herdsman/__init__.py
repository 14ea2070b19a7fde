"""Run a team of coding agents in a hierarchy.

The public interface is the `herdsman` command, the tools and the names in `__all__`. The rest is internal.
"""

__version__ = "0.2.0"
__all__ = ["AsyncClient", "Client", "Code", "HerdsmanError", "__version__"]

TYPE_CHECKING = False  # type checkers take it as true. Importing it from `typing` would cost more than all the rest
if TYPE_CHECKING:
    from herdsman.client.asynchronous import AsyncClient
    from herdsman.client.blocking import Client
    from herdsman.model.errors import Code, HerdsmanError
else:  # on use: every command imports this file, and must start at once
    _MODULES = {
        "AsyncClient": "herdsman.client.asynchronous",
        "Client": "herdsman.client.blocking",
        "Code": "herdsman.model.errors",
        "HerdsmanError": "herdsman.model.errors",
    }

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _MODULES:
            raise AttributeError(f"module 'herdsman' has no attribute '{name}'")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULES]
