"""Who wrote what, and over what. It knows nothing of git, nor of how the app reasons."""

from collections import defaultdict
from itertools import count


class Ledger:
    def __init__(self):
        self._clock = count()
        self._writes = defaultdict(list)
        self._last_in_main = {}
        self.claims = defaultdict(dict)
        """For each worktree and key, the value that it last wrote, and when."""

    def write(self, changes, author=None):
        """Someone meant these changes. An author also wants them in main."""
        now = next(self._clock)
        for key, (old, new) in changes.items():
            self._writes[key].append((now, old, new))
            if author:
                self.claims[author][key] = (now, new)

    def hand_over(self, dropped, heir, facts):
        """What was dropped elsewhere and is still among these facts is now the heir's to merge."""
        now = next(self._clock)
        for key, (value, _) in dropped.items():
            if value and facts.get(key) == value and (key, value) not in self._last_in_main:
                self.claims[heir][key] = (now, value)

    def see_main(self, facts):
        now = next(self._clock)
        for key in self._writes:
            self._last_in_main[key, facts.get(key)] = now

    def unmeant(self, changes):
        """The changes that no series of deliberate writes leads to."""
        return {k: c for k, c in changes.items() if c[1] not in self._successors(k, c[0], -1)}

    def missing_from_main(self, author, facts):
        """What the author wrote and still has, where main never had it or what replaced it."""
        return {
            key: value
            for key, (when, value) in self.claims[author].items()
            if facts.get(key) == value
            and not any(
                self._last_in_main.get((key, later), -1) > when
                for later in self._successors(key, value, when)
            )
        }

    def _successors(self, key, value, since):
        writes = [(old, new) for when, old, new in self._writes[key] if when > since]
        found = {value}
        while more := {new for old, new in writes if old in found} - found:
            found |= more
        return found
