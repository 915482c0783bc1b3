"""Every agent program that AutoSteer knows. Adding one is an entry here, and its screens in
tests/agents/screens."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from autosteer.agents.dialogs import ESCAPE
from autosteer.agents.screens import Keyed, Rules


@dataclass(frozen=True)
class Agent:
    id: str
    name: str
    command: str
    rules: Rules
    prompt_flag: str = ""  # what goes before the first prompt
    titles: Mapping[str, str] = field(default_factory=dict)  # by state, what its title matches
    reports: bool = False  # it says when a turn starts and ends, with no need for the screen
    interrupt: bytes = ESCAPE
    model_flag: str = ""
    mode_flag: str = ""
    modes: Mapping[str, str] = field(default_factory=dict)  # its word for each of our modes


_ASKS_THEN_YES = r"(?:do you want|would you like).+\n(?:.*\n)*?.*\byes\b"
_SPINNER = r"(?-i:^[✱-❋✢-✨⊛⊕⊙◉◎◍⁂⁕※⍟☼★☆·•⏺▸▹∙⋅○●*] \w+ing\b.*…)"
_BRAILLE = r"^[\u2800-\u28ff]"
_CLAUDE_MODES = ("default", "acceptEdits", "plan", "auto", "bypassPermissions")

CLAUDE = Agent(
    "claude",
    "Claude Code",
    "claude",
    Rules(
        waiting=rf"{_ASKS_THEN_YES}|esc to cancel|\d\. Deny \(esc\)",
        busy=rf"(?:esc|ctrl\+c) to interrupt|{_SPINNER}|\([^()]*\d[^()]*tokens\)",
        asks=r"do you want to ",
        input_box=True,
    ),
    prompt_flag="--",
    titles={"busy": rf"{_BRAILLE}|^[◐◑]", "idle": "^✳"},
    reports=True,
    model_flag="--model",
    mode_flag="--permission-mode",
    modes={mode: mode for mode in _CLAUDE_MODES},
)

_OTHERS = [
    Agent(
        "codex",
        "Codex",
        "codex",
        Rules(
            waiting=r"press enter to confirm or esc to cancel|confirm with.*enter|enter to submit"
            r"|allow command\?|\[y/n\]|yes \(y\)",
            busy=r"esc.*interrupt",
            asks=r"would you like to (?:run|make|grant)|allow command\?",
        ),
        prompt_flag="--",
        reports=True,
        model_flag="--model",
    ),
    Agent(
        "gemini",
        "Gemini",
        "gemini",
        Rules(
            waiting=r"waiting for user confirmation"
            r"|│ (?:apply this change|allow execution|do you want to proceed)",
            busy=r"esc to cancel",
            asks=r"allow execution|apply this change|do you want to proceed",
            restarting=r"^ ?Gemini CLI is restarting",
        ),
        prompt_flag="-i",
        titles={"busy": "^[✦⏲]", "waiting": "^✋", "idle": "^◇"},
        reports=True,
        model_flag="--model",
        mode_flag="--approval-mode",
        modes={
            "default": "default",
            "acceptEdits": "auto_edit",
            "plan": "plan",
            "bypassPermissions": "yolo",
        },
    ),
    Agent(
        "cursor",
        "Cursor",
        "cursor-agent",
        Rules(
            waiting=r"\(y\) \(enter\)|keep \(n\)|auto.*\(shift\+tab\)|(?:allow|run).*\(y\)"
            r"|skip \(esc or n\)|write to this file\?|reject & propose changes"
            r"|add write\((?s:.*)allowlist",
            busy=r"ctrl\+c to stop|(?-i:^\s*[⬡⬢] \w+ing\b.*(?:…|\.\.))",
            keyed=Keyed(r"\(y\)(?s:.*)(?:\(n\)|esc or n)", b"y", b"n"),
        ),
        interrupt=b"\x03",
    ),
    Agent(
        "github-copilot",
        "Copilot",
        "copilot",
        Rules(
            waiting=r"confirm with.*enter|│ do you want",
            busy=r"esc to cancel",
            asks=r"do you want to ",
        ),
        prompt_flag="-i",
    ),
    Agent(
        "cline",
        "Cline",
        "cline",
        Rules(
            waiting=r"\[(?:act|plan) mode\].*\n.*\byes\b|let cline use this tool",
            idle=r"cline is ready for your message",
        ),
    ),
    Agent(
        "opencode",
        "OpenCode",
        "opencode",
        Rules(waiting=r"(?-i:△ Permission required)", busy=r"esc.*interrupt"),
        prompt_flag="--prompt",
    ),
    Agent(
        "kimi",
        "Kimi",
        "kimi",
        Rules(
            waiting=r"(?:allow|confirm|approve|proceed)\?|[\[(]y/n[\])]",
            busy=r"thinking|processing|generating|waiting for response|ctrl[+-]c to cancel"
            r"|press ctrl\+c",
            keyed=Keyed(r"(?:allow|approve)\?.*[\[(]y/n[\])]:?\s*\Z", b"y\r", b"n\r"),
        ),
        prompt_flag="-p",
        interrupt=b"\x03",
    ),
    Agent(
        "mcode",
        "MiniMax Code",
        "mcode",
        Rules(
            waiting=r"(?:permission|ask_user): pending|\[permission\] permission\.ask"
            r"|\[ask_user\] questionnaire\.ask",
            busy=r"turn:\s*(?:\S+\s+)?running",
        ),
    ),
]

AGENTS = {agent.id: agent for agent in [CLAUDE, *_OTHERS]}
