"""The server's life, from taking its lock to ending its agents."""

import gc
import json
import os
import signal
import sys
from collections.abc import Callable

from autosteer.client.locks import Claim
from autosteer.system.errors import Problem, as_problem
from autosteer.system.memory import return_freed_memory
from autosteer.system.open_files import allow_more_open_files
from autosteer.system.paths import Home

# A key that is being relayed waits at most this long for each thread that is computing.
SWITCH_INTERVAL_SECONDS = 0.001


def serve_on_demand(home: Home) -> None:
    """The client that started it reads our output until it closes, for the problem if any."""

    def close_output() -> None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    try:
        serve_until_stopped(home, close_output, leave_when_unused=True)
    except (Problem, OSError) as error:
        print(json.dumps(vars(as_problem(error))))
        sys.exit(1)


def serve_until_stopped(
    home: Home, on_ready: Callable[[], None], *, leave_when_unused: bool = False
) -> None:
    home.create()
    claim = Claim(home)
    return_freed_memory()
    allow_more_open_files()
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    gc.disable()  # Starting makes next to no garbage.
    # Loaded only now, so that a server which loses the race for the lock costs little.
    from autosteer.server.listener import listen
    from autosteer.server.services import Services

    services = Services(home)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: services.lifetime.request_stop())
    try:
        claim.announce(listen(services), services.access.new_token(os.environ))
        on_ready()
        gc.freeze()  # Else each full collection walks every module while keys wait.
        gc.enable()
        services.lifetime.wait(leave_when_unused, claim.stay_announced)
    finally:
        claim.withdraw()
        services.close()
