import { Columns2, Keyboard, Pilcrow, Rows2, Search } from "lucide-react";
import {
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
  useEffect,
  useImperativeHandle,
  useRef,
  useState,
} from "react";
import { save, useSaved } from "../../api/saved";
import type { ListedChange, ReviewComment } from "../../api/types";
import { IconButton } from "../../kit/Button";
import { isMenuKey, MenuAt, type Point } from "../../kit/ContextMenu";
import { FindBar } from "../../kit/FindBar";
import { Menu } from "../../kit/Menu";
import { showToast } from "../../kit/toasts";
import { useFindAction } from "../../model/find";
import { isOn, locate } from "./comments";
import type { FileChange } from "./comparison";
import { DiffList } from "./DiffList";
import { FileItems } from "./FileHeader";
import { FileTree } from "./FileTree";
import { useFind } from "./useFind";
import { KEYS, toggleWhitespace, useKeys } from "./useKeys";
import { type ReaderProps, useReader } from "./useReader";

export interface ReadingHandle {
  onKeyDown(event: KeyboardEvent): void;
  showComment(comment: ReviewComment): void;
}

interface ReadingProps extends ReaderProps {
  /** The files as they are, where `files` are held as they were. */
  latest?: ListedChange[];
  /** They stand above the diff. */
  notices: ReactNode;
  handle: RefObject<ReadingHandle | null>;
  onFirstScreen: () => void;
}

function Tools({ onFind }: { onFind: () => void }) {
  const split = useSaved("splitDiff") ?? false;
  return (
    <div className="diff-tools row">
      <IconButton icon={Search} label="Find in changes" onClick={onFind} />
      <IconButton
        icon={Pilcrow}
        label="Ignore whitespace"
        aria-pressed={useSaved("ignoreWhitespace") ?? false}
        onClick={toggleWhitespace}
      />
      <IconButton
        icon={split ? Rows2 : Columns2}
        label={split ? "Unified view" : "Split view"}
        onClick={() => save("splitDiff", !split)}
      />
      <Menu trigger={<IconButton icon={Keyboard} label="Review keys" />}>
        {Object.entries(KEYS).map(([does, keys]) => (
          <p key={does} className="menu-item row">
            {does} <kbd className="push">{keys}</kbd>
          </p>
        ))}
      </Menu>
    </div>
  );
}

/** The tree and the diff of one comparison. */
export function Reading({ latest, notices, handle, onFirstScreen, ...props }: ReadingProps) {
  const reader = useReader(props);
  const { viewport, writing } = reader;
  const scroller = useRef<HTMLElement>(null);
  const focusDiff = () => scroller.current?.focus({ preventScroll: true });
  const [current, setCurrent] = useState<string>();
  const [menu, setMenu] = useState<{ path: string; at: Point }>();
  const onMenu = (path: string, at: Point) => setMenu({ path, at });
  const find = useFind(reader);
  useFindAction(scroller, find.bar.open);
  const onKey = useKeys(reader, find.bar.open);
  // What was typed is stored already, and is a comment from here on.
  useEffect(() => writing.finish, []);

  const [sought, seek] = useState<ReviewComment>();
  const soughtIn = sought && reader.sheets.find(({ file }) => isOn(sought, file));
  useEffect(() => {
    if (!sought || !soughtIn || reader.diffs.lacks(soughtIn.request)) return;
    const { diff, layout } = soughtIn;
    const at = (diff && layout && locate(sought, diff, layout.lines)?.at) ?? -1;
    if (at >= 0) reader.goToLines(soughtIn, at, at, at, true);
    seek(undefined);
  });

  useImperativeHandle(handle, () => ({
    onKeyDown(event) {
      const [target, sheet] = [event.target as HTMLElement, viewport.current];
      if (!isMenuKey(event) || !sheet || target.matches("textarea, input")) return onKey(event);
      event.preventDefault();
      const { left, top } = (target.querySelector(".selected") ?? target).getBoundingClientRect();
      onMenu(target.closest<HTMLElement>(".file-card")?.dataset.path ?? sheet.path, {
        left: left + 24,
        top: top + 24,
      });
    },
    showComment(comment) {
      const sheet = reader.sheets.find(({ file }) => isOn(comment, file));
      if (!sheet) return showToast({ message: `${comment.spot.path} is not in this comparison.` });
      reader.fold(sheet, false);
      reader.goToFile(sheet);
      seek(comment);
    },
  }));

  const written = viewport.sheet(writing.draft?.path);
  const stampNow = (file: FileChange) => latest?.find(({ path }) => path === file.path)?.stamp;
  const isOutdated = written?.diff && stampNow(written.file) !== written.diff.stamp;
  const menuSheet = viewport.sheet(menu?.path);
  return (
    <>
      <Tools onFind={find.bar.open} />
      <FileTree reader={reader} files={props.files} current={current} onMenu={onMenu} />
      <div className="diff-area fill">
        {notices}
        {find.bar.isOpen && (
          <FindBar
            label="Text to find in changes"
            {...find.props}
            onClose={() => {
              find.bar.close();
              focusDiff();
            }}
          />
        )}
        <DiffList
          {...{ reader, scroller, onMenu, onFirstScreen }}
          pattern={find.pattern}
          outdated={isOutdated ? written.path : undefined}
          onCurrent={setCurrent}
        />
      </div>
      {menu && menuSheet && (
        <MenuAt
          label={menu.path}
          at={menu.at}
          onClose={() => setMenu(undefined)}
          returnFocus={focusDiff}
        >
          <FileItems reader={reader} sheet={menuSheet} />
        </MenuAt>
      )}
    </>
  );
}
