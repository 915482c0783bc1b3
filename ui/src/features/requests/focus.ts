/** Which request the keys answer, when several are on show. */

import { useEffect } from "react";
import { create } from "zustand";
import type { Live } from "../../api/live";
import type { SessionInfo } from "../../api/types";

interface Focus {
  sessionId?: string;
  requestId?: string;
}

export const useFocus = create<Focus>(() => ({}));

/** The palette and menus act on what had the focus before they opened. */
function follow({ target }: Event) {
  if (!(target instanceof Element) || target.closest(".dialog, [role=menu]")) return;
  useFocus.setState({
    sessionId: target.closest<HTMLElement>("[data-session]")?.dataset.session,
    requestId: target.closest<HTMLElement>("[data-request]")?.dataset.request,
  });
}

addEventListener("focusin", follow);
addEventListener("pointerdown", follow, { capture: true });

/** A session that is no longer on show has no focus. */
export function useFocusEndsWith(id: string) {
  useEffect(
    () => () => {
      if (useFocus.getState().sessionId === id) useFocus.setState({}, true);
    },
    [id],
  );
}

/** Only a chat's, which it shows in full; a terminal has its own keys. */
export function requestInFocus(live: Live, focus: Focus, selected: SessionInfo | undefined) {
  const session = live.sessions[focus.sessionId ?? selected?.id ?? ""];
  if (session?.kind !== "chat") return;
  const request = session.requests.find(({ id }) => id === focus.requestId) ?? session.request;
  return request && ["permission", "plan"].includes(request.kind)
    ? { session, request }
    : undefined;
}
