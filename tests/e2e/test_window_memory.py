"""What WebKit would keep of closed views, for as long as the window is open."""

import sys

import pytest

from scripts.benchmarks.real_window import real_window
from tests.support.waiting import until

SPINNERS = 50
SPIN = f"""(async () => {{
    const view = document.body.appendChild(document.createElement("div"));
    view.innerHTML = '<svg class="spinner"></svg>'.repeat({SPINNERS});
    await new Promise((started) => view.addEventListener("animationstart", started));
    await bench.frame();
    const animations = view.getAnimations({{ subtree: true }});
    const starts = animations.map(({{ startTime }}) => startTime);
    window.seen = animations.map((animation) => new WeakRef(animation));
    view.remove();
    return starts;
}})()"""
COLLECT = "(window.litter = Array.from({ length: 500_000 }, () => ({}))).length"
KEPT = "seen.filter((animation) => animation.deref()).length"


@pytest.mark.skipif(sys.platform != "linux", reason="It needs Xvfb.")
def test_spinners_turn_together_and_are_freed_and_a_closed_form_is_left_empty(app):
    session = app.task("Hello", branch="totals")
    app.wait(session["id"], "idle")
    with real_window(app) as window:
        window.bench("visit", "totals", ".view-header .place", "totals")
        assert window.evaluate(SPIN) == [0] * SPINNERS
        # The collector scans the stack without knowing its types, so a few may stay.
        until(lambda: window.evaluate(COLLECT) and window.evaluate(KEPT) < SPINNERS / 2)

        window.bench("press", "KeyN", False, "[role=dialog] form")
        assert window.evaluate(
            "(window.form = document.querySelector('[role=dialog] form')).length"
        )
        window.bench("escape")
        until(lambda: window.evaluate("form.childNodes.length") == 0)
