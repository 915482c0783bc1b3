/** Each step of a spinner paints a frame, which is dear with no GPU. In step, they share one. */
export function keepSpinnersInStep() {
  addEventListener("animationstart", ({ target, animationName }) => {
    if (animationName !== "spin") return;
    for (const animation of (target as Element).getAnimations()) {
      animation.startTime = 0;
      // WebKit keeps an animation that a script has seen, and its view, while it has a timeline.
      animation.oncancel = () => {
        animation.timeline = null;
      };
    }
  });
}
