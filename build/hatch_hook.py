"""Puts the built UI into every wheel, also into the one that pip makes from a git URL."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildUi(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            runpy.run_path(str(Path(self.root, "build", "ui.py")))["build"]()
            build_data["artifacts"].append("/autosteer/server/static")
