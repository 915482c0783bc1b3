import { Copy } from "lucide-react";
import { useState } from "react";
import { writeClipboard } from "../../api/bridge";
import { useKept } from "../../api/kept";
import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { scrollsByKey } from "../../kit/scrolling";
import { attempt } from "../../kit/toasts";

export function BugReport({ close }: { close: Close }) {
  const [story, setStory] = useKept("bug-report", "");
  const [copied, setCopied] = useState(false);
  const status = useQuery("server.status", {});
  const { data: checks, problem } = useQuery("doctor.run", {});
  const facts = [
    `AutoSteer ${status.data?.version ?? ""}`,
    navigator.userAgent,
    ...(checks ?? []).map(
      ({ ok, title, detail }) => `${ok ? "ok" : "PROBLEM"} ${title}: ${detail}`,
    ),
  ].join("\n");
  const copy = () =>
    writeClipboard(`${story}\n\n\`\`\`\n${facts}\n\`\`\`\n`).then(() => setCopied(true));
  const footer = (
    <>
      <span className="muted small">Nothing is sent. Paste it where you report bugs.</span>
      <Button
        className="push"
        tone="primary"
        icon={Copy}
        disabled={!checks}
        onClick={() => attempt(copy())}
      >
        {copied ? "Copied" : "Copy report"}
      </Button>
    </>
  );
  return (
    <Dialog title="Report a bug" onClose={close} footer={footer}>
      <textarea
        className="input"
        rows={5}
        data-autofocus
        aria-label="What happened"
        placeholder="What did you do, what did you expect, and what happened?"
        value={story}
        onChange={({ target }) => setStory(target.value)}
      />
      <pre ref={scrollsByKey} className="output">
        {checks ? facts : "Checking the setup…"}
      </pre>
      <Callout problem={problem} />
    </Dialog>
  );
}
