import type { Element, Root } from "hast";
import {
  type ComponentType,
  createContext,
  Fragment,
  memo,
  type ReactNode,
  useContext,
  useMemo,
} from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkBreaks from "remark-breaks";
import remarkGfm from "remark-gfm";
import { isWebLink, openLink } from "../../api/bridge";
import { CopyButton } from "../../kit/Button";
import { scrollsByKey } from "../../kit/scrolling";
import { attempt } from "../../kit/toasts";
import { citationOfLink, findCitations } from "../../model/citations";
import { PathLink, PathLinks } from "../../model/PathLinks";
import { Tokens, useTokenize } from "./highlight";
import "./markdown.css";

/** Parsing more than this would stall the window, so it is shown as plain text. */
const MAX_CHARACTERS = 100_000;

/** What a link that is no web address does, if anything. */
export const LocalLinks = createContext<(href: string) => (() => void) | undefined>(
  () => undefined,
);

function Link({ href = "", children }: { href?: string; children: ReactNode }) {
  const open = useContext(LocalLinks)(href);
  if (open)
    return (
      <button type="button" className="accent" onClick={open}>
        {children}
      </button>
    );
  if (!isWebLink(href)) {
    const cited = citationOfLink(href);
    return (
      <span title={href}>{cited ? <PathLink {...cited}>{children}</PathLink> : children}</span>
    );
  }
  return (
    <a
      href={href}
      title={href}
      rel="noreferrer"
      draggable={false}
      onAuxClick={(event) => event.preventDefault()}
      onClick={(event) => {
        event.preventDefault();
        attempt(openLink(href));
      }}
    >
      {children}
    </a>
  );
}

/** Shows an image of the worktree. Its children stand in for one that it cannot show. */
export const LocalImages = createContext<
  ComponentType<{ path: string; alt: string; children: ReactNode }> | undefined
>(undefined);

function Image({ src = "", alt = "" }: { src?: string; alt?: string }) {
  const Local = useContext(LocalImages);
  const path = citationOfLink(src)?.path;
  const link = <Link href={src}>[image: {alt || src}]</Link>;
  return Local && path ? (
    <Local path={path} alt={alt}>
      {link}
    </Local>
  ) : (
    link
  );
}

/** Puts each text that may name a file into a `cite`, which Markdown itself never makes. */
function markCitations(parent: Root | Element) {
  parent.children.forEach((node, index) => {
    if (node.type === "element" && node.tagName !== "a" && node.tagName !== "pre")
      markCitations(node);
    else if (node.type === "text" && findCitations(node.value).length)
      parent.children[index] = {
        type: "element",
        tagName: "cite",
        properties: {},
        children: [node],
      };
  });
}

function CodeBlock({ node }: { node?: Element }) {
  const code = node?.children[0] as Element;
  const [content] = code.children;
  const text = content?.type === "text" ? content.value.replace(/\n$/, "") : "";
  const language = String(code.properties.className ?? "").replace("language-", "");
  const tokenize = useTokenize();
  const lines = useMemo(() => tokenize(language, text.split("\n")), [tokenize, language, text]);
  return (
    <div className="code-block">
      <pre ref={scrollsByKey}>
        {lines?.map((tokens, index) => (
          <Fragment key={index}>
            <Tokens tokens={tokens} text="" />
            {"\n"}
          </Fragment>
        )) ?? <PathLinks text={text} />}
      </pre>
      <CopyButton label="Copy code" text={text} />
    </div>
  );
}

// Raw HTML stays text, and an image from elsewhere becomes a link: loading it would tell its host what we read.
const COMPONENTS: Components = {
  a: ({ href, children }) => <Link href={href}>{children}</Link>,
  cite: ({ children }) => <PathLinks text={String(children)} />,
  img: ({ src, alt }) => <Image src={src} alt={alt} />,
  pre: CodeBlock,
  table: ({ children }) => <table ref={scrollsByKey}>{children}</table>,
};

interface Props {
  text: string;
  /** Its lines were broken to fit a file, so a single break means nothing. */
  wrapped?: boolean;
}

const Parsed = memo(({ text, wrapped }: Props) => (
  <ReactMarkdown
    remarkPlugins={[[remarkGfm, { singleTilde: false }], ...(wrapped ? [] : [remarkBreaks])]}
    rehypePlugins={[() => markCitations]}
    // `Link` decides what an address may do. The default would drop `app.py:14`.
    urlTransform={(address) => address}
    components={COMPONENTS}
  >
    {text}
  </ReactMarkdown>
));

export function Markdown({ text, wrapped }: Props) {
  return (
    <div className="markdown">
      {text.length > MAX_CHARACTERS ? (
        <p className="verbatim">{text}</p>
      ) : (
        <Parsed text={text} wrapped={wrapped} />
      )}
    </div>
  );
}
