import { TextSearch } from "lucide-react";
import { useState } from "react";
import { call } from "../../api";
import type { Hit } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Chooser, type Entry } from "../../kit/Chooser";
import { type Close, showDialog } from "../../kit/dialogs";
import type { Action } from "../../model/action";
import { useJump } from "../../model/jump";
import { showWhenListed } from "../sessions/actions";

import "./search.css";

async function show({ session, item_id, position }: Hit, words: string) {
  const opened = await call("session.reopen", { id: session });
  useJump.setState({ session, item_id, position, words });
  await showWhenListed(opened);
}

function Marked({ text, query }: { text: string; query: string }) {
  const words = query.split(/\s+/).filter(Boolean);
  const pattern = words.map((word) => word.replace(/[^\p{L}\p{N}]/gu, "[^]")).join("|");
  return text
    .split(new RegExp(`(${pattern})`, "iu"))
    .map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part));
}

function SearchDialog({ close }: { close: Close }) {
  const [text, setText] = useState("");
  const { data, problem } = useQuery("chat.search", { text });
  const hits = (data ?? []).map(
    (hit): Entry => ({
      id: String(hit.position),
      choose: () => show(hit, text),
      label: (
        <div className="hit">
          <p className="muted small truncate">
            {[hit.name, hit.branch, hit.closed && "closed"].filter(Boolean).join(" · ")}
          </p>
          <p className="verbatim">
            <Marked text={hit.snippet} query={text} />
          </p>
        </div>
      ),
    }),
  );
  const nothing = data ? "No message has all of these words." : "Searching…";
  return (
    <Chooser
      title="Search conversations"
      placeholder="Search all conversations"
      empty={problem?.message ?? (text.trim() ? nothing : "Type words, or parts of words.")}
      groups={[["Newest first", hits]]}
      query={text}
      onQuery={setText}
      close={close}
    />
  );
}

export const searchChats: Action = {
  id: "search-conversations",
  title: "Search conversations",
  icon: TextSearch,
  shortcut: { code: "KeyH", shift: true },
  on: () => () => showDialog("search", (close) => <SearchDialog close={close} />),
};
