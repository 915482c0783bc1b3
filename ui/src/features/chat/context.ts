import { createContext, useContext, useEffect, useState } from "react";
import { call } from "../../api";
import type { Item, SessionInfo } from "../../api/types";
import { relativePath } from "../../kit/format";
import { attempt } from "../../kit/toasts";
import { useJump } from "../../model/jump";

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
  const load = () => attempt(wholeOf(id, item).then(setWhole));
  // What a search found may be in the part that was left out.
  const isFound = useJump((jump) => jump.item_id === item.id);
  useEffect(() => {
    if (isFound && item.clipped) load();
  }, [isFound]);
  return [whole && whole.revision >= item.revision ? whole : item, load] as const;
}

export async function wholeOf<Kind extends Item>(id: string, item: Kind): Promise<Kind> {
  return item.clipped ? ((await call("session.item", { id, item_id: item.id })) as Kind) : item;
}
