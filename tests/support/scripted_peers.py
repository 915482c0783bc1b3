"""Scripted loopback stand-ins for the APIs that the real agents other than Claude Code call:
OpenAI's Responses and Chat Completions, and Gemini's.

The newest prompt scripts the reply, with the directives of `scripted_api.py`. A prompt that must
be easy to type into Codex's or Gemini's terminal may instead begin with one of these words:

    RUN COMMAND     call the shell tool in a way that needs permission, then say "ran it"
    WRITE PATH TEXT the same with a new file
    EDIT PATH A/B   the same with a change of the line A to B
    HOLD            keep the reply back until the program hangs up
    FAIL            answer with status 400

Any other prompt gets "echo: <prompt>". Every request body is kept in `requests`. `%%usage` takes
the keys input (without the cache), read and output.
"""

import json
import re
import threading
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.dialects import DIALECTS
from tests.support.peer_formats import format_of
from tests.support.scripted_api import Gates, plan

# What we or the agents put beside the words of a prompt.
ADDED = re.compile(
    r"(?s)<earlier-conversation>.*</earlier-conversation>"
    r"|<(system[-_]reminder|session_context|environment_context|turn_aborted|current_datetime"
    r"|reminder)>.*?</\1>"
)
LIMITS = {"used-percent": 42, "window-minutes": 300, "reset-at": 1_900_000_000}


def _from_words(prompt, dialect):
    word, _, rest = prompt.partition(" ")
    path, _, text = rest.partition(" ")
    calls = {
        "RUN": lambda: dialect.run(rest),
        "WRITE": lambda: dialect.write(path, text),
        "EDIT": lambda: dialect.edit(path, *text.split("/")),
    }
    if word in calls:
        return f"{calls[word]()} %%text ran it"
    return "%%error 400" if word == "FAIL" else prompt


def _progress(turns):
    """Return the newest prompt, and a block for each tool result since."""
    prompt, results = "", []
    for role, texts in turns:
        if role == "tool":
            results.append(" ".join(texts))
        elif role == "user" and (
            said := [*filter(None, (ADDED.sub("", t).strip() for t in texts))]
        ):
            prompt, results = next((t for t in reversed(said) if "%%" in t), said[-1]), []
    return prompt, results


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        self.fail(404)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(body)
        with suppress(ConnectionError):
            self.answer(body, format_of(body))

    def answer(self, body, api):
        prompt, results = _progress(api.turns(body))
        if prompt.partition(" ")[0] == "HOLD":
            return self.rfile.read(1)
        script = self.server.direct(body) or self.server.scripts.get(prompt)
        script = script or _from_words(prompt, DIALECTS[api.usual_agent])
        messages = [{"role": "user", "content": script}]
        for result in results:
            messages.append({"role": "assistant", "content": ""})
            messages.append(
                {"role": "user", "content": [{"type": "tool_result", "content": result}]}
            )
        reply = plan({"messages": messages, "tools": api.has_tools(body)}, {})
        self.server.gates.hold(reply)
        self.server.tries[prompt, len(results)] += bool(reply.error)
        if reply.error and self.server.tries[prompt, len(results)] <= reply.error_times:
            return self.fail(reply.error)
        self.begin(200, "text/event-stream")
        for event in api.events(reply, body):
            data = event if isinstance(event, str) else json.dumps(event)
            self.wfile.write(f"data: {data}\n\n".encode())
        return None

    def fail(self, status):
        error = {"code": status, "message": "scripted failure"}
        if status == 429:  # as a plan's limit, which Codex does not retry
            error = {"type": "usage_limit_reached", "resets_at": LIMITS["reset-at"]} | error
            del error["code"]
        self.begin(status, "application/json")
        self.wfile.write(json.dumps({"error": error}).encode())

    def begin(self, status, kind):
        self.send_response(status)
        self.send_header("content-type", kind)
        for name, value in (LIMITS | ({"used-percent": 100} if status == 429 else {})).items():
            self.send_header(f"x-codex-primary-{name}", value)
        self.end_headers()


class ScriptedPeers(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.scripts = {}  # directives for prompts that must not show any
        self.tries = Counter()
        self.gates = Gates()
        self.direct = lambda request: None

    def configure(self, home, repo):
        """Point both programs here, in a scratch HOME. Returns the variables that they need."""
        return {
            name: value
            for agent in ("codex", "gemini")
            for name, value in DIALECTS[agent].configure(home, repo, self.url).items()
        }

    def last_request(self):
        """What the model was last sent in a turn, as JSON text."""
        turns = [body for body in self.requests if format_of(body).has_tools(body)]
        return json.dumps(turns[-1], ensure_ascii=False)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exc):
        self.gates.open()
        self.shutdown()
        self.server_close()
