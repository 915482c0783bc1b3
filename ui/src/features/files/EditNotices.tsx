import { writeClipboard } from "../../api/bridge";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { attempt, showToast } from "../../kit/toasts";
import type { Edit } from "./useEdit";

export const CONFLICT_MARKER = "<<<<<<< your edit\n";

/** What stands between an unsaved edit and its file, and the ways on. */
export function EditNotices({ edit }: { edit: Edit }) {
  const { file, unreadable, draft, failure, isOutdated, pending } = edit;
  if (!draft) return null;
  const copy = () =>
    writeClipboard(draft.text).then(() => showToast({ message: "Copied your text", done: true }));
  const others = (
    <>
      <Button onClick={() => attempt(copy())}>Copy my text</Button>
      <Button onClick={edit.discard}>Discard my edit</Button>
    </>
  );
  const kept = "Your text is kept here, and is not saved.";
  const isDeleted = unreadable?.code === "not_found";
  const isBlocked = isOutdated || !!unreadable;
  return (
    <>
      {isDeleted ? (
        <Callout
          warning
          problem={{
            message: "This file has been deleted since you began to edit it.",
            hint: kept,
          }}
        >
          <Button disabled={pending} onClick={() => edit.save(true)}>
            Save it again
          </Button>
          {others}
        </Callout>
      ) : unreadable ? (
        <Callout warning problem={{ message: unreadable.message, hint: kept }}>
          {others}
        </Callout>
      ) : isOutdated ? (
        <Callout
          warning
          problem={{ message: "This file has changed since you began to edit it.", hint: kept }}
        >
          {file?.kind === "text" && (
            <Button disabled={pending} onClick={edit.combine}>
              Bring in its changes
            </Button>
          )}
          {others}
        </Callout>
      ) : (
        draft.text.includes(CONFLICT_MARKER) && (
          <Callout
            warning
            problem={{
              message: "You changed some of the same lines.",
              hint: "Both versions are in the text, between `<<<<<<<` and `>>>>>>>`. Keep what you want, then save.",
            }}
          />
        )
      )}
      {!(isBlocked && failure?.code === "stale") && <Callout problem={failure} />}
    </>
  );
}
