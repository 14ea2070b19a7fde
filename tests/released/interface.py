"""Describes the installed Herdsman's interface as lines of `item: fact; fact`, and compares two descriptions."""

import argparse
import inspect
import json
import re
from pathlib import Path
from typing import get_args, get_origin, get_type_hints, is_typeddict

import cedarpy
from pydantic.json_schema import GenerateJsonSchema

import herdsman
from herdsman.cli.parser import build_parser
from herdsman.hub.routes import COMMANDS, TOOLS
from herdsman.settings.schema import Settings

PACKAGE = Path(herdsman.__file__).parent
REQUIRED = "required"


def commands(parser=None, name="herdsman"):
    """Yield each command, flag and positional argument. `#1` is a command's first positional argument."""
    yield name, []
    position = 0
    for action in (parser or build_parser())._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, command in action.choices.items():
                yield from commands(command, f"{name} {word}")
        elif action.option_strings:
            facts = _value_facts(action) + [REQUIRED] * action.required
            yield from ((f"{name} {flag}", facts) for flag in action.option_strings)
        else:
            position += 1
            yield f"{name} #{position}", _value_facts(action) + [REQUIRED] * (action.nargs not in ("?", "*"))


def _value_facts(action):
    if action.nargs == 0:
        return ["switch"]
    facts = [json.dumps(choice) for choice in action.choices or ()] or ["integer" if action.type is int else "string"]
    if action.nargs in ("*", "+"):
        facts.append("repeats")
    return facts if action.default is None else [*facts, f"default {json.dumps(action.default)}"]


def routes():
    for command in COMMANDS:
        yield from _model(f"/api/{command.name}", command.arguments)


def tools():
    for tool in TOOLS:
        yield from _model(tool.name, tool.arguments)


def settings():
    return _model("config.toml", Settings)


class _WithEveryDefault(GenerateJsonSchema):
    def get_default_value(self, schema):
        return schema["default_factory"]() if "default_factory" in schema else super().get_default_value(schema)


def _model(name, model):
    schema = model.model_json_schema(schema_generator=_WithEveryDefault)
    yield name, []
    yield from _fields(name, schema, schema.get("$defs", {}), {})


def _fields(name, table, definitions, defaults):
    """Yield the keys of a JSON Schema's object, at any depth. `*` stands for a key that the user chooses."""
    for key, field in table.get("properties", {}).items():
        item, facts = f"{name} {key}", []
        default = defaults.get(key, field.get("default"))
        nested = []
        for option in _options(field, definitions):
            facts += _accepted(option, definitions)
            if "properties" in option:
                nested += _fields(item, option, definitions, default or {})
            elif isinstance(values := option.get("additionalProperties"), dict) and "$ref" in values:
                nested += [(f"{item} *", []), *_fields(f"{item} *", *_options(values, definitions), definitions, {})]
        if key in table.get("required", ()):
            facts.append(REQUIRED)
        elif not nested:
            facts.append(f"default {json.dumps(default)}")
        yield item, facts
        yield from nested


def _options(schema, definitions):
    if "$ref" in schema:
        return _options(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        return [option for each in schema["anyOf"] for option in _options(each, definitions)]
    return [schema]


def _accepted(schema, definitions):
    if "enum" in schema or "const" in schema:
        return [json.dumps(value) for value in schema.get("enum") or [schema["const"]]]
    if "items" in schema:
        options = _options(schema["items"], definitions)
        return [f"list of {each}" for option in options for each in _accepted(option, definitions)]
    return [schema.get("type", "any")]


def results():
    """Yield the keys of each object in each tool's result. A key with `?` may be absent."""
    for tool in TOOLS:
        yield from _keys(tool.name, [get_type_hints(getattr(herdsman.Client, tool.name))["return"]])


def _keys(path, hints):
    shapes = [shape for hint in hints for shape in _typed_dicts(hint)]
    fields = [get_type_hints(shape) for shape in shapes]
    keys = list(dict.fromkeys(key for each in fields for key in each))
    if keys:
        yield path, [key if all(key in shape.__required_keys__ for shape in shapes) else f"{key}?" for key in keys]
    for key in keys:
        inner = [each[key] for each in fields if key in each]
        yield from _keys(f"{path}.{key}{'[]' * (get_origin(inner[0]) is list)}", inner)


def _typed_dicts(hint):
    return [hint] if is_typeddict(hint) else [shape for part in get_args(hint) for shape in _typed_dicts(part)]


def python():
    yield "__all__", herdsman.__all__
    yield from ((f"Code.{code.name}", [json.dumps(code)]) for code in herdsman.Code)
    yield from _parameters("HerdsmanError", herdsman.HerdsmanError)
    for kind in (herdsman.Client, herdsman.AsyncClient):
        yield from _parameters(kind.__name__, kind)
        client = kind(token="any")
        for name in dir(client):
            if not name.startswith("_") and callable(method := getattr(client, name)):
                yield from _parameters(f"{kind.__name__}.{name}", method)


def _parameters(name, function):
    yield name, []
    for position, parameter in enumerate(inspect.signature(function).parameters.values(), 1):
        if parameter.kind is parameter.VAR_KEYWORD:
            yield f"{name} **", []
            continue
        facts = [f"position {position}"] * (parameter.kind is not parameter.KEYWORD_ONLY)
        facts += ["keyword"] * (parameter.kind is not parameter.POSITIONAL_ONLY)
        facts.append(REQUIRED if parameter.default is parameter.empty else f"default {parameter.default!r}")
        yield f"{name} {parameter.name}", facts


def cedar():
    """Yield each entity with its attributes, and each action with its groups, entity types and context fields."""
    schema = cedarpy.Schema.from_str((PACKAGE.parent / "policies/schema.cedarschema").read_text())
    # Cedar prints a schema with one declaration for each name.
    for kind, name, body in re.findall(r'^(entity|action) "?(\w+)"?([^;]*);', str(schema), re.MULTILINE):
        facts = [f"in {group}" for group in re.findall(r'Action::"(\w+)"', body)]
        for part, types in re.findall(r"(principal|resource): \[(.*?)\]", body):
            facts += [f"{part} {each}" for each in types.split(", ")]
        prefix = "context." * (kind == "action")
        facts += [f"{prefix}{field} {type_}" for field, type_ in re.findall(r"(\w+\??): (\w[\w<>]*)", body)]
        yield f"{kind} {name}", facts


PARTS = (commands, routes, tools, results, python, settings, cedar)


def as_text(description):
    return "".join(f"{item}: {'; '.join(facts)}\n" if facts else f"{item}\n" for item, facts in description)


def from_text(text):
    lines = (line.partition(": ") for line in text.splitlines())
    return {item: facts.split("; ") if facts else [] for item, _, facts in lines}


def breaking_changes(released, current):
    """List what `current` has lost or newly requires. Both map an item to its facts."""
    changes = [f"{item} is gone" for item in released if item not in current]
    for item, facts in current.items():
        before = released.get(item, [])
        if lost := [fact for fact in before if fact not in (REQUIRED, *facts) and fact.removesuffix("?") not in facts]:
            changes.append(f"{item} had {lost}, and has {facts}")
        if REQUIRED in facts and REQUIRED not in before and item.rpartition(" ")[0] in released:
            changes.append(f"{item} is required, and was not")
    return changes
