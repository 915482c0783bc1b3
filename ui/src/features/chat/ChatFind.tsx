import { type Ref, useEffect, useEffectEvent, useState } from "react";
import type { ItemMatches } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { FindBar } from "../../kit/FindBar";
import { endJump, useJump } from "../../model/jump";

interface ChatFindProps {
  id: string;
  /** It changes when the conversation has more to find. */
  revision: string;
  field: Ref<HTMLInputElement>;
  onClose: () => void;
}

/** A reply grows many times a second, and each search reads the whole conversation. */
const SEARCH_AGAIN_MS = 500;

const total = (items: ItemMatches[]) => items.reduce((sum, { count }) => sum + count, 0);

/** The server searches, since the page holds only the end of a long conversation. */
export function ChatFind({ id, revision, field, onClose }: ChatFindProps) {
  const [query, setQuery] = useState("");
  const [current, setCurrent] = useState<number>();
  const [searched, setSearched] = useState(revision);
  const catchUp = useEffectEvent(() => setSearched(revision));
  useEffect(() => {
    const timer = setInterval(() => catchUp(), SEARCH_AGAIN_MS);
    return () => clearInterval(timer);
  }, []);
  const { data } = useQuery("chat.find", { id, text: query }, searched);
  const count = data && total(data);

  const goTo = (index: number) => {
    setCurrent(index);
    let nth = index;
    for (const { item_id, position, count } of data ?? []) {
      if (nth < count)
        return useJump.setState({ session: id, item_id, position, words: query, nth });
      nth -= count;
    }
  };
  useEffect(() => {
    if (count && current === undefined) goTo(count - 1);
  }, [data]);

  const clear = () => {
    endJump(id);
    CSS.highlights?.delete("found");
  };
  useEffect(() => clear, []);
  return (
    <FindBar
      label="Find in chat"
      field={field}
      query={query}
      count={count}
      current={Math.min(current ?? Infinity, (count ?? 0) - 1)}
      upwards
      onQuery={(wanted) => {
        clear();
        setQuery(wanted.slice(0, 500));
        setCurrent(undefined);
      }}
      onStep={(step) => count && goTo(((current ?? 0) + step + count) % count)}
      onClose={onClose}
    />
  );
}
