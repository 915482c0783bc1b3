import { ChevronDown, ChevronRight, Pencil, Square, SquareCheck, Undo2 } from "lucide-react";
import type { MouseEvent } from "react";
import { writeClipboard } from "../../api/bridge";
import { IconButton } from "../../kit/Button";
import type { Point } from "../../kit/ContextMenu";
import { FilePath } from "../../kit/FilePath";
import { MenuGroup, MenuItem } from "../../kit/Menu";
import { attempt } from "../../kit/toasts";
import { FileFacts } from "./FileList";
import type { Sheet } from "./sheets";
import { canEdit } from "./useKeys";
import { type Reader, WHOLE_FILE } from "./useReader";

const WHY_FOLDED = { lock: "lock file", generated: "generated", minified: "minified" };

interface FileProps {
  reader: Reader;
  sheet: Sheet;
}

export type OnMenu = (path: string, at: Point) => void;

export const menuOpener = (path: string, onMenu: OnMenu) => (event: MouseEvent) => {
  event.preventDefault();
  onMenu(path, { left: event.clientX, top: event.clientY });
};

/** The items of a file's context menu. */
export function FileItems({ reader, sheet }: FileProps) {
  const { path, file, folded, viewed } = sheet;
  const { discard } = reader;
  return (
    <>
      <MenuGroup>
        {file.status !== "deleted" && (
          <MenuItem onSelect={() => reader.open(sheet, false)}>Open file</MenuItem>
        )}
        {canEdit(sheet) && <MenuItem onSelect={() => reader.open(sheet, true)}>Edit</MenuItem>}
        <MenuItem onSelect={() => attempt(writeClipboard(path))}>Copy path</MenuItem>
      </MenuGroup>
      <MenuGroup>
        <MenuItem onSelect={() => reader.toggleViewed(sheet)}>
          {viewed ? "Mark as not viewed" : "Mark as viewed"}
        </MenuItem>
        <MenuItem onSelect={() => reader.fold(sheet, !folded)}>
          {folded ? "Unfold" : "Fold"}
        </MenuItem>
        {file.status !== "added" && canEdit(sheet) && (
          <MenuItem onSelect={() => reader.reveal(sheet, WHOLE_FILE)}>Show all lines</MenuItem>
        )}
      </MenuGroup>
      {discard && (
        <MenuGroup>
          <MenuItem onSelect={() => discard(sheet, null)}>Discard file</MenuItem>
        </MenuGroup>
      )}
    </>
  );
}

export function FileHeader(props: FileProps & { isOutdated: boolean; onMenu: OnMenu }) {
  const { reader, sheet, isOutdated, onMenu } = props;
  const { path, file, folded, viewed, generated } = sheet;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the menu key opens the same menu
    <header className="row" onContextMenu={menuOpener(path, onMenu)}>
      <button
        type="button"
        className="row file-name"
        aria-label={`${folded ? "Unfold" : "Fold"} ${path}`}
        aria-expanded={!folded}
        onClick={() => reader.fold(sheet, !folded)}
      >
        {folded ? <ChevronRight className="muted" /> : <ChevronDown className="muted" />}
        <FilePath path={path} />
      </button>
      <FileFacts file={file} />
      {generated && <span className="muted small nowrap">{WHY_FOLDED[generated]}</span>}
      {isOutdated && (
        <span className="amber small truncate" title="It is shown as it was until you finish.">
          Changed since you began
        </span>
      )}
      <span className="push" />
      {reader.discard && (
        <IconButton
          icon={Undo2}
          label="Discard file"
          onClick={() => reader.discard?.(sheet, null)}
        />
      )}
      {canEdit(sheet) && (
        <button
          type="button"
          className="row file-action"
          title="Edit (E)"
          aria-label={`Edit ${path}`}
          onClick={() => reader.open(sheet, true)}
        >
          <Pencil /> <span>Edit</span>
        </button>
      )}
      <button
        type="button"
        className="row file-action"
        title="Viewed (V)"
        aria-label={`Viewed ${path}`}
        aria-pressed={viewed}
        onClick={() => reader.toggleViewed(sheet)}
      >
        {viewed ? <SquareCheck /> : <Square />} <span>Viewed</span>
      </button>
    </header>
  );
}
