"""Prints one JSON Schema of every command's input and output, and of the streams' rows."""

import json
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from autosteer.agents.items import Item
from autosteer.server.commands import all_commands
from autosteer.server.streams.catalog import TABLES


class Untitled(GenerateJsonSchema):
    """A title on a field, or anything beside a reference, would become a type of its own."""

    def sort(self, value: Any, parent_key: str | None = None) -> Any:
        return _bare(value)


def _bare(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_bare(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return {"$ref": schema["$ref"]}
    kept = {k: _bare(v) for k, v in schema.items() if k != "title" or not isinstance(v, str)}
    return kept or {"tsType": "unknown"}


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def schema() -> dict[str, Any]:
    commands = dict(sorted(all_commands().items()))
    wanted: list[tuple[str, JsonSchemaMode, Any]] = [("Item", "serialization", Item)]
    wanted += [(tables.__name__, "serialization", tables) for tables in TABLES]
    for name, command in commands.items():
        wanted += [(name, "validation", command.input), (name, "serialization", command.output)]
    found, shared = TypeAdapter.json_schemas(
        [(name, mode, TypeAdapter(kind)) for name, mode, kind in wanted], schema_generator=Untitled
    )
    # A model that is both sent and received keeps its plain name for what is received.
    definitions = shared["$defs"] | {"Item": found["Item", "serialization"]}
    for definition in definitions.values():
        if definition.get("properties") == {"tsType": "unknown"}:
            del definition["properties"]
    calls = {
        name: _object({"input": found[name, "validation"], "output": found[name, "serialization"]})
        for name in commands
    }
    whole = {"title": "Commands", **_object(calls), "$defs": definitions}
    named: dict[str, Any] = json.loads(json.dumps(whole).replace('-Output"', '"'))
    return named


if __name__ == "__main__":
    print(json.dumps(schema()))
