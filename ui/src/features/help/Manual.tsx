import { useState } from "react";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { moveFocus } from "../../kit/keys";
import { LocalLinks, Markdown } from "../code/Markdown";
import "./help.css";

const FILES = import.meta.glob<string>("../../../../docs/*.md", {
  query: "?raw",
  import: "default",
  eager: true,
});

const PAGES = Object.entries(FILES)
  .map(([path, text]) => ({
    file: path.split("/").at(-1) ?? "",
    title: /^# (.*)/.exec(text)?.[1] ?? path,
    text: text.replace(/^!\[.*\n/gm, ""), // The pictures are not in the build.
  }))
  .sort((a, b) => a.title.localeCompare(b.title));

export function Manual({ close }: { close: Close }) {
  const [file, setFile] = useState("first-task.md");
  const opener = (href: string) => {
    const target = PAGES.find((page) => page.file === href.split("#")[0]);
    return target && (() => setFile(target.file));
  };
  return (
    <Dialog title="Manual" onClose={close}>
      <div className="manual">
        <nav
          aria-label="Pages"
          onKeyDown={(event) => moveFocus(event, "button", "ArrowUp", "ArrowDown")}
        >
          {PAGES.map((page) => (
            <button
              key={page.file}
              type="button"
              className="menu-item row"
              data-selected={page.file === file}
              onClick={() => setFile(page.file)}
            >
              {page.title}
            </button>
          ))}
        </nav>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by key */}
        <article key={file} tabIndex={0} data-autofocus>
          <LocalLinks value={opener}>
            <Markdown wrapped text={PAGES.find((page) => page.file === file)?.text ?? ""} />
          </LocalLinks>
        </article>
      </div>
    </Dialog>
  );
}
