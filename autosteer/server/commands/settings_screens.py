"""Commands for the settings screens: every setting with its value and origin, and sharing one."""

from pathlib import Path
from typing import Any

from autosteer.config.described import Described, described_settings
from autosteer.config.layers import merge
from autosteer.config.settings import FOR_ALL_PROJECTS, PROJECT_FILE
from autosteer.projects.findings import setting_findings
from autosteer.server.commands.refs import ProjectScope
from autosteer.server.commands.registry import Call, Commands
from autosteer.system.errors import Problem
from autosteer.system.model import Model

commands = Commands()


class SettingInForce(Described):
    value: Any
    origin: str  # in a few words
    file: str | None
    own: bool  # set in this scope, so it can be reset here


class SettingsInForce(Model):
    settings: list[SettingInForce]
    problems: list[str]


class SharedSetting(Model):
    project_id: str
    key: str


@commands.add("config.describe")
def describe(call: Call, scope: ProjectScope) -> SettingsInForce:
    services, project_id = call.services, scope.project_id
    layers = services.projects.layers(project_id) if project_id else services.settings.layers()
    names = ["CCManager", "CCManager", "Earlier AutoSteer", "Your settings", PROJECT_FILE]
    named = list(zip([*names, "This project"], layers, strict=False))
    values = merge(layers).model_dump(mode="json")
    settings = []
    for setting in described_settings():
        if project_id and setting.key.startswith(FOR_ALL_PROJECTS):
            continue
        section, name = setting.key.split(".")
        setters = (pair for pair in reversed(named) if setting.key in pair[1].values)
        origin, layer = next(setters, ("Default", None))
        settings.append(
            SettingInForce(
                **dict(setting),
                value=values[section][name],
                origin=origin,
                file=layer.origin if layer else None,
                own=layer is layers[-1],
            )
        )
    problems = [problem for layer in layers for problem in layer.problems]
    return SettingsInForce(settings=settings, problems=problems)


@commands.add("config.share")
def share(call: Call, wanted: SharedSetting) -> None:
    """Move the user's own value for a project into its `.ccmanager.json`."""
    call.require_person()
    services, key = call.services, wanted.key
    root = Path(services.projects.get(wanted.project_id).path)
    own = services.settings.personal_layer(root)
    if key not in own.values:
        raise Problem(f"{key} has no value of your own in this project.", "Set it first.")
    services.settings.share(key, own.values[key], root)
    if finding := setting_findings(own).get(key):  # They wrote it, so they need not be asked.
        services.trust.grant(wanted.project_id, [finding.digest])
    services.settings.set(key, None, root)
