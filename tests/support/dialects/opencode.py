import json

from tests.support.dialects.directives import tool
from tests.support.repos import write as write_files


def configure(home, repo, url):
    """Its own permissions are left as they are, which is without asking."""
    model = {
        "limit": {"context": 100_000, "output": 4_000},
        "modalities": {"input": ["text", "image"], "output": ["text"]},
        "reasoning": True,
        "cost": {"input": 1, "output": 2},
    }
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"mock": model, "other": model},
    }
    settings = {"model": "mock/mock", "autoupdate": False, "enabled_providers": ["mock"]}
    settings["$schema"] = "https://opencode.ai/config.json"  # It would add this by itself.
    settings["provider"] = {"mock": provider}
    write_files(home, {".config/opencode/opencode.json": json.dumps(settings)})
    return {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}


def run(command):
    return tool("bash", command=command, description="The task needs it")


def write(path, text):
    return tool("write", filePath=str(path), content=text)


def edit(path, old, new):
    return tool("edit", filePath=str(path), oldString=old, newString=new)
