"""The models and commands that the user's `claude` offers in a folder, asked of it afresh."""

from contextlib import closing
from pathlib import Path

from autosteer.agents.adapters import DEFAULT
from autosteer.agents.chat import Catalog
from autosteer.projects.start_folder import working_folder
from autosteer.sessions.chat.process import ChatProcess
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import Env
from autosteer.sessions.runs import Launch
from autosteer.sessions.workplace import require_folder


def read_catalog(
    context: SessionContext, project_id: str, folder: Path, start: str, client_env: Env
) -> Catalog:
    require_folder(folder)
    env = context.environments.for_child(client_env)
    program = DEFAULT.find_program(context.projects.settings(project_id), env)
    trusted = not context.trust.review(project_id, folder, start).findings
    argv = [program, *DEFAULT.program.catalog_arguments(trusted)]
    launch = Launch(argv, working_folder(folder, start), env)
    protocol = DEFAULT.protocol(env, lambda _: None)
    with closing(ChatProcess(launch, protocol, context.scheduler)) as process:
        process.listen(lambda _: None, lambda _: None)
        return process.answer_to(protocol.catalog())
