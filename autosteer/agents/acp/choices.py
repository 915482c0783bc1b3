"""The modes, models, efforts and commands that an agent offers, and which of them hold.

An agent lists each either as a config option, or in the older fields `modes` and `models`.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from autosteer.agents.acp.quirks import Mode, Quirks, mode
from autosteer.agents.chat import Catalog, Json, ModelChoice, SlashCommand
from autosteer.config.schema import PermissionMode

DESCRIPTION_CHARACTERS = 300
UNSURE = "Its own settings decide what it asks about"
_USUAL_NAMES: dict[PermissionMode, str] = {
    "default": "default approve manual ask readonly",
    "acceptEdits": "acceptedits autoedit",
    "plan": "plan architect",
    "auto": "auto smartapprove",
    "bypassPermissions": "bypasspermissions yolo fullaccess autopilot",
}

Change = tuple[str, Json]
"""A method, and its params besides the session's id."""


@dataclass(frozen=True)
class Option:
    value: str
    name: str
    description: str


@dataclass(frozen=True)
class Setting:
    method: str
    fixed: Json  # the params that name it
    key: str  # the param that takes its value
    current: str | None = None
    options: tuple[Option, ...] = ()

    def change_to(self, value: str) -> Change:
        return self.method, self.fixed | {self.key: value}

    @property
    def values(self) -> list[str]:
        return [option.value for option in self.options]


class Choices:
    def __init__(self, quirks: Quirks, started_in: PermissionMode) -> None:
        self._started_in = started_in
        self._quirks = quirks
        self.modes = list(quirks.modes)
        self.settings = {
            "mode": Setting("session/set_mode", {}, "modeId"),
            "model": Setting("session/set_model", {}, "modelId"),
        }
        self.commands: list[SlashCommand] | None = None
        self._context_limits: dict[str | None, int] = {}

    def take(self, said: Json) -> None:
        """Take in a result or an update that may list them."""
        match said:
            case {"modes": {"availableModes": list(listed), "currentModeId": str(current)}}:
                self._list("mode", current, _options(listed, "id"))
        match said:
            case {"models": {"availableModels": list(listed), "currentModelId": str(current)}}:
                self._list("model", current, _options(listed, "modelId"))
                for each in listed:
                    match each:
                        case {"modelId": str(id), "_meta": {"contextLimit": int(limit)}}:
                            self._context_limits[id] = limit
        if isinstance(options := said.get("configOptions"), list):
            self._take_config(options)
        if not self.modes:
            self.modes = _by_usual_names(self.settings["mode"])

    def take_commands(self, listed: list[Json]) -> None:
        self.commands = [
            SlashCommand(
                name=command["name"],
                description=str(command.get("description") or "")[:DESCRIPTION_CHARACTERS],
                argument_hint=str((command.get("input") or {}).get("hint") or ""),
            )
            for command in listed
        ]

    def note(self, name: str, value: str) -> None:
        self.settings[name] = replace(self.settings[name], current=value)

    def current(self, name: str) -> str | None:
        return self.settings[name].current if name in self.settings else None

    def find_mode(self, id: str) -> Mode | None:
        return next((each for each in self.modes if each.choice.id == id), None)

    def mode_in_force(self, known: PermissionMode) -> PermissionMode | None:
        """None if none of ours is. Several may differ only in how the process was started."""
        if self.current("allow_all") == "on":
            return "bypassPermissions"
        own_id = self.current("mode")
        same = [each.choice.id for each in self.modes if each.own_id == own_id]
        if self.current("allow_all") == "off":
            same = [id for id in same if id != "bypassPermissions"]
        return next((id for id in (known, self._started_in, *same) if id in same), None)

    @property
    def model_name(self) -> str:
        model = self.settings["model"]
        names = (each.name for each in model.options if each.value == model.current)
        return next(names, model.current or "")

    @property
    def context_limit(self) -> int | None:
        return self._context_limits.get(self.current("model"))

    @property
    def catalog(self) -> Catalog:
        """Only the efforts of the model that is in use are known."""
        model, effort = self.settings["model"], self.settings.get("effort")
        efforts = [each for each in effort.values if each != "default"] if effort else []
        return Catalog(
            models=[
                ModelChoice(
                    value=each.value,
                    name=each.name,
                    description=each.description,
                    efforts=efforts if each.value == model.current else [],
                )
                for each in model.options
            ],
            commands=self.commands or [],
            modes=[] if self._quirks.modes else [each.choice for each in self.modes],
        )

    def _list(self, name: str, current: str, options: tuple[Option, ...]) -> None:
        self.settings[name] = replace(self.settings[name], current=current, options=options)

    def _take_config(self, options: list[Json]) -> None:
        """These win, as Qwen saves a model in the user's settings if it is set the older way."""
        names = {"mode": "mode", "model": "model", "thought_level": "effort"}
        found: dict[str, Setting] = {}
        for option in options:
            match option:
                case {"id": str(id), "currentValue": str(current), "options": list(listed)}:
                    is_switch = id == self._quirks.allow_all
                    name = "allow_all" if is_switch else names.get(str(option.get("category")))
                    flat = [each for group in listed for each in group.get("options", [group])]
                    if name and name not in found:
                        how = ("session/set_config_option", {"configId": id}, "value")
                        found[name] = Setting(*how, current, _options(flat, "value"))
        self.settings = {k: v for k, v in self.settings.items() if k != "effort"} | found


def _options(listed: Iterable[Json], key: str) -> tuple[Option, ...]:
    return tuple(
        Option(
            str(each[key]),
            str(each.get("name") or each[key]),
            str(each.get("description") or "")[:DESCRIPTION_CHARACTERS],
        )
        for each in listed
    )


def _by_usual_names(setting: Setting) -> list[Mode]:
    """Each keeps the agent's own words, as only its name says which of ours it is."""
    by_name = {_plain(option.value): option for option in setting.options}
    modes = [
        mode(id, found[0].value, found[0].name, found[0].description)
        for id, names in _USUAL_NAMES.items()
        if (found := [by_name[name] for name in names.split() if name in by_name])
    ]
    if any(each.choice.id == "default" for each in modes):
        return modes
    known = " ".join(_USUAL_NAMES.values()).split()
    others = [option.value for name, option in by_name.items() if name not in known]
    if setting.options and not others:
        return modes
    own_id = setting.current if setting.current in others or not others else others[0]
    return [mode("default", own_id, "Its default", UNSURE), *modes]


def _plain(own_id: str) -> str:
    """An id may be an address that ends in its name."""
    return "".join(filter(str.isalpha, own_id.rpartition("#")[2].lower()))
