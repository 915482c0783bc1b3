"""What Claude Code has used, from the transcripts of a conversation and of its subagents."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from autosteer.agents.claude.transcripts import find_transcript
from autosteer.agents.claude.transcripts import home_of as home_of
from autosteer.agents.claude.transcripts import with_home as with_home
from autosteer.agents.usage import Recorded, UsageSource
from autosteer.system.json_text import lines_of


def sources_of(home: Path, conversation_id: str) -> Iterator[UsageSource]:
    if own := find_transcript(home, conversation_id):
        for file in [own, *own.with_suffix("").glob("subagents/**/*.jsonl")]:
            yield UsageSource(str(file), partial(_read, file))


def _read(file: Path, offset: int) -> Iterator[tuple[list[Recorded], int]]:
    # The models of its lines are loaded only when they are needed, so the server starts sooner.
    from autosteer.agents.claude.spending import Responses
    from autosteer.agents.claude.transcript_lines import message_of

    for line, end in lines_of(file, offset):
        found = Responses().of(message_of(line)) if b'"usage"' in line else None
        yield [found] if found else [], end
