import json

from tests.support.dialects.directives import tool
from tests.support.repos import write as write_files


def configure(home, repo, url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "model": {"name": "gemini-2.5-flash"},
    }
    files = {"settings.json": settings, "trustedFolders.json": {str(repo): "TRUST_FOLDER"}}
    write_files(home, {f".gemini/{name}": json.dumps(value) for name, value in files.items()})
    return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url}


def run(command):
    return tool("run_shell_command", command=command)


def write(path, text):
    return tool("write_file", file_path=str(path), content=text)


def edit(path, old, new):
    change = {"instruction": "Edit it", "old_string": old, "new_string": new}
    return tool("replace", file_path=str(path), **change)
