from tests.support.electron import leave_electron_files


def test_the_first_run_finds_the_electron_apps_work_and_changes_none_of_its_files(app):
    files = leave_electron_files(app, app.folder / "moved data")
    for file in files:  # As an editor on Windows would save them.
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    before = [file.read_bytes() for file in files]

    sessions = {session["name"]: session for session in app.json("session", "list")}
    assert list(sessions) == ["Calm River", "Badge tests", "Pruned", "Ancient"]
    badge = sessions["Badge tests"]
    assert (badge["branch"], badge["mode"]) == ("feat/badge", "plan")
    assert badge["chat"]["directories"] == [str(app.user_home / "notes")]
    assert sessions["Calm River"]["mode"] == "default"
    assert [item["text"] for item in app.items(badge["id"])] == ["The walrus", "echo: The walrus"]
    assert app.items(sessions["Pruned"]["id"])[0]["code"] == "no_transcript"
    assert app.json("config", "get", "settings.fontSize") == "large"

    app.say(badge["id"], "Go on")
    assert "echo: The walrus" in app.last_request()
    app.say(sessions["Ancient"]["id"], "Go on")
    assert "The otter" in app.last_request()

    app.call("session.close", id=sessions["Pruned"]["id"])
    again = app.json("import")
    assert (again["worktrees"], again["sessions"]) == (2, 0)
    assert "store-gone is gone" in again["problems"][0]
    app.stop()
    assert len(app.json("session", "list")) == 3
    assert [file.read_bytes() for file in files] == before
    assert b"never-copy-this" not in app.home.database.read_bytes() + app.log().encode()


def test_a_file_that_does_not_parse_is_named_and_imports_once_it_is_mended(app):
    config = leave_electron_files(app)[0]
    good = config.read_text()
    config.write_text(good[:200])

    assert app.json("session", "list") == []
    assert f"{config}: line" in app.cli("import", code=1).stderr
    config.write_text(good)
    assert app.json("import")["sessions"] == 4
