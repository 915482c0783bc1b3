"""One process of a chat: the prompts that go to it, its requests and the end of its turns."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import TypeVar

from autosteer.agents import chat
from autosteer.agents.adapters import TRANSCRIBED
from autosteer.agents.facts import ChatFacts, ContextUse
from autosteer.agents.items import (
    Append,
    Item,
    NoticeItem,
    PromptItem,
    RequestItem,
    cut_short,
    is_notice,
)
from autosteer.agents.prose import recap
from autosteer.agents.requests import Answer, Request
from autosteer.events.scheduler import Work
from autosteer.sessions.chat.catch_up import end_unfinished
from autosteer.sessions.chat.conversation import Draft
from autosteer.sessions.chat.launching import Start
from autosteer.sessions.chat.meter import Meter
from autosteer.sessions.chat.past import Comparison, items_from, unread_notice
from autosteer.sessions.chat.process import ChatProcess
from autosteer.sessions.chat.prompts import Prompts
from autosteer.sessions.chat.turn import TurnProgress
from autosteer.sessions.context import SessionContext
from autosteer.sessions.mailbox import SessionMailbox
from autosteer.sessions.model import NAME_LIMIT
from autosteer.sessions.prompt_text import is_command
from autosteer.sessions.runner import Post, Runner
from autosteer.sessions.state import SessionState
from autosteer.system.errors import Problem
from autosteer.system.model import new_id

BASELINE_WAIT_SECONDS = 2
READY_WAIT_SECONDS = 120
NEVER_OPENED = "Check that it runs in a terminal and is up to date, then try again."

Result = TypeVar("Result")


class ChatRun:
    """Only the session's messages call its methods, unless those say otherwise."""

    def __init__(
        self,
        process: ChatProcess,
        start: Start,
        prompts: Prompts,
        draft: Draft,
        state: SessionState,
        mailbox: SessionMailbox,
        runner: Runner,
        context: SessionContext,
        on_ready: Work,
        on_outdated: Work,
    ) -> None:
        self.process = process
        self.turn = TurnProgress(draft)
        self.outdated = False  # it was started with choices that have changed since
        self.is_open = False  # it has taken up its conversation
        self.refusal: Problem | None = None  # why it cannot go on
        self.offered: chat.Catalog | None = None
        self._protocol = process.protocol
        self._prompts = prompts
        self._conversation = prompts.conversation
        self._draft = draft
        self._state = state
        self._mailbox = mailbox
        self._runner = runner
        self._context = context
        self._on_ready = on_ready
        self._on_outdated = on_outdated  # called once it is at rest
        self._post = runner.for_this_run()
        self._run_here = runner.for_this_run(here=True)
        self._missing = start.missing
        self._recap_in: str | None = None  # the prompt that carries what the agent lacks
        self._held: list[PromptItem] = []  # ready to be written, once the agent can take them
        self._opened_with = start.opening.conversation_id
        self._resumed = start.opening.has_a_past
        self._ready = False  # it has told us its totals, so prompts may go out
        self._unread: deque[object] = deque()
        self._read_is_due = False
        self._patience = context.scheduler.timer(partial(self._post, self._give_up))
        transcribed = TRANSCRIBED.get(state.record.program)
        prices = transcribed.prices if transcribed else None
        self._meter = Meter(state.record, context.ledger, context.limits, prices, self._resumed)

    def begin(self, on_exit: Callable[[str], None]) -> None:
        self.process.listen(
            self._arrived,
            lambda cause: self._post(partial(on_exit, cause)),
            self._streamed,
            lambda: self._state.id in self._context.watchers,
        )
        self._state.update("busy" if self._prompts.waiting else "idle")
        self._patience.start(READY_WAIT_SECONDS)
        self._take(self._protocol.greet())

    def _give_up(self) -> None:
        if self._state.paused:  # It waits for trust, and so for a person.
            self._patience.start(READY_WAIT_SECONDS)
        elif not self.is_open:
            cause = f"{self._protocol.name} has not answered for {READY_WAIT_SECONDS} seconds."
            self._runner.end(Problem(cause, NEVER_OPENED, "exited"))

    def _opened(self, past: Sequence[Item] | None) -> None:
        self.is_open = True
        self._patience.cancel()
        if past is not None:
            self._compare_with(past)
        self._on_ready()
        # On a plan the answer waits for the network, and a prompt must not.
        if self._resumed and (call := self._protocol.usage()):
            go_on = partial(self._post, self._become_ready)
            self._ask(call, self._meter.take_baseline).add_done_callback(lambda _: go_on())
            self._context.scheduler.timer(go_on).start(BASELINE_WAIT_SECONDS)
        else:
            self._become_ready()

    def _compare_with(self, past: Sequence[Item]) -> None:
        facts, comparison = self._state.record.chat, Comparison(self._conversation, past)
        if not facts.behind and (taken := comparison.taken_unheard()):
            self._conversation.save([each.model_copy(update={"status": "sent"}) for each in taken])
            comparison = Comparison(self._conversation, past)
        self._missing = comparison.lacked(facts.missing_from)
        if facts.behind:
            self._conversation.save([*comparison.new_to_us()])
        if facts.behind and self._resumed and not past and self._missing:
            self._conversation.save([unread_notice(self._protocol.name, self._opened_with)])
        first = next((item.id for item in self._missing), None)
        self._state.update(chat=facts.but(missing_from=first, behind=False))

    def _note_forgotten(self, prompt_id: str) -> None:
        """The recap that the prompt carried is gone with it."""
        facts = self._state.record.chat
        carried = self._missing[0].id if prompt_id == self._recap_in else None
        self._missing = items_from(self._conversation, prompt_id, carried, facts.missing_from)
        self._state.update(chat=facts.but(missing_from=next((i.id for i in self._missing), None)))

    def _become_ready(self) -> None:
        if not self._ready:
            self._ready = True
            for prompt in self._prompts.waiting.values():
                self._dispatch(prompt)

    def _ask(self, call: chat.Call[Result], then: Callable[[Result], object]) -> Future[Result]:
        """`then` is a message. It is left out if this version refuses, or answers differently."""

        def answered(answer: Future[Result]) -> None:
            if not answer.exception():
                self._post(partial(then, answer.result()))

        answer = self.process.ask(call)
        answer.add_done_callback(answered)
        return answer

    # Prompts.

    def offer(self, prompt: PromptItem) -> None:
        self._state.update("busy")
        if self._ready:
            self._dispatch(prompt)

    def interrupt(self) -> None:
        if self.is_open:
            self._take(self._protocol.interrupt())
        self.rest_if_done()

    def _dispatch(self, prompt: PromptItem) -> None:
        saved = self._runner.checkpoint(prompt.id, prompt.text)

        def prepare() -> None:
            if is_command(prompt.text):  # Its file may be newer than the process.
                with suppress(Problem):
                    self.process.tell(self._protocol.reload_commands())
            saved.wait()
            self._post(partial(self._write, prompt))

        self._mailbox.errand(prepare)

    def _write(self, prompt: PromptItem) -> None:
        if prompt.id not in self._prompts.waiting:
            return
        if not self._protocol.takes(prompt, self._prompts.with_the_agent()):
            self._held.append(prompt)
            return
        lacks = self._state.record.chat.missing_from and self._recap_in not in self._prompts.written
        earlier = recap(self._missing) if lacks and not is_command(prompt.text) else ""
        self._recap_in = prompt.id if earlier else self._recap_in
        self._take(self._protocol.prompt(prompt, self._prompts.hand_out(prompt), earlier))

    def _write_held(self) -> None:
        """This is a message of its own, so that the protocol is not in the middle of a line."""
        held, self._held = self._held, []
        for each in held:
            self._write(each)

    def _leave(self, prompt_id: str, *, taken: bool) -> None:
        """What a prompt brings about counts only once it is taken, as it may be taken back."""
        prompt = self._prompts.waiting.get(prompt_id)
        if prompt and taken:
            self._keep(self._protocol.choice_in(prompt.text))
        if prompt and taken and prompt_id == self._recap_in:
            self._state.update(chat=self._state.record.chat.but(missing_from=None))
            name = self._protocol.name
            text = f"{name} lacks part of this conversation, so it was given our record."
            if any(is_notice(item, "continued") for item in self._missing):
                text = f"{name} was given our record of the conversation so far."
            self._conversation.save([NoticeItem(id=new_id(), code="recap", text=text)])
        self._prompts.leave(prompt_id, taken=taken)
        if prompt and taken and self._goes_without_recap(prompt):
            text = f"{self._protocol.name} lacks part of this conversation for this command."
            hint = "Your next message that is not a command gives it our record."
            notice = NoticeItem(id=new_id(), level="warning", code="no_recap", text=text, hint=hint)
            self._conversation.save([notice])

    def _goes_without_recap(self, prompt: PromptItem) -> bool:
        """A command cannot carry one, which does not matter to those that need no conversation."""
        if not (self._state.record.chat.missing_from and is_command(prompt.text)):
            return False
        return prompt.text.split()[0] != "/clear" and not self._protocol.choice_in(prompt.text)

    def _keep(self, typed: chat.TypedChoice) -> None:
        """A typed choice must outlast this process, as one from a picker does."""
        state = self._state
        if "effort" in typed:
            state.update(chat=state.record.chat.but(effort=typed["effort"]))
        if name := typed.get("name"):
            state.update(name=name[:NAME_LIMIT], named=True)
        if (model := typed.get("model")) and (call := self._protocol.choose_model(model)):
            self._ask(call, lambda _: state.update(model=model))

    # What the agent says.

    def _arrived(self, message: object) -> None:
        """This runs on the reading thread."""
        self._hand_over([message], self._post)

    def _streamed(self, messages: Sequence[object]) -> None:
        """This runs on the reading thread, which has the time to store mere text itself."""
        self._hand_over(messages, self._run_here)

    def _hand_over(self, messages: Sequence[object], post: Post) -> None:
        self._unread.extend(messages)
        if not self._read_is_due:
            self._read_is_due = True
            post(self.read)

    def read(self) -> None:
        """All that has arrived: the busier the session, the more goes into one commit."""
        self._read_is_due = False
        messages = [self._unread.popleft() for _ in range(len(self._unread))]
        self._take_all(partial(self._protocol.read, message) for message in messages)

    def _take(self, events: Iterable[chat.Event]) -> None:
        self._take_all([lambda _: events])

    def _take_all(self, sources: Iterable[Callable[[ChatFacts], Iterable[chat.Event]]]) -> None:
        state, turn, facts = self._state, self.turn, self._state.record.chat
        for source in sources:
            for event in source(facts):
                if isinstance(event, Append):  # It is first because most are.
                    self._draft.add(event)
                elif isinstance(event, ChatFacts):
                    facts = event
                elif isinstance(event, chat.Spending):
                    if item := self._meter.note(event):
                        turn.note(item)
                elif isinstance(event, chat.Signal):
                    self._draft.commit()
                    state.update(chat=facts)
                    self._handle(event)
                    facts = state.record.chat
                else:
                    turn.note(event)
        self._draft.commit()
        if facts != state.record.chat or turn.activity != state.activity:
            state.show_activity(turn.activity, chat=facts)

    def _handle(self, event: chat.Signal) -> None:
        state, turn = self._state, self.turn
        match event:
            case chat.Ready():
                self._opened(event.past)
            case chat.CannotGoOn():
                self.refusal = event.problem
                self._post(partial(self._runner.end, event.problem))
            case chat.Offered():
                self.offered = event.catalog
            case chat.Identified():
                state.update(conversation_id=event.conversation_id)
                if self.process.trace:
                    self.process.trace.version = event.version
            case chat.ModeChanged():
                state.update(mode=state.record.mode_after(event.mode))
            case chat.PromptTaken():
                turn.begin()
                self._leave(event.id, taken=True)
            case chat.PromptOver():
                self._leave(event.id, taken=event.taken)
                self.rest_if_done()
            case chat.TurnForgotten():
                self._note_forgotten(event.prompt_id)
            case chat.Resting():
                turn.idle = True
                self.rest_if_done()
            case chat.Working() if turn.idle:
                turn.begin()
                state.update("busy")
            case chat.RequestOpened():
                self._open(event.request)
            case chat.RequestWithdrawn(id=id) if id in state.requests:
                if (item := self._conversation.find(id)) and (ended := cut_short(item)):
                    self._conversation.save([ended])
                state.requests.discard(id)
                state.update()
            case chat.FilesMayChange():
                self._context.scheduler.submit(partial(self._let_on, event))
            case chat.MustSend():
                self.process.write(event.line)
        if self._held and isinstance(event, chat.PromptTaken | chat.PromptOver | chat.Resting):
            self._post(self._write_held)

    def rest_if_done(self) -> None:
        """The turn is over once the agent is idle and no prompt is on its way to it."""
        state, turn = self._state, self.turn
        if not turn.idle or self._prompts.waiting:
            return
        state.requests.clear()
        end_unfinished(self._conversation, keep_prompts=True)
        state.come_to_rest(
            turn.outcome,
            error=turn.failure,
            unseen=state.record.unseen or turn.in_turn,
            last_message=turn.last_message or state.record.last_message,
            cost_usd=self._context.ledger.cost_of(state.id),
        )
        if turn.in_turn:
            if context_use := self._protocol.context_use():
                self._ask(context_use, self._measured)
            if (usage := self._protocol.usage()) and self._context.limits.is_stale():
                self._ask(usage, self._meter.note_limits)
        turn.in_turn, turn.activity = False, ""
        if self.outdated:
            self._post(self._on_outdated)

    def _measured(self, use: ContextUse) -> None:
        self._state.update(chat=self._state.record.chat.but(context=use))

    def _let_on(self, event: chat.FilesMayChange) -> None:
        """Runs on another thread. A paused agent reads the reply only once it is trusted."""
        self._runner.trust.check(hook_call=event.hook_call)
        self.process.write(event.reply)

    def _open(self, request: Request) -> None:
        state, item = self._state, RequestItem(id=request.id, request=request)
        self._conversation.save([item])

        def deliver(answer: Answer) -> None:
            events = list(self._protocol.answer(request, answer, state.record.chat))
            text = "; ".join(answer.answers.values()) or answer.text
            self._conversation.save(
                [item.model_copy(update={"status": answer.outcome, "text": text})]
            )
            state.requests.discard(request.id)
            self._take(events)

        state.open_request(request, deliver)
