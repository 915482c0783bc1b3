import { X } from "lucide-react";
import { useEffect } from "react";
import { useLive } from "../../api";
import { IconButton } from "../../kit/Button";
import { Modal, ModalTitle } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { RequestCard } from "./RequestCard";

interface RequestDialogProps {
  sessionId: string;
  requestId: string;
  close: Close;
}

/** A request that is too long for its card in Needs you. It closes with the request. */
export function RequestDialog({ sessionId, requestId, close }: RequestDialogProps) {
  const session = useLive((live) => live.sessions[sessionId]);
  const request = session?.requests.find(({ id }) => id === requestId);
  useEffect(() => {
    if (!request) close();
  }, [request, close]);
  if (!session || !request) return null;
  return (
    <Modal onClose={close}>
      <header className="row">
        <ModalTitle className="truncate">
          {[session.branch, session.name].filter(Boolean).join(" · ")}
        </ModalTitle>
        <IconButton className="push" icon={X} label="Close" onClick={() => close()} />
      </header>
      <div className="dialog-body" tabIndex={-1} data-autofocus>
        <RequestCard session={session} request={request} isInDialog />
      </div>
    </Modal>
  );
}
