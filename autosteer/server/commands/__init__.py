"""The API: every module here adds its topic's commands to its own `commands`."""

import pkgutil
from importlib import import_module

from autosteer.server.commands.registry import Command


def all_commands() -> dict[str, Command]:
    modules = (import_module(f"{__name__}.{m.name}") for m in pkgutil.iter_modules(__path__))
    return {name: each for m in modules for name, each in getattr(m, "commands", {}).items()}
