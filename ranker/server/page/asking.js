// The question box, and the choice of where to look.

import { addDraft, hasDraft } from "./adding.js";
import { go, here } from "./address.js";
import { $, element, onSubmit, patch } from "./dom.js";
import { files } from "./files.js";
import { tell } from "./notices.js";
import { forgetReading } from "./reader.js";
import { forgetSearch } from "./search.js";
import { offer } from "./server.js";
import { note, noted } from "./storage.js";
import { count } from "./words.js";

let drawn = {};

export function drawAsking(place) {
  const { collection } = offer().value;
  const open = place.only ?? place.doc;
  const isSole = place.own && files.size === 1;
  const scopes = [
    collection && ["collection", "The whole collection"],
    files.size && ["own", files.size === 1 ? [...files.keys()][0] : `Your ${count(files.size, "document")}`],
    open && !isSole && ["only", `Only ${open}`],
  ].filter(Boolean);
  patch(
    $("scope"),
    scopes.map(([value, label]) => element("option", { value }, label)),
  );
  $("scope").hidden = scopes.length < 2;
  // What the reader has typed or chosen since stays, until the address says otherwise.
  const scope = place.only && !isSole ? "only" : place.own && files.size ? "own" : "collection";
  const options = JSON.stringify([scope, scopes]);
  if (options !== drawn.options) $("scope").value = scope;
  if (place.q && place.q !== drawn.question) $("question").value = place.q;
  drawn = { options, question: place.q };
}

function ask() {
  const [place, q, scope] = [here(), $("question").value.trim(), $("scope").value];
  if (!q) {
    $("question").focus();
    return tell("Type a question first, such as “Can I bring a dog?”");
  }
  note("question", q);
  forgetSearch();
  forgetReading();
  if (hasDraft()) return addDraft(q);
  if (!scope) {
    $("text").focus();
    return tell("Add a document first: drop a file, paste its text, or try the example.");
  }
  go(scope === "only" ? { q, own: place.own, only: place.only ?? place.doc } : { q, own: scope === "own" });
}

$("question").value = noted("question");
$("question").addEventListener("input", () => note("question", $("question").value));
onSubmit("ask", ask);
