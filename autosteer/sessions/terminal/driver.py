"""What the drivers of a shell and of an agent's terminal share."""

from autosteer.sessions.context import SessionContext
from autosteer.sessions.mailbox import SessionMailbox
from autosteer.sessions.model import Env
from autosteer.sessions.runner import Runner
from autosteer.sessions.runs import Launch
from autosteer.sessions.state import SessionState
from autosteer.sessions.terminal.pty import Pty
from autosteer.sessions.terminal.terminal import Terminal
from autosteer.system.environment import UTF8_LOCALE

# These describe the terminal that the client was started in, and would mislead programs in ours.
_OUTER_TERMINAL = ("TERM_", "TMUX_PANE", "KITTY_", "WEZTERM_", "GHOSTTY_", "ITERM_", "VTE_", "WT_")
_OUTER_TERMINAL_NAMES = frozenset({"TMUX", "STY", "COLUMNS", "LINES", "TERMCAP", "WINDOWID"})
_OUR_TERMINAL = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "TERM_PROGRAM": "AutoSteer"}


def in_terminal(env: Env) -> dict[str, str]:
    kept = {
        name: value
        for name, value in env.items()
        if name not in _OUTER_TERMINAL_NAMES and not name.startswith(_OUTER_TERMINAL)
    }
    if kept.keys().isdisjoint({"LANG", "LC_CTYPE", "LC_ALL"}):
        kept["LANG"] = UTF8_LOCALE
    return kept | _OUR_TERMINAL


class TerminalDriver:
    """The part of a `Driver` that concerns its screen."""

    def __init__(
        self, state: SessionState, mailbox: SessionMailbox, runner: Runner, context: SessionContext
    ) -> None:
        self.terminal = Terminal(context.home.saved_screen(state.id), context.scheduler)
        self._state = state
        self._mailbox = mailbox
        self._runner = runner
        self._context = context
        self._pty: Pty | None = None

    def read(self) -> str:
        return self.terminal.text()

    def retry(self, env: Env) -> None:
        self._runner.wake(env)

    def is_in_turn(self) -> bool:
        # Only a record from before a crash does not tell what was behind its dialog.
        was = self._state.underlying
        record = self._state.record
        had_a_prompt = {"waiting": record.spoken, "starting": bool(record.unsent)}
        return was == "busy" or had_a_prompt.get(was, False)

    def cut_off(self) -> None: ...

    def close(self) -> None:
        self.terminal.close()

    def starting(self) -> None: ...

    def show(self, text: str) -> None:
        self.terminal.show(text)

    def spawn(self, launch: Launch) -> Pty:
        return self.terminal.spawn(launch)

    def ending(self) -> None:
        self._pty = None
        self.terminal.freeze()

    def objection_to_sleep(self) -> str:
        return "it cannot be resumed as it is"

    def objection_in_files(self) -> str:
        return ""

    def fall_asleep(self) -> None: ...

    def can_sleep(self) -> bool:
        return False

    def terminal_files(self) -> list[int]:
        return [self._pty.fileno()] if self._pty else []

    def resumed(self) -> None: ...
