import json

from tests.support.dialects.directives import tool
from tests.support.repos import write as write_files


def configure(home, repo, url):
    """Its own default mode is left as it is, which is one that does not ask."""
    settings = {
        "$version": 4,  # It would add this by itself.
        "security": {"auth": {"selectedType": "openai"}, "folderTrust": {"enabled": True}},
        "model": {"generationConfig": {"modalities": {"image": True}}},
        # Each would send requests of its own after a turn.
        "ui": {"enableFollowupSuggestions": False},
        "memory": {"enableManagedAutoMemory": False},
        "general": {"enableAutoUpdate": False},
        "tools": {"useRipgrep": False},  # Its install script would have made that executable.
        "privacy": {"usageStatisticsEnabled": False},
    }
    files = {"settings.json": settings, "trustedFolders.json": {str(repo): "TRUST_FOLDER"}}
    write_files(home, {f".qwen/{name}": json.dumps(value) for name, value in files.items()})
    return {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": f"{url}/v1", "OPENAI_MODEL": "mock"}


def run(command):
    return tool("run_shell_command", command=command, is_background=False)


def write(path, text):
    return tool("write_file", file_path=str(path), content=text)


def edit(path, old, new):
    change = tool("edit", file_path=str(path), old_string=old, new_string=new)
    return f"{tool('read_file', file_path=str(path))} {change}"
