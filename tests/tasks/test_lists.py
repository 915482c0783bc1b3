"""Reading tasks from a Markdown list."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autosteer.sessions.providers import fingerprint
from autosteer.system.errors import Problem
from autosteer.tasks.queue.lists import MOST_TASKS, prompts_in

ISSUE = "https://github.com/o/r/issues/"
PLAN = f"""# Plan

Some words, which are no task.

- [ ] Fix the cart
  so that it rounds
  - [ ] and test it

  ```py
- inside its code
  ```
- [x] Done already
  - with a part
* Starred
1. Numbered
2) [X] Also done
-
---
<!--
- commented out
-->
```
- in code
```
{ISSUE}1
{ISSUE}2 but keep the API

The end.
"""
FOUND = [
    "Fix the cart\n  so that it rounds\n  - [ ] and test it\n\n  ```py\n- inside its code\n  ```",
    "Starred",
    "Numbered",
    f"{ISSUE}1",
    f"{ISSUE}2 but keep the API",
]


@pytest.mark.parametrize(
    "saved",
    [
        PLAN,
        "\ufeff" + PLAN.replace("\n", "\r\n"),
        PLAN.replace("\n", "\r"),
        PLAN.replace("\n", "  \n").rstrip(),
    ],
)
def test_each_unticked_item_is_a_task_however_the_file_was_saved(saved):
    assert prompts_in(saved) == FOUND


def test_what_is_indented_by_a_tab_belongs_to_the_item_above():
    assert prompts_in("- One\n\t- part\n- Two") == ["One\n- part", "Two"]


@pytest.mark.parametrize("text", ["", "Only words", "- [x] done", "- a\n" * (MOST_TASKS + 1)])
def test_a_list_with_no_task_or_too_many_is_refused(text):
    with pytest.raises(Problem, match="That list has"):
        prompts_in(text)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["-", "*", "+", "1.", "12)"]),
            st.sampled_from(["", "[ ] ", "[x] "]),
            st.from_regex(r"[a-zé#`][a-z \-\[\]]{0,12}[a-z]", fullmatch=True),
        ),
        min_size=1,
    )
)
def test_no_unticked_item_is_lost_or_changed(items):
    text = "\n".join(f"{marker} {box}{words}" for marker, box, words in items) + "\n- last"
    assert prompts_in(text) == [words for _, box, words in items if box != "[x] "] + ["last"]


def test_an_environment_is_known_by_its_providers_and_not_by_its_secrets():
    usual = {"ANTHROPIC_API_KEY": "one", "OPENAI_BASE_URL": "https://me:one@a/v1", "TERM": "a"}
    same = {"ANTHROPIC_API_KEY": "two", "OPENAI_BASE_URL": "https://me:two@a/v1"}
    assert fingerprint(usual) == fingerprint(same)
    assert fingerprint(usual) != fingerprint(usual | {"OPENAI_BASE_URL": "https://b/v1"})
    assert fingerprint(usual) != fingerprint(usual | {"ANTHROPIC_API_KEY": ""})


@pytest.mark.parametrize("gap", ["\t", "\xa0"])
def test_any_blank_may_follow_a_marker(gap):
    text = "- One\n- [ ] Two\n- [x] Done\n1. Three".replace(" ", gap)
    assert prompts_in(text) == ["One", "Two", "Three"]
