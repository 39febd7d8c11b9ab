// Lists the passages: for one document, more and more of them; for several, by document and a page at a time.

import { address, go, within } from "./address.js";
import { copyButton, whereIn } from "./citing.js";
import { $, button, element, patch, redraw } from "./dom.js";
import { excerpt } from "./marking.js";
import { pager } from "./pager.js";
import { wantFocus } from "./reader.js";
import { same } from "./search.js";
import { count, percent } from "./words.js";

const [LEAST_SHOWN, MOST_SHOWN, SHOWN_MORE] = [3, 5, 10];
const [DOCUMENTS_A_PAGE, PASSAGES_A_DOCUMENT] = [5, 3];

// How many more passages of each document were asked for, under one ranking.
let widened = new Map();
let widenedFor = null;

export function drawResults(place, found) {
  const ranking = found.ranking.value;
  if (ranking !== widenedFor) [widened, widenedFor] = [new Map(), ranking];
  const passages = found.passages.map((passage, rank) => ({ ...passage, rank, lit: rank < found.lit }));
  const card = (passage) => cardOf(passage, place, found);
  patch(
    $("results"),
    found.sole ? ofOne(passages, place, found, card) : ofSeveral(passages, place, card),
    ranking && !["early", "found"].includes(ranking.state) && counts(ranking),
  );
}

function ofOne(passages, place, found, card) {
  const first = place.all ? found.lit : Math.min(Math.max(found.lit, LEAST_SHOWN), MOST_SHOWN);
  const opened = found.current ? passages.findIndex((passage) => same(passage, found.current)) + 1 : 0;
  const shown = passages.slice(0, Math.max(first + (place.page - 1) * SHOWN_MORE, opened));
  const [strong, weak] = [true, false].map((lit) => shown.filter((passage) => passage.lit === lit));
  const page = Math.floor((shown.length - first) / SHOWN_MORE) + 2;
  const more = () => reveal(passages[shown.length], () => go({ ...place, page }, { replace: true }));
  return [
    element("ol.hits", {}, strong.map(card)),
    weak.length > 0 && [divider(found.lit, place), element("ol.hits", {}, weak.map(card))],
    shown.length < passages.length && button("Show more passages", more, { class: "more" }),
  ];
}

function ofSeveral(passages, place, card) {
  const groups = [...Map.groupBy(passages, (passage) => passage.source)];
  const pages = Math.ceil(groups.length / DOCUMENTS_A_PAGE);
  const start = (Math.min(place.page, pages) - 1) * DOCUMENTS_A_PAGE;
  const group = ([source, own], at) => {
    const lit = own.filter((passage) => passage.lit).length;
    const first = place.all ? lit : Math.min(Math.max(lit, 1), PASSAGES_A_DOCUMENT);
    const shown = own.slice(0, first + (widened.get(source) ?? 0));
    const widen = () => {
      widened.set(source, shown.length - first + MOST_SHOWN);
      redraw();
    };
    const more = { class: "plain", "aria-label": `More from ${source}` };
    const turnsWeak = !own[0].lit && (at === 0 || groups[start + at - 1][1][0].lit);
    return [
      turnsWeak && divider(passages[0].lit, place),
      element(
        "div.group",
        {},
        element("h3", {}, element("bdi", {}, source)),
        element("ol.hits", {}, shown.map(card)),
        shown.length < own.length && button("More from this document", () => reveal(own[shown.length], widen), more),
      ),
    ];
  };
  return [groups.slice(start, start + DOCUMENTS_A_PAGE).map(group), pager(place, pages, "Pages of results")];
}

function divider(hasLit, place) {
  return element("p.divider", {}, !hasLit ? "Nearest passages" : place.view ? "Other passages" : "Weaker matches");
}

function cardOf(passage, place, { current, sole }) {
  const { source, ref, cells, says, stale } = passage;
  const link = {
    href: address(within(place, { doc: source, at: ref })),
    "aria-current": current && same(passage, current) && (sole || place.doc) && "true",
    "data-opens": `${source}#${ref}`,
    "data-rank": passage.rank,
    onclick: wantFocus,
  };
  const pair = ([column, text]) =>
    element("span.pair", {}, element("span.quiet", {}, column), " ", element("bdi", {}, text));
  const tags = [
    says && says !== "unstated" && element(`span.tag.${says}`, {}, `Says ${says}`),
    passage.chance && element("span.tag", {}, percent(passage.chance)),
    passage.isMiss && element("span.tag", {}, "Nearest miss"),
    stale && element("span.tag", {}, "File has changed"),
  ];
  const where = element("span.where", {}, tags, " ", element("bdi", {}, whereIn(passage) || source));
  const quote = cells
    ? element("span.cells", {}, cells.map(pair))
    : element(`span.quote`, { dir: "auto" }, excerpt(passage));
  const classes = ["li.hit", passage.lit && "lit", passage.kind === "code" && "code"].filter(Boolean).join(".");
  return element(classes, {}, element("a", link, where, quote), copyButton(passage, place.own));
}

// The button that showed more has moved or gone, so the first new passage takes the focus.
function reveal(passage, change) {
  change();
  queueMicrotask(() => $("results").querySelector(`[data-rank="${passage.rank}"]`)?.focus());
}

function counts({ candidates, judged, skipped }) {
  const read =
    judged > 0 &&
    `the model read ${judged < candidates ? `the closest ${judged.toLocaleString("en")}` : "all of them"}`;
  const left = skipped > 0 && `${count(skipped, "piece")} of machine data left out`;
  return element(
    "p.counts",
    {},
    `${[`${count(candidates, "passage")} searched`, read, left].filter(Boolean).join("; ")}.`,
  );
}
