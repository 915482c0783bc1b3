import { Pane } from "./pane";

/** A pane with a full history holds about 30 MB. */
const KEPT = 3;

/** In order of last use. */
const panes = new Map<string, Pane>();

export function paneFor(sessionId: string): Pane {
  const pane = panes.get(sessionId) ?? new Pane(sessionId);
  panes.delete(sessionId);
  panes.set(sessionId, pane);
  for (const [id, old] of [...panes].slice(0, -KEPT)) {
    old.dispose();
    panes.delete(id);
  }
  return pane;
}
