import { useLive } from "../api";
import type { SessionInfo } from "../api/types";
import type { Choice } from "../kit/Menu";

export type Mode = SessionInfo["mode"];

/** Those that a chat's agent offers. */
export function useModes(): Choice<Mode>[] {
  const modes = useLive((live) => live.modes);
  return Object.values(modes).map(({ id, label, description }) => ({
    value: id,
    label,
    description,
  }));
}
