// The question box, and the choice of where to look.

import { addDraft, hasDraft } from "./adding.js";
import { go, here } from "./address.js";
import { $, element, onSubmit, patch, redraw } from "./dom.js";
import { files } from "./files.js";
import { tell } from "./notices.js";
import { forgetSearch } from "./search.js";
import { offer } from "./server.js";
import { note, noted } from "./storage.js";
import { retryAll } from "./tasks.js";
import { count } from "./words.js";

let drawn = {};
// Words that are only left in the box for pasting are not what is asked.
let isPasting = false;

export function drawAsking(place) {
  const { collection, tables } = offer().value;
  $("find").hidden = !tables;
  const open = place.only ?? place.doc;
  const isSole = place.own && files.size === 1;
  const scopes = [
    collection && ["collection", "The whole collection"],
    files.size && ["own", files.size === 1 ? [...files.keys()][0] : `Your ${count(files.size, "document")}`],
    open && !isSole && ["only", `Only ${open}`],
    hasDraft() && ["draft", "The text in the box"],
  ].filter(Boolean);
  patch(
    $("scope"),
    scopes.map(([value, label]) => element("option", { value }, label)),
  );
  $("scope").hidden = scopes.length < 2;
  // What the reader has typed or chosen since stays, until the address says otherwise.
  const stored = place.only && !isSole ? "only" : place.own && files.size ? "own" : collection && "collection";
  const scope = hasDraft() && (isPasting || !stored) ? "draft" : stored;
  const options = JSON.stringify([scope, scopes]);
  if (options !== drawn.options) $("scope").value = scope;
  if (place.q && place.q !== drawn.question) $("question").value = place.q;
  drawn = { options, question: place.q };
}

function ask(all = false) {
  const [place, q, scope] = [here(), $("question").value.trim(), $("scope").value];
  if (!q) {
    $("question").focus();
    return tell("Type a question first, such as “Can I bring a dog?”");
  }
  note("question", q);
  forgetSearch();
  retryAll();
  if (scope === "draft") return addDraft(q, all);
  if (!scope) {
    $("text").focus();
    return tell("Add a document first: drop a file, paste its text, or try the example.");
  }
  go({ q, all, ...(scope === "only" ? { own: place.own, only: place.only ?? place.doc } : { own: scope === "own" }) });
}

$("question").value = noted("question");
$("question").addEventListener("input", () => note("question", $("question").value));
$("text").addEventListener("input", () => {
  isPasting = true;
  redraw();
});
document.addEventListener("moved", () => (isPasting = false));
onSubmit("ask", ask);
$("find").onclick = () => ask(true);
