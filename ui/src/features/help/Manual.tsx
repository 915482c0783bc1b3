import { useLayoutEffect, useRef, useState } from "react";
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

const anchorOf = (heading: Element) =>
  heading.textContent
    ?.replace(/[^\p{L}\p{N}_ -]/gu, "")
    .toLowerCase()
    .replaceAll(" ", "-");

export function Manual({ close }: { close: Close }) {
  const [place, setPlace] = useState({ file: "first-task.md", anchor: "" });
  const { file } = place;
  const article = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const headings = article.current?.querySelectorAll("h1, h2, h3, h4") ?? [];
    [...headings].find((each) => anchorOf(each) === place.anchor)?.scrollIntoView();
  }, [place]);
  const opener = (href: string) => {
    const [path, anchor = ""] = href.split("#");
    const target = PAGES.find((page) => page.file === (path || file));
    return target && (() => setPlace({ file: target.file, anchor }));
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
              onClick={() => setPlace({ file: page.file, anchor: "" })}
            >
              {page.title}
            </button>
          ))}
        </nav>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by key */}
        <article key={file} ref={article} tabIndex={0} data-autofocus>
          <LocalLinks value={opener}>
            <Markdown wrapped text={PAGES.find((page) => page.file === file)?.text ?? ""} />
          </LocalLinks>
        </article>
      </div>
    </Dialog>
  );
}
