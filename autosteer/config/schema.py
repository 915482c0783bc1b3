"""Every setting, with its type and default. A setting's key is `section.name`.

A repository's `.ccmanager.json` may set only `Harmless` values until the user trusts it. The
settings screens and docs/settings.md are drawn from the titles and descriptions given here.
"""

from itertools import count
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

HARMLESS = object()
T = TypeVar("T")
Harmless = Annotated[T, HARMLESS]

PermissionMode = Literal["default", "acceptEdits", "plan", "auto", "sandboxed", "bypassPermissions"]


FontSize = Literal["small", "medium", "large"]


def _named_size(size: object) -> object:
    """Early versions of the Electron app saved a number of pixels."""
    if isinstance(size, int | float) and not isinstance(size, bool):
        return "small" if size <= 12 else "medium" if size <= 13 else "large"
    return size


def setting(default: T, title: str, description: str = "", **limits: Any) -> T:
    field: T = Field(default, title=title, description=description, **limits)
    return field


class Section(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        serialize_by_alias=True,
        json_schema_serialization_defaults_required=True,
        frozen=True,
        strict=True,
    )


class General(Section):
    theme: Harmless[Literal["system", "light", "dark"]] = setting("system", "Theme")
    claude_path: str | None = setting(
        None, "Claude Code program", "Its path, if it is not the `claude` on your PATH."
    )
    default_permission_mode: PermissionMode = setting(
        "default", "Permission mode", "What a new Claude session may do without asking."
    )
    default_model: Harmless[str | None] = setting(
        None, "Model", "For new Claude sessions. When empty, Claude Code chooses."
    )
    max_turns: Harmless[Annotated[int, Field(gt=0)] | None] = setting(
        None, "Limit of turns", "How many steps a new chat may take for one prompt."
    )
    hibernate_after: Harmless[float] = setting(
        180,
        "Hibernate idle agents after",
        "In seconds; 0 is never. An agent that is out of view gives up its process if nothing is "
        "lost by that, and wakes when it is needed.",
        ge=0,
        le=86_400,
    )
    vim_mode: Harmless[bool] = setting(False, "Vim keys in the composer")
    font_size: Harmless[Annotated[FontSize, BeforeValidator(_named_size)]] = setting(
        "medium", "Text size of chats"
    )
    font_family: Harmless[str | None] = setting(
        None, "Font for code", "An installed monospace font. When empty, the bundled one."
    )
    # By an action's id, as in {"new-chat": "Mod+Shift+KeyT"}. The shortcut list edits them.
    keys: dict[str, str] = {}
    confirm_session_tab_deletion: Harmless[bool] = setting(
        True, "Ask before closing a session", "Closing one ends what runs in it."
    )
    editor: str | None = setting(
        None,
        "Editor",
        "The command that opens a folder or a file. When empty, a known editor is looked for.",
    )
    notifications: Harmless[Literal["all", "requests", "off"]] = setting(
        "all", "Desktop notifications", "`requests` leaves out errors and finished turns."
    )
    hook_timeout: Harmless[float] = setting(
        30, "Time limit of a status hook", "In seconds. A slower one is stopped.", gt=0, le=86_400
    )


class TerminalOptions(Section):
    font_family: Harmless[str | None] = setting(
        None, "Font", "An installed monospace font. When empty, the bundled one."
    )
    font_size: Harmless[float] = setting(13, "Font size", "In pixels.", ge=6, le=72)
    line_height: Harmless[float] = setting(1, "Line height", "Times the font's own.", ge=1, le=3)


class Shortcut(Section):
    key: str
    ctrl: bool = False
    alt: bool = False
    shift: bool = False


class Shortcuts(Section):
    return_to_menu: Harmless[Shortcut] = setting(
        Shortcut(key="e", ctrl=True), "Detach", "Leaves `autosteer session attach`."
    )
    cancel: Harmless[Shortcut] = Shortcut(key="escape")


class Hook(Section):
    command: str = ""
    enabled: bool = False


class Hooks(Section):
    # CCManager spells the names of hooks with underscores.
    model_config = ConfigDict(alias_generator=None)


class StatusHooks(Hooks):
    idle: Hook | None = setting(None, "Idle", "A turn has ended, or the agent has left.")
    busy: Hook | None = setting(None, "Busy", "An agent has started or gone back to work.")
    waiting_input: Hook | None = setting(None, "Waiting", "An agent needs an answer from you.")
    pending_auto_approval: Hook | None = setting(
        None, "Auto-approval pending", "The verifier is judging a request."
    )


class WorktreeHooks(Hooks):
    pre_creation: Hook | None = setting(
        None, "Before creation", "Runs in the repository. If it fails, no worktree is made."
    )
    post_creation: Hook | None = setting(
        None, "After creation", "Runs in the new worktree. A task's agent waits for its success."
    )
    pre_removal: Hook | None = setting(
        None, "Before removal", "Runs in the worktree. If it fails, the worktree stays."
    )


class RunCommand(Section):
    name: str
    command: str


def _named_apart(commands: list[RunCommand]) -> list[RunCommand]:
    """A Run command is found by its name, so a repeated name gets a number."""
    taken = {command.name for command in commands}
    named: dict[str, RunCommand] = {}
    for command in commands:
        name = command.name
        if name in named:
            name = next(other for n in count(2) if (other := f"{command.name} {n}") not in taken)
            taken.add(name)
        named[name] = command.model_copy(update={"name": name})
    return list(named.values())


class ProjectOptions(Section):
    copy_files: list[str] = setting(
        [], "Files to copy", "Ignored files that a new worktree needs, as `.gitignore` patterns."
    )
    setup_command: str | None = setting(
        None, "Set-up command", "Installs what a new worktree needs. A task's agent waits for it."
    )
    run_commands: Annotated[list[RunCommand], AfterValidator(_named_apart)] = setting(
        [], "Run commands", "Each has a `name` and a `command`, and starts in a terminal."
    )
    check_command: str | None = setting(
        None, "Check command", "Must pass on the merged result before a worktree is merged."
    )
    check_after_turn: bool = setting(
        False,
        "Check after each turn",
        "Runs the check on a task's files unasked, and so runs code that its agent wrote.",
    )
    sandbox_network: bool = setting(
        False,
        "Network in the sandbox",
        "Gives sandboxed Codex, and the checks and hooks of sandboxed tasks, the whole network.",
    )
    command_timeout: Harmless[float] = setting(
        1800, "Time limit", "In seconds, for set-up, checks and worktree hooks.", gt=0, le=86_400
    )


class TaskOptions(Section):
    max_running: Annotated[int, Field(gt=0, le=1000)] | None = setting(
        None, "Tasks at once", "For the queue. When empty, what the memory and the cores allow."
    )
    daily_budget: Annotated[float, Field(gt=0, le=1_000_000)] | None = setting(
        None, "Daily budget", "In dollars, for all agents together. Their turns stop there."
    )


class WorktreeOptions(Section):
    auto_directory: Harmless[bool] = setting(
        False, "Place worktrees by a pattern", "Otherwise they go in AutoSteer's own folder."
    )
    auto_directory_pattern: str = setting(
        "../{branch}", "Folder pattern", "From the main checkout, with `{branch}` and `{project}`."
    )
    copy_session_data: Harmless[bool] = setting(
        True, "Carry Claude's conversations over", "Preselects that choice for a new worktree."
    )
    sort_by_last_session: Harmless[bool] = setting(
        False, "Sort by last session", "Lists the worktree with the newest session first."
    )
    auto_use_default_branch: Harmless[bool] = setting(
        False, "Start from the default branch", "New Task then does not ask for a base."
    )
    include_remote_branches: Harmless[bool] = setting(
        False, "Offer remote branches", "Lists them as bases beside the local ones."
    )
    suggest_with_haiku: bool = setting(
        True,
        "Names from Haiku",
        "It names branches and suggests commit messages, only for work that Claude has.",
    )


class Preset(Section):
    id: str
    name: str
    command: str
    args: list[str] = []
    fallback_args: list[str] | None = None
    detection_strategy: str | None = None
    protocol: Literal["acp"] | None = None  # With one, it is a chat and no terminal.


DEFAULT_PRESET = Preset(id="1", name="Main", command="claude")


class CommandPresets(Section):
    presets: list[Preset] = setting(
        [DEFAULT_PRESET], "Presets", "Your own, offered beside the installed agents.", min_length=1
    )
    default_preset_id: str = setting("1", "Default preset", "What a new agent terminal runs.")
    select_preset_on_start: Harmless[bool] = setting(
        False, "Ask which preset", "Shows the picker for each new agent terminal."
    )


class MergeConfig(Section):
    merge_args: list[str] = setting(["--no-ff"], "Merge arguments", "Given to `git merge`.")
    rebase_args: list[str] = setting([], "Rebase arguments", "Given to `git rebase`.")


class AutoApproval(Section):
    enabled: bool = setting(
        False,
        "Approve safe requests (experimental)",
        "A deny list and then a model judge each permission request. A model can be wrong.",
    )
    custom_command: str | None = setting(
        None, "Verifier command", "Judges every agent's requests, instead of Claude Haiku."
    )
    haiku_for_all_agents: bool = setting(
        False,
        "Haiku judges all agents",
        "Sends other agents' sessions to your `claude` too. Otherwise it judges only its own.",
    )
    timeout: Harmless[int | float] = setting(
        60, "Time limit", "In seconds. After it, the request goes to you.", gt=0, le=86_400
    )


class Devcontainer(Section):
    up_command: str | None = setting(
        None, "Up command", "Runs before each session: `devcontainer up --workspace-folder .`"
    )
    exec_command: str | None = setting(
        None, "Exec command", "The agent follows it: `devcontainer exec --workspace-folder .`"
    )


class Config(Section):
    settings: General = setting(General(), "General")
    command_presets: CommandPresets = setting(CommandPresets(), "Agents")
    terminal: TerminalOptions = setting(TerminalOptions(), "Terminal")
    project: ProjectOptions = setting(ProjectOptions(), "Set-up and checks")
    tasks: TaskOptions = setting(TaskOptions(), "Tasks")
    worktree: WorktreeOptions = setting(WorktreeOptions(), "Worktrees")
    worktree_hooks: WorktreeHooks = setting(WorktreeHooks(), "Worktree hooks")
    status_hooks: StatusHooks = setting(StatusHooks(), "Status hooks")
    auto_approval: AutoApproval = setting(AutoApproval(), "Auto-approval")
    devcontainer: Devcontainer = setting(Devcontainer(), "Devcontainer")
    merge_config: MergeConfig = setting(MergeConfig(), "Merging")
    shortcuts: Shortcuts = setting(Shortcuts(), "Shortcuts")
