import { CircleCheck, Stethoscope, TriangleAlert } from "lucide-react";
import { WithCode } from "../../kit/Callout";
import { Dialog } from "../../kit/Dialog";
import { type Close, showDialog } from "../../kit/dialogs";
import { Loading } from "../../kit/indicators";
import type { Action } from "../../model/action";
import { useOffer } from "../../model/offer";
import { concerns, runChecks, useChecks } from "./checks";
import { CheckAgain } from "./SetupProblems";
import "./setup.css";

function SetupDialog({ close }: { close: Close }) {
  const { checks, running } = useChecks();
  const { offer } = useOffer();
  const shown = checks?.filter((check) => concerns(check, offer));
  return (
    <Dialog title="Setup" onClose={close} footer={<CheckAgain />}>
      {!checks && running && <Loading />}
      {shown?.map(({ title: name, ok, detail, fix }) => (
        <div key={`${name} ${detail}`} className="check">
          {ok ? (
            <CircleCheck className="green" role="img" aria-label="Fine" />
          ) : (
            <TriangleAlert className="amber" role="img" aria-label="Problem" />
          )}
          <h3>{name}</h3>
          <div>
            <p className={ok ? "muted" : undefined}>
              <WithCode text={detail} />
            </p>
            {!ok && (
              <p className="muted">
                <WithCode text={fix} />
              </p>
            )}
          </div>
        </div>
      ))}
    </Dialog>
  );
}

export const checkSetup: Action = {
  id: "check-setup",
  title: "Check setup",
  icon: Stethoscope,
  on: () => () =>
    Promise.all([runChecks(), showDialog("setup", (close) => <SetupDialog close={close} />)]),
};
