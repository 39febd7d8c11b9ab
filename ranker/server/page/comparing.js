// Lists what differs between two documents, beside the newer one.

import { address, go, here } from "./address.js";
import { whereIn } from "./citing.js";
import { $, element, patch } from "./dom.js";
import { digestOf, files, lending } from "./files.js";
import { setback, unreadNotice } from "./notices.js";
import { pager } from "./pager.js";
import { wantFocus } from "./reader.js";
import { call } from "./server.js";
import { Load } from "./tasks.js";
import { digestIn, learn } from "./versions.js";
import { count } from "./words.js";

const [CHANGES_A_PAGE, MOST_NAMES] = [20, 1000];
const MARKS = { removed: "del", added: "ins" };
const TONES = { added: "yes", removed: "no", changed: "unsure", moved: "unstated" };

const naming = new Load("Listing the documents…");
const comparing = new Load("Comparing…");

// Offers the other documents as the earlier version of the one that is open.
export function drawCompareChoice(place) {
  const isOffered = Boolean(place.doc) && !place.q && !place.view;
  const list = (signal) => call("list", { count: MOST_NAMES }, signal);
  const names = !isOffered ? [] : place.own ? [...files.keys()] : naming.want(digestIn(null), list).value?.names;
  if (!names) return;
  const others = names.filter((name) => name !== place.doc).map((name) => element("option", { value: name }, name));
  patch($("earlier"), element("option", { value: "" }, "Compare with…"), others);
  $("earlier").value = place.old ?? "";
  $("earlier").hidden = !others.length;
}

export function drawComparison(place) {
  const { own, old, doc, page } = place;
  const body = { start: (page - 1) * CHANGES_A_PAGE, count: CHANGES_A_PAGE };
  const digests = () => JSON.stringify([old, doc].map((name) => digestOf({ own, name })));
  if (comparing.value && comparing.value.madeOn !== digests()) comparing.forget();
  const { value } = comparing.want([own, old, doc, body], async (signal) => {
    const ask = (scope) => call("compare", { ...body, ...scope }, signal);
    const pair = [files.get(old), files.get(doc)];
    const reply = await (own ? lending(pair, (handles) => ask({ handles }), signal) : ask({ sources: [old, doc] }));
    if (!own) [old, doc].forEach((name, at) => learn(name, reply.digests[at]));
    return { ...reply, madeOn: digests() };
  });
  const headline = !value ? "Comparing" : value.total ? count(value.total, "change") : "The texts are the same";
  $("verdict").dataset.state = "ranked";
  patch(
    $("verdict"),
    element("h2", {}, headline),
    element("p.advice", {}, "From ", element("bdi", {}, old), " to ", element("bdi", {}, doc), ". ", value?.summary),
    unreadNotice(value?.unread, "Not compared"),
    setback(comparing),
  );
  const cards = value?.changes.map((change) => cardOf(change, place));
  patch(
    $("results"),
    value && [element("ol.hits", {}, cards), pager(place, Math.ceil(value.total / CHANGES_A_PAGE), "Pages of changes")],
  );
}

function cardOf({ op, label, old, new: now, words }, place) {
  const link = now && {
    href: address({ ...place, at: now.ref, list: null }),
    "aria-current": now.ref === place.at && "true",
    "data-opens": now.ref,
    onclick: wantFocus,
  };
  const places = [old, now].filter(Boolean).map(whereIn);
  const where = element("bdi", {}, [...new Set(places)].filter(Boolean).join(" → "));
  const runs = words.length ? words : [{ op, text: (now ?? old).text }];
  const marked = runs.map((run) => (MARKS[run.op] ? element(MARKS[run.op], {}, run.text) : run.text));
  const content = [
    element("span.where", {}, element(`span.tag.${TONES[op]}`, {}, label), " ", where),
    element("span", { dir: "auto" }, marked),
  ];
  return element("li.hit.lit", {}, element(now ? "a" : "div", link ?? {}, content));
}

$("earlier").addEventListener("change", () => {
  const { own, doc } = here();
  go({ own, doc, only: doc, old: $("earlier").value, list: Boolean($("earlier").value) });
});
