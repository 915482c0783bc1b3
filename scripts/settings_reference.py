"""Rewrites the reference in docs/settings.md from the schema.

usage: .venv/bin/python -m scripts.settings_reference
"""

import itertools
import json
from pathlib import Path

from autosteer.config.described import described_settings
from autosteer.config.layers import is_harmless
from autosteer.config.schema import Config
from autosteer.config.settings import FOR_ALL_PROJECTS

PAGE = Path(__file__).parents[1] / "docs/settings.md"
HEADING = "## Reference\n"


def page() -> str:
    defaults = Config().model_dump(mode="json")
    lines = [
        "",
        "A repository may set those marked ✓ before you trust it. Those marked ✗ cannot differ by",
        "project.",
    ]
    for title, settings in itertools.groupby(described_settings(), lambda each: each.section):
        lines += ["", f"### {title}", "", "| Key | Default | Meaning | ✓ |", "|---|---|---|---|"]
        for setting in settings:
            section, name = setting.key.split(".")
            value = defaults[section][name]
            default = (
                "" if value is None or setting.editor == "presets" else f"`{json.dumps(value)}`"
            )
            choices = ", ".join(f"`{choice}`" for choice in setting.choices)
            parts = [f"{setting.title}.", setting.description, choices and f"One of {choices}."]
            meaning = " ".join(filter(None, parts)).replace("|", "\\|")
            is_common = setting.key.startswith(FOR_ALL_PROJECTS)
            mark = "✗" if is_common else "✓" * is_harmless(setting.key)
            lines.append(f"| `{setting.key}` | {default} | {meaning} | {mark} |")
    return PAGE.read_text().partition(HEADING)[0] + HEADING + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
