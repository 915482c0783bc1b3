"""What an agent other than Claude Code would run, or allow unasked, because of a folder's files."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from autosteer.agents.project_files import ProjectFiles
from autosteer.git.ignored import is_own_ignore_file
from autosteer.git.runner import Git
from autosteer.projects.agent_settings import (
    files_under,
    front_matter_findings,
    key_findings,
    text_findings,
)
from autosteer.projects.findings import finding, whole_file
from autosteer.projects.model import Finding
from autosteer.projects.named_scripts import NO_REPOSITORY
from autosteer.projects.start_folder import levels

DESCRIPTIVE = frozenset(
    {"name", "description", "license", "metadata", "compatibility", "argumenthint", "color"}
    | {"version", "author", "tags", "temperature", "userinvocable", "disablemodelinvocation"}
)
SHELL_IN_A_PROMPT = re.compile(r"!`[^`]+`")
ASSIGNMENT = re.compile(r"(?m)^(?=[^\S\n]*(?:export\s+)?[\w.-]+\s*[=:])")
# The agents parse in JavaScript, where two more characters end a line and one more is a space.
AS_IN_JAVASCRIPT = str.maketrans({"\u2028": "\u2028\n", "\u2029": "\u2029\n", "\ufeff": " "})
ON_ONE_LINE = re.compile(r"""(?m)[^=:]*[=:][ \t]*(?:[^\s"'`].*|"[^"\\\n]*"|'[^'\\\n]*')$""")
# These choose an agent's provider, or what it and its commands load. A key does neither.
STEERING_VARIABLE = re.compile(
    r"(?i)\s*(?:export\s+)?(?!\w*_API_KEY\b)(?:"
    r"(?:GEMINI|QWEN|OPENAI|ANTHROPIC|DASHSCOPE|CODE_ASSIST|SANDBOX|SEATBELT|LD|DYLD|GIT|NPM_CONFIG)_"
    r"|GOOGLE_\w*(?:URL|GENAI)|BUILD_SANDBOX|NODE_(?:OPTIONS|PATH|EXTRA|TLS)|\w*_PROXY\b"
    r"|(?:BASH_ENV|ENV|PATH|HOME|SHELL|ZDOTDIR|EDITOR|VISUAL|PAGER|BROWSER)\s*[=:]\s*\S*/)"
)


def agent_findings(git: Git, files: ProjectFiles, start: str = "") -> Iterator[Finding]:
    top = git.folder

    @cache
    def is_tracked(name: str) -> bool:
        """A folder that is a link or a submodule brings its contents along."""
        names = {name, str(Path(name).parent)} - {"."}
        wanted = (f":(literal,icase){each}" for each in names)
        listed = git.paths("ls-files", "-z", "--", *wanted, ok=NO_REPOSITORY)
        return not {each.casefold() for each in names}.isdisjoint(map(str.casefold, listed))

    def at_each_level(names: str) -> list[str]:
        return [level + name for level in levels(start) for name in names.split()]

    for name in filter(lambda name: (top / name).is_file(), at_each_level(files.settings)):
        answers = files.answers.split() if files.answers and not is_tracked(name) else []
        yield from key_findings(top, name, {*files.harmless.split(), *answers}, false_is_off=False)
    for place in at_each_level(files.programs):
        for name in sorted([place, *files_under(top, place)]):
            if (top / name).is_file() and not is_own_ignore_file(top / name):
                yield whole_file(top / name, name, "the whole file")
    for place in at_each_level(files.prompts):
        for name in sorted(
            name for name in files_under(top, place) if name.lower().endswith(".md")
        ):
            yield from text_findings(top, name, _prompt_findings)
    for name in at_each_level(files.variables):
        yield from text_findings(top, name, partial(_variable_findings, is_tracked))


def main_checkout_findings(main: Path, files: ProjectFiles, start: str) -> Iterator[Finding]:
    for name in (level + name for level in levels(start) for name in files.of_main.split()):
        yield from key_findings(main, name, files.harmless.split(), false_is_off=False)


def _prompt_findings(text: str, name: str) -> Iterator[Finding]:
    yield from front_matter_findings(text, name, lambda key: key not in DESCRIPTIVE)
    for command in SHELL_IN_A_PROMPT.findall(text):
        yield finding(name, "command in its text", command[2:-1])


def _variable_findings(
    is_tracked: Callable[[str], bool], text: str, name: str
) -> Iterator[Finding]:
    """A file that git lacks is the user's own, so only what steers an agent is asked about."""
    entries = [*filter(ASSIGNMENT.match, ASSIGNMENT.split(text.translate(AS_IN_JAVASCRIPT)))]
    if entries and not is_tracked(name):
        entries = [_without_what_follows(each) for each in entries if STEERING_VARIABLE.match(each)]
    if chosen := "".join(entries):
        from autosteer.agents.secrets import Secrets  # Only now, so the server starts sooner.

        yield finding(name, "variables", chosen, Secrets({}).hidden_in(chosen).strip())


def _without_what_follows(entry: str) -> str:
    """Else a comment that is added below a variable would take its trust away."""
    line = ON_ONE_LINE.match(entry)
    return f"{line[0] if line else entry.rstrip()}\n"
