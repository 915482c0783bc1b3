import { call } from "../api";
import { getSaved, save } from "../api/saved";
import type { ProjectSetUp } from "../api/types";
import { showDialog } from "../kit/dialogs";

const isEmpty = (values: ProjectSetUp["current"]) =>
  Object.values(values).every((value) => value.length === 0);

async function show(projectId: string, found: ProjectSetUp, isProposal: boolean) {
  const { SetUpDialog } = await import("./SetUpDialog");
  await showDialog("set-up", (close) => (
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
  save(`proposed:${project_id}`, true);
  const found = await call("project.propose", { project_id });
  if (!isEmpty(found.proposed)) await show(project_id, found, true);
}
