"""Running a project's agents in its devcontainer. Status, hooks and git stay on the host."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from autosteer.config.schema import Devcontainer
from autosteer.events.jobs import JobControl
from autosteer.sessions.runs import Launch
from autosteer.system.errors import Problem
from autosteer.system.hooks import run_hook

UP_SECONDS = 3600  # It may have an image to build.
HINT = "Correct it under Devcontainer in the project's settings."


@dataclass(frozen=True)
class Container:
    up_command: str
    exec_arguments: list[str]

    @classmethod
    def of(cls, settings: Devcontainer) -> "Container | None":
        """Half a setting is refused, rather than running the agent on the host."""
        up, inside = (settings.up_command or "").strip(), (settings.exec_command or "").strip()
        if not up and not inside:
            return None
        if not up or not inside:
            lacking = "exec" if up else "up"
            raise Problem(f"The devcontainer has no {lacking} command.", HINT, "bad_input")
        try:
            return cls(up, shlex.split(inside))
        except ValueError as error:
            raise Problem(f"The devcontainer's exec command: {error}.", HINT) from None

    def bring_up(
        self, folder: Path, env: Mapping[str, str], job: JobControl, show: Callable[[str], object]
    ) -> None:
        def write(text: str) -> None:
            job.write(text)
            job.progress(text.strip().rpartition("\n")[2][:200] or job.job.detail)
            show(text)

        result = run_hook(
            self.up_command, folder, env, UP_SECONDS, write=write, on_cancel=job.on_cancel
        )
        result.check("The devcontainer's up command", "Fix that, then start it again.", "container")

    def wrap(self, launch: Launch, top: Path) -> Launch:
        """The exec command is written for the worktree's top, so the folder is entered inside."""
        variables = [f"{name}={value}" for name, value in launch.carried.items()]
        inside = ["env", *variables, *launch.argv] if variables else launch.argv
        if launch.cwd != top:
            inside = [
                "sh",
                "-c",
                'cd "$0" && exec "$@"',
                f"./{launch.cwd.relative_to(top)}",
                *inside,
            ]
        outside = (
            self.exec_arguments[:-1] if self.exec_arguments[-1] == "--" else self.exec_arguments
        )
        return replace(launch, argv=[*outside, "--", *inside], cwd=top, install_hint=HINT)
