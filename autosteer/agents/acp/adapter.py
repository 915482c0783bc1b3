"""Makes an agent's adapter from what it has in common with the others, and its quirks."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from autosteer.agents.abilities import Ability
from autosteer.agents.acp.quirks import FOLDER_MARK, Quirks
from autosteer.agents.adapter import Adapter, FindItem
from autosteer.agents.chat import ChatProtocol, ChatSetup
from autosteer.agents.program import Env, Program


def adapter_for(
    id: str,
    chat_id: str,
    program: Program,
    quirks: Quirks,
    abilities: set[Ability],
    *,
    at_start: Callable[[Quirks, ChatSetup, Env], Quirks] = lambda quirks, setup, env: quirks,
    **fields: Any,
) -> Adapter:
    """`at_start` adds the quirks that depend on the user's settings. `fields` are the adapter's."""

    def protocol(setup: ChatSetup, env: Env, find: FindItem) -> ChatProtocol:
        from autosteer.agents.acp.chat import AcpChat  # Only now, so that the server starts sooner.

        return AcpChat(program, at_start(quirks, setup, env), setup, env, find)

    return Adapter(
        id=id,
        chat_id=chat_id,
        program=replace(program, launcher=_launcher),
        protocol=protocol,
        abilities=frozenset(abilities),
        modes=[mode.choice for mode in quirks.modes],
        **fields,
    )


def _launcher(setup: ChatSetup) -> list[str]:
    """The protocol needs the folder's whole path, which only a container itself knows."""
    script = f'printf "{FOLDER_MARK}%s\\n" "$(pwd -P)" && exec "$@"'
    return ["sh", "-c", script, "sh"] if setup.contained else []
