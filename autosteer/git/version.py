"""Refusing a git that is too old to prove a squash."""

import re

from autosteer.system.errors import Problem

OLDEST_GIT = (2, 38)  # `merge-tree --write-tree`
INSTALL_HINT = "Install git {}.{} or newer.".format(*OLDEST_GIT)


def require_recent(version: str) -> None:
    """It takes what `git version` prints."""
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        raise Problem(f"{version} is too old.", INSTALL_HINT)
