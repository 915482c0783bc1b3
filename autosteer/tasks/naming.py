"""A branch name from a prompt."""

import re

WORDS = 5
LENGTH = 40
FILLER = frozenset(
    {"a", "an", "and", "can", "for", "in", "of", "on", "please", "that", "the", "to", "you"}
)


def branch_for(prompt: str) -> str:
    words = [word for word in re.findall(r"[^\W_]+", prompt[:500].lower()) if word not in FILLER]
    return "-".join(words[:WORDS])[:LENGTH].rstrip("-") or "task"
