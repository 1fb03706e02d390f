"""Commands and JSON Schemas, as lines of the interface."""

import json
from collections.abc import Iterator
from typing import Any

import click
from interface_lines import REQUIRED, Line

BOUNDS = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "minItems": "fewest items",
    "maxItems": "most items",
    "maxLength": "most characters",
}


def command_lines(subject: str, command: click.Command) -> Iterator[Line]:
    yield subject, ["command"]
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for parameter in command.params:
        about = parameter.to_info_dict()
        kind = about["type"]
        facts = [REQUIRED] if parameter.required else []
        facts += ["flag"] if about.get("is_flag") else []
        facts += ["repeatable"] if parameter.multiple or parameter.nargs < 0 else []
        if "choices" in kind:
            facts += map(repr, kind["choices"])
        elif not about.get("is_flag"):
            facts.append(kind["name"].removesuffix(" range"))
        if kind.get("min") is not None:
            facts.append(f"{'above' if kind['min_open'] else 'at least'} {kind['min']:.12g}")
        if kind.get("max") is not None:
            facts.append(f"at most {kind['max']:.12g}")
        if isinstance(about["default"], str | int | float) and not about.get("is_flag"):
            facts.append(f"default {about['default']!r}")
        if isinstance(parameter, click.Argument):
            yield f"{subject} <{arguments.index(parameter) + 1}>", facts
        elif not about["hidden"]:
            for flag in [*parameter.opts, *parameter.secondary_opts]:
                yield f"{subject} {flag}", facts
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_lines(f"{subject} {name}", inner)


def schema_lines(subject: str, schema: dict[str, Any], required: bool = False) -> Iterator[Line]:
    facts = [REQUIRED] if required else []
    facts += map(repr, schema["enum"]) if "enum" in schema else filter(None, [schema.get("type")])
    facts += [f"{words} {schema[key]:.12g}" for key, words in BOUNDS.items() if key in schema]
    if isinstance(default := schema.get("default"), str | int | float):
        rounded = float(f"{default:.12g}") if isinstance(default, float) else default
        facts.append(f"default {json.dumps(rounded)}")
    yield subject, facts if schema.keys() & {"type", "anyOf"} else [*facts, "anything"]
    for option in schema.get("anyOf", ()):
        kinds = option.get("properties", {}).get("kind", {}).get("enum", ())
        if len(kinds) == 1:
            yield subject, ["object"]
        yield from schema_lines(f"{subject} ({kinds[0]})" if len(kinds) == 1 else subject, option)
    if "items" in schema:
        yield from schema_lines(f"{subject} []", schema["items"])
    if isinstance(values := schema.get("additionalProperties"), dict):
        yield from schema_lines(f"{subject} *", values)
    for name, field in schema.get("properties", {}).items():
        yield from schema_lines(f"{subject} {name}", field, name in schema.get("required", ()))
