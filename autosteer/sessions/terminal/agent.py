"""A session that is a coding agent in a terminal.

Output leads to a look, and a look sets the state. Whatever must wait for time to pass asks
`run.passed`, which arranges one more look; so no timer runs for long after the last output.
"""

import re
import signal
import time
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import get_args

from autosteer.agents.claude.transcripts import claude_home
from autosteer.agents.dialogs import ENTER, ESCAPE
from autosteer.agents.journals import Journal, Place, claude_state, read_journal
from autosteer.agents.reports import Report
from autosteer.agents.tracker import Reading
from autosteer.sessions.callbacks import Json
from autosteer.sessions.chat.prompts import name_for
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import Mode, SessionRecord
from autosteer.sessions.presets import find_preset, missing_command
from autosteer.sessions.runs import Launch
from autosteer.sessions.session import Env, require_folder
from autosteer.sessions.terminal.asking import AskingSession
from autosteer.sessions.terminal.launching import Hooks, Plan, plan_run
from autosteer.sessions.terminal.pty import CTRL_C, Pty
from autosteer.sessions.terminal.run import AgentRun
from autosteer.sessions.terminal.session import in_terminal
from autosteer.system.errors import Problem
from autosteer.system.model import Failure

LOOK_EVERY_SECONDS = 0.02
LOOK_AT_REPORTER_EVERY_SECONDS = 0.25
SETTLE_SECONDS = 0.5  # a screen with no sign of work must stand still this long
SILENT_START_SECONDS = 3.0
REPORTER_START_SECONDS = 15.0
NO_TURN_SECONDS = 2.0  # after which a prompt, such as a slash command, has started no turn
PASTE_SECONDS = 0.15  # Gemini takes an Enter that follows a paste at once for a part of it
STOP_SECONDS = 3.0  # a turn that ends this soon after Esc was ended by it
JOURNAL_SECONDS = 0.4
EARLY_EXIT_SECONDS = 10.0
MESSAGE_CHARACTERS = 2000

_LIMIT = re.compile(r"\b429\b|(?:rate|usage|session|weekly) limit|hit your", re.IGNORECASE)


class AgentSession(AskingSession):
    def __init__(self, record: SessionRecord, context: SessionContext) -> None:
        super().__init__(record, context)
        self._plan: Plan | None = None
        self._live: AgentRun | None = None
        self._token = ""
        self._falling_back = False
        self._hooks_file = context.home.run / f"hooks-{record.id}.json"
        self.terminal.on_keys = lambda keys: self._post(partial(self._typed, keys))

    # Runs.

    def _launch(self, env: dict[str, str]) -> Launch:
        context, record, env = self._context, self._record, in_terminal(env)
        config = context.projects.settings(record.project_id)
        preset = find_preset(config, record.agent)
        context.callbacks.close(self._token)
        self._token = context.callbacks.open(self._called)
        hooks = Hooks(context.callbacks.url, self._token, self._hooks_file)
        self._plan = plan = plan_run(
            record, preset, config, env, None if self._contained else hooks, self._falling_back
        )
        self.change(program=plan.agent.id, preset_name=preset.name)
        if plan.agent.id == "claude":
            self.change(agent_home=str(claude_home(env)))
        if not plan.resumes:
            self.change(conversation_id=plan.conversation_id, journal=None, spoken=False)
        return Launch(plan.argv, Path(record.path), env, missing_command(preset).hint)

    def _started(self, child: Pty) -> None:
        assert self._plan
        post, self._falling_back = self._for_this_run(), False
        self._live = run = AgentRun(self._plan, self._context.scheduler, post, self._look)
        self._journal_timer = run.timer(partial(self._read_journal, run))
        self.terminal.scroll_away()  # What the last run left must not be read as this one's.
        self.terminal.relay(child, lambda code: post(partial(self._exited, code)), run)
        self._update()
        self._look(None)

    def _exited(self, code: int) -> None:
        run = self._live
        assert run
        early = not run.had_turn and time.monotonic() - run.started_at < EARLY_EXIT_SECONDS
        preset = run.plan.preset
        if code == 1 and early and preset.fallback_args is not None and not run.plan.fallback:
            again = " ".join([preset.command, *preset.fallback_args])
            notice = f"{preset.name} failed as it started, so `{again}` runs instead."
            self._falling_back, self._state = True, "starting"
            self._end_run()
            self._wake(self.env)
            self._update(notice=notice)
            self.terminal.show(f"{notice}\n")
        elif code in (0, 128 + signal.SIGINT):
            self._state = "exited"
            self._end_run()
        elif code in (128 + signal.SIGHUP, 128 + signal.SIGTERM):  # as when the machine shuts down
            self._end_run()
        else:
            last = "\n".join(self.terminal.visible_text().strip().splitlines()[-5:])
            message = f"{preset.name} exited with status {code}" + (f":\n{last}" if last else ".")
            self._end_run(Problem(message, "Restart it from its tab.", "exited"))

    def _ended(self) -> None:
        if self._live:
            self._live.close()
        self._live = None
        self._context.callbacks.close(self._token)
        self._hooks_file.unlink(missing_ok=True)
        # One that we stopped is asleep, if it has a conversation to wake into.
        asleep = self._record.conversation_id and not self._record.unsent
        over = self._state in ("error", "exited", "starting" if self._falling_back else "")
        state = self._state if over else "idle" if asleep else "exited"
        self._update(state=state, background=0, team=0)

    def _recover(self) -> None:
        cut_off = self._record.state in ("busy", "waiting")
        super()._recover()
        if cut_off:
            self._update(unseen=True, last_message="AutoSteer stopped in the middle of this turn.")

    def _attended(self) -> bool:
        return self._live is not None and self._live.typed_at > self._live.phase_since

    # Prompts.

    def _send(self, text: str, env: Env) -> None:
        require_folder(Path(self._record.path))
        run = self._live
        if run and self._read(run).menu and not self._requests and self._state != "busy":
            hint = "Close it there, then send the prompt again."
            raise Problem("A menu is open in this terminal, and Enter would choose from it.", hint)
        if run or self._record.unsent != [text]:
            self._queue(text)
        self._name_after(text)
        self._stop_judging()
        self._wake(env)
        self._update(unseen=False, state="busy" if run else None)
        if run:
            self._look(None)

    def _queue(self, text: str) -> None:
        self._store(unsent=[*self._record.unsent, text])

    def _name_after(self, prompt: str) -> None:
        if not self._record.named and not prompt.startswith("/"):
            self._update(name=name_for(prompt), named=True)

    def _type(self, run: AgentRun, now: Reading) -> None:
        """Paste the next prompt, and press Enter; never into a dialog, where Enter would allow."""
        unsent = self._record.unsent
        if not unsent or not run.ready or run.first_prompt or now.menu or run.held:
            return
        if run.pasted_at is None:
            if self._context.workplace.is_saving(self.id):
                run.passed(time.monotonic(), LOOK_EVERY_SECONDS)
                return
            # It may say that it is ready while it still loads, or winds down.
            drawn_at = min(max(run.screen_since, run.phase_since), run.phase_since + 2)
            calm_since = run.interrupted_at if run.had_turn else drawn_at
            if not run.passed(calm_since, SETTLE_SECONDS):
                return
            if now.draft and run.interrupted_at > run.typed_at and now.phase != "busy":
                self.terminal.write(CTRL_C)  # Claude puts an interrupted prompt back in its box.
            self.terminal.paste(unsent[0])
            run.pasted_at = run.typed_at = time.monotonic()
        echoed = run.screen_since > run.pasted_at
        patience = run.pasted_at + (NO_TURN_SECONDS if now.reported else PASTE_SECONDS)
        if run.passed(
            min(run.screen_since, run.pasted_at + 0.5) if echoed else patience, PASTE_SECONDS
        ):
            self.terminal.write(ENTER)
            run.pasted_at, run.prompted_at = None, time.monotonic()
            run.counts_as_turn = not unsent[0].startswith("/")
            self._entered(run)
            self._update(unsent=unsent[1:])
            self._type(run, now)

    def _typed(self, keys: bytes) -> None:
        self._stop_judging()
        if run := self._live:
            run.typed_at = time.monotonic()
            if keys in (ESCAPE, CTRL_C):
                run.stopped_at = run.typed_at
            if keys.endswith(ENTER):
                self._entered(run)

    def _entered(self, run: AgentRun) -> None:
        run.entered_at, run.stopped_at = time.time(), 0
        self._journal_timer.start(JOURNAL_SECONDS)  # It may have been `/clear`.

    def _interrupt(self) -> None:
        run = self._live
        if run and self.info.working:
            self.terminal.write(run.plan.agent.interrupt)
            run.interrupted_at = run.stopped_at = time.monotonic()
            run.pasted_at = run.prompted_at = None
            run.first_prompt = False
            self._update(unsent=[])
            self._look(None)

    # State.

    def _read(self, run: AgentRun) -> Reading:
        screen = self.terminal.visible_text()
        if screen != run.screen:
            run.screen, run.screen_since = screen, time.monotonic()
        if self.terminal.size != run.size:
            run.size, run.resized_at = self.terminal.size, time.monotonic()
        plan = run.plan
        if plan.local and plan.agent.id == "claude" and not run.tracker.has_status and self._child:
            state = claude_state(self._child.pid, plan.env)
            own_menu = state.get("waitingFor") == "dialog open"
            run.tracker.file_status = "idle" if own_menu else state.get("status")
            run.passed(run.screen_since, SETTLE_SECONDS)  # The file follows the screen.
        return run.tracker.read(screen, not run.typed_at)

    def _look(self, report: Report | None) -> None:
        run = self._live
        assert run
        if report and not run.tracker.note(report):
            return
        before, now = run.reading, self._read(run)
        run.reading = now
        if now.phase != before.phase:
            run.phase_since = time.monotonic()
        calm = now.reported and now.phase != "waiting" and run.tracker.has_status
        run.look_every = LOOK_AT_REPORTER_EVERY_SECONDS if calm else LOOK_EVERY_SECONDS
        if now.phase == "waiting":
            self._ask(run, now, before)
            if run.prompted_at:
                run.prompted_at = time.monotonic()
            if now.dialog and now.dialog.kind == "permission":
                self._begin_turn(run)
            self._update()
        elif now.phase == "restarting":
            self._stop_asking(run)
            run.in_turn = run.ready = False
            run.launching = run.plan.has_prompt
            run.prompted_at = time.monotonic() if run.launching else None
            self._update(state="busy" if run.launching else "starting")
        elif self._about_to_report(run, now):
            pass
        elif now.phase == "busy":
            self._stop_asking(run)
            self._begin_turn(run)
            self._activity = now.message
            self._update(state="busy", unseen=False)
        elif self._at_rest(run, now):
            self._stop_asking(run)
            run.ready = True
            self._rest(run, now)
        if now.phase != "waiting" and not self._requests:
            self._type(run, now)
        if (now.background, now.team) != (self._record.background, self._record.team):
            self._update(background=now.background, team=now.team)

    def _about_to_report(self, run: AgentRun, now: Reading) -> bool:
        """The first frames of an agent that reports its state may look like anything."""
        if now.reported or run.ready or not (run.plan.native and run.plan.agent.reports):
            return False
        blank = now.phase == "unknown"
        return not run.passed(run.phase_since, REPORTER_START_SECONDS if blank else NO_TURN_SECONDS)

    def _at_rest(self, run: AgentRun, now: Reading) -> bool:
        if now.reported:
            return True
        if now.phase == "unknown" and not run.passed(run.started_at, SILENT_START_SECONDS):
            return False
        return run.passed(run.screen_since, SETTLE_SECONDS)

    def _begin_turn(self, run: AgentRun) -> None:
        run.prompted_at, run.ready, run.launching = None, True, False
        self._took_first_prompt(run)
        if not run.in_turn:
            run.in_turn = run.had_turn = True
            self._journal_timer.start(JOURNAL_SECONDS)
            self._update(state="busy", spoken=True)

    def _took_first_prompt(self, run: AgentRun) -> None:
        if run.first_prompt:
            run.first_prompt = False
            self._update(unsent=self._record.unsent[1:])

    def _rest(self, run: AgentRun, now: Reading) -> None:
        finished = run.in_turn
        if run.prompted_at is not None:
            patience = REPORTER_START_SECONDS if run.launching and now.reported else 0
            if not run.passed(run.prompted_at, max(patience, NO_TURN_SECONDS)):
                return self._update(state="busy")
            finished = finished or (run.counts_as_turn and not now.reported)
            run.prompted_at, run.launching = None, False
            self._took_first_prompt(run)
        run.in_turn = False
        if self._record.unsent:
            self._update(state="busy")
        elif finished:
            self._finish_turn(run, now)
        elif self._state != "error":
            self._update(state="unknown" if now.phase == "unknown" else "idle")
        return self._update()

    def _finish_turn(self, run: AgentRun, now: Reading) -> None:
        reply, run.last_reply = run.last_reply, None
        journal = None if reply is not None else self._journal(run)
        self._journal_timer.start(JOURNAL_SECONDS)
        vague = now.phase in ("idle", "unknown")
        message = reply or (journal.message if journal else "")
        if now.phase == "error" or (vague and journal and journal.failed):
            cause = now.message or (message if journal and journal.failed else "The turn failed.")
            limited = self._record.program == "claude" and _LIMIT.search(cause)
            failure = Failure(
                code="rate_limit" if limited else "agent", message=cause[:MESSAGE_CHARACTERS]
            )
            self._update(state="error", error=failure, unseen=True)
        elif now.phase == "stopped" or (vague and time.monotonic() < run.stopped_at + STOP_SECONDS):
            self._update(state="idle")
        else:
            message = message if run.plan.local and message else now.last_words
            self._update(state="idle", unseen=True, last_message=message[-MESSAGE_CHARACTERS:])

    # The agent's own record of the conversation.

    def _journal(self, run: AgentRun) -> Journal | None:
        if not run.plan.local or not self._child:
            return None
        record = self._record
        others = self._context.records.open_in(record.project_id)
        taken = frozenset(r.conversation_id or "" for r in others if r.id != self.id)
        folder, known = Path(record.path).resolve(), record.conversation_id
        place = Place(
            self._child.pid, folder, run.plan.env, known, run.entered_at, taken, run.screen
        )
        journal = read_journal(run.plan.agent.id, place)
        if journal:
            moved = journal.conversation_id != known
            spoken = run.in_turn or bool(journal.message) or (record.spoken and not moved)
            file = str(journal.file) if journal.file else None
            self._update(conversation_id=journal.conversation_id, journal=file, spoken=spoken)
        return journal

    def _read_journal(self, run: AgentRun) -> None:
        """The file may have been written only after the turn's end was reported."""
        journal, record = self._journal(run), self._record
        if not journal or not journal.message or run.in_turn or run.hooked:
            return
        text = journal.message[-MESSAGE_CHARACTERS:]
        if journal.failed and record.error:
            self._update(error=record.error.model_copy(update={"message": text}))
        elif not journal.failed:
            self._update(last_message=text)

    # Claude's hooks.

    def _called(self, call: Json) -> Json:
        """Runs on the request's thread, and returns when there is an answer."""
        reply: Future[Json] = Future()
        if call.get("hook_event_name") == "UserPromptSubmit":
            self._before_turn(None, str(call.get("prompt", "")))
        self._mailbox.ask(partial(self._hooked, call, reply))
        return reply.result()

    def _hooked(self, call: Json, reply: Future[Json]) -> None:
        run, event = self._live, call.get("hook_event_name")
        if run:
            run.hooked = True
            with suppress(KeyError, TypeError, ValueError):
                if not call.get("agent_id"):
                    self._follow(run, call)
                if event == "PermissionRequest":
                    self._hold(run, call, reply)
                    return self._look(None)
        return reply.set_result({})

    def _follow(self, run: AgentRun, call: Json) -> None:
        mode = call.get("permission_mode")
        mode = mode if mode in get_args(Mode) else self._record.mode
        self._update(conversation_id=str(call["session_id"]), mode=mode)
        if call["hook_event_name"] == "UserPromptSubmit":
            run.last_reply = None
            self._name_after(str(call["prompt"]))
        elif call["hook_event_name"] == "Stop":
            run.last_reply = str(call.get("last_assistant_message") or "")
