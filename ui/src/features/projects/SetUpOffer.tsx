import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { attempt } from "../../kit/toasts";
import { editSetUp, isEmpty } from "./setUp";

export function SetUpOffer({ projectId }: { projectId: string }) {
  const { data } = useQuery("project.propose", { project_id: projectId });
  if (!data || isEmpty(data.proposed) || !isEmpty(data.current)) return null;
  return (
    <div className="callout calm row">
      <span>New worktrees of this project have no set-up yet.</span>
      <Button className="push" onClick={() => attempt(editSetUp(projectId))}>
        See the proposal…
      </Button>
    </div>
  );
}
