"""A session that is the user's login shell."""

from autosteer.agents.dialogs import ENTER
from autosteer.sessions.context import SessionContext
from autosteer.sessions.mailbox import SessionMailbox
from autosteer.sessions.model import Env
from autosteer.sessions.runner import Runner
from autosteer.sessions.runs import Launch
from autosteer.sessions.state import SessionState
from autosteer.sessions.terminal.driver import TerminalDriver, in_terminal
from autosteer.sessions.terminal.half_typed import ContinuedCommand, HalfTyped, would_join
from autosteer.sessions.terminal.pty import CTRL_C, Pty
from autosteer.system.environment import user_shell

RUN_TAB = "Run: "  # how the name of a Run command's shell begins


class ShellDriver(TerminalDriver):
    needs_trust = False  # A shell runs nothing of the repository's until the user types it.

    def __init__(
        self, state: SessionState, mailbox: SessionMailbox, runner: Runner, context: SessionContext
    ) -> None:
        super().__init__(state, mailbox, runner, context)
        self._runs_command = state.record.name.startswith(RUN_TAB)
        self._half_typed = HalfTyped(self.terminal.cursor_line)
        self._continued = ContinuedCommand(self.terminal.cursor_line)
        self.terminal.on_keys = self._on_keys

    def send(self, text: str, env: Env) -> None:
        reader = self.terminal.reader()
        continues = reader in (None, self._state.pid) and self._continued.awaits_more()
        if continues or self._half_typed.remains(reader):
            raise would_join()
        self._continued.forget()
        self._runner.wake(env)
        self.terminal.paste(text, then=ENTER)

    def go_on(self, text: str, env: Env) -> None:
        """A shell has no turns."""

    def interrupt(self) -> None:
        self._forget_keys()
        self.terminal.write(CTRL_C)

    def starting(self) -> None:
        # Only a shell keeps them: in an agent, an early Enter would answer its first dialog.
        self.terminal.keep_early_keys()

    def launch(self, env: dict[str, str]) -> Launch:
        hint = "Set SHELL to a shell that is installed, then open AutoSteer again."
        argv, folder = [user_shell(env), "-l"], self._state.record.cwd
        return Launch(argv, folder, in_terminal(env), hint, hangs_up=not self._runs_command)

    def started(self, child: Pty) -> None:
        self._pty, post = child, self._runner.for_this_run()
        self.terminal.relay(child, lambda _: post(self._runner.end))
        self._state.update("idle")

    def ended(self) -> None:
        self._forget_keys()
        self._state.update("error" if self._state.underlying == "error" else "exited")

    def _on_keys(self, keys: bytes) -> None:
        reader = self.terminal.reader()
        self._half_typed.note(keys, reader)
        if reader in (None, self._state.pid):
            self._continued.note_keys()

    def _forget_keys(self) -> None:
        self._half_typed.forget()
        self._continued.forget()
