// Marks a sentence, in a quote or where it stands in the document.

import { element } from "./dom.js";

// So that a marked sentence is within the few lines that a list shows.
const LEAD_CHARS = 70;

// A passage's text, from shortly before its best sentence, which is in a <mark>.
export function excerpt({ text, sentence, span }) {
  const start = sentence ? text.indexOf(sentence) : -1;
  if (start < 0) return spanned(text, span);
  const from = start > LEAD_CHARS ? text.indexOf(" ", start - LEAD_CHARS) + 1 : 0;
  const lead = start > LEAD_CHARS ? `… ${from && from < start ? text.slice(from, start) : ""}` : text.slice(0, start);
  return [lead, element("mark", {}, spanned(sentence, span)), text.slice(start + sentence.length)];
}

// The text, with the words that answer set off.
export function spanned(text, span) {
  const start = span && span !== text ? text.indexOf(span) : -1;
  return start < 0 ? text : [text.slice(0, start), element("span.span", {}, span), text.slice(start + span.length)];
}

// Marks the sentence, and within it the words that answer. Returns whether anything was marked.
export function mark(node, sentence, span) {
  const start = sentence ? node.textContent.indexOf(sentence) : -1;
  if (start >= 0) wrap(node, start, sentence.length, "mark");
  const [from, within] = start < 0 ? [0, node.textContent] : [start, sentence];
  const at = span && span !== within ? within.indexOf(span) : -1;
  if (at >= 0) wrap(node, from + at, span.length, "span.span");
  return start >= 0 || at >= 0;
}

// It takes an element for each run of text that the words cross.
function wrap(node, start, length, selector) {
  const [walker, texts] = [document.createTreeWalker(node, NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) texts.push(walker.currentNode);
  let passed = 0;
  for (const text of texts) {
    const [from, to] = [Math.max(start - passed, 0), Math.min(start + length - passed, text.length)];
    passed += text.length;
    if (from >= to) continue;
    const range = new Range();
    range.setStart(text, from);
    range.setEnd(text, to);
    range.surroundContents(element(selector));
  }
}

export function unmark(node) {
  for (const marked of node.querySelectorAll("mark, .span")) marked.replaceWith(...marked.childNodes);
}
