"""From an agent's change of state to the start of the user's status hook."""

import random
import statistics
import time
from collections.abc import Iterator

from scripts.benchmarks import Row, milliseconds
from tests.support.agents import StandIn, ccmanager_config, stand_in
from tests.support.app import App
from tests.support.repos import make_repo
from tests.support.waiting import until

ROUNDS = 11
# CCManager 4.4.3's best medians for the same hook and the same kind of stand-in, on 2 cores.
PEER, PEER_WAITING_MS, PEER_IDLE_MS = "CCManager", 63, 1600
REPORTS = {"busy": "working", "waiting_input": "blocked", "idle": "done"}
SCREENS = {"busy": "claude-busy", "waiting_input": "claude-permission", "idle": "claude-idle"}


def measure(app: App) -> Iterator[Row]:
    hook = {"enabled": True, "command": "date +%s.%N >> ~/hook-$CCMANAGER_NEW_STATE"}
    ccmanager_config(
        app, commandPresets={"presets": [stand_in()]}, statusHooks=dict.fromkeys(SCREENS, hook)
    )
    for kind, reports in (("reported", True), ("read from the screen", False)):
        agent = StandIn(app, app.chat(agent="stand-in"))
        for state, name, limit, peer in (
            ("waiting_input", "Waiting", 0.5, PEER_WAITING_MS),
            ("idle", "Idle", 0.1 if reports else 0.5, PEER_IDLE_MS),
        ):
            delays = []
            for _ in range(ROUNDS):
                _delay_ms(app, agent, "busy", reports)
                time.sleep(random.uniform(0.2, 0.4))
                delays.append(_delay_ms(app, agent, state, reports))
            value = statistics.median(delays)
            yield Row(f"{name} to its status hook, {kind}", value, "ms", limit, PEER, peer)

    root = app.folder / "code"
    for number in range(50):
        make_repo(root / f"group{number % 5}/repo{number}", {"README.md": ""})
    for name, limit in (("Add the 50 repositories in a folder", 2500), ("Look there again", 1000)):
        yield Row(name, milliseconds(lambda: app.cli("project", "discover", root)), "ms", limit)


def _delay_ms(app: App, agent: StandIn, state: str, reports: bool) -> float:
    file = app.user_home / f"hook-{state}"
    file.write_text("")
    report = f"\x1b]7501;state={REPORTS[state]}\x07" if reports else ""
    told = time.time()
    agent.draw(SCREENS[state], lambda screen: screen + report)
    return 1000 * (float(until(file.read_text).split()[0]) - told)
