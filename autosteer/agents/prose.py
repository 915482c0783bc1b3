"""A conversation as text: to read, to export, and to remind a model of."""

from collections.abc import Iterable

from autosteer.agents.items import Item, NoticeItem, PromptItem, RequestItem, ToolItem, is_notice
from autosteer.system.words import fenced

RESULT_CHARACTERS = 4_000
RECAP_CHARACTERS = 200_000
_RECAP_START, _RECAP_END = "<earlier-conversation>", "</earlier-conversation>"


def as_markdown(items: Iterable[Item], agent: str) -> str:
    """What another agent said, before this one took over, is not put in its name."""
    said = [(item, text) for item in items if (text := _describe(item))]
    taken_over = (at for at, (item, _) in enumerate(said) if is_notice(item, "continued"))
    own_from = max(taken_over, default=0)
    parts, speaker = [], ""
    for at, (item, text) in enumerate(said):
        now = "You" if item.kind == "prompt" else agent if at >= own_from else "Earlier agent"
        parts += [text] if now == speaker != "You" else [f"## {now}", text]
        speaker = now
    return "\n\n".join(parts)


def recap(items: Iterable[Item]) -> str:
    """What a model must know to go on, when the agent lacks it in its own copy."""
    text = as_markdown((i for i in items if i.kind != "prompt" or i.status == "sent"), "Assistant")
    if not text:
        return ""
    if len(text) > RECAP_CHARACTERS:  # Its start says what the work is for.
        start, end = text[: RECAP_CHARACTERS // 10], text[-RECAP_CHARACTERS * 9 // 10 :]
        text = f"{start}\n\n[The middle is left out.]\n\n{end}"
    return (
        f"{_RECAP_START}\nThis part of our conversation is missing from your context.\n\n"
        f"{text}\n{_RECAP_END}"
    )


def without_recap(prompt: str) -> str:
    """Return a prompt as the person wrote it, from the text that the agent was given."""
    has_one = prompt.lstrip().startswith(_RECAP_START)
    return prompt.rpartition(_RECAP_END)[2].lstrip() if has_one else prompt


def _describe(item: Item) -> str:
    if item.parent_id or item.kind in ("thinking", "turn"):
        return ""
    match item:
        case PromptItem():
            notes = [f"(attached: {each.name})" for each in item.attachments]
            notes += [] if item.status == "sent" else [f"({item.status})"]
            return "\n".join([item.text, *notes])
        case ToolItem():
            patch = "\n".join(line for hunk in item.patch for line in hunk.lines)
            body = patch or item.text
            if len(body) > RESULT_CHARACTERS:
                body = f"{body[:RESULT_CHARACTERS]}\n[{len(body):,} characters in all]"
            state = "" if item.status == "done" else f" ({item.status})"
            return f"**{item.name}**{state}\n\n" + fenced(f"{item.summary}\n{body}".strip())
        case RequestItem(request=request):
            if request.kind == "permission" and item.status == "allowed":
                return ""
            asked = "\n".join(filter(None, [request.text, request.detail, item.text]))
            return f"**Asked** ({item.status})\n\n{fenced(asked)}"
        case NoticeItem():
            return f"> {item.text} {item.hint}".strip().replace("\n", "\n> ")
    return fenced(item.text) if item.kind == "unknown" else item.text
