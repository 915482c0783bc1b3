/** Loaded on first use, as the grammars are large. */

import type { Nodes } from "hast";
import { common, createLowlight } from "lowlight";

export interface Token {
  text: string;
  className?: string;
}

/** Highlighting more than this at once would stall the window. */
const MAX_CHARACTERS = 40_000;

const lowlight = createLowlight(common);

const COMPONENTS = ["vue", "svelte", "astro"];

/** A part of a component that has no tag is taken for its script. */
function grammarFor(language: string, source: string) {
  if (!COMPONENTS.includes(language)) return language;
  return /^\s*<[a-z!]/im.test(source) ? "xml" : "typescript";
}

/** The tokens of each line, or null for an unknown language or too much text. */
export function tokenize(language: string, lines: string[]): Token[][] | null {
  const source = lines.join("\n");
  const grammar = grammarFor(language, source);
  if (!lowlight.registered(grammar) || source.length > MAX_CHARACTERS) return null;
  const tokens: Token[][] = [[]];
  const visit = (node: Nodes, className?: string) => {
    if (node.type === "text") {
      node.value.split("\n").forEach((text, index) => {
        if (index > 0) tokens.push([]);
        if (text) tokens.at(-1)?.push({ text, className });
      });
    } else if ("children" in node) {
      const own = node.type === "element" ? (node.properties.className as string[])[0] : undefined;
      for (const child of node.children) visit(child, own ?? className);
    }
  };
  visit(lowlight.highlight(grammar, source));
  return tokens;
}
