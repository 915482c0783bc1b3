"""A session that is a coding agent in a terminal: how its runs start and end, and its hooks."""

import signal
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path

from autosteer.agents.adapters import TRANSCRIBED, hooks_of
from autosteer.sessions.callbacks import Json
from autosteer.sessions.context import SessionContext
from autosteer.sessions.mailbox import SessionMailbox
from autosteer.sessions.model import Changes, Env, as_mode
from autosteer.sessions.presets import find_preset, missing_command
from autosteer.sessions.runner import Runner
from autosteer.sessions.runs import Launch
from autosteer.sessions.state import SessionState
from autosteer.sessions.terminal.driver import TerminalDriver, in_terminal
from autosteer.sessions.terminal.launching import Hooks, Plan, plan_run
from autosteer.sessions.terminal.prompter import queue_prompt
from autosteer.sessions.terminal.pty import Pty
from autosteer.sessions.terminal.run import AgentRun
from autosteer.sessions.workplace import require_folder
from autosteer.system.errors import Problem

KEYS_SETTLE_SECONDS = 2.0  # within which the screen may not show a person's last key yet


class AgentDriver(TerminalDriver):
    needs_trust = True

    def __init__(
        self, state: SessionState, mailbox: SessionMailbox, runner: Runner, context: SessionContext
    ) -> None:
        super().__init__(state, mailbox, runner, context)
        self._plan: Plan | None = None
        self._run: AgentRun | None = None
        self._token = ""
        self._falling_back = False
        self._is_waking = False  # This run, or the start of one, follows hibernation.
        self._resumed_at: tuple[Path | None, int] | None = None  # its transcript, and its size then
        self._hooks_file = context.home.run / f"hooks-{state.id}.json"
        self.terminal.on_keys = self._on_keys
        self.terminal.before_enter = self._before_enter
        self.terminal.held.on_held = partial(mailbox.command_later, runner.rouse)

    # Prompts and keys.

    def send(self, text: str, env: Env) -> None:
        state, run = self._state, self._run
        require_folder(Path(state.record.path))
        if run:
            run.prompter.require_clear_way()
            run.turns.prompt_coming()
        if run or state.record.asleep or state.record.unsent != [text]:
            queue_prompt(state, text)
        state.name_after(text)
        state.stop_judging()
        self._runner.wake(env)
        state.update("busy" if run else None, unseen=False)
        if run:
            run.look()

    def go_on(self, text: str, env: Env) -> None:
        if self._state.record.unsent:
            self.retry(env)
        else:
            self.send(text, env)

    def interrupt(self) -> None:
        if self._run and self._state.info.working:
            self._run.interrupt()

    def _before_enter(self) -> None:
        """On the socket's thread. Only an agent with our hooks waits for its checkpoint itself."""
        if (run := self._run) and not run.view.hooked and run.view.reading.phase != "waiting":
            self._context.workplace.before_enter(self._state.record)

    def _on_keys(self, keys: bytes) -> None:
        """On the socket's thread. Waking another for mere text would delay its echo."""
        if run := self._run:
            run.typing(keys)
        is_text = keys.decode(errors="replace").isprintable() and not self._state.info.requests
        typed = partial(self._typed, keys, self._context.scheduler.now())
        self._mailbox.post(typed, hurry=not is_text)

    def _typed(self, keys: bytes, at: float) -> None:
        self._state.stop_judging()
        if self._run:
            self._run.typed(keys, at)

    # Hibernation.

    def objection_to_sleep(self) -> str:
        return self._run.sleep.objection() if self._run else super().objection_to_sleep()

    def objection_in_files(self) -> str:
        record, run = self._state.record, self._run
        with suppress(Problem):
            preset = find_preset(self._context.projects.settings(record.project_id), record.agent)
            if run and preset == run.plan.preset:
                return run.sleep.objection_in_files()
        return "its preset has changed"

    def fall_asleep(self) -> None:
        if self.terminal.held.begin(self._context.scheduler.now() - KEYS_SETTLE_SECONDS):
            self._is_waking = False
            self._state.stage(asleep=True)
            self._runner.end()

    # Runs.

    def starting(self) -> None:
        self._is_waking = self._state.record.asleep
        if self._is_waking:
            self.terminal.held.begin()

    def launch(self, env: dict[str, str]) -> Launch:
        context, state, env = self._context, self._state, in_terminal(env)
        record = state.record
        config = context.projects.settings(record.project_id)
        preset = find_preset(config, record.agent)
        context.callbacks.close(self._token)
        self._token = context.callbacks.open(self._called)
        hooks = Hooks(context.callbacks.url, self._token, self._hooks_file)
        self._plan = plan = plan_run(
            record,
            preset,
            config,
            env,
            None if state.contained else hooks,
            self._falling_back,
            state.sandbox,
        )
        changes: Changes = {"program": plan.agent.id, "preset_name": preset.name}
        if adapter := TRANSCRIBED.get(plan.agent.id):
            changes["agent_home"] = str(adapter.transcripts.home_of(env))
            file = adapter.transcripts.find_transcript(changes["agent_home"], plan.conversation_id)
            self._resumed_at = (file, file.stat().st_size if file else 0)
        if not plan.resumes:
            changes |= {"conversation_id": plan.conversation_id, "journal": None, "spoken": False}
        self._mailbox.ask(lambda: state.store(**changes))
        return Launch(plan.argv, record.cwd, plan.env, missing_command(preset).hint, plan.carried)

    def started(self, child: Pty) -> None:
        assert self._plan
        self._pty, self._falling_back, post = child, False, self._runner.for_this_run()
        self._run = run = AgentRun(
            self._plan,
            self._state,
            self.terminal,
            self._context.scheduler,
            post,
            is_saving=partial(self._context.workplace.is_saving, self._state.id),
            taken=self._conversations_of_others,
        )
        self.terminal.scroll_away()  # What the last run left must not be read as this one's.
        self.terminal.relay(child, lambda code: post(partial(self._exited, run, code)), run.watcher)
        self._state.update()
        run.look()

    def look_for_the_last_time(self) -> str:
        return self._run.look_for_the_last_time() if self._run else ""

    def hides_draft(self) -> bool:
        return bool(self._run and self._run.hides_draft())

    def _keep_last_mode(self) -> None:
        """An errand. No hook tells of a mode that was chosen after the last prompt."""
        state, record = self._state, self._state.record
        if not (self._resumed_at and (adapter := TRANSCRIBED.get(record.program))):
            return
        files, (resumed, size) = adapter.transcripts, self._resumed_at
        mode = None
        with suppress(OSError):
            if file := files.find_transcript(record.agent_home, record.conversation_id):
                mode = as_mode(files.mode_at_exit(file, size if file == resumed else 0))
        # The agent can write to that file, so it must not get out of asking by it.
        mode = record.mode_after(mode)
        if any(each.id == mode and not each.only_at_start for each in adapter.modes):
            self._mailbox.ask(lambda: state.update(mode=mode))

    def resumed(self) -> None:
        if self._run:
            self._run.look()

    def _conversations_of_others(self) -> frozenset[str]:
        record = self._state.record
        sessions = self._context.records.open_in(record.project_id)
        return frozenset(other.conversation_id or "" for other in sessions if other.id != record.id)

    def _exited(self, run: AgentRun, code: int) -> None:
        state, runner, preset = self._state, self._runner, run.plan.preset
        can_fall_back = preset.fallback_args is not None and not run.plan.fallback
        if code == 1 and run.turns.is_early and can_fall_back:
            again = " ".join([preset.command, *(preset.fallback_args or [])])
            notice = f"{preset.name} failed as it started, so `{again}` runs instead."
            self._falling_back = True
            state.stage("starting")
            runner.end()
            runner.wake(runner.env)
            state.update(notice=notice)
            self.terminal.show(f"{notice}\n")
        elif code in (0, 128 + signal.SIGINT):
            state.stage("exited")
            runner.end()
        elif code in (128 + signal.SIGHUP, 128 + signal.SIGTERM):  # as when the machine shuts down
            runner.end()
        else:
            last = "\n".join(self.terminal.visible_text().strip().splitlines()[-5:])
            message = f"{preset.name} exited with status {code}" + (f":\n{last}" if last else ".")
            runner.end(Problem(message, "Restart it from its tab.", "exited"))

    def ended(self) -> None:
        state, record = self._state, self._state.record
        if self._run:
            self._run.close()
            self._mailbox.errand(self._keep_last_mode)  # once its process has gone
        self._run = None
        self._context.callbacks.close(self._token)
        self._hooks_file.unlink(missing_ok=True)
        # One that we stopped is idle, if it has a conversation to wake into.
        can_wake = record.conversation_id and not record.unsent
        was = state.underlying
        stays = was in ("error", "exited") or (self._falling_back and was == "starting")
        # It may not have saved them, and sending them again could do their work twice.
        if record.unanswered and was != "exited":
            told = "The agent had not finished with this. Send it again if need be:"
            state.stage(notice="\n\n".join([told, *record.unanswered]))
        asleep = record.asleep and bool(can_wake) and not self._is_waking
        if not asleep and (typed := self.terminal.stop_holding()):
            state.stage(notice=f"What you typed while the agent woke was not sent:\n\n{typed}")
        now = was if stays else "idle" if can_wake else "exited"
        state.update(now, background=0, team=0, unanswered=[], asleep=asleep)

    # Its hooks.

    def _called(self, said: Json) -> Json:
        """Runs on the request's thread, and returns when there is an answer."""
        if not (hooks := hooks_of(self._state.record.program)):
            return {}
        call = hooks.read(said)
        if call.files_may_change:
            self._runner.trust.check(hook_call=said)
            return {}
        if call.prompt is not None:
            self._runner.trust.check()
            if saved := self._mailbox.ask(partial(self._checkpoint, call.prompt)):
                saved.wait()
        held = self._mailbox.ask(lambda: self._run.hooked(call, hooks) if self._run else None)
        return held.result() if held else {}

    def _checkpoint(self, prompt: str) -> threading.Event | None:
        if not self._run:
            return None
        self._run.turns.prompt_coming()
        return self._runner.checkpoint(None, prompt)
