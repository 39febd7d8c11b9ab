// Lists what there is to read: the server's collection, and the user's own documents.

import { drawDraft, edit, remove } from "./adding.js";
import { address, go, here } from "./address.js";
import { $, button, element, once, patch, redraw } from "./dom.js";
import { byAge, files, removed, restoreFile } from "./files.js";
import { setback } from "./notices.js";
import { pager } from "./pager.js";
import { wantFocus } from "./reader.js";
import { call, offer } from "./server.js";
import { Load } from "./tasks.js";
import { digestIn } from "./versions.js";
import { count } from "./words.js";

const NAMES_A_PAGE = 20;

const listing = new Load("Listing the documents…");

export function drawLibrary(place) {
  const { collection } = offer().value;
  $("collection").hidden = !collection;
  $("welcome").hidden = Boolean(collection || files.size || removed.size);
  $("library").dataset.first = place.own && files.size + removed.size ? "own" : "collection";
  if (collection) drawCollection(place, collection);
  const own = (file) => {
    const action = (words, act) =>
      button(
        words,
        once(() => act(file)),
        { class: "plain", "aria-label": `${words} ${file.name}` },
      );
    if (!removed.has(file.id)) {
      return entry({ own: true }, file.name, place, [file.pasted && action("Edit", edit), action("Remove", remove)]);
    }
    const said = element("span.quiet", {}, element("bdi", {}, file.name), " is removed.");
    return element("li.removed", {}, said, action("Restore", restoreFile));
  };
  patch($("files"), [...files.values(), ...[...removed.values()].map(({ file }) => file)].sort(byAge).map(own));
  drawDraft();
}

// The files may change, so they are listed afresh at each visit.
export const leaveLibrary = () => listing.forget();

function drawCollection(place, collection) {
  const body = { named: $("named").value.slice(0, 1000), start: (place.page - 1) * NAMES_A_PAGE, count: NAMES_A_PAGE };
  const { state, value } = listing.want([body, digestIn(null)], (signal) => call("list", body, signal));
  patch($("collection-name"), collection.name);
  if (state === "busy") return;
  if (!value) return patch($("listing"), setback(listing));
  const { names, found, total } = value;
  patch(
    $("collection-count"),
    `${found < total ? `${found.toLocaleString("en")} of ` : ""}${count(total, "document")}`,
  );
  patch(
    $("listing"),
    element(
      "ul.names",
      {},
      names.map((name) => entry({ page: place.page }, name, place)),
    ),
    !found && element("p.quiet", {}, total ? "No document has those words in its name." : "The collection is empty."),
    pager(place, Math.ceil(found / NAMES_A_PAGE), "Pages of documents"),
  );
}

function entry(scope, name, place, actions = []) {
  const [, folder, file] = name.match(/^(.*\/(?=.))?(.*)$/s);
  const kind = file.replace(/\.gz$/i, "").match(/\.(\w{1,5})$/)?.[1] ?? "text";
  const current = place.doc === name && place.own === Boolean(scope.own);
  const link = {
    href: address({ ...scope, only: name, doc: name }),
    "aria-current": current && "true",
    "data-opens": name,
  };
  const label = element("bdi", {}, folder && element("span.quiet", {}, folder), file);
  const badge = element("span.kind", { "aria-hidden": "true" }, kind);
  return element("li", {}, element("a", { ...link, onclick: wantFocus }, badge, label), actions);
}

$("named").addEventListener("input", () =>
  here().page > 1 ? go({ ...here(), page: 1 }, { replace: true }) : redraw(),
);
