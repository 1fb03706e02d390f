"""A form from a JSON Schema, and a filled form as the `--set` options of a command."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

import qassay
from qassay import InputError


@attrs.frozen(kw_only=True)
class Field:
    key: str
    """Dotted, as `--set` takes it."""
    help: str
    value: str
    choices: Sequence[str] = ()
    allowed: str = ""
    is_text: bool = False
    """What is typed is the value itself. Otherwise it is YAML."""
    is_optional: bool = False


def fields_of(schema: Mapping[str, Any], values: Any, prefix: str = "") -> Iterator[Field]:
    """`values` are put in place of the schema's defaults."""
    given = values if isinstance(values, Mapping) else {}
    defaults = schema.get("default") or {}
    for name, part in schema["properties"].items():
        default = defaults.get(name, part.get("default"))
        if "properties" in part:
            yield from fields_of({**part, "default": default}, given.get(name), f"{prefix}{name}.")
        else:
            yield _field(prefix + name, part, given.get(name, default))


def assignments(fields: Sequence[Field], filled: Mapping[str, str]) -> list[str]:
    """`KEY=VALUE` for each field that was changed."""
    known = {field.key: field for field in fields}
    changes = []
    for key, typed in filled.items():
        if (field := known.get(key)) is None:
            raise InputError(
                f"The form has no field {key[:100]!a}.", qassay.did_you_mean(key, known)
            )
        if (text := typed.strip()) == field.value.strip():
            continue
        if not text and (field.is_optional or not field.is_text):
            text = "null"
        elif field.is_text:
            text = json.dumps(text, ensure_ascii=False)
        changes.append(f"{key}={text}")
    return changes


def _field(key: str, schema: Mapping[str, Any], value: Any) -> Field:
    options = [each for each in schema.get("anyOf", [schema]) if each.get("type") != "null"]
    is_optional = len(options) < len(schema.get("anyOf", ()))
    only = options[0] if len(options) == 1 else {}
    is_text = only.get("type") == "string"
    choices = [True, False] if only.get("type") == "boolean" else only.get("enum", [])
    return Field(
        key=key,
        help=schema.get("description", ""),
        value=_typed(value),
        choices=[""] * bool(choices and is_optional) + [_typed(choice) for choice in choices],
        allowed="" if choices else " or ".join(filter(None, map(_allowed, options))),
        is_text=is_text,
        is_optional=is_optional,
    )


def _typed(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(v, str) and v.isidentifier() for v in value):
        return f"[{', '.join(value)}]"
    return "" if value is None else value if isinstance(value, str) else qassay.to_json(value)


def _allowed(schema: Mapping[str, Any]) -> str:
    if schema.get("type") == "array":
        each = "" if "enum" in schema["items"] else _allowed(schema["items"])
        return "a list" + (f", each {each}" if each else "")
    if "enum" in schema:
        return ", ".join(map(str, schema["enum"]))
    if "minimum" in schema and "maximum" in schema:
        return f"{schema['minimum']:,.10g} to {schema['maximum']:,.10g}"
    bounds = {"minimum": "at least", "exclusiveMinimum": "above", "maximum": "at most"}
    return ", ".join(f"{word} {schema[k]:,.10g}" for k, word in bounds.items() if k in schema)
