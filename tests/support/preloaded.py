"""Starts the real server by forking a process that has already loaded its modules.

Loading them takes longer than most tests do. Whatever starts a server through the CLI, or with
another command, still gets one that starts from nothing.
"""

import atexit
import gc
import json
import os
import pkgutil
import subprocess
import sys
import threading
import time
from functools import cache
from importlib import import_module
from pathlib import Path

from autosteer.system.environment import UTF8_LOCALE, without_session_marks
from autosteer.system.paths import Home

NOT_THE_SERVERS = ("cli", "window", "__main__")
LOADED_LATE = ("markdown_it", "encodings.idna")


def start_server(home, env):
    """Returns once it is ready, or has given up."""
    home.create()
    wanted = without_session_marks(env) | {"AUTOSTEER_HOME": str(home.root)}
    print(json.dumps(wanted), file=_parent().stdin, flush=True)
    assert _parent().stdout.readline(), "The process that forks servers has ended."


@cache
def _parent():
    return subprocess.Popen(
        [sys.executable, "-P", __file__],
        cwd="/",
        env={"LANG": UTF8_LOCALE, "PATH": os.defpath},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def _load():
    import autosteer
    from autosteer.system.model import Model

    for module in pkgutil.walk_packages(autosteer.__path__, "autosteer."):
        if module.name.split(".")[1] not in NOT_THE_SERVERS:
            import_module(module.name)
    models = [Model]
    for model in models:
        models += model.__subclasses__()
        model.model_rebuild(raise_errors=False)
    _warm_up()
    gc.freeze()


def _warm_up():
    """Does once what each server would do on first use, and what belongs to no home."""
    from autosteer.server.commands import all_commands
    from autosteer.sessions.terminal.screen import Screen

    for name in LOADED_LATE:
        import_module(name)
    for command in all_commands().values():
        assert command._encoder
    screen = Screen(20, 2)  # cffi parses each C type when it is first named.
    screen.feed(b"a line that is wider than the screen\r\n" * 2)
    screen.set_colors(bytes(3), bytes(3))
    for use in (screen.text, screen.snapshot, screen.cursor_line, screen.copy, screen.compress):
        use()


def _serve(env, ready):
    from autosteer.server.main import serve_on_demand

    os.setsid()
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    home = Home(Path(env["AUTOSTEER_HOME"]))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(ready, 1)
    os.close(ready)
    os.dup2(os.open(home.logs / "crash.log", os.O_WRONLY | os.O_APPEND | os.O_CREAT), 2)
    serve_on_demand(home)
    # As the interpreter ends, but for freeing each module, which would copy every shared page.
    threading._shutdown()
    atexit._run_exitfuncs()
    os._exit(0)


def main():
    _load()
    for line in sys.stdin:
        until_ready, ready = os.pipe()
        if not (between := os.fork()):
            if os.fork():  # So that the server is nobody's child, as when a client has started it.
                os._exit(0)
            os.close(until_ready)
            return _serve(json.loads(line), ready)
        os.close(ready)
        os.waitpid(between, 0)
        with os.fdopen(until_ready, "rb") as output:
            output.read()
        print(flush=True)


if __name__ == "__main__":
    main()
