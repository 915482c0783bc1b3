from tests.support.dialects.directives import tool
from tests.support.repos import write as write_files


def configure(home, repo, url):
    settings = f"""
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
base_url = "{url}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
"""
    write_files(home, {".codex/config.toml": settings})
    return {"MOCK_KEY": "dummy"}


def run(command):
    why = {"sandbox_permissions": "require_escalated", "justification": "The task needs it."}
    return tool("exec_command", cmd=command, **why)


def write(path, text):
    return _patch(f"*** Add File: {path}", *(f"+{line}" for line in text.splitlines()))


def edit(path, old, new):
    return _patch(f"*** Update File: {path}", "@@", f"-{old}", f"+{new}")


def _patch(*lines):
    patch = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
    return tool("exec_command", cmd=f"apply_patch <<'END'\n{patch}\nEND")


def plan(text):
    return f"%%text <proposed_plan>\n{text}\n</proposed_plan>"


def question(text, *labels):
    options = [{"label": label, "description": label.lower()} for label in labels]
    asked = {"id": "only", "header": "Choice", "question": text, "options": options}
    return tool("request_user_input", questions=[asked])


def todos(**states):
    return tool("update_plan", plan=[{"step": step, "status": s} for step, s in states.items()])
