/** A pattern that matches this text in any case. */
export const literally = (text: string) =>
  new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");

/** Every place where an element shows the phrase, but for text that only repeats what is nearby. */
export function findAll(element: Element, phrase: string): Range[] {
  const nodes: { node: Text; start: number }[] = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  let text = "";
  while (walker.nextNode()) {
    const node = walker.currentNode as Text;
    if (node.parentElement?.closest("[data-repeats]")) continue;
    nodes.push({ node, start: text.length });
    text += node.data;
  }
  let at = 0;
  const place = (offset: number, isEnd: boolean): [Node, number] => {
    while ((nodes[at + 1]?.start ?? Infinity) + Number(isEnd) <= offset) at++;
    const { node, start } = nodes[at] as (typeof nodes)[number];
    return [node, offset - start];
  };
  return [...(phrase ? text.matchAll(literally(phrase)) : [])].map(({ 0: found, index }) => {
    const range = new Range();
    range.setStart(...place(index, false));
    range.setEnd(...place(index + found.length, true));
    return range;
  });
}

/** The `nth` place of the phrase in an element, or else of the longest of its words that is there. */
export function findText(element: Element, phrase: string, nth = 0): Range | undefined {
  const words = phrase.split(/\s+/).sort((a, b) => b.length - a.length);
  for (const wanted of [phrase, ...words]) {
    const ranges = findAll(element, wanted);
    if (ranges.length) return ranges[nth] ?? ranges.at(-1);
  }
}
