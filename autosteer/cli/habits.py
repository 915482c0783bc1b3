"""CCManager's flags for opening the window."""

import os
from dataclasses import dataclass
from pathlib import Path

from autosteer.cli.base import Cli
from autosteer.system.errors import Problem
from autosteer.system.user_paths import user_path

MULTI_PROJECT_ROOT = "CCMANAGER_MULTI_PROJECT_ROOT"


@dataclass(frozen=True)
class Habits:
    root: Path | None
    devcontainer: dict[str, str] | None

    @classmethod
    def of(cls, multi_project: bool, up: str | None, inside: str | None) -> "Habits | None":
        root = os.environ.get(MULTI_PROJECT_ROOT)
        if multi_project and not root:
            raise Problem(
                f"--multi-project needs {MULTI_PROJECT_ROOT}.",
                "Set it to the folder that holds your repositories.",
            )
        if bool(up) != bool(inside):
            raise Problem(
                "--devc-up-command and --devc-exec-command go together.", "Give both, or neither."
            )
        if not multi_project and not up:
            return None
        return cls(
            user_path(root) if multi_project and root else None,
            {"upCommand": up, "execCommand": inside} if up and inside else None,
        )

    def apply(self, cli: Cli, path: str | None) -> None:
        if self.root:
            cli.finish(cli.call("project.discover", path=str(self.root)))
        if not self.devcontainer:
            return
        if self.root:
            root = self.root.resolve()
            projects = [p for p in cli.call("project.list") if Path(p["path"]).is_relative_to(root)]
        else:
            projects = [cli.call("project.add", path=str(user_path(path or ".")))]
        for project in projects:
            cli.call(
                "config.set", key="devcontainer", value=self.devcontainer, project_id=project["id"]
            )
