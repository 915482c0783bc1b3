import { type ReactNode, useState } from "react";
import { useQuery } from "../../api/useQuery";
import { offerFocus } from "../../kit/focus";
import { NO_IMAGE } from "../../kit/format";
import { PathsIn, useFilesNamed } from "../../model/PathLinks";
import { LocalImages, Markdown } from "../code/Markdown";
import type { FileId } from "./places";

const isDrawing = (path: string) => /\.svg$/i.test(path);

export const hasPreview = (path: string) => isDrawing(path) || /\.(md|markdown)$/i.test(path);

/** As an image, a drawing runs no script and fetches nothing. */
const asImage = (svg: string) => `data:image/svg+xml,${encodeURIComponent(svg)}`;

function Embedded({ file, alt, children }: { file: FileId; alt: string; children: ReactNode }) {
  const { data } = useQuery("file.read", file);
  const source =
    data?.image ?? (data?.kind === "text" && isDrawing(file.path) && asImage(data.text));
  return source ? <img src={source} alt={alt} /> : children;
}

function LocalImage({ path, alt, children }: { path: string; alt: string; children: ReactNode }) {
  const { worktreeId, files } = useFilesNamed([path.replace(/^\/+/, "")]);
  if (!files[0]) return children;
  return (
    <Embedded file={{ worktree_id: worktreeId, path: files[0] }} alt={alt}>
      {children}
    </Embedded>
  );
}

function Sheet({ className, children }: { className: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by key
    <article className={className} tabIndex={0} data-autofocus ref={offerFocus}>
      {children}
    </article>
  );
}

export function Picture({ source, path }: { source: string; path: string }) {
  const [seen, setSeen] = useState<{ source: string; size?: string }>();
  const isBroken = seen?.source === source && !seen.size;
  return (
    <Sheet className="file-picture">
      {!isBroken && (
        <img
          src={source}
          alt={path}
          onLoad={({ currentTarget: { naturalWidth, naturalHeight } }) =>
            setSeen({ source, size: `${naturalWidth} × ${naturalHeight}` })
          }
          onError={() => setSeen({ source })}
        />
      )}
      <p className="muted small">{isBroken ? NO_IMAGE : seen?.size}</p>
    </Sheet>
  );
}

export function Preview({ file, text }: { file: FileId; text: string }) {
  if (isDrawing(file.path)) return <Picture source={asImage(text)} path={file.path} />;
  return (
    <Sheet className="file-prose">
      <PathsIn worktreeId={file.worktree_id} folder={file.path.split("/").slice(0, -1).join("/")}>
        <LocalImages value={LocalImage}>
          <Markdown wrapped text={text} />
        </LocalImages>
      </PathsIn>
    </Sheet>
  );
}
