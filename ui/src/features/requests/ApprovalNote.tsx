import { ShieldAlert } from "lucide-react";
import { call } from "../../api";
import type { Request } from "../../api/types";
import { WithCode } from "../../kit/Callout";
import { Spinner } from "../../kit/indicators";
import { attempt } from "../../kit/toasts";

/** That auto-approval is judging a request, or why it left it to the user. */
export function ApprovalNote({ sessionId, request }: { sessionId: string; request: Request }) {
  if (request.judging) {
    return (
      <div className="row muted small" role="status">
        <Spinner /> Auto-approval pending
        <button
          type="button"
          className="push accent"
          onClick={() => attempt(call("approval.cancel", { id: sessionId }))}
        >
          Cancel
        </button>
      </div>
    );
  }
  if (!request.verdict) return null;
  return (
    <div className="row muted small" title="Why auto-approval left this to you">
      <ShieldAlert />
      <span className="verbatim">
        <WithCode text={request.verdict} />
      </span>
    </div>
  );
}
