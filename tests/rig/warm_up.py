"""Does once, in the process that every test's hub is forked from, what each hub would else do for itself."""

import gc
import importlib

from sqlalchemy.orm import configure_mappers

from herdsman.hub.routes import TOOLS
from herdsman.policy.project_config import bundled_policies, combine

HUB = (f"herdsman.hub.{name}" for name in ("__main__", "server", "mcp.server", "workers"))
ON_FIRST_USE = ("anyio._backends._asyncio", "sqlalchemy.dialects.sqlite", "uvicorn.protocols.http.auto")

for module in (*HUB, *ON_FIRST_USE):
    importlib.import_module(module)
configure_mappers()
combine(bundled_policies(), ())
SCHEMAS = [tool.input_schema for tool in TOOLS]
gc.freeze()  # or each hub's collector would walk all of this, and so copy it
