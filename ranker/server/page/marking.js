// Marks a sentence, in a quote or where it stands in the document.

import { element } from "./dom.js";

// So that a marked sentence is within the few lines that a list shows.
const LEAD_CHARS = 70;

// A passage's text, from shortly before its best sentence, which is in a <mark>.
export function excerpt({ text, sentence }) {
  const start = sentence ? text.indexOf(sentence) : -1;
  if (start < 0) return text;
  const from = start > LEAD_CHARS ? text.indexOf(" ", start - LEAD_CHARS) + 1 : 0;
  const lead = start > LEAD_CHARS ? `… ${from && from < start ? text.slice(from, start) : ""}` : text.slice(0, start);
  return [lead, element("mark", {}, sentence), text.slice(start + sentence.length)];
}

// Wraps the sentence in <mark>s, one for each run of text that it crosses. Returns whether it is there.
export function mark(node, sentence) {
  const start = node.textContent.indexOf(sentence);
  if (start < 0) return false;
  const [walker, texts] = [document.createTreeWalker(node, NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) texts.push(walker.currentNode);
  let passed = 0;
  for (const text of texts) {
    const [from, to] = [Math.max(start - passed, 0), Math.min(start + sentence.length - passed, text.length)];
    passed += text.length;
    if (from >= to) continue;
    const range = new Range();
    range.setStart(text, from);
    range.setEnd(text, to);
    range.surroundContents(element("mark"));
  }
  return true;
}

export function unmark(node) {
  for (const marked of node.querySelectorAll("mark")) marked.replaceWith(...marked.childNodes);
}
