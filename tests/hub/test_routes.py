import importlib
import pkgutil

import pytest

from herdsman.hub import commands, tools
from herdsman.hub.declare import Command, Tool
from herdsman.hub.routes import COMMANDS, TOOLS


@pytest.mark.parametrize(("package", "kind", "served"), [(tools, Tool, TOOLS), (commands, Command, COMMANDS)])
def test_everything_that_is_declared_is_served_once(package, kind, served):
    names = (f"{package.__name__}.{module.name}" for module in pkgutil.iter_modules(package.__path__))
    values = (value for name in names for value in vars(importlib.import_module(name)).values())
    declared = {value.name for value in values if isinstance(value, kind)}
    assert sorted(each.name for each in served) == sorted(declared), "List each module in herdsman/hub/routes.py."
