import { call } from "../api";
import { getSaved, save } from "../api/saved";
import type { ProjectSetUp } from "../api/types";
import { showDialog } from "../kit/dialogs";

export const isEmpty = (values: ProjectSetUp["current"]) =>
  Object.values(values).every((value) => value.length === 0);

async function show(projectId: string, found: ProjectSetUp) {
  const { SetUpDialog } = await import("./SetUpDialog");
  await showDialog("set-up", (close) => (
    <SetUpDialog projectId={projectId} found={found} close={close} />
  ));
}

export async function editSetUp(project_id: string) {
  await show(project_id, await call("project.propose", { project_id }));
}

/** Once for each project, and only if its files suggest something. */
export async function proposeSetUp(project_id: string) {
  if (getSaved(`proposed:${project_id}`)) return;
  save(`proposed:${project_id}`, true);
  const found = await call("project.propose", { project_id });
  if (isEmpty(found.current) && !isEmpty(found.proposed)) await show(project_id, found);
}
