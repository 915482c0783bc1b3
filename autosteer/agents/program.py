"""Finding the user's own copy of an agent, and what it is started with as a chat."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from autosteer.agents.chat import ChatSetup
from autosteer.config.schema import Config
from autosteer.system.errors import Problem
from autosteer.system.programs import find_program

Env = Mapping[str, str]


@dataclass(frozen=True)
class Program:
    name: str
    command: str
    install_hint: str
    login_hint: str
    arguments: Callable[[ChatSetup], list[str]]
    variables: Callable[[ChatSetup, Env], dict[str, str]] = lambda setup, env: {}
    """Those that it gets besides, or in place of, the user's. They go into a container too."""
    launcher: Callable[[ChatSetup], list[str]] = lambda setup: []
    """What goes before its command."""
    configured_command: Callable[[Config], str | None] = lambda config: None
    version_of: Callable[[str, Env], str] = lambda program, env: ""
    """For one that tells its version only late."""

    def find(self, command: str | None, env: Env) -> str:
        if found := find_program(command or self.command, env):
            return found
        where = f"at {command}" if command else "on your PATH"
        cause = f"{self.name} (`{self.command}`) was not found {where}."
        raise Problem(cause, self.install_hint, "no_command")
