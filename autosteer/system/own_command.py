"""Putting `autosteer` on the PATH of an agent, however it was installed."""

import os
import shlex
from collections.abc import Mapping

from autosteer.system.model import new_id
from autosteer.system.paths import Home, own_command
from autosteer.system.programs import find_program


def with_own_command(env: Mapping[str, str], home: Home) -> dict[str, str]:
    """One that is on the PATH already stays."""
    if find_program("autosteer", env):
        return dict(env)
    folder = home.run / "bin"
    folder.mkdir(exist_ok=True)
    whole = folder / f".{new_id()}"
    whole.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join(own_command())} "$@"\n'))
    whole.chmod(0o700)
    whole.replace(folder / "autosteer")
    return {**env, "PATH": f"{env['PATH']}{os.pathsep}{folder}"}
