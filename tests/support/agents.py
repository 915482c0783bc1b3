"""Agents in terminals: the real three against scripted APIs, and a stand-in for the rest."""

import json
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.app import AGENTS
from tests.support.repos import write
from tests.support.scripted_api import API_KEY
from tests.support.scripted_peers import ScriptedPeers
from tests.support.waiting import until

SCREENS = Path(__file__).parents[1] / "agents/screens"
OTHERS = Path(__file__).parents[1] / "agents/others/node_modules/.bin"
# Each shows differently in an input box.
PROMPTS = (
    "three\n\nshort\nlines",
    " ".join(f"word{number}" for number in range(150)),
    "\n".join(f"line {number}" for number in range(80)),
    "complete no @READ",
)
STAND_IN = Path(__file__).with_name("stand_in_agent.py")


def prepare_claude(app, trusted=True):
    """Past its dialogs about the key and the folder, as a user's Claude Code is."""
    app.set_claude_state(
        messageIdleNotifThresholdMs=50,  # Its reminder must not read as a request.
        customApiKeyResponses={"approved": [API_KEY[-20:]]},
        projects={str(app.repo): {"hasTrustDialogAccepted": trusted}},
    )


@contextmanager
def codex_and_gemini(app, trusted=True):
    (app.bin / "node").symlink_to(shutil.which("node"))
    for name in ("codex", "gemini"):
        (app.bin / name).symlink_to((AGENTS / name).resolve())
    with ScriptedPeers() as peers:
        app.env |= peers.configure(app.user_home, app.repo if trusted else app.folder / "other")
        yield peers


def ccmanager_config(app, **sections):
    file = app.user_home / ".config/ccmanager/config.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(sections))
    return file


def stand_in(id="stand-in", **fields):
    return {
        "id": id,
        "name": id.title(),
        "command": sys.executable,
        "args": [str(STAND_IN)],
    } | fields


def show(app, id):
    return app.call("session.show", id=id)


def answer(app, session, decision="allow", **more):
    id, request_id = session["id"], session["request"]["id"]
    app.call("session.answer", id=id, request_id=request_id, decision=decision, **more)
    return app.wait(id)


def until_shown(app, id, text):
    try:
        until(lambda: text in app.call("session.read", id=id))
    except AssertionError as error:
        error.add_note(f"{show(app, id)}\n{app.call('session.read', id=id)[-3000:]}")
        raise


@contextmanager
def keyboard(app, id):
    """A viewer of the terminal, which types with `send`."""
    socket = app.client.open_socket(f"/ws/terminals/{id}")
    try:
        yield socket
    finally:
        socket.close()


class StandIn:
    """Drives one running tests/support/stand_in_agent.py."""

    def __init__(self, app, id):
        self.id = id
        pid = until(lambda: show(app, id)["pid"])
        self._pipe = app.user_home / f"{pid}.pipe"
        self._keys = app.user_home / f"{pid}.keys"
        until(self._pipe.exists)
        self.arguments = json.loads((app.user_home / f"{pid}.json").read_text())

    def print(self, text):
        self._pipe.write_text(text.replace("\n", "\r\n"))

    def draw(self, screen, change=lambda text: text):
        self.print("\x1b[H\x1b[J" + change((SCREENS / f"{screen}.txt").read_text().rstrip()))

    def keys(self):
        return self._keys.read_bytes()


def cline_and_kimi(app):
    """Both ask the scripted API, and look for no update and report no use."""
    (app.bin / "node").symlink_to(shutil.which("node"))
    for name in ("cline", "kimi"):
        (app.bin / name).symlink_to((OTHERS / name).resolve())
    url, model = app.env["ANTHROPIC_BASE_URL"], "claude-sonnet-4-6"
    settings = {"provider": "anthropic", "apiKey": API_KEY, "model": model, "baseUrl": f"{url}/v1"}
    provider = {"settings": settings, "updatedAt": "2026-01-01T00:00:00Z", "tokenSource": "manual"}
    providers = {
        "version": 1,
        "lastUsedProvider": "anthropic",
        "providers": {"anthropic": provider},
    }
    write(app.user_home, {".cline/data/settings/providers.json": json.dumps(providers)})
    app.env |= {
        "CLINE_NO_AUTO_UPDATE": "1",
        "CLINE_TELEMETRY_DISABLED": "1",
        "KIMI_CODE_NO_AUTO_UPDATE": "1",
        "KIMI_DISABLE_TELEMETRY": "1",
        "KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START": "0",
        "KIMI_MODEL_PROVIDER_TYPE": "anthropic",
        "KIMI_MODEL_NAME": model,
        "KIMI_MODEL_API_KEY": API_KEY,
        "KIMI_MODEL_BASE_URL": url,
    }
