import { Pane } from "./pane";

/** A pane with a full history holds about 30 MB. */
const KEPT = 3;

/** In order of last use. */
const panes = new Map<string, Pane>();

function sparePane(sessionId: string): Pane {
  const [id, oldest] = [...panes].find(([, pane]) => !pane.isShown) ?? [];
  if (panes.size < KEPT || !id || !oldest) return new Pane(sessionId);
  panes.delete(id);
  oldest.turnTo(sessionId);
  return oldest;
}

export function paneFor(sessionId: string): Pane {
  const pane = panes.get(sessionId) ?? sparePane(sessionId);
  panes.delete(sessionId);
  panes.set(sessionId, pane);
  return pane;
}
