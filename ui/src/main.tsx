import "./kit/kit.css";
// Their views load later, but what an earlier page left unsent must not wait for that.
import "./features/changes/storingComments";
import "./features/files/drafts";
import { Unplug } from "lucide-react";
import { createRoot } from "react-dom/client";
import { isNativeWindow } from "./api/bridge";
import { renewToken, useConnection } from "./api/connection";
import { toProblem } from "./api/failure";
import { followServer } from "./api/live";
import { forwardLogs } from "./api/logging";
import { inheritOutboxes, sendOutboxes, watchOutboxes } from "./api/outbox";
import { loadSaved } from "./api/saved";
import { App, Locked } from "./app/App";
import { ACTIONS } from "./app/actions";
import { listenToWindow } from "./app/closing";
import { reportImport } from "./app/imported";
import { listenForShortcuts } from "./app/shortcuts";
import { trimStyleCache } from "./app/styleCache";
import { proposeSetUp } from "./features/projects/setUp";
import { showProject, showWorktree } from "./features/projects/showProject";
import { forgetRepliesToClosedRequests } from "./features/requests/replies";
import { followFonts, loadFonts } from "./features/settings/fonts";
import { followTheme } from "./features/settings/theme";
import { Boundary } from "./kit/Boundary";
import { Button } from "./kit/Button";
import { Empty } from "./kit/Empty";
import { keepSpinnersInStep } from "./kit/spinners";
import { attempt } from "./kit/toasts";
import { guardTyping } from "./kit/typing";
import { allActions, registerActions } from "./model/registry";
import { getSelection } from "./model/selection";

const isLocked = () => useConnection.getState().status === "locked";

function selectFromUrl() {
  const url = new URL(location.href);
  const [worktree, project] = ["worktree", "project"].map((name) => url.searchParams.get(name));
  if (worktree) showWorktree(worktree);
  else if (project && getSelection().project?.id !== project) showProject(project);
  else if (project) attempt(proposeSetUp(project));
  url.searchParams.delete("worktree");
  url.searchParams.delete("project");
  history.replaceState(null, "", url);
}

async function start() {
  await Promise.all([renewToken(), loadFonts()]);
  if (isLocked()) return <Locked />;
  forwardLogs();
  await inheritOutboxes();
  await Promise.all([loadSaved(), followServer()]);
  selectFromUrl();
  reportImport();
  forgetRepliesToClosedRequests();
  guardTyping();
  registerActions(ACTIONS);
  listenForShortcuts();
  listenToWindow(allActions());
  return <App />;
}

function failed(error: unknown) {
  if (isLocked()) return <Locked />;
  const { message, hint } = toProblem(error);
  return (
    <div className="app">
      <Empty
        icon={Unplug}
        title="AutoSteer could not start"
        actions={
          <Button large onClick={() => location.reload()}>
            Try again
          </Button>
        }
      >
        {message} {hint}
      </Empty>
    </div>
  );
}

followTheme();
followFonts();
keepSpinnersInStep();
trimStyleCache();
watchOutboxes();
// Opening a new link in this tab changes only the fragment, which loads nothing by itself. The link
// works once, so a page that is about to go must not be half way through using it.
addEventListener("hashchange", async ({ newURL }) => {
  if (!newURL.includes("#link=")) return;
  await renewToken().then(sendOutboxes, () => {});
  location.reload();
});
// A web view would leave the app to show a file that is dropped on it.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(
    type,
    (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
  );
}
// WebKitGTK waits for a menu that the window never shows, and loses the next click. With Shift, it
// still opens the menu that `--debug` adds.
addEventListener(
  "contextmenu",
  (event) => isNativeWindow() && !event.shiftKey && event.preventDefault(),
);
const root = createRoot(document.getElementById("root") as HTMLElement);
start()
  .catch(failed)
  .then((page) => root.render(<Boundary>{page}</Boundary>));
