import json

from tests.support.dialects.directives import tool
from tests.support.repos import write as write_files


def configure(home, repo, url):
    write_files(home, {".copilot/config.json": json.dumps({"trustedFolders": [str(repo)]})})
    return {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "mock",
    }


def run(command):
    return tool("bash", command=command, description="The task needs it")


def write(path, text):
    return tool("create", path=str(path), file_text=text)


def edit(path, old, new):
    return tool("edit", path=str(path), old_str=old, new_str=new)
