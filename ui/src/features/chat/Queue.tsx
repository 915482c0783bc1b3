import { useMemo } from "react";
import type { PromptItem, SessionInfo } from "../../api/types";
import { scrollsByKey } from "../../kit/scrolling";
import { ChatContext } from "./context";
import { Prompt } from "./Prompt";

/** The messages that the agent has not taken yet, kept in view above the composer. */
export function Queue({
  session: { id, path },
  prompts,
}: {
  session: SessionInfo;
  prompts: PromptItem[];
}) {
  const context = useMemo(() => ({ id, path }), [id, path]);
  if (prompts.length === 0) return null;
  return (
    <ChatContext value={context}>
      <section ref={scrollsByKey} className="queue stack" aria-label="Queued messages">
        {prompts.map((prompt) => (
          <Prompt key={prompt.id} item={prompt} />
        ))}
      </section>
    </ChatContext>
  );
}
