import { RotateCw } from "lucide-react";
import { useEffect } from "react";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { attempt } from "../../kit/toasts";
import { runChecks, useChecks } from "./checks";

/** The checks without which no chat can work. */
const NEEDED = ["git", "claude", "login"];

export function CheckAgain() {
  const running = useChecks((state) => state.running);
  return (
    <Button icon={RotateCw} disabled={running} onClick={() => attempt(runChecks())}>
      {running ? "Checking…" : "Check again"}
    </Button>
  );
}

/** The first thing to fix before a chat, or else `anyAgent`, can work, if there is one. */
export function SetupProblems({ anyAgent }: { anyAgent?: boolean }) {
  const failed = useChecks(({ checks }) =>
    checks?.find(({ id, ok, needed }) => !ok && NEEDED.includes(id) && (needed || !anyAgent)),
  );
  useEffect(() => {
    // Checking starts programs, so a setup that passed is not checked again unasked.
    const { checks } = useChecks.getState();
    if (!checks || checks.some((check) => !check.ok && NEEDED.includes(check.id)))
      attempt(runChecks());
  }, []);
  return (
    <Callout warning problem={failed && { message: failed.detail, hint: failed.fix }}>
      <CheckAgain />
    </Callout>
  );
}
