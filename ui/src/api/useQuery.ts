import { useCallback, useEffect, useRef, useState } from "react";
import { call, type Input, type Output } from "./commands";
import { type Problem, toProblem } from "./failure";
import type { Commands } from "./types";

/**
 * Runs a command that is safe to repeat, and again when `revision` changes. One call is under way at a
 * time, and the last answer for the same input stays on show meanwhile. With no input it asks nothing.
 */
export function useQuery<Name extends keyof Commands>(
  name: Name,
  input: Input<Name> | null,
  revision: number | string = 0,
) {
  const key = JSON.stringify(input);
  const [answer, setAnswer] = useState<{ key: string; data?: Output<Name>; problem?: Problem }>();
  const queue = useRef({ tail: Promise.resolve(), newest: 0 });

  const reload = useCallback(() => {
    const turn = ++queue.current.newest;
    if (key === "null") return queue.current.tail;
    queue.current.tail = queue.current.tail.then(async () => {
      if (turn !== queue.current.newest) return;
      try {
        setAnswer({ key, data: await call(name, JSON.parse(key)) });
      } catch (error) {
        setAnswer({ key, problem: toProblem(error) });
      }
    });
    return queue.current.tail;
  }, [name, key]);

  useEffect(() => void reload(), [reload, revision]);
  const current = answer?.key === key ? answer : undefined;
  return { data: current?.data, problem: current?.problem, reload };
}
