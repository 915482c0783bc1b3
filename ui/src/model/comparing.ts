import { keep, useKept } from "../api/kept";
import { showPage } from "./pages";

/** The id of the task whose attempts the board shows side by side. */
export const useCompared = () => useKept("comparedTask", "");

export function compareAttempts(taskId: string) {
  keep("comparedTask", taskId);
  showPage("overview");
}
