"""Under WSL, the settings that CCManager keeps on the Windows side."""

from pathlib import Path

from autosteer.config.files import read_object
from autosteer.config.layers import parse_layer
from autosteer.server.commands.registry import Call, Commands, Nothing
from autosteer.system import wsl
from autosteer.system.model import Model

commands = Commands()


class WindowsSettings(Model):
    file: str | None
    keys: list[str]  # those that are not set on the Linux side


@commands.add("wsl.settings")
def find_settings(call: Call, _: Nothing) -> WindowsSettings:
    file, values = _importable(call)
    return WindowsSettings(file=str(file) if file else None, keys=list(values))


@commands.add("wsl.import_settings")
def import_settings(call: Call, _: Nothing) -> None:
    call.require_person()
    for key, value in _importable(call)[1].items():
        call.services.settings.set(key, value)


def _importable(call: Call) -> tuple[Path | None, dict[str, object]]:
    appdata = wsl.appdata() if wsl.is_wsl() else None
    if not appdata:
        return None, {}
    file = appdata / "ccmanager" / "config.json"
    taken = {key for layer in call.services.settings.layers() for key in layer.values}
    values = parse_layer(str(file), read_object(file)).values
    return file, {key: value for key, value in values.items() if key not in taken}
