/** Turns paths into the visible rows of a tree whose folders fold. */

export interface TreeRow {
  /** A folder's has no slash at its end. */
  path: string;
  /** A folder that holds only another is joined with it, as in `src/app`. */
  name: string;
  depth: number;
  isFolder: boolean;
  isOpen: boolean;
}

/** It sorts out its paths when it is first opened, so a huge tree costs only what is in sight. */
export interface Folder {
  /** Empty, or with a slash at its end. */
  prefix: string;
  paths: readonly string[];
  entries?: { folders: Folder[]; files: string[] };
}

export const fileTree = (paths: readonly string[]): Folder => ({ prefix: "", paths });

const { compare } = new Intl.Collator("en", { numeric: true });

function entriesOf(folder: Folder) {
  if (folder.entries) return folder.entries;
  const below = new Map<string, string[]>();
  const files: string[] = [];
  for (const path of folder.paths) {
    const slash = path.indexOf("/", folder.prefix.length);
    if (slash < 0) files.push(path);
    else {
      const name = path.slice(folder.prefix.length, slash);
      if (!below.get(name)?.push(path)) below.set(name, [path]);
    }
  }
  const folders = [...below]
    .sort(([a], [b]) => compare(a, b))
    .map(([name, paths]) => ({ prefix: `${folder.prefix}${name}/`, paths }));
  folder.entries = { folders, files: files.sort(compare) };
  return folder.entries;
}

function joined(folder: Folder): Folder {
  const { folders, files } = entriesOf(folder);
  return folders[0] && folders.length === 1 && !files.length ? joined(folders[0]) : folder;
}

/** Folders come first, then files, each by name. Keep `tree` for as long as its paths hold. */
export function visibleRows(tree: Folder, isOpen: (folder: string) => boolean): TreeRow[] {
  const rows: TreeRow[] = [];
  const add = (parent: Folder, depth: number) => {
    const { folders, files } = entriesOf(parent);
    const row = (path: string) => ({ path, name: path.slice(parent.prefix.length), depth });
    for (const folder of folders.map(joined)) {
      const path = folder.prefix.slice(0, -1);
      const opened = isOpen(path);
      rows.push({ ...row(path), isFolder: true, isOpen: opened });
      if (opened) add(folder, depth + 1);
    }
    for (const path of files) rows.push({ ...row(path), isFolder: false, isOpen: false });
  };
  add(tree, 0);
  return rows;
}

/** `a/b/c.py` is in `a` and `a/b`. */
export const foldersAbove = (path: string) =>
  [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
