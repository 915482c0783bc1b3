"""How often everyday actions start git, which is where their time goes in a small project."""

from tests.support.repos import commit


def test_making_and_merging_a_worktree_start_git_no_more_often_than_they_must(app):
    app.env["GIT_TRACE"] = str(trace := app.folder / "trace")
    project_id = app.project()["id"]

    def commands(name, **arguments):
        trace.write_text("")
        return app.call(name, **arguments), trace.read_text().count("built-in: git")

    app.call("worktree.list", project_id=project_id)
    worktree, count = commands("worktree.new", project_id=project_id, branch="task")
    assert count <= 16
    commit(worktree["path"])
    [outcome], count = commands("worktree.merge", worktree_ids=[worktree["id"]])
    assert outcome["merged"] and count <= 60
