import { call } from "../../api";
import { getSaved, save } from "../../api/saved";
import type { ProjectSetUp } from "../../api/types";
import { isDialogOpen, showLoadedDialog } from "../../kit/dialogs";

export const isEmpty = (values: ProjectSetUp["current"]) =>
  Object.values(values).every((value) => !value || value.length === 0);

async function show(projectId: string, found: ProjectSetUp, isProposal: boolean) {
  save(`proposed:${projectId}`, true);
  await showLoadedDialog("set-up", import("./SetUpDialog"), ({ SetUpDialog }, close) => (
    <SetUpDialog projectId={projectId} found={found} isProposal={isProposal} close={close} />
  ));
}

export async function editSetUp(project_id: string) {
  const found = await call("project.propose", { project_id });
  await show(project_id, found, isEmpty(found.current) && !isEmpty(found.proposed));
}

/** Once for each project, and only if its files suggest something that is not set yet. */
export async function proposeSetUp(project_id: string) {
  if (getSaved(`proposed:${project_id}`)) return;
  const found = await call("project.propose", { project_id });
  const isNew = !isEmpty(found.proposed) && !getSaved(`proposed:${project_id}`);
  // Whoever has gone on to something else meanwhile gets the offer in New task.
  if (isNew && !isDialogOpen()) await show(project_id, found, true);
}
