import { Play } from "lucide-react";
import { call } from "../../api";
import type { Item, SessionInfo } from "../../api/types";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { useSubmit } from "../../kit/hooks";
import { ActionButton } from "../../model/action";
import { ContinueButton } from "../sessions/continuing";
import { checkSetup } from "../setup/actions";

/** The next step after a turn that failed. */
export function Recovery({ session, items }: { session: SessionInfo; items: Item[] }) {
  const { pending, problem, submit } = useSubmit();
  const { id, error, state } = session;
  // A failed set-up has its own notice, with the retry, above the chat.
  if (state !== "error" || error?.code === "set_up") return null;

  const turn = items.slice(
    Math.max(
      0,
      items.findLastIndex((item) => item.kind === "prompt"),
    ),
  );
  const reported = turn.some((item) => item.kind === "notice" && item.level !== "info");
  const unsent = turn[0]?.kind === "prompt" && turn[0].status === "unsent";
  return (
    <div className="stack">
      <Callout problem={problem ?? (reported ? null : error)} />
      <div className="row wrap">
        {!unsent && (
          <Button
            icon={Play}
            title="Sends “Continue.”"
            disabled={pending}
            onClick={() => submit(() => call("session.send", { id, text: "Continue." }))}
          >
            Continue
          </Button>
        )}
        <ContinueButton session={session} />
        <ActionButton action={checkSetup} />
      </div>
    </div>
  );
}
