"""Every setting, with its type and default. A setting's key is `section.name`.

A repository's `.ccmanager.json` may set only `Harmless` values until the user trusts it.
"""

from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

HARMLESS = object()
T = TypeVar("T")
Harmless = Annotated[T, HARMLESS]

PermissionMode = Literal["default", "acceptEdits", "plan", "auto", "bypassPermissions"]


class Section(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        serialize_by_alias=True,
        json_schema_serialization_defaults_required=True,
        frozen=True,
        strict=True,
    )


class General(Section):
    theme: Harmless[Literal["system", "light", "dark"]] = "system"
    claude_path: str | None = None
    default_permission_mode: PermissionMode = "default"
    default_model: Harmless[str | None] = None
    confirm_session_tab_deletion: Harmless[bool] = True


class Shortcut(Section):
    key: str
    ctrl: bool = False
    alt: bool = False
    shift: bool = False


class Shortcuts(Section):
    return_to_menu: Harmless[Shortcut] = Shortcut(key="e", ctrl=True)
    cancel: Harmless[Shortcut] = Shortcut(key="escape")


class Hook(Section):
    command: str = ""
    enabled: bool = False


class Hooks(Section):
    # CCManager spells the names of hooks with underscores.
    model_config = ConfigDict(alias_generator=None)


class StatusHooks(Hooks):
    idle: Hook | None = None
    busy: Hook | None = None
    waiting_input: Hook | None = None
    pending_auto_approval: Hook | None = None


class WorktreeHooks(Hooks):
    pre_creation: Hook | None = None
    post_creation: Hook | None = None


class WorktreeOptions(Section):
    auto_directory: Harmless[bool] = False
    auto_directory_pattern: str = "../{branch}"
    copy_session_data: Harmless[bool] = True
    sort_by_last_session: Harmless[bool] = False
    auto_use_default_branch: Harmless[bool] = False
    include_remote_branches: Harmless[bool] = False


class Preset(Section):
    id: str
    name: str
    command: str
    args: list[str] = []
    fallback_args: list[str] | None = None
    detection_strategy: str | None = None


class CommandPresets(Section):
    presets: Annotated[list[Preset], Field(min_length=1)] = [
        Preset(id="1", name="Main", command="claude")
    ]
    default_preset_id: str = "1"
    select_preset_on_start: Harmless[bool] = False


class MergeConfig(Section):
    merge_args: list[str] = ["--no-ff"]
    rebase_args: list[str] = []


class AutoApproval(Section):
    enabled: bool = False
    custom_command: str | None = None
    timeout: Harmless[Annotated[int | float, Field(gt=0)]] = 120


class Config(Section):
    settings: General = General()
    shortcuts: Shortcuts = Shortcuts()
    status_hooks: StatusHooks = StatusHooks()
    worktree_hooks: WorktreeHooks = WorktreeHooks()
    worktree: WorktreeOptions = WorktreeOptions()
    command_presets: CommandPresets = CommandPresets()
    merge_config: MergeConfig = MergeConfig()
    auto_approval: AutoApproval = AutoApproval()
