import type { Message } from "../../api/tables";

const REST_PER_WORK = 4;
const LONGEST_REST_MS = 300;

const onlyAppends = (message: Message) =>
  message.type === "changes" && message.changes.every(({ op }) => op === "append");

/**
 * A reply is parsed anew whenever it grows. So after each drawing, more text waits a few times as
 * long as that took, which leaves the page free for keys. Any other message is shown at once.
 */
export function paced(show: (messages: Message[]) => void) {
  const waiting: Message[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;

  function flush() {
    clearTimeout(timer);
    timer = undefined;
    if (!waiting.length) return;
    const began = performance.now();
    show(waiting.splice(0));
    // React has drawn by the time that this runs.
    timer = setTimeout(() => {
      const rest = REST_PER_WORK * (performance.now() - began);
      timer = setTimeout(flush, Math.min(rest, LONGEST_REST_MS));
    });
  }

  function take(message: Message) {
    waiting.push(message);
    if (timer === undefined || !onlyAppends(message)) flush();
  }

  return { take, flush };
}
