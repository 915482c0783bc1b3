import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Markdown } from "./Markdown";

const render = (text) => renderToStaticMarkup(<Markdown text={text} />);

test("HTML in a reply stays text", () => {
  expect(render("<b>bold</b>")).toContain("&lt;b&gt;bold&lt;/b&gt;");
});

test("an image becomes a link and is never loaded", () => {
  const html = render("![chart](https://example.com/chart.png)");
  expect(html).not.toContain("<img");
  expect(html).toContain("[image: chart]");
});

test.each(["javascript:void(0)", "file:///notes.txt", "/api/server.stop"])(
  "%s is no link",
  (url) => {
    expect(render(`[go](${url})`)).not.toContain("<a");
  },
);

test("a code block that is still streaming is shown", () => {
  expect(render("```py\nprint(1")).toContain("<pre>print(1</pre>");
});
