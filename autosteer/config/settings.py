"""The settings files, read again whenever they have changed on disk."""

import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autosteer.config.electron import chosen_by_the_user, data_folder
from autosteer.config.files import read_object, write_object
from autosteer.config.keys import split_into_settings
from autosteer.config.layers import Layer, fault, merge, parse_layer
from autosteer.config.schema import Config
from autosteer.events.bus import Bus
from autosteer.system.errors import Problem
from autosteer.system.paths import Home

CONSENTS = ("project.sandboxNetwork",)  # which not even a trusted repository can give itself
PROJECT_FILE = ".ccmanager.json"
# How those keys begin that are read outside any project, so that a project's value would not hold.
FOR_ALL_PROJECTS = (
    "settings.theme",
    "settings.font",
    "settings.vimMode",
    "settings.confirmSessionTabDeletion",
    "settings.editor",
    "settings.keys",
    "terminal.",
    "shortcuts.",
    "tasks.",
)


@dataclass(frozen=True)
class SettingsChanged:
    config: Config
    problems: list[str]


@dataclass(frozen=True)
class _Reading:
    stamp: tuple[int, int, int] | None
    document: dict[str, Any]
    layer: Layer


class Settings:
    def __init__(self, home: Home, user_home: Path, bus: Bus) -> None:
        self._bus = bus
        self._ccmanager = user_home / ".config" / "ccmanager" / "config.json"
        self._old_shortcuts = self._ccmanager.with_name("shortcuts.json")
        self._electron = data_folder(home) / "config.json"
        self._own = home.settings
        self._lock = threading.RLock()
        self._readings: dict[Path, _Reading] = {}
        self._layers = self._read_layers()
        self._config = merge(self._layers)

    @property
    def files(self) -> list[Path]:
        """The files that apply to every project; later ones win."""
        return [self._ccmanager, self._electron, self._own]

    def current(self) -> Config:
        """The settings outside any project. `Projects.settings` gives those inside one."""
        self.layers()
        return self._config

    def problems(self) -> list[str]:
        """A sentence for each file or value that is being ignored."""
        return [problem for layer in self.layers() for problem in layer.problems]

    def layers(self) -> list[Layer]:
        with self._lock:
            before, layers = self._layers, self._read_layers()
            if layers == before:
                return layers
            self._layers, self._config = layers, merge(layers)
        self._bus.publish(SettingsChanged(self._config, self.problems()))
        return layers

    def repository_layer(self, project: Path) -> Layer:
        """Read all of a project's `.ccmanager.json`, trusted or not."""
        return _without(self._read(project / PROJECT_FILE).layer, *FOR_ALL_PROJECTS, *CONSENTS)

    def personal_layer(self, project: Path) -> Layer:
        """The user's own settings for one project."""
        projects = self._read(self._own).document.get("projects")
        document = projects.get(str(project)) if isinstance(projects, dict) else None
        origin = f"{self._own} (for {project})"
        layer = parse_layer(origin, document if isinstance(document, dict) else {})
        return _without(layer, *FOR_ALL_PROJECTS)

    def set(self, key: str, value: Any, project: Path | None = None) -> None:
        """Save a value in our own file, for all projects or for one. None removes it."""
        layers = self.layers() + ([self.personal_layer(project)] if project else [])
        changes = split_into_settings(layers, key, value)
        for setting, new in changes.items():
            if new is not None and (reason := fault(setting, new)):
                raise Problem(f"Cannot set {reason}.", hint="Nothing was changed.")
            if new is not None and project and setting.startswith(FOR_ALL_PROJECTS):
                cause = f"{setting} holds for all projects together."
                raise Problem(cause, "Set it for all projects instead.", "bad_input")
        scope = ["projects", str(project)] if project else []
        with self._lock:
            document = read_object(self._own)
            for setting, new in changes.items():
                _store(document, [*scope, *setting.split(".")], new)
            write_object(self._own, document)
        self.layers()

    def move_project(self, old: Path, new: Path) -> None:
        """The user's own settings for a project follow it to its new folder."""
        with self._lock:
            projects = self._read(self._own).document.get("projects")
            if isinstance(projects, dict) and str(old) in projects:
                document = read_object(self._own)
                document["projects"].setdefault(str(new), document["projects"].pop(str(old)))
                write_object(self._own, document)

    def share(self, key: str, value: Any, project: Path) -> None:
        """Save one setting in the repository's own file, for everyone who works on it."""
        if key in CONSENTS:
            raise Problem(f"A repository cannot set {key}.", "Save it for yourself.", "bad_input")
        with self._lock:
            document = read_object(project / PROJECT_FILE)
            _store(document, key.split("."), value)
            write_object(project / PROJECT_FILE, document)

    def _read_layers(self) -> list[Layer]:
        ccmanager, electron, own = (self._read(file).layer for file in self.files)
        old = {"shortcuts": self._read(self._old_shortcuts).document}
        return [
            parse_layer(str(self._old_shortcuts), old),
            ccmanager,
            chosen_by_the_user(electron),
            own,
        ]

    def _read(self, file: Path) -> _Reading:
        with self._lock:
            stamp = _stamp(file)
            last = self._readings.get(file) or _Reading(None, {}, Layer(str(file)))
            if stamp == last.stamp:
                return last
            try:
                document = read_object(file)
                reading = _Reading(stamp, document, parse_layer(str(file), document))
            except Problem as problem:
                # A slip while editing must not switch back on what the file had switched off.
                layer = replace(last.layer, problems=(problem.message,))
                reading = _Reading(stamp, last.document, layer)
            self._readings[file] = reading
            return reading


def _without(layer: Layer, *keys: str) -> Layer:
    return replace(layer, values={k: v for k, v in layer.values.items() if not k.startswith(keys)})


def _stamp(file: Path) -> tuple[int, int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns


def _store(document: dict[str, Any], path: list[str], value: Any) -> None:
    for name in path[:-1]:
        if not isinstance(document.get(name), dict):
            document[name] = {}
        document = document[name]
    if value is None:
        document.pop(path[-1], None)
    else:
        document[path[-1]] = value
