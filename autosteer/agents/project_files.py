"""The files of a repository that make an agent other than Claude Code run or allow something.

Each path is from a folder that the agent starts in, or one above that. A setting that is not
named as harmless needs trust, since new versions bring new ways to run things.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class ProjectFiles:
    settings: str = ""  # JSON or TOML, in which each key is judged by itself
    harmless: str = ""  # keys of those; one with a dot is inside the table of that name
    answers: str = ""  # keys that it writes itself, which are harmless in a file that git lacks
    programs: str = ""  # files and folders that are trusted whole
    prompts: str = ""  # folders of Markdown, whose front matter can do more than describe it
    variables: str = ""  # dotenv files, which it loads into its own environment
    of_main: str = ""  # settings that it takes from the main checkout in any worktree
    reads_claudes: bool = True  # False where it is known not to


_LOOKS = "$schema ui.theme general.vimMode context.fileName context.fileFiltering"

PROJECT_FILES = {
    "codex": ProjectFiles(
        settings=".codex/config.toml .codex/hooks.json .agents/plugins/marketplace.json",
        harmless="model model_reasoning_effort model_reasoning_summary model_verbosity personality "
        "project_doc_fallback_filenames project_doc_max_bytes developer_instructions",
        programs=".codex/rules .codex/agents",
        of_main=".codex/config.toml .codex/hooks.json",
        reads_claudes=False,
    ),
    "gemini": ProjectFiles(
        settings=".gemini/settings.json",
        harmless=f"{_LOOKS} ui model.name tools.exclude",
        programs=".gemini/policies .gemini/extensions .gemini/sandbox.Dockerfile "
        ".gemini/sandbox.bashrc",
        prompts=".gemini/agents",
        variables=".gemini/.env .env",
        reads_claudes=False,
    ),
    "qwen": ProjectFiles(
        settings=".qwen/settings.json .lsp.json",
        harmless=f"{_LOOKS} $version permissions.ask permissions.deny tools.exclude",
        answers="permissions.allow",
        programs=".qwen/extensions .qwen/workflows .qwen/fork-profiles .qwen/sandbox.Dockerfile "
        ".qwen/sandbox.bashrc",
        prompts=".qwen/agents .qwen/skills .qwen/commands .agents/skills",
        variables=".qwen/.env .env",
    ),
    "opencode": ProjectFiles(
        settings="opencode.json opencode.jsonc tui.json tui.jsonc .opencode/opencode.json "
        ".opencode/opencode.jsonc .opencode/tui.json .opencode/tui.jsonc .opencode/package.json",
        harmless="$schema theme keybinds",
        answers="dependencies.@opencode-ai/plugin",
        programs=".opencode/plugin .opencode/plugins .opencode/tool .opencode/tools",
        prompts=".opencode/agent .opencode/agents .opencode/command .opencode/commands "
        ".opencode/mode .opencode/modes .opencode/skill .opencode/skills .agents/skills",
    ),
    "github-copilot": ProjectFiles(
        settings=".github/copilot/settings.json .github/copilot/settings.local.json "
        ".github/mcp.json .github/lsp.json .vscode/mcp.json",
        harmless="$schema",
        programs=".github/hooks .github/extensions",
        prompts=".github/agents .github/skills .agents/skills",
    ),
    "cursor": ProjectFiles(
        settings=".cursor/hooks.json .cursor/mcp.json .cursor/cli.json",
        harmless="$schema version permissions.deny",
    ),
    "cline": ProjectFiles(
        programs=".clinerules/hooks .cline/hooks .cline/plugins .cline/cron .cline/tasks "
        ".cline/agents"
    ),
    "kimi": ProjectFiles(
        settings=".kimi-code/mcp.json .kimi-code/local.toml",
        answers="permission workspace.additional_dir",
        prompts=".kimi-code/agents .kimi-code/skills .agents/agents .agents/skills",
    ),
}


def files_read_by(agent_id: str | None) -> list[ProjectFiles]:
    """Without an id, it could be any agent."""
    return [files for id, files in PROJECT_FILES.items() if agent_id in (None, id)]
