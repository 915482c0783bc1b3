// What the benchmarks' scripts may use in the page. Times end after the frame that shows a result.
window.bench = {
  frame: () => new Promise(requestAnimationFrame),
  pause: (ms) => new Promise((done) => setTimeout(done, ms)),
  shows: (selector, text) =>
    [...document.querySelectorAll(selector)].some((each) => each.textContent.includes(text)),

  async until(selector, text = "") {
    const deadline = performance.now() + 60_000;
    do {
      if (performance.now() > deadline) throw new Error(`No ${selector} shows "${text}"`);
      await bench.frame();
    } while (!bench.shows(selector, text));
    // A timer set in a frame's callback fires once that frame is painted.
    await bench.pause(0);
  },

  async click(target, selector, text) {
    const element = document.querySelector(target);
    if (!element) throw new Error(`There is no ${target}`);
    const began = performance.now();
    element.click();
    await bench.until(selector, text);
    return performance.now() - began;
  },

  visit: (branch, selector, text) =>
    bench.click(`.worktree-row [title="${branch}"]`, selector, text),
};
