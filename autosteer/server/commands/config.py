"""Commands that read and change settings."""

from pathlib import Path
from typing import Any

from autosteer.config.keys import look_up
from autosteer.server.commands.registry import Call, Commands
from autosteer.system.model import Model

commands = Commands()


class SettingKey(Model):
    key: str = ""  # empty for all settings
    project_id: str | None = None


class SettingChange(SettingKey):
    value: Any  # null removes the user's own value


class SettingValue(Model):
    value: Any
    origin: str | None  # a file or `default`; null for a group of settings
    problems: list[str]


@commands.add("config.get")
def get_setting(call: Call, wanted: SettingKey) -> SettingValue:
    services = call.services
    project_id = wanted.project_id
    layers = services.projects.layers(project_id) if project_id else services.settings.layers()
    value, origin = look_up(layers, wanted.key)
    problems = [problem for layer in layers for problem in layer.problems]
    return SettingValue(value=value, origin=origin, problems=problems)


@commands.add("config.set")
def set_setting(call: Call, change: SettingChange) -> SettingValue:
    call.require_person()
    project = call.services.projects.get(change.project_id) if change.project_id else None
    call.services.settings.set(change.key, change.value, Path(project.path) if project else None)
    return get_setting(call, change)
