/** Where the phrase first is in an element, or else the longest of its words that is there. */
export function findText(element: Element, phrase: string): Range | undefined {
  const nodes: Text[] = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  const words = phrase.split(/\s+/).sort((a, b) => b.length - a.length);
  for (const wanted of [phrase.trim(), ...words].filter(Boolean)) {
    const pattern = new RegExp(wanted.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "iu");
    for (const node of nodes) {
      const found = pattern.exec(node.data);
      if (!found) continue;
      const range = new Range();
      range.setStart(node, found.index);
      range.setEnd(node, found.index + found[0].length);
      return range;
    }
  }
}
