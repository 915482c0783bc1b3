"""Every agent program that AutoSteer knows. Adding one is an entry here, and its screens in
tests/agents/screens."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from autosteer.agents.dialogs import ESCAPE
from autosteer.agents.input_box import BoxRules
from autosteer.agents.screens import Keyed, Rules


@dataclass(frozen=True)
class Agent:
    id: str
    name: str
    command: str
    rules: Rules
    prompt_flag: str = ""  # what goes before a first prompt that is an argument
    box: BoxRules | None = None  # known only of those that the tests run
    batch: str = ""  # the flags and subcommands with which it shows no such box
    headless_with_prompt: bool = False  # given one as an argument, it asks for nothing and exits
    steers: bool = False  # it takes prompts in a turn, and no key just as a dialog opens
    titles: Mapping[str, str] = field(default_factory=dict)  # by state, what its title matches
    reports: bool = False  # it says when a turn starts and ends, with no need for the screen
    interrupt: bytes = ESCAPE
    model_flag: str = ""
    mode_flag: str = ""
    modes: Mapping[str, str] = field(default_factory=dict)  # its word for each of our modes
    needs_mode: bool = False  # with none it would not ask; the others keep the user's own default
    state_file: bool = False  # it keeps its status in a file, which `journals.py` reads
    resumes_late: bool = False  # it says that it is ready before it has loaded its conversation
    no_daemon_flag: str = ""  # keeps it from starting a daemon that other sessions would share
    variables: Mapping[str, str] = field(default_factory=dict)  # unless the user has set them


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
    box=BoxRules("❯>", ruled=True, quotes_pastes=True),
    batch="-p --print --bg --background --cloud --desktop --tmux --ax-screen-reader",
    steers=True,
    titles={"busy": rf"{_BRAILLE}|^[◐◑]", "idle": "^✳"},
    reports=True,
    model_flag="--model",
    mode_flag="--permission-mode",
    modes={mode: mode for mode in _CLAUDE_MODES},
    needs_mode=True,
    state_file=True,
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
            subject_below=True,
        ),
        prompt_flag="--",
        box=BoxRules("›", "Ask Codex to do anything"),
        batch="exec e review queue agents --cloud",
        steers=True,
        reports=True,
        model_flag="--model",
        no_daemon_flag="--no-daemon",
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
        box=BoxRules(">*", r"Type your message or @path/to/file|Press 'Esc' for NORMAL mode\."),
        batch="-p --prompt -i --prompt-interactive --acp --experimental-acp --screen-reader",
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
        resumes_late=True,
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
            waiting=r"^ *Cline needs permission$|^ *Cline is asking a question$|\[y\] Approve"
            r"|any other key to close|let cline use this tool",
            busy=r"^ *[\u2800-\u28ff] ",
        ),
        box=BoxRules(
            "❯",
            r"What can I do for you\?|Ask anything\.\.\.|Plan something\.\.\.",
            ruled=True,
            line_end="\n",
        ),
        batch="-y --yolo -z --zen --json --acp --kanban",
        headless_with_prompt=True,
        variables={"CLINE_SESSION_BACKEND_MODE": "local"},  # Its hub would be a shared daemon.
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
            waiting=r"(?:allow|confirm|approve|proceed)\?|[\[(]y/n[\])]|↑/?↓ (?:select|navigate)",
            busy=r"working for \d|thinking(?!:)|processing|generating|waiting for response"
            r"|ctrl[+-]c to cancel|press ctrl\+c",
            keyed=Keyed(r"(?:allow|approve)\?.*[\[(]y/n[\])]:?\s*\Z", b"y\r", b"n\r"),
        ),
        prompt_flag="-p",
        box=BoxRules(">"),
        batch="-p --prompt",
        headless_with_prompt=True,
        reports=True,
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
