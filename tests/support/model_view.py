"""Compares what a chat shows with what its model was last sent. Each prompt has a word like W1W."""

import json
import re

_WORD = re.compile(r"W\d+W")
_FRESH_STARTS = ("cleared", "compacted")


def words_sent(app):
    return set(_WORD.findall(json.dumps(json.loads(app.last_request())["messages"])))


def words_shown(app, id):
    """Those that the model must have, and those that it may have in a summary."""
    required, summarised = set(), set()
    for item in app.call("session.items", id=id, long=True)["items"]:
        if item["kind"] == "notice" and item["code"] in _FRESH_STARTS:
            summarised = required | summarised if item["code"] == "compacted" else set()
            required = set()
        elif item["kind"] == "prompt" and item["status"] == "sent":
            required |= set(_WORD.findall(item["text"]))
    return required, summarised


def assert_model_has_what_is_shown(app, id, word):
    assert app.say(id, word)["last_message"].endswith(word)
    required, summarised = words_shown(app, id)
    assert required == words_sent(app) - summarised
    return sorted(required)
