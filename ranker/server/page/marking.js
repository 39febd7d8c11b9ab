// Builds the marked-up document. Text only ever enters the page as text nodes.

const LONG_SKIP = 400;

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// The server counts code points, whereas a string's indices count an emoji twice.
function slicer(text) {
  const points = Array.from(text);
  return (start, end) => points.slice(start, end).join("");
}

// A hit's text, with its best sentence in a <mark>.
export function quoted(hit) {
  if (!hit.best) return [hit.text];
  const slice = slicer(hit.text);
  const { start, end } = hit.best;
  return [slice(0, start), element("mark", "", slice(start, end)), slice(end)];
}

// Returns the whole text as nodes, and sets each hit's `node`.
export function marked(text, hits, skipped) {
  const slice = slicer(text);
  const nodes = document.createDocumentFragment();
  let at = 0;
  for (const span of [...hits, ...skipped].sort((a, b) => a.start - b.start)) {
    if (span.start < at) continue;
    nodes.append(slice(at, span.start), span.reason ? skippedNode(span, slice(span.start, span.end)) : hitNode(span));
    at = span.end;
  }
  nodes.append(slice(at));
  return nodes;
}

function hitNode(hit) {
  const node = element("span", "hit", ...quoted(hit));
  node.dataset.score = hit.score.toFixed(2);
  node.style.setProperty("--strength", hit.strength);
  node.tabIndex = -1;
  hit.node = node;
  return node;
}

function skippedNode(span, text) {
  const node = element("span", text.length > LONG_SKIP ? "skipped long" : "skipped", text);
  node.dataset.reason = span.reason;
  return node;
}
