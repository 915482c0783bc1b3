"""A scripted loopback stand-in for the APIs that the real `codex` and `gemini` programs call.

The newest prompt scripts the reply:

    RUN COMMAND     call the shell tool in a way that needs permission, then say "ran it"
    WRITE PATH TEXT the same with a new file
    EDIT PATH A/B   the same with a change of the line A to B
    HOLD            keep the reply back until the program hangs up
    FAIL            answer with status 400

Any other prompt gets "echo: <prompt>". Every request body is kept in `requests`.
"""

import json
import threading
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CALLS = ("RUN", "WRITE", "EDIT")


def _codex_turn(body):
    """The newest prompt, or None when the newest input is a tool's result."""
    last = body["input"][-1]
    return last["content"][-1]["text"] if last.get("role") == "user" else None


def _codex_events(text, word, rest):
    item = {"type": "message", "role": "assistant", "id": uuid.uuid4().hex}
    item["content"] = [{"type": "output_text", "text": text}]
    if word in CALLS:
        call = {"cmd": rest, "sandbox_permissions": "require_escalated"}
        call["justification"] = "The task needs it."
        if word != "RUN":
            call = {"cmd": f"apply_patch <<'END'\n{_patch(word, *rest.split(' ', 1))}\nEND"}
        item = {"type": "function_call", "call_id": uuid.uuid4().hex, "name": "exec_command"}
        item["arguments"] = json.dumps(call)
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


def _patch(word, path, text):
    if word == "WRITE":
        change = [f"*** Add File: {path}", *(f"+{line}" for line in text.splitlines())]
    else:
        old, new = text.split("/")
        change = [f"*** Update File: {path}", "@@", f"-{old}", f"+{new}"]
    return "\n".join(["*** Begin Patch", *change, "*** End Patch"])


def _gemini_turn(body):
    return body["contents"][-1]["parts"][-1].get("text")


def _gemini_events(text, word, rest):
    part = {"functionCall": _gemini_call(word, rest)} if word in CALLS else {"text": text}
    content = {"role": "model", "parts": [part]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


def _gemini_call(word, rest):
    if word == "RUN":
        return {"name": "run_shell_command", "args": {"command": rest}}
    path, text = rest.split(" ", 1)
    if word == "WRITE":
        return {"name": "write_file", "args": {"file_path": path, "content": text}}
    old, new = text.split("/")
    change = {"instruction": "Edit it", "old_string": old, "new_string": new}
    return {"name": "replace", "args": {"file_path": path, **change}}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(body)
        is_codex = "input" in body
        prompt = _codex_turn(body) if is_codex else _gemini_turn(body)
        word, _, rest = (prompt or "").partition(" ")
        with suppress(ConnectionError):
            if word == "HOLD":
                self.rfile.read(1)
            elif word == "FAIL":
                error = {"error": {"code": 400, "message": "scripted failure"}}
                self.reply(400, "application/json", json.dumps(error))
            else:
                text = "ran it" if prompt is None else f"echo: {prompt[:300]}"
                events = (_codex_events if is_codex else _gemini_events)(text, word, rest)
                stream = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
                self.reply(200, "text/event-stream", stream)

    def reply(self, status, kind, text):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write(text.encode())


class ScriptedPeers(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []

    def configure(self, home, repo):
        """Point both programs here, in a scratch HOME. Returns the variables that they need."""
        (home / ".codex").mkdir(exist_ok=True)
        (home / ".codex/config.toml").write_text(f"""
model = "mock"
model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
projects."{repo}".trust_level = "trusted"

[model_providers.mock]
name = "mock"
base_url = "{self.url}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
""")
        (home / ".gemini").mkdir(exist_ok=True)
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "model": {"name": "gemini-2.5-flash"},
        }
        (home / ".gemini/settings.json").write_text(json.dumps(settings))
        (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(repo): "TRUST_FOLDER"}))
        return {
            "MOCK_KEY": "dummy",
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": self.url,
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exc):
        self.shutdown()
        self.server_close()
