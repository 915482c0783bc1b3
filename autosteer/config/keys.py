"""Dotted keys, such as `settings.theme` or `statusHooks.idle.enabled`."""

import difflib
from collections.abc import Sequence
from typing import Any

from autosteer.config.layers import Layer, known_settings, merge
from autosteer.system.errors import Problem


def look_up(layers: Sequence[Layer], key: str) -> tuple[Any, str | None]:
    """The value in force and the file that gave it. An empty key gives every setting.

    The origin is `default` for a value that no file sets, and None for a group of settings.
    """
    value: Any = merge(layers).model_dump(mode="json")
    parts = key.split(".") if key else []
    for part in parts:
        if value is None:
            break
        if not isinstance(value, dict) or part not in value:
            raise unknown_key(key)
        value = value[part]
    if len(parts) < 2:
        return value, None
    setting = ".".join(parts[:2])
    origins = (layer.origin for layer in reversed(layers) if setting in layer.values)
    return value, next(origins, "default")


def split_into_settings(layers: Sequence[Layer], key: str, value: Any) -> dict[str, Any]:
    """Turn a change to a section, a setting or a part of one into changes to whole settings."""
    parts = key.split(".")
    if key and len(parts) == 1:
        look_up(layers, key)
        if not isinstance(value, dict):
            raise Problem(f"{key} is a group of settings.", hint="Give a JSON object, or one key.")
        changes = {f"{key}.{name}": member for name, member in value.items()}
    elif len(parts) == 3:
        setting = ".".join(parts[:2])
        whole = look_up(layers, setting)[0] or {}
        if not isinstance(whole, dict):
            raise unknown_key(key)
        changes = {setting: {**whole, parts[2]: value}}
        # A misspelt part would be saved and then never read.
        look_up([*layers, Layer("", {setting: whole})], key)
    else:
        changes = {key: value}
    for setting in changes:
        if setting not in known_settings():
            raise unknown_key(setting)
    return changes


def unknown_key(key: str) -> Problem:
    close = difflib.get_close_matches(key, known_settings(), n=1, cutoff=0.5)
    hint = f"Did you mean {close[0]}?" if close else "`autosteer config get` shows them all."
    return Problem(f"There is no setting {key}.", hint=hint, code="not_found")
