import { ArrowUp } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { ActionButton, run } from "../actions/action";
import { getSaved, save, useSaved } from "../api/saved";
import { Button } from "../kit/Button";
import { Callout } from "../kit/Callout";
import { useSubmit } from "../kit/hooks";
import { stopAgent } from "../sessions/actions";
import { Editor } from "./Editor";

interface ComposerProps {
  draftId: string;
  working: boolean;
  onSend: (text: string) => Promise<unknown>;
  /** Pickers for the bottom row. */
  children: ReactNode;
}

export function Composer({ draftId, working, onSend, children }: ComposerProps) {
  const key = `draft:${draftId}` as const;
  const draft = useSaved(key) ?? "";
  const { pending, problem, submit } = useSubmit();

  /** The draft is cleared only once the server has it, and what was typed since then stays. */
  const send = async () => {
    const text = getSaved(key) ?? "";
    if (!text.trim()) return;
    await onSend(text);
    const now = getSaved(key) ?? "";
    if (now.startsWith(text)) save(key, now.slice(text.length));
  };
  const stopOnEscape = ({ key, target, currentTarget, nativeEvent }: KeyboardEvent) => {
    // Keys in an open picker bubble here too, through its portal.
    if (key === "Escape" && !nativeEvent.isComposing && currentTarget.contains(target as Node))
      run(stopAgent);
  };

  return (
    <div className="composer-area stack">
      <Callout problem={problem} />
      <section className="composer" aria-label="Composer" onKeyDown={stopOnEscape}>
        <Editor
          label="Message"
          placeholder={
            working ? "Steer the agent while it works" : "Ask Claude to do something here"
          }
          value={draft}
          onChange={(text) => save(key, text)}
          onSubmit={() => submit(send)}
        />
        <div className="row">
          {children}
          <span className="push" />
          {working && (
            <ActionButton action={stopAgent}>
              Stop <kbd aria-hidden>Esc</kbd>
            </ActionButton>
          )}
          {(!working || draft) && (
            <Button
              tone="primary"
              icon={ArrowUp}
              disabled={pending || !draft.trim()}
              onClick={() => submit(send)}
            >
              Send
            </Button>
          )}
        </div>
      </section>
    </div>
  );
}
