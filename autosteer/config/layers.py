"""Checking one file's settings against the schema, and merging several files' settings."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from autosteer.config.schema import HARMLESS, Config

# No argument list or page can carry these.
_UNUSABLE = re.compile(r"\\u0000|[\ud800-\udfff]")


@dataclass(frozen=True)
class Layer:
    origin: str
    values: dict[str, Any] = field(default_factory=dict)
    """Valid values by `section.name`, as JSON."""
    problems: tuple[str, ...] = ()


@cache
def known_settings() -> Mapping[str, FieldInfo]:
    def fields(model: Any) -> Iterator[tuple[str, FieldInfo]]:
        return ((info.alias or name, info) for name, info in model.model_fields.items())

    return {
        f"{section}.{name}": info
        for section, group in fields(Config)
        for name, info in fields(group.annotation)
    }


def is_harmless(key: str) -> bool:
    return HARMLESS in known_settings()[key].metadata


def fault(key: str, value: Any) -> str | None:
    """Why `key` cannot have this value, if it cannot."""
    if _UNUSABLE.search(json.dumps(value, ensure_ascii=False).replace("\\\\", "")):
        return f"{key}: it holds a NUL, or half of a character"
    try:
        _build({key: value})
    except ValidationError as error:
        first = error.errors()[-1]
        # The place also names the member of a union that was tried.
        place = ".".join(str(part) for part in first["loc"] if part not in ("int", "float"))
        reason = "Input should be an object" if first["type"] == "model_type" else first["msg"]
        return f"{place}: {reason.replace('Input should', 'it must')}"
    return None


def parse_layer(origin: str, document: Mapping[str, Any]) -> Layer:
    """A wrong value costs only itself. Keys that we do not know belong to someone else."""
    values: dict[str, Any] = {}
    problems: list[str] = []
    for key in known_settings():
        section, name = key.split(".")
        group = document.get(section)
        if group is None:
            continue
        if not isinstance(group, dict):
            problems.append(f"{section}: it must be an object")
        elif name in group:
            if reason := fault(key, group[name]):
                problems.append(reason)
            else:
                values[key] = group[name]
    notes = (f"{origin}: ignoring {reason}." for reason in dict.fromkeys(problems))
    return Layer(origin, values, tuple(notes))


def merge(layers: Iterable[Layer]) -> Config:
    """Later layers win. A hook, a shortcut or a list is replaced whole."""
    return _build({key: value for layer in layers for key, value in layer.values.items()})


def _build(values: Mapping[str, Any]) -> Config:
    document: dict[str, dict[str, Any]] = {}
    for key, value in values.items():
        section, name = key.split(".")
        document.setdefault(section, {})[name] = value
    return Config.model_validate(document)
