"""Each real agent that can be a chat, installed for an app and pointed at a scripted API."""

import os
import shutil
from contextlib import contextmanager

import pytest

from autosteer.agents.adapters import BUILT_IN
from tests.support.agents import OTHERS
from tests.support.app import AGENTS
from tests.support.dialects import DIALECTS
from tests.support.scripted_peers import ScriptedPeers

IN_CI = ("claude", "codex", "gemini")
WITH_THE_OTHERS = bool(os.environ.get("AUTOSTEER_TEST_OTHER_AGENTS"))
ADAPTERS = {adapter.chat_id: adapter for adapter in BUILT_IN}


def agents_with(*abilities, but=()):
    """The parameters of a test that is for each agent that declares these."""
    elsewhere = pytest.mark.skipif(not WITH_THE_OTHERS, reason="for scripts/test-other-agents")
    return [
        pytest.param(id, marks=() if id in IN_CI else elsewhere)
        for id, adapter in ADAPTERS.items()
        if adapter.abilities >= set(abilities) and id not in but
    ]


class ChatAgent:
    def __init__(self, app, id, api):
        self.app, self.id, self.api = app, id, api
        self.says = DIALECTS[id]
        self.adapter = ADAPTERS.get(id)

    def chat(self, prompt=None, **options):
        return self.app.chat(prompt, chat=self.id, **options)

    def last_request(self):
        return (self.app if self.id == "claude" else self.api).last_request()


@contextmanager
def installed(app, id):
    """Neither the repository nor its worktrees are among the folders that the agent trusts."""
    if id == "claude":
        yield ChatAgent(app, id, app.api)
        return
    if not (app.bin / "node").exists():
        (app.bin / "node").symlink_to(shutil.which("node"))
    (app.bin / id).symlink_to(((AGENTS if id in IN_CI else OTHERS) / id).resolve())
    with ScriptedPeers() as api:
        app.env |= DIALECTS[id].configure(app.user_home, app.folder / "other", api.url)
        yield ChatAgent(app, id, api)
