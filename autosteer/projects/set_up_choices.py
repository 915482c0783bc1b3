"""A project's set-up as the user sees and changes it, on top of what their team has set."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic.alias_generators import to_camel

from autosteer.config.layers import Layer, merge
from autosteer.config.settings import Settings
from autosteer.projects.proposal import Proposal


class SetUpChoices:
    """The repository's values count whether or not they are trusted yet."""

    def __init__(self, settings: Settings, root: Path) -> None:
        self._settings, self._root = settings, root
        self._inherited = [*settings.layers(), settings.repository_layer(root)]
        self._layers = [*self._inherited, settings.personal_layer(root)]

    @property
    def current(self) -> Proposal:
        return _values(self._layers)

    def for_the_gaps(self, proposal: Proposal) -> Proposal:
        """A field that someone has emptied is no gap."""
        taken = {key for layer in self._layers for key in layer.values}
        gaps = {name: value for name, value in proposal if f"project.{to_camel(name)}" not in taken}
        return Proposal(**gaps)

    def save(self, chosen: Mapping[str, Any]) -> None:
        """A value that is the inherited one again goes back to following it."""
        current, inherited = self.current.model_dump(), _values(self._inherited).model_dump()
        changes = {
            to_camel(name): None if value and value == inherited[name] else value
            for name, value in chosen.items()
            if value != current[name]
        }
        if changes:
            self._settings.set("project", changes, self._root)


def _values(layers: list[Layer]) -> Proposal:
    return Proposal(**{name: value for name, value in merge(layers).project if value})
