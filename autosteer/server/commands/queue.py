"""Commands for the queue, and for the tasks on the board."""

from contextlib import nullcontext

from pydantic import Field

from autosteer.server.commands.registry import Call, Commands, Nothing
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.tasks import attempts
from autosteer.tasks.board import Picture
from autosteer.tasks.model import Dollars
from autosteer.tasks.queue.adding import QueuedTask
from autosteer.tasks.queue.queue import Edit
from autosteer.tasks.records import TaskRecord
from autosteer.tasks.task import QueueInfo, Task

commands = Commands()


class TaskName(Model):
    id: str  # or a unique prefix of it, or the id or branch of one of its worktrees
    project_id: str | None = None  # where a branch is looked for first


class TaskEdit(TaskName, Edit):
    pass


class TaskMove(TaskName):
    before: str | None = None  # by default it goes to the end


class TaskResume(TaskName):
    confirmed: bool = False  # that after a restart it may get the caller's other providers


class KeptAttempt(TaskName):
    attempt: str  # its branch, path or worktree's id
    confirmed: bool = False


class BudgetChange(TaskName):
    """With neither amount, the task has no budget any more."""

    total: Dollars | None = None
    add: Dollars | None = None
    unblock: bool = False  # removes the one that cannot count its model, which may be a parent's


class MoreForToday(Model):
    add: Dollars


class TasksAwaited(Model):
    ids: list[str] = Field(min_length=1)
    project_id: str | None = None
    any: bool = False
    timeout: float = Field(default=30, ge=0, le=60)


class TasksWaited(Model):
    tasks: list[Task]
    reached: bool


@commands.add("task.add")
def add(call: Call, wanted: QueuedTask) -> list[Task]:
    call.require_person_to_run(wanted.prompt, wanted.shell)
    return call.services.queue.add(wanted, call.env, call.agent())


@commands.add("task.show")
def show(call: Call, name: TaskName) -> Task:
    return call.services.tasks.board.find(name.id, name.project_id)


@commands.add("task.prompt")
def prompt(call: Call, name: TaskName) -> str | None:
    wanted = call.services.task_sources.records.wanted(show(call, name).id)
    return wanted.prompt if wanted else None


@commands.add("task.edit")
def edit(call: Call, wanted: TaskEdit) -> Task:
    call.require_person_to_run(wanted.prompt, in_shell=False)
    if wanted.waits and wanted.waits.on:
        call.require_person()
    call.services.queue.edit(task := _own(call, wanted), wanted)
    return call.services.tasks.board.find(task.id)


@commands.add("task.move")
def move(call: Call, wanted: TaskMove) -> Task:
    call.require_person()
    before = wanted.before and _own(call, TaskName(id=wanted.before, project_id=wanted.project_id))
    call.services.queue.move(task := _own(call, wanted), before or None)
    return call.services.tasks.board.find(task.id)


@commands.add("task.startNext")
def start_next(call: Call, name: TaskName) -> Task:
    call.require_person()
    call.services.queue.start_next(task := _own(call, name))
    return call.services.tasks.board.find(task.id)


@commands.add("task.cancel")
def cancel(call: Call, name: TaskName) -> Task:
    call.services.queue.cancel(task := _own(call, name))
    call.services.turn_log.catch_up()
    return call.services.tasks.board.find(task.id)


@commands.add("task.resume")
def resume(call: Call, wanted: TaskResume) -> Task:
    call.require_person()
    call.services.queue.resume(task := _own(call, wanted), call.env, wanted.confirmed)
    return call.services.tasks.board.find(task.id)


class PushConsent(TaskName):
    allowed: bool = True


@commands.add("task.allowPush")
def allow_push(call: Call, wanted: PushConsent) -> Task:
    call.require_person()
    services = call.services
    task = services.task_sources.records.update(_own(call, wanted).id, may_push=wanted.allowed)
    owing = (each for each in task.attempts if each.last_turn == "done" and each.owes_push)
    for id in (each.worktree_id for each in owing if wanted.allowed):
        check = services.worktrees.get(id).check
        if check and check.stale:  # It is checked again, and goes if that passes.
            services.task_sources.records.update_attempt(task.id, id, last_turn="unsettled")
            services.turn_log.try_again(id)
        elif not check or check.passed:
            services.turn_log.pull_fixes.push_if_due(id, call.child_env())
    return services.tasks.board.find(task.id)


@commands.add("task.delete")
def delete(call: Call, name: TaskName) -> None:
    call.require_person()
    call.services.queue.forget(_own(call, name))


@commands.add("task.keep")
def keep(call: Call, wanted: KeptAttempt) -> Task:
    services, id = call.services, _own(call, wanted).id
    task, env = services.tasks.board.find(id), call.child_env()
    attempts.keep(services.tasks, services.queue, task, wanted.attempt, wanted.confirmed, env)
    return services.tasks.board.find(id)


@commands.add("task.budget")
def set_budget(call: Call, wanted: BudgetChange) -> Task:
    call.require_person()
    services, task = call.services, _own(call, wanted)
    if wanted.total and not task.budget:
        services.tasks.require_countable(task)
    budgets = services.task_sources.budgets
    if wanted.unblock:
        changed = budgets.unblock(task)
    else:
        changed = budgets.change(task, wanted.total, wanted.add)
    services.budget_guard.check()
    services.queue.retry("budget")
    services.budget_guard.go_on(call.env, services.task_sources.records.family(changed))
    return services.tasks.board.find(task.id)


@commands.add("task.wait")
def wait(call: Call, goal: TasksAwaited) -> TasksWaited:
    board, agent = call.services.tasks.board, call.agent()
    last_seen = {task.id: task for task in board.find_all(goal.ids, goal.project_id)}
    for project_id in {task.project_id for task in last_seen.values()} - {goal.project_id}:
        call.services.worktrees.refresh(project_id)
    own = agent and call.services.sessions.get(agent).info.worktree_id
    if any(each.worktree_id == own for task in last_seen.values() for each in task.attempts):
        raise Problem("An agent cannot wait for its own task.", "Name its children.", "bad_input")
    records = call.services.task_sources.records
    own_task = records.owner_of(own) if own else None
    for task in last_seen.values():
        if own_task and own_task.id in records.with_all_awaited([task.id]):
            cause = f"'{task.title}' waits for this agent's own task, so that wait would never end."
            raise Problem(cause, "End your turn instead, so that it can start.", "bad_input")

    def reached(picture: Picture) -> bool:
        listed = {task.id: task for task in picture.tasks}
        last_seen.update({id: listed.get(id) or board.as_removed(t) for id, t in last_seen.items()})
        return (any if goal.any else all)(task.at_rest for task in last_seen.values())

    with board.slot_given_up(own) if own else nullcontext():
        is_there = reached(board.wait(reached, goal.timeout))
    return TasksWaited(tasks=list(last_seen.values()), reached=is_there)


@commands.add("queue.show")
def show_queue(call: Call, _: Nothing) -> QueueInfo:
    return call.services.tasks.board.now().queue


@commands.add("queue.pause")
def pause(call: Call, nothing: Nothing) -> QueueInfo:
    call.require_person()
    call.services.task_sources.state.pause(True)
    return show_queue(call, nothing)


@commands.add("queue.resume")
def resume_queue(call: Call, nothing: Nothing) -> QueueInfo:
    call.require_person()
    call.services.queue.resume_all(call.env)
    return show_queue(call, nothing)


@commands.add("queue.addForToday")
def add_for_today(call: Call, wanted: MoreForToday) -> QueueInfo:
    call.require_person()
    services = call.services
    services.task_sources.budgets.add_for_today(wanted.add)
    services.queue.retry("budget")
    services.budget_guard.go_on(call.env)
    return services.tasks.board.now().queue


def _own(call: Call, name: TaskName) -> TaskRecord:
    """Return the stored task, if the caller may change it."""
    tasks = call.services.tasks
    record = tasks.board.stored(tasks.board.find(name.id, name.project_id))
    tasks.delegation.require_own(record.id, call.agent())
    return record
