// What the benchmarks' scripts may use in the page. Times end after the frame that shows a result.
window.bench = {
  frame: () => new Promise(requestAnimationFrame),
  pause: (ms) => new Promise((done) => setTimeout(done, ms)),
  shows: (selector, text) =>
    [...document.querySelectorAll(selector)].some((each) => each.textContent.includes(text)),

  async until(selector, text = "") {
    const deadline = performance.now() + 30_000;
    do {
      if (performance.now() > deadline) throw new Error(`No ${selector} shows "${text}"`);
      await bench.frame();
    } while (!bench.shows(selector, text));
    // A timer set in a frame's callback fires once that frame is painted.
    await bench.pause(0);
  },

  async time(action, selector, text) {
    const began = performance.now();
    action();
    await bench.until(selector, text);
    return performance.now() - began;
  },

  click: (target, selector, text) =>
    bench.time(() => document.querySelector(target).click(), selector, text),

  visit: (branch, selector, text) =>
    bench.click(`.worktree-row [title="${branch}"]`, selector, text),

  key: (options) =>
    document.activeElement.dispatchEvent(
      new KeyboardEvent("keydown", { bubbles: true, cancelable: true, ...options }),
    ),

  press(code, shiftKey, selector) {
    const key = { Comma: ",", Period: "." }[code] ?? code.at(-1).toLowerCase();
    return bench.time(() => bench.key({ code, key, shiftKey, ctrlKey: true }), selector);
  },

  async escape() {
    while (bench.shows("[role=dialog]", "")) {
      bench.key({ key: "Escape", code: "Escape" });
      await bench.pause(50);
    }
  },
};
