import json

from tests.support.repos import make_repo


def test_multi_project_finds_every_repository_and_keeps_its_settings(app):
    root = app.folder / "code"
    shared = {".ccmanager.json": json.dumps({"worktree": {"sortByLastSession": True}})}
    make_repo(root / "api", shared)
    for name in ("a/b/c/d/e/f/deep", "api/vendored", ".cache/hidden", "x/node_modules/dependency"):
        make_repo(root / name, {"README.md": ""})
    (root / "loop").symlink_to(root)
    (root / "broken/.git").mkdir(parents=True)

    launch = {"cwd": app.user_home}
    refused = app.cli("--browser", "--multi-project", code=1, **launch)
    assert "CCMANAGER_MULTI_PROJECT_ROOT" in refused.stderr
    app.env["CCMANAGER_MULTI_PROJECT_ROOT"] = str(root)
    app.cli("--browser", "--multi-project", **launch)
    api, deep = sorted(app.call("project.list"), key=lambda project: project["name"])
    assert (deep["name"], api["name"]) == ("deep", "api")
    assert app.json("config", "get", "worktree.sortByLastSession", cwd=root / "api") is True
    assert f"Skipped {root}/broken" in app.cli("project", "discover", root).stdout
    assert "There is no repository" in app.cli("project", "discover", app.bin, code=1).stderr

    listed = [{"path": str(path)} for path in (root / "api", root / "gone", app.repo)]
    recent = app.user_home / ".config/ccmanager/recent-projects.json"
    recent.parent.mkdir(parents=True)
    recent.write_text(json.dumps([*listed, 7]), encoding="utf-8-sig")
    app.call("project.remove", project_id=deep["id"])
    assert [folder["name"] for folder in app.call("project.recent")] == ["deep", "shop"]
