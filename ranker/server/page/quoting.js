// While a cell is reviewed, lets a person light any one sentence: by a click on it, or from a list.

import { go, here, within } from "./address.js";
import { $, element, patch, redraw } from "./dom.js";
import { digestOf } from "./files.js";
import { findQuotes } from "./sheet.js";
import { Load } from "./tasks.js";

const splitting = new Load("Opening the passage…");
// In the passage `ref` of the cell `id`: the `sentence` from the list, or the `offset` of a click in its `text`.
let chosen = {};
let lit = {};

// Returns the passage that is open, with the chosen sentence in place of the model's.
export function drawSentences({ sheet, name, cell }, current) {
  const scope = { own: sheet.own, name };
  if (!current) splitting.forget();
  else splitting.want([scope, digestOf(scope), current.ref], (signal) => findQuotes(scope, [current], signal));
  const sentences = splitting.value?.passages[0]?.sentences ?? [];
  lit = { id: cell.id, ref: current?.ref };
  const isClicked = (sentence) => {
    const start = chosen.text?.lastIndexOf(sentence, chosen.offset) ?? -1;
    return start >= 0 && chosen.offset <= start + sentence.length;
  };
  const isChosen = current && chosen.id === lit.id && chosen.ref === lit.ref;
  const sentence = (isChosen ? (chosen.sentence ?? sentences.find(isClicked)) : null) ?? current?.sentence;
  const option = (words) => element("option", { value: words }, words);
  patch($("sentences"), element("option", { value: "" }, "The whole passage"), sentences.map(option));
  $("sentences").value = sentences.includes(sentence) ? sentence : "";
  $("sentence").hidden = sentences.length < 2;
  return !current || sentence === current.sentence ? current : { ...current, sentence: sentence || null, span: null };
}

$("sentences").addEventListener("change", () => {
  chosen = { ...lit, sentence: $("sentences").value };
  redraw();
});
$("reading").addEventListener("click", ({ target }) => {
  const [node, { isCollapsed, anchorNode, anchorOffset }] = [target.closest("[data-ref]"), getSelection()];
  if (!node || $("review").hidden || !isCollapsed) return;
  const before = new Range();
  before.selectNodeContents(node);
  if (node.contains(anchorNode)) before.setEnd(anchorNode, anchorOffset);
  chosen = { id: lit.id, ref: node.dataset.ref, text: node.textContent, offset: before.toString().length };
  go(within(here(), { doc: here().only, at: chosen.ref }), { replace: true });
});
