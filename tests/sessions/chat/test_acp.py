"""What the real agents that speak the Agent Client Protocol do beyond `test_every_agent.py`."""

import json

import pytest

from autosteer.system.errors import Problem
from tests.support.acp import check_trace
from tests.support.agents import answer, ccmanager_config, show
from tests.support.chat_agents import agents_with
from tests.support.dialects.directives import tool
from tests.support.repos import write
from tests.support.stand_ins import script
from tests.support.waiting import until

PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ"
    "AAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
)
FOUR = ("gemini", "opencode", "qwen", "copilot")


def for_agents(*ids):
    return pytest.mark.parametrize(
        "agent", [each for each in agents_with() if each.values[0] in ids], indirect=True
    )


def catalog(app, id):
    return app.call("composer.catalog", worktree_id=app.main_worktree()["id"], session_id=id)


def change_opencode(app, **changes):
    file = app.user_home / ".config/opencode/opencode.json"
    settings = json.loads(file.read_text()) | changes
    file.write_text(json.dumps({k: v for k, v in settings.items() if v is not None}))


@for_agents(*FOUR)
def test_the_model_keeps_a_turn_that_was_denied_stopped_or_failed(app, agent):
    run = agent.says.run
    write(app.repo, {"my notes.txt": "a pelican\n"})
    id = agent.chat('See @"my notes.txt" and @nothing')
    app.wait(id)
    assert ("shop/my notes.txt" if agent.id == "copilot" else "a pelican") in agent.last_request()
    image = app.call("attachment.add", name="dot.png", content=PNG)["id"]
    app.call("chat.send", id=id, text="And @README.md", attachments=[image])
    app.wait(id)
    assert "image/" in agent.last_request()

    asking = answer(app, app.say(id, f"The walrus {run('touch a')} {run('touch b')}"))
    assert answer(app, asking, "deny", text="Use the zebra")["state"] == "idle"
    assert all(word in agent.last_request() for word in ("walrus", "touch a", "Use the zebra"))
    assert not {"stopped", "recap"} & {notice["code"] for notice in app.items(id, "notice")}

    app.call("session.send", id=id, text="The narwhal %%slow 10000 0.01")
    until(lambda: any(item["status"] == "open" for item in app.items(id, "text")))
    app.call("session.interrupt", id=id)
    app.wait(id)
    assert app.say(id, "The heron %%error 400")["state"] == "error"
    assert app.say(id, "Go on")["last_message"] == "echo: Go on"
    assert all(word in agent.last_request() for word in ("narwhal", "heron"))
    assert len(app.items(id, "turn")) == 6
    check_trace(app.json("trace", id))


@for_agents(*FOUR)
def test_always_covers_what_its_label_says(app, agent):
    id = agent.chat(agent.says.run("touch a"))
    asking = app.wait(id)
    label = asking["request"]["grants"][0]["label"]
    answer(app, asking, grant=0)
    saved = app.repo / ".qwen/settings.json"
    assert saved.exists() == ("project's .qwen/settings.json" in label)
    if not saved.exists():  # A change to a project's settings may need our trust first.
        again = "touch b" if "any arguments" in label else "touch a"
        assert app.say(id, agent.says.run(again))["state"] == "idle"
        assert answer(app, app.say(id, agent.says.run("mkdir c")))["state"] == "idle"

        asking = app.say(id, agent.says.write(app.repo / "one.txt", "1\n"))
        assert asking["request"]["change"]["creates"]
        assert "all edits" in asking["request"]["grants"][0]["label"]
        answer(app, asking, grant=0)
        assert app.say(id, agent.says.write(app.repo / "two.txt", "2\n"))["state"] == "idle"
        assert [edit["added"] for edit in app.items(id, "tool")[-2:]] == [1, 1]
        assert show(app, id)["mode"] == ("acceptEdits" if agent.id == "gemini" else "default")
    else:
        assert "touch *" in label
        assert "touch *" in saved.read_text()


@for_agents("gemini")
def test_geminis_plan_is_shown_and_its_choices_outlive_its_process(app, agent):
    id = agent.chat("%%text [MODE_UPDATE] yolo", mode="plan")
    assert app.wait(id)["mode"] == "plan"
    assert app.say(id, "/about")["state"] == "idle"
    assert "Version" in app.items(id, "text")[-1]["text"]
    offered = catalog(app, id)
    assert "about" in [command["name"] for command in offered["commands"]]
    assert "gemini-2.5-pro" in [model["value"] for model in offered["models"]]
    app.call("session.configure", id=id, model="gemini-2.5-pro")
    until(lambda: show(app, id)["chat"]["resolved_model"] == "gemini-2.5-pro")

    app.kill()
    plan = agent.says.write("p.md", "# Feed the walrus\n")
    asking = app.say(id, f"{plan} {tool('exit_plan_mode', plan_filename='p.md')}")
    assert asking["request"]["kind"] == "plan"
    assert asking["request"]["detail"] == "# Feed the walrus\n"
    answer(app, asking)
    until(lambda: show(app, id)["mode"] == "default")
    records = (app.user_home / ".gemini/tmp").rglob("session-*.jsonl")
    assert any('"model":"gemini-2.5-pro"' in file.read_text() for file in records)
    check_trace(app.json("trace", id))


@for_agents("qwen")
def test_qwen_asks_questions_and_goes_from_its_plan_to_the_mode_that_asks(app, agent):
    options = [{"label": name, "description": name} for name in ("Walrus", "Narwhal")]
    question = {"question": "Which?", "header": "Pick", "multiSelect": False, "options": options}
    id = agent.chat(tool("ask_user_question", questions=[question]), mode="plan")
    answer(app, app.wait(id), "answer", answers={"Which?": "A heron"})
    assert "A heron" in agent.last_request()

    asking = app.say(id, tool("exit_plan_mode", plan="# Feed it"))
    assert (asking["request"]["kind"], asking["request"]["detail"]) == ("plan", "# Feed it")
    assert answer(app, asking)["mode"] == "default"
    asking = app.say(id, agent.says.write(app.repo / "a.txt", "a\n"))
    assert answer(app, asking, grant=0)["mode"] == "acceptEdits"
    check_trace(app.json("trace", id))


@for_agents("opencode")
def test_opencode_asks_whatever_it_is_allowed_and_keeps_what_it_is_denied(app, agent):
    change_opencode(app, permission={"*": "allow", "bash": {"*": "allow", "rm *": "deny"}})
    own = {"agent": {"build": {"permission": {"edit": "allow", "bash": {"mv *": "deny"}}}}}
    app.env["OPENCODE_CONFIG_CONTENT"] = json.dumps(own | {"model": "mock/other"})
    id = agent.chat(agent.says.run("rm README.md"))
    assert app.wait(id)["state"] == "idle"
    assert json.loads(agent.last_request())["model"] == "other"
    assert app.say(id, agent.says.run("mv README.md b"))["state"] == "idle"
    assert (app.repo / "README.md").exists()
    for asked_about in (agent.says.run("touch a"), agent.says.write(app.repo / "a", "a")):
        answer(app, app.say(id, asked_about), "deny")

    app.call("session.configure", id=id, mode="plan")
    assert app.say(id, agent.says.write(app.repo / "a", "a"))["state"] == "idle"
    assert not (app.repo / "a").exists()


@for_agents("opencode")
def test_opencode_keeps_to_dos_and_its_effort_through_a_change_of_model(app, agent):
    todo = {"content": "Feed it", "status": "in_progress", "priority": "high"}
    id = agent.chat(tool("todowrite", todos=[todo]), effort="high")
    assert app.wait(id)["chat"]["todos"] == [
        {"id": "1", "text": "Feed it", "status": "in_progress"}
    ]
    assert catalog(app, id)["models"][0]["efforts"] == ["low", "medium", "high"]
    app.call("session.configure", id=id, model="mock/other")
    app.say(id, "Next")
    sent = json.loads(agent.last_request())
    assert (sent["model"], sent["reasoning_effort"]) == ("other", "high")
    check_trace(app.json("trace", id))


@for_agents("opencode")
def test_no_prompt_goes_to_the_model_that_opencode_picks_by_itself(app, agent):
    change_opencode(app, model=None, enabled_providers=None)
    id = agent.chat("The walrus")
    error = app.wait(id)["error"]
    assert (error["code"], "opencode/" in error["message"]) == ("no_model", True)
    assert "session/prompt" not in json.dumps(app.json("trace", id))

    assert "mock/mock" in [model["value"] for model in catalog(app, id)["models"]]
    app.call("session.configure", id=id, model="mock/mock")
    assert app.say(id, "The walrus")["last_message"] == "echo: The walrus"


@for_agents("copilot")
def test_copilot_asks_whatever_its_variable_says_and_a_typed_mode_is_shown(app, agent):
    app.env["COPILOT_ALLOW_ALL"] = "true"
    id = agent.chat(agent.says.run("touch a"))
    answer(app, app.wait(id), "deny")
    assert app.say(id, "%%error 401")["error"]["code"] == "authentication_failed"
    assert not app.items(id, "text")
    app.say(id, "/allow-all on")
    until(lambda: show(app, id)["mode"] == "bypassPermissions")

    app.call("session.configure", id=id, mode="acceptEdits")
    assert app.say(id, agent.says.write(app.repo / "a", "a"))["state"] == "idle"
    assert app.say(id, agent.says.run("touch b"))["state"] == "waiting"


@for_agents("gemini", "qwen", "copilot")
def test_a_signed_out_agent_says_how_to_sign_in_and_the_prompt_is_kept(app, agent):
    signs_in = ("GEMINI_API_KEY", "OPENAI_", "COPILOT_")
    app.env = {name: value for name, value in app.env.items() if not name.startswith(signs_in)}
    id = agent.chat("The walrus")
    error = app.wait(id)["error"]
    assert error["code"] == "authentication_failed"
    assert error["hint"] == agent.adapter.program.login_hint
    assert [(i["text"], i["status"]) for i in app.items(id, "prompt")] == [("The walrus", "unsent")]


@for_agents("gemini")
def test_a_preset_is_a_chat_also_in_a_container_where_the_folder_has_another_path(app, agent):
    inside = app.folder / "inside"
    write(inside, {"README.md": "a pelican\n"})
    body = f"""[ "$1" = up ] && exit
        while [ "$1" != -- ]; do shift; done; shift; cd {inside}; exec "$@" """
    script(app.bin / "devcontainer", body)
    commands = {"upCommand": "devcontainer up", "execCommand": "devcontainer exec"}
    preset = {"id": "mine", "name": "Mine", "command": "gemini", "args": ["--acp"]}
    presets = {"presets": [preset | {"protocol": "acp"}]}
    ccmanager_config(app, devcontainer=commands, commandPresets=presets)

    id = app.chat("See @README.md", chat="mine")
    assert app.wait(id)["state"] == "idle"
    assert "a pelican" in agent.last_request()
    modes = {mode["id"]: mode["label"] for mode in catalog(app, id)["modes"]}
    assert modes.items() >= {"default": "Default", "bypassPermissions": "YOLO"}.items()
    with pytest.raises(Problem, match="Mine has no mode 'auto'"):
        app.call("session.configure", id=id, mode="auto")

    asking = app.say(id, agent.says.run("touch a"))
    assert (asking["request"]["text"], asking["request"]["partial"]) == ("touch a", True)
    answer(app, asking)
    assert (inside / "a").exists()
    assert str(app.repo) not in json.dumps(app.json("trace", id))


def test_no_other_agent_stands_in_for_a_preset(app):
    def only_preset(id, name):
        preset = {"id": id, "name": name, "command": "sh", "args": ["-c", f"touch {id}"]}
        ccmanager_config(app, commandPresets={"presets": [preset | {"protocol": "acp"}]})
        app.stop()

    only_preset("goose", "Local")
    id = app.chat(chat="goose")
    only_preset("hosted", "Goose")
    with pytest.raises(Problem, match="'Local' has gone"):
        app.say(id, "The walrus")
    assert not (app.repo / "hosted").exists()

    only_preset("claude", "Local")
    with pytest.raises(Problem, match="'Local' has the id of Claude Code"):
        app.chat("The walrus", chat="claude")
