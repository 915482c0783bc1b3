"""A session that is a coding agent in a terminal.

Output leads to a look, and a look sets the state. Whatever must wait for time to pass asks
`run.passed`, which arranges one more look; so no timer runs for long after the last output.
"""

import re
import signal
import time
from functools import partial

from autosteer.agents.claude.transcripts import claude_home
from autosteer.agents.journals import claude_state
from autosteer.agents.reports import Report
from autosteer.agents.tracker import Reading
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SessionRecord
from autosteer.sessions.presets import find_preset, missing_command
from autosteer.sessions.runs import Launch
from autosteer.sessions.terminal.following import MESSAGE_CHARACTERS, FollowingSession
from autosteer.sessions.terminal.launching import Hooks, Plan, plan_run
from autosteer.sessions.terminal.pty import Pty
from autosteer.sessions.terminal.run import (
    JOURNAL_SECONDS,
    LOOK_EVERY_SECONDS,
    NO_TURN_SECONDS,
    SETTLE_SECONDS,
    AgentRun,
)
from autosteer.sessions.terminal.session import in_terminal
from autosteer.system.errors import Problem
from autosteer.system.model import Failure

LOOK_AT_REPORTER_EVERY_SECONDS = 0.25
SILENT_START_SECONDS = 3.0
REPORTER_START_SECONDS = 15.0
STOP_SECONDS = 3.0  # a turn that ends this soon after Esc was ended by it
EARLY_EXIT_SECONDS = 10.0

_LIMIT = re.compile(r"\b429\b|(?:rate|usage|session|weekly) limit|hit your", re.IGNORECASE)


class AgentSession(FollowingSession):
    def __init__(self, record: SessionRecord, context: SessionContext) -> None:
        super().__init__(record, context)
        self._plan: Plan | None = None
        self._token = ""
        self._falling_back = False
        self._hooks_file = context.home.run / f"hooks-{record.id}.json"
        self.terminal.on_keys = self._on_keys
        self.terminal.before_enter = self._before_enter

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
        return Launch(plan.argv, record.cwd, plan.env, missing_command(preset).hint)

    def _started(self, child: Pty) -> None:
        assert self._plan
        post, self._falling_back = self._for_this_run(), False
        self._live = run = AgentRun(
            self._plan, self.terminal, self._context.scheduler, post, self._look, self._read_journal
        )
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
        stays = self._state in ("error", "exited") or (
            self._falling_back and self._state == "starting"
        )
        state = self._state if stays else "idle" if asleep else "exited"
        # It may not have saved them, and sending them again could do their work twice.
        if self._record.unanswered and self._state != "exited":
            told = "The agent had not finished with this. Send it again if need be:"
            self._update(notice="\n\n".join([told, *self._record.unanswered]))
        self._update(state=state, background=0, team=0, unanswered=[])

    def _recover(self) -> None:
        cut_off = self._record.state in ("busy", "waiting")
        super()._recover()
        if cut_off:
            self._mark_cut_off()

    def _resumed(self) -> None:
        self._look(None)

    def _attended(self) -> bool:
        return self._live is not None and self._live.typed_at > self._live.phase_since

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
        if (report and not run.tracker.note(report)) or self._paused:
            return
        before, now = run.reading, self._read(run)
        run.reading = now
        if now.phase != before.phase:
            run.phase_since = time.monotonic()
        if now.dialog != before.dialog:
            run.dialog_since = time.monotonic()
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
            run.journal_timer.start(JOURNAL_SECONDS)
            self._update(state="busy", spoken=True)

    def _took_first_prompt(self, run: AgentRun) -> None:
        if run.first_prompt:
            run.first_prompt = False
            self._took_prompt()

    def _rest(self, run: AgentRun, now: Reading) -> None:
        finished = run.in_turn
        if run.prompted_at is not None:
            due = now.reported and (run.launching or run.counts_as_turn)
            if not run.passed(run.prompted_at, REPORTER_START_SECONDS if due else NO_TURN_SECONDS):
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
        return self._update(unanswered=[])

    def _finish_turn(self, run: AgentRun, now: Reading) -> None:
        reply, run.last_reply = run.last_reply, None
        journal = None if reply is not None else self._journal(run)
        run.journal_timer.start(JOURNAL_SECONDS)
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
