"""When a session may give up its process. Chats and terminals share this rule.

Each function returns a reason to stay awake, or nothing. Whatever cannot be shown counts as one.
"""

from typing import Any

from autosteer.sessions.driver import Driver
from autosteer.sessions.model import SHELL, SessionInfo
from autosteer.sessions.runs import Runs
from autosteer.sessions.state import SessionState


def is_resting(info: SessionInfo) -> bool:
    """An agent has a process, and no turn or request."""
    return info.agent != SHELL and info.pid is not None and info.state in ("idle", "error")


def known_objection(state: SessionState, driver: Driver[Any], is_in_view: bool) -> str:
    """This is for a message."""
    info = state.info
    if not is_resting(info) or info.paused or info.unsent:
        return "it is not at rest"
    if is_in_view:
        return "it is in view"
    if info.background or info.team or info.chat.tasks:
        return "it has a background task"
    if info.chat.scheduled:
        return "it has a wake-up"
    if state.contained:
        return "what runs in its container cannot be seen"
    return state.keeps_awake or driver.objection_to_sleep()


def found_objection(state: SessionState, driver: Driver[Any], runs: Runs) -> str:
    """This reads files and the table of processes, so it is for an errand."""
    if runs.has_background(state.id):
        return "it has a background process"
    return driver.objection_in_files()
