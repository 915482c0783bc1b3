/** An agent's models and commands in a place. Asking starts it, so answers are kept. */

import { create } from "zustand";
import { call } from "../../api";
import { type Problem, toProblem } from "../../api/failure";
import type { Catalog } from "../../api/types";
import { type Agent, can } from "../../model/agents";

/** Where a prompt will go. */
export interface Place {
  agent: Agent | undefined;
  worktreeId: string | undefined;
  /** Where in the worktree, if not where its sessions start. */
  folder?: string;
  /** A chat whose process may already know. */
  sessionId?: string;
  /** The session is in the main checkout itself. */
  isMain?: boolean;
}

export interface Answer {
  catalog?: Catalog;
  problem?: Problem;
  asking?: boolean;
}

/** How long an answer lasts after its last use. */
const BRIEFLY_MS = 3000;
const A_WHILE_MS = 600_000;
const NO_ANSWER: Answer = {};

const useAnswers = create<Record<string, Answer>>(() => ({}));
const questions = new Map<string, { usedAt: number; catalog: Promise<Catalog> }>();

const keyOf = ({ agent, worktreeId, folder = "" }: Place) =>
  JSON.stringify([agent?.asks, worktreeId, folder]);

const answerIn = (place: Place) => useAnswers.getState()[keyOf(place)] ?? NO_ANSWER;

/** What is known so far. It asks nothing. */
export const useCatalog = (place: Place) =>
  useAnswers((answers) => answers[keyOf(place)] ?? NO_ANSWER);

function ask(place: Place): Promise<Catalog> {
  const { agent, worktreeId: worktree_id = "", folder, sessionId: session_id } = place;
  const key = keyOf(place);
  const hold = (answer: Answer) => useAnswers.setState({ [key]: answer });
  const known = answerIn(place).catalog;
  hold({ catalog: known, asking: true });
  const catalog = call("composer.catalog", { worktree_id, folder, chat: agent?.asks, session_id });
  questions.set(key, { usedAt: Date.now(), catalog });
  catalog.then(
    (told) => hold({ catalog: told }),
    (error) => hold({ catalog: known, problem: toProblem(error) }),
  );
  return catalog;
}

/** For a picker that is opened. Only a failure is asked again. */
export function loadCatalog(place: Place) {
  const { catalog, asking } = answerIn(place);
  if (place.worktreeId && !catalog && !asking) ask(place);
}

/** For a chat whose process can answer, and may know more than it did. */
export function renewCatalog(place: Place) {
  if (answerIn(place).catalog) ask(place);
}

/** For each key that is typed after `/`. Commands that are files come and go, so they are brief. */
export function currentCatalog(place: Place): Promise<Catalog> {
  const [last, { asking, problem }] = [questions.get(keyOf(place)), answerIn(place)];
  const lasts = problem || can(place.agent, "custom_commands") ? BRIEFLY_MS : A_WHILE_MS;
  if (!last || (!asking && Date.now() - last.usedAt > lasts)) return ask(place);
  last.usedAt = Date.now();
  return last.catalog;
}

export const forgetCommands = () => questions.clear();
