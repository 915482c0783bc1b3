import type { IBuffer, IBufferCellPosition, ILink, ILinkProvider, Terminal } from "@xterm/xterm";
import { useLive } from "../../api";
import { findCitations } from "../../model/citations";
import { keyOf, lookUp, useCitedFiles } from "../../model/citedFiles";
import { openFile } from "../../model/openFile";

/** How far a wrapped line is followed, up and down. */
const MOST_ROWS = 10;

/** The whole line that a row is part of, and the cell of each of its UTF-16 units. */
function lineAround(buffer: IBuffer, row: number) {
  let y = row;
  while (row - y < MOST_ROWS && buffer.getLine(y)?.isWrapped) y--;
  const cells: IBufferCellPosition[] = [];
  let text = "";
  do {
    const line = buffer.getLine(y++);
    for (let x = 0; line && x < line.length; x++) {
      const cell = line.getCell(x);
      if (cell?.getWidth()) text += cell.getChars() || " ";
      while (cells.length < text.length) cells.push({ x: x + 1, y });
    }
  } while (y - row <= MOST_ROWS && buffer.getLine(y)?.isWrapped);
  return { text, cells };
}

interface Hints {
  hover(event: MouseEvent, target: string): void;
  leave(): void;
}

/** Like web addresses, cited files open with Ctrl or Command and a click. */
export function pathLinks(
  terminal: Terminal,
  sessionId: () => string,
  hints: Hints,
): ILinkProvider {
  async function linksIn(row: number): Promise<ILink[]> {
    const session = useLive.getState().sessions[sessionId()];
    if (!session) return [];
    const base = { worktreeId: session.worktree_id, folder: session.folder };
    const { text, cells } = lineAround(terminal.buffer.active, row);
    const citations = findCitations(text);
    await lookUp(
      base,
      citations.map(({ path }) => path),
    );
    return citations.flatMap(({ path, line, column, ...span }): ILink[] => {
      const file = useCitedFiles.getState()[keyOf(base, path)];
      const [start, end] = [cells[span.start], cells[span.end - 1]];
      if (!file || !start || !end) return [];
      const activate = ({ ctrlKey, metaKey }: MouseEvent) => {
        if (ctrlKey || metaKey) openFile(base.worktreeId, file, { line, column });
      };
      return [
        {
          range: { start, end },
          text: line ? `${file}:${line}` : file,
          activate,
          hover: hints.hover,
          leave: hints.leave,
        },
      ];
    });
  }
  return { provideLinks: (y, give) => void linksIn(y - 1).then(give) };
}
