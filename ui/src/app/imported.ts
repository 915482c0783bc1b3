import { getSaved, save } from "../api/saved";
import { plural } from "../kit/format";
import { showToast } from "../kit/toasts";

/** Says once what the first run brought in from the Electron app. */
export function reportImport() {
  const imported = getSaved("imported");
  if (!imported?.sessions && !imported?.problems.length) return;
  const message = `Imported ${plural(imported.sessions, "chat")} from the Electron AutoSteer.`;
  showToast({ message, hint: imported.problems.join("\n"), done: imported.problems.length === 0 });
  save("imported", { ...imported, sessions: 0, problems: [] });
}
