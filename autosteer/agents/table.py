"""Every agent program that AutoSteer knows. Adding one is an entry here, and its screens in
tests/agents/screens."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from autosteer.agents import panels
from autosteer.agents.codex.settings import USUAL_MODEL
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
    # How a launcher such as `npx` names one that must get our arguments even through a wrapper.
    launched_as: str = ""
    flags_for_wrappers: bool = True  # False if its variables make it ask, so a script needs none
    always: str = ""  # a flag and its value, which it gets unless it has that flag
    interactive_flags: str = ""  # it gets the first unless it has one, or is not to show its box
    steers: bool = False  # it takes prompts in a turn, and no key just as a dialog opens
    titles: Mapping[str, str] = field(default_factory=dict)  # by state, what its title matches
    reports: bool = False  # it says when a turn starts and ends, with no need for the screen
    interrupt: bytes = ESCAPE
    model_flag: str = ""
    briefing_flag: str = ""  # adds a text to its own instructions
    usual_model: str = ""  # our name for the model of its settings, which it would not know
    modes: Mapping[str, str] = field(default_factory=dict)  # its arguments for each of our modes
    chooses_mode: str = ""  # the arguments of a preset that win over those
    shorthands: Mapping[str, str] = field(default_factory=dict)  # for the arguments of a mode
    needs_mode: bool = False  # with none it would not ask; the others keep the user's own default
    unasking: str = ""  # how its last rows show a mode that does not ask, which no flag turns off
    chooses_unasking: str = ""  # the arguments of a preset that ask for such a mode
    resume: str = "--resume {}"  # a subcommand goes before the other arguments, a flag after them
    new_conversation: str = ""  # the same for giving a new one its id, if that can be done
    chooses_conversation: str = "--resume -r --session-id --continue -c --fork-session"
    state_file: bool = False  # it keeps its status in a file, which `journals.py` reads
    misreads_enter: bool = False  # it may take one that follows a paste for a new line
    resumes_late: bool = False  # it says that it is ready before it has loaded its conversation
    forgets_trust: bool = False  # the yes to its trust dialog ends with its process
    binding_tools: str = ""  # those that leave a wake-up, a subagent or a mode in its process
    no_daemon_flag: str = ""  # keeps it from starting a daemon that other sessions would share
    variables: Mapping[str, str] = field(default_factory=dict)  # unless the user has set them


_ASKS_THEN_YES = r"(?:do you want|would you like).+\n(?:.*\n)*?.*\byes\b"
_SPINNER = r"(?-i:^[✱-❋✢-✨⊛⊕⊙◉◎◍⁂⁕※⍟☼★☆·•⏺▸▹∙⋅○●*] \w+ing\b.*…)"
_BRAILLE = r"^[\u2800-\u28ff]"
# A plain Esc twice would be read as one key, with Alt.
_ESCAPE_TWICE = b"\x1b[27u" * 2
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
    briefing_flag="--append-system-prompt",
    always="--teammate-mode in-process",  # Teams would otherwise open tmux panes.
    modes={mode: f"--permission-mode {mode}" for mode in _CLAUDE_MODES},
    chooses_mode="--permission-mode --dangerously-skip-permissions",
    needs_mode=True,
    new_conversation="--session-id {}",
    state_file=True,
    binding_tools="CronCreate ScheduleWakeup EnterWorktree",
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
        usual_model=USUAL_MODEL,
        resume="resume {}",
        chooses_conversation="resume fork --last --all",
        binding_tools="spawn_agent resume_agent create_goal",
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
        modes={
            "default": "--approval-mode default",
            "acceptEdits": "--approval-mode auto_edit",
            "plan": "--approval-mode plan",
            "bypassPermissions": "--approval-mode yolo",
        },
        chooses_mode="--approval-mode --yolo -y",
        # It restarts itself with the same arguments, and would then refuse a new one's id.
        new_conversation="",
        misreads_enter=True,
        resumes_late=True,
        binding_tools="enter_plan_mode exit_plan_mode",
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
            waiting=r"\besc (?:to )?cancel.*\n╰?─+╯?\Z",
            busy=r"\besc (?:esc |again )?(?:to )?(?:interrupt|cancel)\b.*(?:\n[^─\n]*)?\Z",
            panel=panels.copilot,
        ),
        prompt_flag="-i",
        box=BoxRules("❯", ruled=True, shell_hint="Execute shell command"),
        batch="-p --prompt -i --interactive --acp --screen-reader --connect --environment-host",
        interrupt=_ESCAPE_TWICE,
        model_flag="--model",
        modes={
            "default": "--mode interactive",
            "acceptEdits": "--mode interactive --allow-tool=write",
            "plan": "--mode plan",
            "bypassPermissions": "--mode interactive --allow-all",
        },
        chooses_mode="--mode --plan --autopilot --allow-all --allow-all-tools --yolo "
        "--assisted-approval",
        shorthands={"--plan": "--mode plan"},
        needs_mode=True,
        unasking=r"· (?:Allow All|Assisted)\b",
        chooses_unasking="--allow-all --allow-all-tools --yolo --assisted-approval",
        resume="--resume={}",
        chooses_conversation="--resume -r --session-id --continue --name -n",
        forgets_trust=True,
        binding_tools="manage_schedule task exit_plan_mode",
    ),
    Agent(
        "cline",
        "Cline",
        "cline",
        Rules(
            waiting=r"^ Cline needs permission$|^ Cline is asking a question$|^  \[y\] Approve"
            r"|any other key to close|let cline use this tool",
            busy=r"^ [\u2800-\u28ff] ",  # What it quotes is further in.
            panel=panels.cline,
            tall=True,
        ),
        box=BoxRules(
            "❯",
            r"What can I do for you\?|Ask anything\.\.\.|Plan something\.\.\.",
            ruled=True,
            line_end="\n",
        ),
        batch="-y --yolo -z --zen --json --acp --kanban",
        launched_as="cline",
        interactive_flags="-i --tui",
        model_flag="",  # It would save the model as the user's own default.
        modes={
            "default": "--auto-approve false",
            "plan": "--auto-approve false --plan",
            "bypassPermissions": "--auto-approve true",
        },
        chooses_mode="--auto-approve --yolo -y",
        needs_mode=True,
        variables={"CLINE_SESSION_BACKEND_MODE": "local"},  # Its hub would be a shared daemon.
    ),
    Agent(
        "opencode",
        "OpenCode",
        "opencode",
        Rules(
            waiting=r"^ *┃ +(?:△ \w|.*\besc dismiss)(?!(?s:.*)╹)",
            busy=r"(?:╹▀+.*\n.*|┃  \S.*\n[^┃\n]*\n[^┃\n]*)\besc (?:again to )?interrupt",
            panel=panels.opencode,
        ),
        prompt_flag="--prompt",
        box=BoxRules("┃", r'Ask anything(?:…|\.\.\.) ".*"', barred=True),
        batch="--prompt --mini",
        launched_as="opencode(?:-ai)?",
        flags_for_wrappers=False,
        interrupt=_ESCAPE_TWICE,
        model_flag="--model",
        modes={  # Its adapter's variables say what each asks about.
            **dict.fromkeys(("default", "acceptEdits", "bypassPermissions"), "--agent build"),
            "plan": "--agent plan",
        },
        chooses_mode="--agent attach",
        needs_mode=True,
        resume="--session {}",
        chooses_conversation="--session -s --continue -c --fork",
    ),
    Agent(
        "qwen",
        "Qwen Code",
        "qwen",
        Rules(
            waiting=r"^ *\S Waiting for user confirmation\.\.\.\Z",
            busy=r"^  [\u2800-\u28ff] .*(?:\n.*)?esc to\s+cancel\)",
            panel=panels.qwen,
            restarting=r"^ *(?:Qwen Code is restarting|\S Initializing\.\.\.)",
        ),
        prompt_flag="-i",
        box=BoxRules(">*", r"Type your message or @path/to/file", ruled=True),
        batch="-p --prompt -i --prompt-interactive --acp --screen-reader",
        launched_as="qwen-code",  # A plain `qwen` is as likely to be a model.
        titles={"busy": "^◐", "waiting": "^✳"},
        model_flag="--model",
        modes={
            "default": "--approval-mode default",
            "acceptEdits": "--approval-mode auto-edit",
            "plan": "--approval-mode plan",
            "auto": "--approval-mode auto",
            "bypassPermissions": "--approval-mode yolo",
        },
        chooses_mode="--approval-mode --yolo -y",
        needs_mode=True,
        binding_tools="cron_create loop_wakeup agent team_create workflow propose_goal "
        "enter_plan_mode exit_plan_mode enter_worktree",
    ),
    Agent(
        "kimi",
        "Kimi",
        "kimi",
        Rules(
            waiting=r"↑/?↓ (?:select|navigate)",
            busy=r"^ *[\u2800-\u28ff] \w",
            panel=panels.kimi,
        ),
        prompt_flag="-p",
        box=BoxRules(">"),
        batch="-p --prompt",
        launched_as="kimi(?:-code)?",
        reports=True,
        interrupt=b"\x03",
        model_flag="--model",
        modes={"default": "", "plan": "--plan", "bypassPermissions": "--auto"},
        chooses_mode="--yolo -y --auto",
        unasking=r"^ (?:Ask When Needed|Never Ask)\b",
        chooses_unasking="--yolo -y --auto",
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
