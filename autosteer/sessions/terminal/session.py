"""Sessions that are a program in a terminal."""

from autosteer.agents.dialogs import ENTER
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SessionRecord
from autosteer.sessions.runs import Launch
from autosteer.sessions.session import Env, Session
from autosteer.sessions.terminal.half_typed import ContinuedCommand, HalfTyped, would_join
from autosteer.sessions.terminal.pty import CTRL_C, Pty
from autosteer.sessions.terminal.terminal import Terminal
from autosteer.system.environment import UTF8_LOCALE, user_shell
from autosteer.system.errors import Problem

RUN_TAB = "Run: "  # how the name of a Run command's shell begins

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


class TerminalSession(Session[Pty]):
    def __init__(self, record: SessionRecord, context: SessionContext) -> None:
        super().__init__(record, context)
        self.terminal = Terminal(context.home.saved_screen(record.id), context.scheduler)

    def read(self) -> str:
        return self.terminal.text()

    def close(self) -> None:
        super().close()
        self.terminal.close()

    def hand_over(self) -> SessionRecord:
        record = super().hand_over()
        self.terminal.close()
        return record

    def _end_run(self, problem: Problem | None = None) -> None:
        self.terminal.freeze()
        super()._end_run(problem)

    def _spawn(self, launch: Launch) -> Pty:
        return self.terminal.spawn(launch)

    def _terminal_files(self) -> list[int]:
        return [self._child.fileno()] if self._child else []

    def _show(self, text: str) -> None:
        self.terminal.show(text)


class ShellSession(TerminalSession):
    """The user's login shell."""

    def __init__(self, record: SessionRecord, context: SessionContext) -> None:
        super().__init__(record, context)
        self._runs_command = record.name.startswith(RUN_TAB)
        self._half_typed = HalfTyped(self.terminal.cursor_line)
        self._continued = ContinuedCommand(self.terminal.cursor_line)
        self.terminal.on_keys = self._on_keys

    def _on_keys(self, keys: bytes) -> None:
        reader = self.terminal.reader()
        self._half_typed.note(keys, reader)
        if reader in (None, self._pid):
            self._continued.note_keys()

    def _wake(self, env: Env) -> None:
        # Only a shell keeps them: in an agent, an early Enter would answer its first dialog.
        if not (self._child or self._starting):
            self.terminal.keep_early_keys()
        super()._wake(env)

    def _needs_trust(self) -> bool:
        return False  # A shell runs nothing of the repository's until the user types it.

    def _launch(self, env: dict[str, str]) -> Launch:
        hint = "Set SHELL to a shell that is installed, then open AutoSteer again."
        argv, folder = [user_shell(env), "-l"], self._record.cwd
        return Launch(argv, folder, in_terminal(env), hint, hangs_up=not self._runs_command)

    def _started(self, child: Pty) -> None:
        post = self._for_this_run()
        self.terminal.relay(child, lambda _: post(self._end_run))
        self._update(state="idle")

    def _ended(self) -> None:
        self._half_typed.forget()
        self._continued.forget()
        self._update(state="error" if self._state == "error" else "exited")

    def _send(self, text: str, env: Env) -> None:
        reader = self.terminal.reader()
        continues = reader in (None, self._pid) and self._continued.awaits_more()
        if continues or self._half_typed.remains(reader):
            raise would_join()
        self._continued.forget()
        self._wake(env)
        self.terminal.paste(text, then=ENTER)

    def _interrupt(self) -> None:
        self._half_typed.forget()
        self._continued.forget()
        self.terminal.write(CTRL_C)
