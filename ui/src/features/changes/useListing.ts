/** The files of a comparison, in the order of their tree. */

import { useEffect, useMemo, useRef, useState } from "react";
import { call, useLive } from "../../api";
import { type Problem, toProblem } from "../../api/failure";
import type { ListedChange, Worktree } from "../../api/types";
import { fileTree, visibleRows } from "../../kit/fileTree";
import { type Comparison, choiceOf } from "./comparison";
import { marksRecorded } from "./viewed";

/** Of a longer list, these come first, so that reading can begin at once. */
const FIRST_FILES = 40;
const LONG_LIST = 200;
const FIRST_SCREEN_MS = 1000;

interface Answer {
  files?: ListedChange[];
  isPartial?: boolean;
  problem?: Problem;
}

export function inTreeOrder(files: ListedChange[]): ListedChange[] {
  // A repository that is nested in this one has a slash at its end.
  const byPath = new Map(files.map((file) => [file.path.replace(/\/$/, ""), file]));
  const rows = visibleRows(fileTree([...byPath.keys()]), () => true);
  return rows.flatMap(({ path, isFolder }) => (isFolder ? [] : (byPath.get(path) ?? [])));
}

/** One call is under way at a time. `startsAtTop` allows the first files to come ahead. */
export function useListing(worktree: Worktree, comparison: Comparison, startsAtTop: boolean) {
  const key = `${worktree.id} ${choiceOf(comparison)}`;
  const other = useLive((live) => live.worktrees[comparison.target ?? ""]?.revision);
  const [answers, setAnswers] = useState<Record<string, Answer>>({});
  const wanted = useRef(key);
  wanted.current = key;
  const { reload, onFirstScreen } = useMemo(() => {
    const setAnswer = (answer: Answer) => {
      if (wanted.current === key) setAnswers({ [key]: answer });
    };
    let [tail, newest, onFirstScreen] = [Promise.resolve(), 0, () => {}];
    let isPartial = startsAtTop && worktree.files > LONG_LIST && comparison.scope !== "review";
    const list = async (first?: number) => {
      if (comparison.scope === "review") await marksRecorded();
      const files = await call("worktree.changes", { ...comparison, as_counted: true, first });
      return { files: inTreeOrder(files), isPartial: files.length === first };
    };
    const read = async () => {
      if (isPartial) {
        isPartial = false;
        const answer = await list(FIRST_FILES);
        setAnswer(answer);
        if (!answer.isPartial) return;
        await new Promise<void>((done) => {
          onFirstScreen = done;
          setTimeout(done, FIRST_SCREEN_MS);
        });
      }
      setAnswer(await list());
    };
    const reload = () => {
      const turn = ++newest;
      const fail = (error: unknown) => setAnswer({ problem: toProblem(error) });
      tail = tail.then(() => (turn === newest ? read().catch(fail) : undefined));
    };
    return { reload, onFirstScreen: () => onFirstScreen() };
  }, [key]);
  useEffect(reload, [reload, worktree.revision, other]);
  return { ...answers[key], reload, onFirstScreen };
}
