import { CircleX, TriangleAlert, X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { Problem } from "../api/failure";
import { Button, IconButton } from "./Button";
import { attempt, dismissToast, undoToast, useToasts } from "./toasts";

interface CalloutProps {
  problem: Problem | null | undefined;
  warning?: boolean;
  /** Buttons for the next step. */
  children?: ReactNode;
}

/** Messages put commands between backticks. */
export function WithCode({ text }: { text: string }) {
  return text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part));
}

export function Callout({ problem, warning, children }: CalloutProps) {
  const box = useRef<HTMLDivElement>(null);
  const error = !warning && problem?.message;
  // Below the fields of a tall dialog, a refusal would look like a button that does nothing.
  useEffect(() => {
    if (error && box.current?.closest(".dialog-body"))
      box.current.scrollIntoView({ block: "nearest" });
  }, [error]);
  if (!problem) return null;
  return (
    <div ref={box} className={warning ? "callout warning" : "callout"} role="alert">
      {warning ? <TriangleAlert /> : <CircleX />}
      <div className="stack verbatim">
        <p>
          <WithCode text={problem.message} />
        </p>
        {problem.hint && (
          <p className="muted">
            <WithCode text={problem.hint} />
          </p>
        )}
        {children && <div className="row wrap">{children}</div>}
      </div>
    </div>
  );
}

export function Toasts() {
  const toasts = useToasts((state) => state.toasts);
  return (
    <div className="toasts stack" aria-live="polite">
      {toasts.map((toast) => (
        <div className="toast" key={toast.message}>
          {toast.undo || toast.done ? (
            <p className="row">
              <span>{toast.message}</span>
              {toast.undo && (
                <Button className="push" onClick={() => attempt(undoToast(toast))}>
                  Undo
                </Button>
              )}
            </p>
          ) : (
            <Callout problem={toast} />
          )}
          <IconButton icon={X} label="Dismiss" onClick={() => dismissToast(toast)} />
        </div>
      ))}
    </div>
  );
}
