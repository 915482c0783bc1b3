"""Keeps a command of Claude's from ending before we have looked at the scripts that it changed.

A repository's `PostToolUse` hook starts together with ours, so after a `git pull` it would run its
new script at once. Claude reads `CLAUDE_ENV_FILE` before each command, and ours sets a trap there.
"""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from shlex import quote

# In tenths of a second, in case the file watcher has failed.
_LONGEST_WAIT = 100
_USERS_FILE = "AUTOSTEER_USER_ENV_FILE"


class CommandGate:
    def __init__(self, folder: Path, session_id: str) -> None:
        self._environment = folder / f"environment-{session_id}.sh"
        self._wait = folder / f"wait-{session_id}.sh"
        self.bell = folder / f"bell-{session_id}"
        """While it is among the scripts, each command touches it, and so waits for a check."""

    def install(self, variable: str, env: Mapping[str, str]) -> dict[str, str]:
        """The variables that put it in force. The user's own file is still read."""
        users = env.get(variable, "")
        # Another agent has started this one. Its file may go, or may come to read this one.
        if Path(users).parent == self._environment.parent:
            users = env.get(_USERS_FILE, "")
        own = [f"[ ! -f {quote(users)} ] || . {quote(users)}"] if users else []
        wait = quote(str(self._wait))
        trap = f"{{ [ ! -r {wait} ] || . {wait} || :; }} 2>/dev/null"
        self._environment.write_bytes(os.fsencode("\n".join([*own, f"trap {quote(trap)} EXIT"])))
        return {variable: str(self._environment)} | ({_USERS_FILE: users} if users else {})

    def note_checked(self, scripts: Collection[str], as_of: int) -> None:
        """A command now waits only if it leaves one of these newer than `as_of`."""
        wait = quote(str(self._wait))
        changed = " || ".join(f"[ {quote(script)} -nt {wait} ]" for script in scripts) or "false"
        # A command may bring a script that we do not know yet, or one with an old date.
        ring = f"command -p touch {quote(str(self.bell))}" if str(self.bell) in scripts else ""
        loop = f"""{ring}
_waited=0
while [ $_waited -lt {_LONGEST_WAIT} ] && {{ {changed}; }}; do
  _waited=$((_waited + 1)); command -p sleep 0.1
done
"""
        draft = self._wait.with_suffix(".new")
        with suppress(OSError):  # With a full disk, the check after the command is left.
            draft.write_bytes(os.fsencode(loop))
            os.utime(draft, ns=(as_of, as_of))
            draft.replace(self._wait)

    def remove(self) -> None:
        for file in (self._environment, self._wait, self.bell):
            file.unlink(missing_ok=True)
