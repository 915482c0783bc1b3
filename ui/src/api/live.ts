/** What the server knows, kept current for as long as the page is open. */

import { create } from "zustand";
import { call } from "./commands";
import { renewToken, useConnection } from "./connection";
import { Failure } from "./failure";
import { followStream } from "./stream";
import { applyMessage, type Table, type Tables } from "./tables";
import type {
  AgentTraits,
  Job,
  Project,
  QueueInfo,
  ReviewComment,
  SessionInfo,
  SettingsRow,
  Task,
  UnsavedEdit,
  Worktree,
} from "./types";

export type Live = {
  projects: Table<Project>;
  jobs: Table<Job>;
  settings: Table<SettingsRow>;
  agents: Table<AgentTraits>;
  worktrees: Table<Worktree>;
  comments: Table<ReviewComment>;
  edits: Table<UnsavedEdit>;
  sessions: Table<SessionInfo>;
  tasks: Table<Task>;
  queue: Table<QueueInfo>;
};

export const useLive = create<Live>(() => ({
  projects: {},
  jobs: {},
  settings: {},
  agents: {},
  worktrees: {},
  comments: {},
  edits: {},
  sessions: {},
  tasks: {},
  queue: {},
}));

const PATHS = ["/ws/app", "/ws/worktrees", "/ws/sessions", "/ws/tasks"];

export const settingsOf = (live: Live) => Object.values(live.settings)[0];

/** Resolves once `find` gives something: a command's answer can overtake the stream. */
export function whenLive<Found>(find: (live: Live) => Found | undefined): Promise<Found> {
  return new Promise((resolve) => {
    const look = () => {
      const found = find(useLive.getState());
      if (found === undefined) return;
      unsubscribe();
      resolve(found);
    };
    const unsubscribe = useLive.subscribe(look);
    look();
  });
}

async function recover() {
  const { status } = useConnection.getState();
  if (status === "stopping") return;
  if (status === "online") useConnection.setState({ status: "reconnecting" });
  try {
    await renewToken();
    // A refused socket gives no reason, but a command reveals a token that is no longer good.
    await call("server.status", {});
  } catch (error) {
    // Each failed attempt to reconnect comes here again.
    if (error instanceof Failure) useConnection.setState({ trouble: error.message });
  }
}

/** Resolves when every stream has sent its first snapshot. */
export function followServer(): Promise<void> {
  const waiting = new Set(PATHS);
  return new Promise((ready) => {
    for (const path of PATHS) {
      followStream(
        path,
        (message) => {
          useLive.setState((live) => applyMessage(live as Tables, message) as Partial<Live>);
          if (!waiting.delete(path) || waiting.size) return;
          useConnection.setState({ status: "online", trouble: undefined });
          ready();
        },
        () => {
          waiting.add(path);
          recover();
        },
      );
    }
  });
}
