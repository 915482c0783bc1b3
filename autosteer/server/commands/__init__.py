"""The API: every module here adds its topic's commands to its own `commands`."""

import pkgutil
from functools import cache
from importlib import import_module

from autosteer.server.commands.registry import Command
from autosteer.system.errors import Problem


def all_commands() -> dict[str, Command]:
    return {name: each for topic in _topics() for name, each in _commands_of(topic).items()}


@cache
def find_command(name: str) -> Command:
    """Topics are loaded as they are needed, and those that are named like the command are first."""
    words = tuple(name.split("."))
    for topic in sorted(_topics(), key=lambda topic: not topic.startswith(words)):
        if command := _commands_of(topic).get(name):
            return command
    raise Problem(f"There is no command '{name}'.", code="not_found")


def _topics() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__)]


def _commands_of(topic: str) -> dict[str, Command]:
    return getattr(import_module(f"{__name__}.{topic}"), "commands", {})
