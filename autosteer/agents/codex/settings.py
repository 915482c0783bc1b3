"""Our modes, models and efforts in Codex's terms."""

from dataclasses import dataclass

from autosteer.agents.chat import ChatSetup, Json, ModeChoice
from autosteer.config.schema import PermissionMode

USUAL_MODEL = "default"

MODES = (
    ModeChoice(
        id="default",
        label="Ask first",
        description="Reads in a sandbox. Asks before it changes a file or uses the network",
    ),
    ModeChoice(
        id="acceptEdits",
        label="Accept edits",
        description="Edits and runs commands in a sandbox of this folder. Asks to leave it",
    ),
    ModeChoice(id="plan", label="Plan", description="Reads in a sandbox, then proposes a plan"),
    ModeChoice(
        id="auto",
        label="Auto",
        description="As Accept edits, but a model of Codex decides what may leave the sandbox",
    ),
    ModeChoice(
        id="sandboxed",
        label="Sandboxed",
        description="Works unasked, but can write only its worktree. The network needs consent",
        needs_network=True,
    ),
    ModeChoice(
        id="bypassPermissions",
        label="Never ask",
        description="Runs anything, with no sandbox. For this chat only",
    ),
)


@dataclass(frozen=True)
class _Policy:
    sandbox: str | None  # Any would override the profile of Sandboxed mode.
    reported_sandbox: str
    approval: str = "on-request"
    reviewer: str = "user"


_POLICIES: dict[PermissionMode, _Policy] = {
    "default": _Policy("read-only", "readOnly"),
    "acceptEdits": _Policy("workspace-write", "workspaceWrite"),
    "plan": _Policy("read-only", "readOnly"),
    "auto": _Policy("workspace-write", "workspaceWrite", reviewer="auto_review"),
    "sandboxed": _Policy(None, "workspaceWrite", approval="never"),
    "bypassPermissions": _Policy("danger-full-access", "dangerFullAccess", approval="never"),
}


def terminal_arguments(mode: PermissionMode) -> list[str]:
    """Without these its terminal would take the mode of the chat's last turn, even Never ask."""
    policy = _POLICIES[mode]
    return [
        f"--sandbox={policy.sandbox}",
        f"--ask-for-approval={policy.approval}",
        f"--config=approvals_reviewer={policy.reviewer}",
    ]


class Settings:
    """What the thread and its next turn are given. Any thread may set the model and effort."""

    def __init__(self, setup: ChatSetup) -> None:
        self.mode = setup.mode
        self.model = setup.model
        self.effort = setup.facts.effort
        self.profile: str | None = None  # of permissions, in Sandboxed mode
        self.usual_model = ""
        self.usual_effort: str | None = None

    @property
    def resolved_model(self) -> str:
        return self.model if self.model and self.model != USUAL_MODEL else self.usual_model

    def for_thread(self) -> Json:
        """Nothing is left to the user's configuration, or to what a resumed thread last had."""
        policy = _POLICIES[self.mode]
        return {
            **({"permissions": self.profile} if self.profile else {"sandbox": policy.sandbox}),
            "approvalPolicy": policy.approval,
            "approvalsReviewer": policy.reviewer,
            "model": (self.model and self.resolved_model) or None,
        }

    def holds_in(self, opened: Json) -> bool:
        """An organisation's requirements can overrule what we ask for."""
        policy = _POLICIES[self.mode]
        profile = (opened.get("activePermissionProfile") or {}).get("id")
        return (
            opened["sandbox"]["type"] == policy.reported_sandbox
            and (self.mode != "sandboxed" or (bool(profile) and profile == self.profile))
            and opened["approvalPolicy"] in (policy.approval, "untrusted")  # That one asks more.
            and opened["approvalsReviewer"] == policy.reviewer
        )

    def for_turn(self) -> Json:
        """This overrides the thread's model and effort, so it has to name both."""
        chosen = {
            "model": self.resolved_model,
            "reasoning_effort": self.effort or self.usual_effort,
            "developer_instructions": None,  # those that Codex has for the mode
        }
        mode = "plan" if self.mode == "plan" else "default"
        return {"collaborationMode": {"mode": mode, "settings": chosen}}
