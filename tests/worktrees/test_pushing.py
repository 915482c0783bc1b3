"""Pushing and pulling one branch, against a bare repository."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from autosteer.git.remotes import repository_at
from autosteer.system.errors import Problem
from autosteer.worktrees.merging.pushes import Push
from tests.support.merging import merge
from tests.support.repos import commit, git, write
from tests.support.stand_ins import script
from tests.support.trees import configure


class Clone:
    def __init__(self, bench):
        self.bench = bench
        self.project, self.repo = bench.add({"a": "1\n", "mine": "1\n"})
        self.origin, self.other = bench.folder / "origin", bench.folder / "other"
        git(bench.folder, "clone", "-q", "--bare", self.repo, self.origin)
        git(bench.folder, "clone", "-q", self.origin, self.other)
        git(self.repo, "remote", "add", "origin", self.origin)
        git(self.repo, "push", "-qu", "origin", "main")
        self.main = bench.worktrees.locate(self.project, "main").id

    def push(self, worktree, **shown):
        return self.bench.worktrees.pushes.push(worktree, self.bench.env, Push(**shown))

    def pull(self, worktree, rebase=None):
        return self.bench.worktrees.merger.pull(worktree, rebase, self.bench.env)

    def teammate(self, files, branch="main"):
        git(self.other, "fetch", "-q")
        git(self.other, "switch", "-qC", branch, f"origin/{branch}")
        made = commit(self.other, files, "Theirs")
        git(self.other, "push", "-q", "origin", branch)
        return made

    def there(self):
        listed = git(self.origin, "for-each-ref", "--format=%(refname:short) %(objectname)")
        return dict(map(str.split, listed.split("\n")))

    def rebased_task(self):
        task, path = self.bench.new(self.project, "task")
        pushed = commit(path, {"b": "1"}, "Work")
        self.push(task)
        commit(self.repo, {"c": "1"})
        self.bench.worktrees.merger.update(task, True, self.bench.env)
        return task, path, pushed


@pytest.fixture
def clone(bench):
    return Clone(bench)


def refusal(work, *arguments, **options):
    with pytest.raises(Problem) as failure:
        work(*arguments, **options)
    return failure.value


def test_the_count_follows_commits_and_pushes_whoever_makes_them(bench, clone):
    task, path = bench.new(clone.project, "task")
    for folder in (clone.repo, clone.repo, path):
        commit(folder)
    assert (bench.read(clone.main).unpushed, bench.read(task).unpushed) == (2, None)
    assert clone.push(clone.main).unpushed == 0
    git(path, "push", "-q", "origin", "task")
    commit(path)
    assert bench.read(task).unpushed == 1


@pytest.mark.parametrize(
    "settings",
    [
        {"push.default": "upstream", "push.followTags": "true"},
        {"remote.origin.push": "+refs/heads/*:refs/heads/other/*", "push.default": "matching"},
        {"remote.origin.mirror": "true", "push.recurseSubmodules": "only"},
    ],
)
def test_only_that_branch_goes_and_never_onto_its_parent(bench, clone, settings):
    _, path = task = bench.new(clone.project, "task")
    git(path, "branch", "-qu", "origin/main")
    head, before = commit(path, {"b": "1"}), clone.there()
    git(path, "tag", "-am", "Tag", "v1")
    commit(clone.repo)
    configure(clone.repo, settings)
    assert clone.push(task[0]).unpushed == 0
    assert clone.there() == before | {"task": head}


def test_a_commit_that_was_not_shown_is_not_pushed(clone):
    shown, before = commit(clone.repo), clone.there()
    commit(clone.repo)
    assert refusal(clone.push, clone.main, head=shown).code == "stale"
    assert clone.there() == before


@pytest.mark.parametrize("fetched", [False, True])
def test_a_commit_that_was_taken_off_the_remote_does_not_go_back_unlisted(bench, clone, fetched):
    before = clone.there()
    commit(clone.repo, {"secret": "1"}, "Leak")
    clone.push(clone.main)
    commit(clone.repo, {"b": "1"}, "Work")
    plan = bench.worktrees.pushes.plan(clone.main)
    git(clone.origin, "update-ref", "refs/heads/main", before["main"])
    if fetched:
        git(clone.repo, "fetch", "-q")
    assert refusal(clone.push, clone.main, head=plan.head, listed=plan.count).code == "stale"
    assert clone.there() == before
    plan = bench.worktrees.pushes.plan(clone.main)
    assert [each.subject for each in plan.commits] == ["Work", "Leak"]
    clone.push(clone.main, head=plan.head, listed=plan.count)
    assert clone.there()["main"] == plan.head


def test_nor_does_it_go_back_unlisted_with_the_first_push_of_a_task(bench, clone):
    before = clone.there()
    commit(clone.repo, {"secret": "1"}, "Leak")
    clone.push(clone.main)
    task, path = bench.new(clone.project, "task")
    commit(path, {"b": "1"}, "Work")
    git(clone.origin, "update-ref", "refs/heads/main", before["main"])
    plan = bench.worktrees.pushes.plan(task)
    refused = refusal(clone.push, task, head=plan.head, listed=plan.count)
    assert refused.message.startswith("A branch of origin no longer has 1 commit")
    assert clone.there() == before
    plan = bench.worktrees.pushes.plan(task)
    assert [each.subject for each in plan.commits] == ["Work", "Leak"]
    clone.push(task, head=plan.head, listed=plan.count)
    assert clone.there()["task"] == plan.head


def test_nor_when_the_remote_takes_pushes_but_does_not_say_what_it_has(bench, clone):
    before = clone.there()
    commit(clone.repo, {"secret": "1"}, "Leak")
    clone.push(clone.main)
    commit(clone.repo, {"b": "1"}, "Work")
    git(clone.origin, "update-ref", "refs/heads/main", before["main"])
    git(clone.repo, "config", "remote.origin.uploadpack", "false")
    plan = bench.worktrees.pushes.plan(clone.main)
    refused = refusal(clone.push, clone.main, head=plan.head, listed=plan.count)
    assert refused.hint.startswith("Nothing was pushed.") and clone.there() == before


@pytest.mark.parametrize("base", ["parent", "between"])
def test_nor_from_a_branch_that_was_deleted_on_the_remote(bench, clone, base):
    parent, path = bench.new(clone.project, "parent")
    commit(path, {"secret": "1"}, "Leak")
    clone.push(parent)
    bench.new(clone.project, "between", base="parent")
    task, path = bench.new(clone.project, "task", base=base)
    commit(path, {"b": "1"}, "Work")
    git(clone.origin, "branch", "-D", "parent")
    plan = bench.worktrees.pushes.plan(task)
    refused = refusal(clone.push, task, head=plan.head, listed=plan.count)
    assert refused.message.startswith("A branch of origin no longer has 1 commit")
    assert clone.there().keys() == {"main"}


def test_nor_from_its_own_deleted_branch_when_as_many_commits_need_no_push(bench, clone):
    task, path = bench.new(clone.project, "task")
    commit(path, {"secret": "1"}, "Leak")
    clone.push(task)
    clone.teammate({"c": "1"})
    git(path, "pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
    git(clone.origin, "branch", "-D", "task")
    plan = bench.worktrees.pushes.plan(task)
    assert "Leak" not in [each.subject for each in plan.commits]
    refused = refusal(clone.push, task, head=plan.head, listed=plan.count)
    assert refused.message.startswith("origin/task no longer has 1 commit")
    assert clone.there().keys() == {"main"}


def test_a_default_branch_that_was_renamed_on_the_remote_has_lost_no_commits(bench, clone):
    task, path = bench.new(clone.project, "task")
    commit(path, {"b": "1"}, "Work")
    git(clone.origin, "branch", "-m", "main", "trunk")
    plan = bench.worktrees.pushes.plan(task)
    clone.push(task, head=plan.head, listed=plan.count)
    assert clone.there()["task"] == plan.head


@pytest.mark.parametrize("branch", ["main", "task"])
def test_a_remote_that_is_pushed_to_at_another_address_is_asked_there(bench, clone, branch):
    fork = bench.folder / "fork"
    git(bench.folder, "clone", "-q", "--bare", clone.origin, fork)
    git(clone.repo, "remote", "set-url", "--push", "origin", fork)
    id, path = (clone.main, clone.repo) if branch == "main" else bench.new(clone.project, branch)
    heads = []
    for name in "bc":
        heads.append(commit(path, {name: "1"}))
        clone.push(id, listed=1)
        assert git(fork, "rev-parse", branch) == heads[-1]

    git(fork, "update-ref", f"refs/heads/{branch}", heads[0])
    commit(path, {"d": "1"})
    assert "no longer has 1 commit" in refusal(clone.push, id, listed=1).message


def test_what_was_dropped_is_noticed_if_one_repository_has_two_addresses(bench, clone):
    git(clone.repo, "remote", "set-url", "--push", "origin", f"file://{clone.origin}")
    before = clone.there()["main"]
    commit(clone.repo, {"secret": "1"}, "Leak")
    clone.push(clone.main)
    git(clone.origin, "update-ref", "refs/heads/main", before)
    assert "no longer has 1 commit that main has: 'Leak'" in refusal(clone.pull, clone.main).message
    assert [each.subject for each in bench.worktrees.pushes.plan(clone.main).put_back] == ["Leak"]


def test_an_address_names_its_repository_whatever_the_protocol():
    same = (
        "git@host.test:a/b.git",
        "ssh://git@host.test:2222/a/b",
        "https://me@Host.test/a/b.git/",
    )
    assert {repository_at(address) for address in same} == {"host.test/a/b"}
    others = ("git@host.test:fork/b.git", "https://mirror.test/a/b", "/a/b", "/a/b.git")
    assert len({repository_at(address) for address in (*same, *others)}) == 5


def test_force_takes_consent_and_replaces_only_the_commit_that_was_shown(bench, clone):
    task, path, pushed = clone.rebased_task()
    plan = bench.worktrees.pushes.plan(task)
    assert (plan.remote_head, plan.replaced, plan.dropped) == (pushed, 1, [])
    assert refusal(clone.push, task).code == "needs_consent"
    assert "Push it instead" in refusal(clone.pull, task).hint

    theirs = clone.teammate({"d": "1"}, "task")
    assert refusal(clone.push, task, replacing=pushed).code == "stale"
    assert refusal(clone.push, task, replacing=theirs).code == "behind"
    assert clone.there()["task"] == theirs

    git(clone.origin, "update-ref", "refs/heads/task", pushed)
    git(path, "fetch", "-q")
    clone.push(task, replacing=pushed)
    assert clone.there()["task"] == plan.head


def test_a_rebased_branch_that_the_remote_has_deleted_is_made_again_without_force(clone):
    task, path, pushed = clone.rebased_task()
    git(clone.origin, "branch", "-qD", "task")
    assert refusal(clone.push, task, replacing=pushed).code == "stale"
    clone.push(task)
    assert clone.there()["task"] == git(path, "rev-parse", "HEAD")


def test_the_default_branch_is_never_forced(bench, clone):
    task, _, pushed = clone.rebased_task()
    git(clone.origin, "symbolic-ref", "HEAD", "refs/heads/task")
    before = clone.there()
    git(clone.repo, "reset", "-q", "--soft", before["main"])
    git(clone.repo, "commit", "-q", "--amend", "-m", "Rewritten")
    for worktree, there in ((task, pushed), (clone.main, before["main"])):
        assert "default branch is never" in refusal(clone.push, worktree, replacing=there).message
    assert clone.there() == before


@pytest.mark.parametrize(("count", "rest"), [(15, ""), (400, " and more")])
def test_a_pull_names_the_files_in_its_way_or_says_that_there_are_more(clone, count, rest):
    names = [f"some_file_{number:03}.py" for number in range(count)]
    clone.teammate(dict.fromkeys(names, "theirs"))
    write(clone.repo, dict.fromkeys(names, "mine"))
    assert refusal(clone.pull, clone.main).message.endswith(f": {', '.join(names[:20])}{rest}.")


def test_a_list_that_has_been_pushed_meanwhile_is_not_reported_as_pushed_again(clone):
    head = commit(clone.repo)
    clone.push(clone.main, head=head, listed=1)
    assert refusal(clone.push, clone.main, head=head, listed=1).code == "stale"


@pytest.mark.parametrize("kind", ["push", "pull"])
def test_a_branch_is_not_pushed_while_a_push_of_it_is_under_way(bench, clone, kind):
    before, head = clone.there(), commit(clone.repo)

    def first_push(job):
        job.update(worktree_id=clone.main)
        return refusal(clone.push, clone.main)

    assert bench.jobs.run(kind, "Push main", first_push).code == "pushing"
    assert clone.there() == before
    clone.push(clone.main)
    assert clone.there() == {"main": head}


def test_each_refusal_names_its_cause(bench, clone):
    commit(clone.repo)
    script(clone.repo / ".git/hooks/pre-push", r"printf '\033[31m2 failed\033[0m\n'; exit 1")
    assert refusal(clone.push, clone.main).code == "untrusted"
    bench.trust_all(clone.project)
    assert (
        refusal(clone.push, clone.main).message == "The pre-push hook refused the push:\n2 failed"
    )
    assert "\x1b[31m2 failed" in bench.jobs.output(bench.jobs.all()[-1].id).text
    script(clone.repo / ".git/hooks/pre-push", "printf 'no line end'; exit 1")
    bench.trust_all(clone.project)
    assert refusal(clone.push, clone.main).message.endswith(":\nno line end")
    (clone.repo / ".git/hooks/pre-push").unlink()

    hook = clone.origin / "hooks/pre-receive"
    script(hook, "echo main is protected; exit 1")
    assert refusal(clone.push, clone.main).message.endswith("declined):\nmain is protected")
    script(hook, "seq 30; exit 1")
    assert "(Earlier lines are left out.)\n22\n" in refusal(clone.push, clone.main).message
    script(hook, "echo 'Coverage is 71% (80% is needed)'; exit 1")
    assert refusal(clone.push, clone.main).message.endswith("71% (80% is needed)")
    hook.unlink()

    clone.teammate({"d": "1"})
    assert "Pull first" in refusal(clone.push, clone.main).hint
    assert bench.read(clone.main).unpulled == 1
    git(clone.repo, "remote", "remove", "origin")
    assert {refusal(work, clone.main).code for work in (clone.push, clone.pull)} == {"no_remote"}
    assert bench.read(clone.main).unpushed is None


def test_a_remote_that_wants_a_password_is_not_waited_for(clone):
    class Locked(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    commit(clone.repo)
    with HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        git(clone.repo, "remote", "set-url", "origin", f"http://127.0.0.1:{server.server_port}/x")
        codes = {refusal(work, clone.main).code for work in (clone.push, clone.pull)}
        server.shutdown()
    assert codes == {"no_credentials"}


@pytest.mark.parametrize("own", [None, "merge", "rebase"])
def test_a_pull_keeps_uncommitted_work_and_can_be_undone(bench, clone, own):
    if own:
        commit(clone.repo, {"b": "1"})
        configure(clone.repo, {"pull.rebase": str(own == "rebase")})
    before, theirs = git(clone.repo, "rev-parse", "HEAD"), clone.teammate({"a": "2\n"})
    write(clone.repo, {"mine": "edited"})
    assert clone.pull(clone.main).commits == 1
    assert (clone.repo / "a").read_text() == "2\n"
    now = bench.read(clone.main)
    assert (now.unpushed, now.unpulled) == ({None: 0, "merge": 2, "rebase": 1}[own], 0)
    assert own or now.head == theirs

    bench.worktrees.merger.undo(clone.main, bench.env)
    assert git(clone.repo, "rev-parse", "HEAD") == before
    assert git(clone.repo, "status", "--short") == " M mine"


@pytest.mark.parametrize("rebase", [None, True])
def test_a_pull_does_not_bring_back_what_was_rewritten_out_of_the_remote(clone, rebase):
    clone.teammate({"feature": "1", "secret.key": "oops"})
    clone.pull(clone.main)
    own = commit(clone.repo, {"own": "1"})
    git(clone.other, "rm", "-q", "secret.key")
    git(clone.other, "commit", "-q", "--amend", "-m", "Cleaned")
    git(clone.other, "push", "-qf", "origin", "main")
    for _ in range(2):
        with pytest.raises(Problem, match="no longer has 1 commit that main has: 'Theirs'") as said:
            clone.pull(clone.main, rebase)
    assert git(clone.repo, "rev-parse", "HEAD") == own
    git(clone.repo, *said.value.hint.split("`")[1].split()[1:])
    assert git(clone.repo, "ls-files").split() == ["a", "feature", "mine", "own"]
    assert clone.pull(clone.main, rebase).commits == 0


def test_a_pull_is_not_up_to_date_with_a_commit_that_was_reset_off_the_remote(clone):
    before = clone.there()["main"]
    clone.teammate({"secret.key": "oops"})
    clone.pull(clone.main)
    commit(clone.repo, {"own": "1"})
    git(clone.origin, "update-ref", "refs/heads/main", before)
    said = refusal(clone.pull, clone.main)
    assert "no longer has 1 commit that main has: 'Theirs'" in said.message
    git(clone.repo, *said.hint.split("`")[1].split()[1:])
    assert git(clone.repo, "ls-files").split() == ["a", "mine", "own"]
    assert clone.pull(clone.main).commits == 0


@pytest.mark.parametrize("conflicts", [False, True])
def test_a_pull_that_is_set_to_rebase_merges_keeps_them(bench, clone, conflicts):
    task, path = bench.new(clone.project, "task")
    commit(path, {"a": "ours\n"})
    git(clone.repo, "merge", "-q", "--no-ff", "-m", "Why it went in", "task")
    configure(clone.repo, {"pull.rebase": "merges"})
    theirs = clone.teammate({"a" if conflicts else "d": "theirs\n"})
    if conflicts:
        assert refusal(clone.pull, clone.main).code == "conflict"
        bench.worktrees.resolver.begin(clone.main, bench.env)
        write(clone.repo, {"a": "both\n"})
        assert not bench.worktrees.resolver.conclude(clone.main, bench.env).next
    else:
        clone.pull(clone.main)
        assert bench.read(task).merged
    assert (
        git(clone.repo, "log", "--first-parent", "--format=%s", f"{theirs}..") == "Why it went in"
    )


def test_a_pull_that_is_told_to_merge_keeps_what_a_forced_push_has_overwritten(clone):
    commit(clone.repo, {"own": "1"})
    clone.push(clone.main)
    commit(clone.other, {"theirs": "1"})
    git(clone.other, "push", "-qf", "origin", "main")
    assert clone.pull(clone.main, rebase=False).commits == 1
    assert git(clone.repo, "ls-files").split() == ["a", "mine", "own", "theirs"]


def test_a_pull_is_refused_over_an_edit_and_its_undo_is_no_reason_for_force(bench, clone):
    task, path = bench.new(clone.project, "task")
    clone.push(task)
    theirs = clone.teammate({"a": "2\n"}, "task")
    commit(path, {"b": "1"})
    write(path, {"a": "edited"})
    assert refusal(clone.pull, task).code == "dirty" and (path / "a").read_text() == "edited"
    git(path, "restore", "a")
    clone.pull(task)
    bench.worktrees.merger.undo(task, bench.env)
    assert refusal(clone.push, task, replacing=theirs).code == "behind"


@pytest.mark.parametrize("rebase", [False, True])
def test_a_squash_stays_merged_through_a_pull_and_a_conflict_can_be_resolved(bench, clone, rebase):
    task, path = bench.new(clone.project, "task")
    commit(path, {"b": "1"})
    merge(bench, task)
    clone.teammate({"d": "1"})
    clone.pull(clone.main, rebase)
    assert bench.read(task).merged
    clone.push(clone.main)

    commit(clone.repo, {"a": "ours\n"})
    clone.teammate({"a": "theirs\n"})
    assert refusal(clone.pull, clone.main, rebase).code == "conflict"
    begun = bench.worktrees.resolver.begin(clone.main, bench.env)
    assert [begun.ours, begun.theirs] == ["main", "origin/main"][:: -1 if rebase else 1]


@pytest.mark.parametrize("how", ["was never a tip", "is merged with the new tip", "was cloned"])
def test_a_dropped_commit_is_named_however_the_branch_holds_it(bench, clone, how):
    clean = clone.there()["main"]
    commit(clone.repo, {"secret": "1"}, "Leak")
    task, path = bench.new(clone.project, "task")
    commit(path, {"b": "1"})
    if how == "was never a tip":
        commit(clone.repo, {"c": "1"})
    clone.push(clone.main)
    if how == "was cloned":  # Git then has no log of the remote's branch.
        (clone.repo / ".git/logs/refs/remotes/origin/main").unlink()
    assert not bench.worktrees.pushes.plan(task).put_back
    git(clone.origin, "update-ref", "refs/heads/main", clean)
    clone.teammate({"d": "1"})
    git(path, "fetch", "-q")
    if how == "is merged with the new tip":
        git(path, "merge", "-q", "--no-edit", "origin/main")
    assert [each.subject for each in bench.worktrees.pushes.plan(task).put_back] == ["Leak"]


def test_the_command_line_asks_before_it_puts_back_what_a_fetch_has_found_gone(app):
    origin, clean = app.repo.with_name("origin"), git(app.repo, "rev-parse", "HEAD")
    git(app.repo, "clone", "-q", "--bare", ".", origin)
    git(app.repo, "remote", "add", "origin", origin)
    commit(app.repo, {"secret": "1"}, "Leak")
    git(app.repo, "push", "-qu", "origin", "main")
    commit(app.json("worktree", "new", "task")["path"], {"b": "1"})
    git(origin, "update-ref", "refs/heads/main", clean)
    git(app.repo, "fetch", "-q")
    git(origin, "fetch", "-q", app.repo, "main:moved")  # So the remote as a whole still has it.
    for branch in ("main", "task"):
        said = app.cli("worktree", "push", branch, code=1).stderr
        assert "a branch of origin no longer has: 'Leak'" in said
    assert git(origin, "rev-list", "--exclude=moved", "--branches", f"^{clean}") == ""
    app.cli("worktree", "push", "main", "--yes")
    app.cli("worktree", "push", "task")


def test_the_command_line_pushes_pulls_and_leaves_force_to_a_person(app):
    origin = app.repo.with_name("origin")
    git(app.repo, "clone", "-q", "--bare", ".", origin)
    git(app.repo, "remote", "add", "origin", origin)
    path = app.json("worktree", "new", "task")["path"]
    commit(path, {"b": "1"})
    assert app.json("worktree", "push", "task")["unpushed"] == 0
    assert "up to date" in app.cli("worktree", "pull", "task").stdout
    git(path, "commit", "-q", "--amend", "-m", "Reworded")
    assert "--yes" in app.cli("worktree", "push", "task", code=1).stderr
    app.cli("worktree", "push", "task", "--yes")
    assert git(origin, "log", "-1", "--format=%s", "task") == "Reworded"

    message = ("--squash-message", "#1 Own words\n\nWhy.")
    assert "--squash" in app.cli("worktree", "merge", "task", *message, code=1).stderr
    app.cli("worktree", "merge", "task", "--squash", *message)
    assert git(app.repo, "log", "-1", "--format=%B").strip() == message[1]


@pytest.mark.parametrize("how", ["update", "pull", "parent has moved"])
def test_a_side_is_not_named_after_a_task_that_began_at_its_commit(bench, clone, how):
    resolver, which, folder = bench.worktrees.resolver, clone.main, clone.repo
    if how != "pull":
        which, folder = bench.new(clone.project, "task")
    commit(folder, {"a": "ours\n"})
    clone.teammate({"a": "theirs\n"})
    if how == "pull":
        refusal(clone.pull, which, True)
    else:
        refusal(bench.worktrees.merger.update, which, True, bench.env)
    git(clone.repo, "branch", "--no-track", "other", "origin/main")
    resolver.begin(which, bench.env)
    name = "origin/main"
    if how == "parent has moved":
        git(clone.repo, "merge", "-q", "origin/main")
        commit(clone.repo, {"later": "1"})
        git(clone.repo, "push", "-q", "origin", "main")
        name = f"main at {git(clone.repo, 'rev-parse', 'other')[:7]}"
    assert resolver.read(which).ours == name


def test_a_rebase_onto_a_branch_that_the_parent_contains_is_named_after_it(bench, clone):
    which, folder = bench.new(clone.project, "task")
    commit(folder, {"a": "ours\n"})
    commit(clone.repo, {"a": "theirs\n"})
    for name in ("release", "unrelated"):
        git(clone.repo, "branch", name)
    commit(clone.repo, {"later": "1"})
    subprocess.run(["git", "rebase", "release"], cwd=folder, env=bench.env, capture_output=True)
    assert bench.worktrees.resolver.read(which).ours == "release"
