import { createContext, useContext, useState } from "react";
import { call } from "../api";
import type { Item, SessionInfo } from "../api/types";
import { relativePath } from "../kit/format";
import { attempt } from "../kit/toasts";

/** The session whose items are being drawn. */
export const ChatContext = createContext<Pick<SessionInfo, "id" | "path">>({ id: "", path: "" });

export function useShortPath() {
  const { path } = useContext(ChatContext);
  return (file: string) => relativePath(file, path);
}

/** A large item arrives clipped. `load` fetches the whole of it. */
export function useWhole<Kind extends Item>(item: Kind) {
  const { id } = useContext(ChatContext);
  const [whole, setWhole] = useState<Kind>();
  const load = () =>
    attempt(
      call("session.item", { id, item_id: item.id }).then((found) => setWhole(found as Kind)),
    );
  return [whole && whole.revision >= item.revision ? whole : item, load] as const;
}

export async function sendAgain(id: string, prompt: Item) {
  const { text } = prompt.clipped ? await call("session.item", { id, item_id: prompt.id }) : prompt;
  await call("session.send", { id, text });
}
