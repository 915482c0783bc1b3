import { useEffect } from "react";
import { create } from "zustand";
import type { Token, tokenize } from "./grammar";
import "./code.css";

export type Tokenize = typeof tokenize;

const useGrammar = create<{ tokenize: Tokenize }>(() => ({ tokenize: () => null }));

/** Finds no tokens until the grammars have loaded. */
export function useTokenize(): Tokenize {
  useEffect(() => {
    import("./grammar").then(({ tokenize }) => useGrammar.setState({ tokenize }));
  }, []);
  return useGrammar((state) => state.tokenize);
}

export const languageOf = (path: string) => path.split(/[./]/).at(-1)?.toLowerCase() ?? "";

export function Tokens({ tokens, text }: { tokens: Token[] | undefined; text: string }) {
  if (!tokens) return text;
  return tokens.map((token, index) => (
    <span key={index} className={token.className}>
      {token.text}
    </span>
  ));
}
