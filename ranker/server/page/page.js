// Draws the page from its address. Start here: every change of state ends in `draw`.

import { revisionNotices } from "./adding.js";
import { address, here, within } from "./address.js";
import { drawAsking } from "./asking.js";
import { drawCompareChoice, drawComparison } from "./comparing.js";
import { $, element, onSubmit, patch, redraw } from "./dom.js";
import { files } from "./files.js";
import { keepFocus } from "./focus.js";
import { drawLibrary, leaveLibrary } from "./library.js";
import { drawNotices, setback } from "./notices.js";
import { drawSentences } from "./quoting.js";
import { drawReader, forgetReading } from "./reader.js";
import { drawResults } from "./results.js";
import { cellAt, drawReview, litFor } from "./review.js";
import { forgetSearch, search } from "./search.js";
import { access, offer, unlock } from "./server.js";
import { sheetOf } from "./sheet.js";
import { trouble } from "./storage.js";
import { drawTable, isKnown, leaveTable } from "./table.js";
import { retryAll } from "./tasks.js";
import { drawVerdict } from "./verdict.js";
import { watch } from "./versions.js";

const SECTIONS = ["ask", "unlock", "verdict", "review", "results", "library", "reader", "table"];
const NOT_HERE =
  "This address is for documents that were added in another browser, or have been removed. Add them, and ask again.";

const main = document.querySelector("main");
let started = false;

function draw() {
  if (access.locked) {
    arrange("list", ["unlock"]);
    drawNotices(access.key && element("p.notice", {}, "The server refused that key. Correct it, and try again."));
    if (!$("unlock").contains(document.activeElement)) $("key").focus();
    return;
  }
  if (!offer().value) {
    arrange("list", []);
    return drawNotices(setback(offer()));
  }
  const asked = here();
  const named = [asked.only, asked.doc, asked.old].filter(Boolean);
  const isMissing = asked.own && (named.some((name) => !files.has(name)) || (asked.q && !files.size));
  const place = isMissing ? { view: asked.view, own: true, page: 1 } : asked;
  if (isMissing && !started && asked.q && !asked.view) $("question").value = asked.q;
  if (place.view) drawTableView(place);
  else drawAskingView(place);
  drawCompareChoice(place);
  drawFrame(place);
  watch(place.own ? [] : [place.only, place.doc, place.old, ...(place.view ? sheetOf(false).names : [])]);
  const standing = [trouble, isMissing && NOT_HERE].map((message) => message && element("p.notice", {}, message));
  drawNotices(standing, revisionNotices());
  if (!started) $("question").focus({ preventScroll: true });
  started = true;
  keepFocus();
}

function drawAskingView(place) {
  leaveTable();
  const found = place.q ? search(place) : null;
  const open = place.doc ?? found?.sole;
  const reads = place.doc ? !place.list : found?.sole && found.current && !place.list;
  const isComparing = !found && place.old && place.doc;
  const side = found || isComparing ? ["verdict", "results"] : ["library"];
  arrange(open ? "split" : "list", ["ask", ...side, open && "reader"], reads);
  drawAsking(place);
  if (found) {
    drawVerdict(place, found);
    drawResults(place, found);
  } else {
    forgetSearch();
    (isComparing ? drawComparison : drawLibrary)(place);
  }
  if (!open) return;
  const toLibrary = [libraryName(place), { own: place.own, page: found ? 1 : place.page }];
  const toChanges = isComparing && !place.list && ["Changes", { ...place, list: true }];
  setBack(...(found && !found.sole ? ["Results", within(place)] : toChanges || toLibrary));
  drawReader(place, open, found);
}

function drawTableView(place) {
  const opened = isKnown(sheetOf(place.own)) && place.q && cellAt(place);
  if (!opened) {
    arrange("table", ["table"]);
    forgetSearch();
    return drawTable(place);
  }
  const found = search(place, litFor(opened));
  arrange("split", ["review", "results", "reader"], !place.list);
  found.current = drawSentences(opened, found.current);
  drawReview(opened, found);
  drawResults(place, found);
  setBack("Table", { view: "table", own: place.own });
  drawReader(place, place.only, found);
}

// A phone has room for one side of a split. `reads` chooses the document's.
function arrange(layout, sections, reads = false) {
  Object.assign(main.dataset, { layout, pane: reads ? "reader" : "side" });
  for (const id of SECTIONS) $(id).hidden = !sections.includes(id);
  if ($("reader").hidden) forgetReading();
  if ($("library").hidden) leaveLibrary();
}

const libraryName = (place) => (place.own ? "Documents" : "Collection");

function setBack(label, place) {
  patch($("back"), element("span.unseen", {}, "Back to "), label);
  $("back").href = address(place);
}

function drawFrame(place) {
  const { collection } = offer().value;
  patch($("to-library"), libraryName({ own: !collection }));
  $("to-table").href = address({ view: "table", own: place.own && files.size > 0 });
  $("to-library").ariaCurrent = place.view ? null : "page";
  $("to-table").ariaCurrent = place.view ? "page" : null;
  document.title = [place.q ?? place.doc ?? (place.view && "Review table"), collection?.name, "noulrank"]
    .filter(Boolean)
    .join(" – ");
}

onSubmit("unlock", () => {
  unlock($("key").value.trim());
  retryAll();
});
document.addEventListener("draw", draw);
redraw();
