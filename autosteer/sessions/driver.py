"""What a chat, an agent's terminal and a shell each supply to their session."""

from typing import Protocol

from autosteer.sessions.model import Env
from autosteer.sessions.runs import ChildT, Launch


class Driver(Protocol[ChildT]):
    """Its methods are called in the session's messages, unless they say otherwise."""

    needs_trust: bool

    # Commands.

    def read(self) -> str:
        """The conversation, or the history and screen, as plain text. Runs on any thread."""

    def send(self, text: str, env: Env) -> None: ...

    def retry(self, env: Env) -> None:
        """Start, with the prompts that a failed start left unsent."""

    def go_on(self, text: str, env: Env) -> None:
        """Send the last prompts again if the agent never took them, and else this one."""

    def interrupt(self) -> None: ...

    def is_in_turn(self) -> bool:
        """By its record, which may be from before a crash."""

    def cut_off(self) -> None:
        """The server's end has ended its turn."""

    def close(self) -> None:
        """An errand, after which the session has no more use for this driver."""

    # A run, from start to end.

    def starting(self) -> None:
        """A run has been asked for."""

    def show(self, text: str) -> None:
        """Output of what runs before the agent. Called in an errand."""

    def launch(self, env: dict[str, str]) -> Launch:
        """What to run. Called in an errand, after the previous run is gone."""

    def spawn(self, launch: Launch) -> ChildT:
        """Start the process, in an errand, without reading from it yet."""

    def started(self, child: ChildT) -> None:
        """Begin reading, through `Runner.for_this_run`, and set the state."""

    def ending(self) -> None:
        """Its processes are about to be ended."""

    def ended(self) -> None:
        """The run is over or never began: drop what belonged to it, and set the state."""

    # Hibernation, whose rule is in `rest.py`.

    def objection_to_sleep(self) -> str:
        """Say what else its process has that another would lack, if anything."""

    def objection_in_files(self) -> str:
        """The same, of what must be read from disk. Called in an errand."""

    def fall_asleep(self) -> None:
        """End the run, unless a person has just typed."""

    # A pause for want of trust.

    def can_sleep(self) -> bool:
        """Nothing would be lost with its process, and the next prompt starts another."""

    def terminal_files(self) -> list[int]:
        """What must stay open, or the kernel would wake a paused process."""

    def resumed(self) -> None:
        """Its process runs again."""
