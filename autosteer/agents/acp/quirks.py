"""What the protocol leaves open, and each agent does in its own way."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from autosteer.agents.chat import Json, ModeChoice
from autosteer.agents.requests import Grant, Request
from autosteer.config.schema import PermissionMode
from autosteer.system.errors import Problem

FOLDER_MARK = "autosteer-folder:"
"""Begins the line in which a launcher tells the folder that the agent has in its container."""


@dataclass(frozen=True)
class Mode:
    choice: ModeChoice
    own_id: str | None  # what the agent calls it; None if it has no modes


def mode(id: PermissionMode, own_id: str | None, label: str, description: str) -> Mode:
    return Mode(ModeChoice(id=id, label=label, description=description), own_id)


def asking(own_id: str) -> Mode:
    return mode("default", own_id, "Ask first", "Asks before edits and commands")


def accepting_edits(own_id: str) -> Mode:
    return mode("acceptEdits", own_id, "Accept edits", "Edits files, and asks before commands")


def never_asking(own_id: str) -> Mode:
    return mode("bypassPermissions", own_id, "Never ask", "Runs anything. For this chat only")


ACCEPT_EDITS = Grant(
    label="Accept all edits for this session", update={"mode": "acceptEdits"}, lasts="chat"
)


@dataclass(frozen=True, kw_only=True)
class Quirks:
    grant: Callable[[Request, Json], Grant | None]
    """What an "always" option of a request covers. One for which we cannot say is not offered."""
    modes: Sequence[Mode] = ()  # with none, they are told from those that it advertises
    allow_all: str | None = None  # a config option, "on" or "off", that overrides its modes
    plain_yes: str | None = None  # the option to take, where several allow a request once
    amend: Callable[[Json], Json] = lambda update: update
    """Puts an update, or a request's tool call, into the form that the others use."""
    # Chunks that are not the model's words. Each pattern must match a whole one.
    mode_text: re.Pattern[str] | None = None  # its first group is the mode that it is now in
    retry_text: re.Pattern[str] | None = None  # its first group says why and when it tries again
    error_text: re.Pattern[str] | None = None  # its first group is why the turn ends
    aside_text: re.Pattern[str] | None = None  # its first group is a remark of the program's
    invented: re.Pattern[str] | None = None  # what it adds to the messages that it replays
    links_drop_images: bool = False  # a prompt that links a file loses its images
    goes_on_when_denied: bool = False  # a denial does not end its turn
    forgets_cut_turns: bool = (
        False  # as when it is stopped in mid-reply, or its first request fails
    )
    wake_ups: Sequence[str] = ()  # the tools with which it has itself prompted later
    mute_subagents: bool = False  # what they ask never reaches us
    refusal_of: Callable[[str], Problem | None] = lambda model: None
    """Why no prompt may go to the model that it picked by itself."""
