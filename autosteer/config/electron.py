"""The Electron AutoSteer's settings, which we read in place and never write."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autosteer.config.files import read_object
from autosteer.config.layers import Layer
from autosteer.system.errors import Problem
from autosteer.system.paths import Home

_ITS_DEFAULTS = {
    "settings.defaultModel": "claude-sonnet-4-5-20250929",
    "settings.fontFamily": "Fira Code, SF Mono, Monaco, Consolas, monospace",
}


def data_folder(home: Home) -> Path:
    with suppress(Problem):  # It too takes a file that it cannot read for absent.
        moved = read_object(home.root / "app.json").get("projectDirectory")
        if isinstance(moved, str) and Path(moved).is_absolute() and "\0" not in moved:
            return Path(moved)
    return home.root


def chosen_by_the_user(layer: Layer) -> Layer:
    """It saves its own defaults too: an old model, and a mode that does not ask."""
    values = {
        key: value
        for key, value in layer.values.items()
        if key.startswith("settings.") and _ITS_DEFAULTS.get(key, ...) != value
    }
    if values.get("settings.defaultPermissionMode") != "plan":
        values.pop("settings.defaultPermissionMode", None)
    return replace(layer, values=values)
