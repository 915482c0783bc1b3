import { useMemo, useState } from "react";
import type { CommentedDiff } from "../../api/types";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { NO_IMAGE } from "../../kit/format";
import { Loading } from "../../kit/indicators";
import type { Sheet } from "./sheets";

function remarks({ diff, file }: Sheet): string {
  if (file.path.endsWith("/")) return "It is a repository of its own.";
  if (!diff) return "It has no changes any more.";
  const { old_path, old_mode, new_mode, binary, too_large, hunks, encoding } = diff;
  const isImage = diff.old_image || diff.new_image;
  const hasLines = hunks.length > 0;
  const said = [
    old_path && `Renamed from ${old_path}.`,
    old_mode && `Mode changed from ${old_mode} to ${new_mode}.`,
    binary && !isImage && !encoding && !too_large && "A binary file has no lines to show.",
    encoding && `It is not UTF-8, and is shown as ${encoding}.`,
    encoding && !hasLines && !too_large && "Its lines read the same.",
    too_large && "This diff is too large to show. Run git diff in the Terminal tab.",
    !hasLines && !too_large && diff.added + diff.deleted > 0 && "Only whitespace has changed.",
    hunks.some(({ text }) => `\n${text}`.includes("\n+<<<<<<< ")) && "It has conflict markers.",
  ].filter(Boolean);
  return said.join(" ") || (hasLines || isImage ? "" : "The file is empty.");
}

function Side({ address, alt }: { address: string; alt: string }) {
  const [broken, setBroken] = useState<string>();
  if (broken === address) return <p className="muted">{NO_IMAGE}</p>;
  return <img src={address} alt={alt} onError={() => setBroken(address)} />;
}

function Images({ diff }: { diff: CommentedDiff }) {
  const sides = Object.entries({ Before: diff.old_image, After: diff.new_image });
  return (
    <div className="images">
      {sides.map(
        ([name, address]) =>
          address && (
            <figure key={name}>
              <figcaption className="muted small">{name}</figcaption>
              <Side address={address} alt={`${diff.path} ${name.toLowerCase()}`} />
            </figure>
          ),
      )}
    </div>
  );
}

/** What a file has to show besides its lines. */
export function FileTop({ sheet, onRetry }: { sheet: Sheet; onRetry: () => void }) {
  const { fetched, diff, offsets } = sheet;
  const remark = useMemo(() => remarks(sheet), [sheet]);
  if (!fetched)
    return (
      <div className="unread" style={{ height: offsets[1] }}>
        <Loading />
      </div>
    );
  if (fetched.problem)
    return (
      <Callout problem={fetched.problem}>
        <Button onClick={onRetry}>Try again</Button>
      </Callout>
    );
  return (
    <>
      {remark && <p className="remark muted verbatim">{remark}</p>}
      {(diff?.old_image || diff?.new_image) && <Images diff={diff} />}
    </>
  );
}
