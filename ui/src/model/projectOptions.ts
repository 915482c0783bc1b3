import type { Config } from "../api/types";
import { useQuery } from "../api/useQuery";
import { useSettingsRevision } from "./settings";

function useSection<Key extends keyof Config>(key: Key, project_id: string) {
  const { data } = useQuery("config.get", { key, project_id }, useSettingsRevision());
  return data?.value as Config[Key] | undefined;
}

export const useProjectOptions = (projectId: string) => useSection("project", projectId);
export const useWorktreeOptions = (projectId: string) => useSection("worktree", projectId);
