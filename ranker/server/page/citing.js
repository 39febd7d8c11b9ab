// Says where a passage stands, and copies it with that.

import { address } from "./address.js";
import { button, element, redraw } from "./dom.js";
import { announce, tell } from "./notices.js";
import { same } from "./search.js";

const COPIED_MILLISECONDS = 2000;

let copied = null;

export const whereIn = ({ section, place }) =>
  [section, place?.replace(/ (?=\d)/g, "\u00a0")].filter(Boolean).join(" · ");

export function copyButton(passage, own) {
  const done = copied && same(copied, passage);
  const label = !done && `Copy with its citation: ${whereIn(passage) || passage.source}`;
  return button(done ? "Copied" : "Copy", () => copy(passage, own), { class: "plain copy", "aria-label": label });
}

function citation(passage, own) {
  const { text, source, heading, place, link, ref } = passage;
  // The user's own documents are in no other browser, so an address for them would lead nowhere.
  const url = !own && new URL(link ?? address({ doc: source, at: ref }), location.href).href;
  return [`“${text}”`, `— ${[source, heading, place].filter(Boolean).join(", ")}`, url].filter(Boolean).join("\n");
}

async function copy(passage, own) {
  const text = citation(passage, own);
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    if (!copyBySelecting(text)) return tell("The browser refused to copy. Select the passage, and copy it from there.");
  }
  copied = passage;
  announce("Copied, with its citation.");
  redraw();
  setTimeout(() => {
    if (copied === passage) copied = null;
    announce("");
    redraw();
  }, COPIED_MILLISECONDS);
}

// Over plain HTTP, only localhost has navigator.clipboard.
function copyBySelecting(text) {
  const [focused, box] = [document.activeElement, element("textarea.unseen", {}, text)];
  document.body.append(box);
  box.select();
  const done = document.execCommand("copy");
  box.remove();
  focused.focus();
  return done;
}
