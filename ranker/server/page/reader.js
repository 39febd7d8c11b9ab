// Shows one document, a part at a time, with the passages lit where they stand.

import { address, go, here, within } from "./address.js";
import { copyButton } from "./citing.js";
import { $, button, element, patch, redraw } from "./dom.js";
import { callAbout, digestOf } from "./files.js";
import { mark, unmark } from "./marking.js";
import { setback, unreadNotice } from "./notices.js";
import { same } from "./search.js";
import { Load } from "./tasks.js";
import { typeset } from "./typeset.js";

const MOST_LIT = 5;
// What is under way is said over the foot of the page.
const COVERED_PIXELS = 80;

const loading = new Load("Opening the document…");
// The part that is on show: its document, the server's reply and its elements.
let shown = null;
let lighting = {};
let focusing = false;

// The next passage or document that opens takes the focus.
export function wantFocus() {
  focusing = true;
  lighting = {};
  redraw();
}

export function forgetReading() {
  loading.forget();
  [shown, lighting] = [null, {}];
  $("reading").replaceChildren();
}

export const isOpening = () => focusing && loading.state === "busy";

// `found` is the search that the document is open for, if there is one.
export function drawReader(place, name, found) {
  const scope = { own: place.own, name };
  const current = found?.current?.source === name && (place.at || !place.doc) ? found.current : null;
  const at = place.at ?? current?.ref ?? null;
  if (shown && JSON.stringify(shown.scope) !== JSON.stringify(scope)) forgetReading();
  const isFresh = shown && shown.reply.digest === digestOf(scope);
  const isShown = isFresh && (at ? shown.nodes.has(at) : shown.part === Math.min(place.part, shown.parts) - 1);
  if (isShown && loading.value !== shown.reply) loading.forget();
  if (!isShown) {
    const body = { at, part: place.part - 1 };
    const { value } = loading.want([scope, body, digestOf(scope)], (signal) => callAbout(scope, "part", body, signal));
    if (value && value !== shown?.reply) show(scope, value, at);
  }
  const isGone = at && loading.state === "done" && !shown.nodes.has(at);
  patch($("title"), name);
  patch($("steps"), found && steps(place, found, current));
  patch(
    $("reader-note"),
    setback(loading),
    !found?.sole && unreadNotice(shown?.reply.unread, "Not read"),
    isGone && element("p.notice", {}, "That passage is no longer in this document, which has changed. Ask again."),
    shown?.reply.stale &&
      element("p.notice", {}, "The file has changed since it was indexed. This is the text that the index holds."),
  );
  $("contents").hidden = !(shown?.reply.contents.length > 1);
  if (shown && loading.state !== "busy") {
    const lit = found?.passages
      .slice(0, Math.min(found.lit, place.all ? Infinity : MOST_LIT))
      .filter((passage) => passage.source === name);
    light(at, current ?? {}, lit?.map((passage) => passage.ref) ?? []);
  }
}

function show(scope, reply, at) {
  const { article, nodes } = typeset(reply.pieces);
  // After an edit to a heading above it, the passage goes by another reference.
  if (nodes.has(reply.at)) nodes.set(at, nodes.get(reply.at));
  // A document that has changed under the reader's eyes keeps their place.
  const scrolled = shown?.part === reply.part ? $("reading").scrollTop : 0;
  [shown, lighting] = [{ scope, reply, nodes, part: reply.part, parts: reply.parts }, {}];
  const turn = (words, part) => {
    const onclick = () => {
      wantFocus();
      go(within(here(), { doc: scope.name, part }));
    };
    return (
      part > 0 && part <= reply.parts && button(`${words}: part ${part} of ${reply.parts}`, onclick, { class: "more" })
    );
  };
  const empty = !reply.pieces.length && element("p.quiet", {}, "This document holds no text that can be read.");
  $("reading").replaceChildren(
    ...[turn("Earlier", reply.part), article, empty, turn("Read on", reply.part + 2)].filter(Boolean),
  );
  $("reading").scrollTop = scrolled;
  reachWideTables();
  const entry = ({ ref, level, title }) => element("option", { value: ref }, `${"\u2003".repeat(level - 1)}${title}`);
  $("contents").replaceChildren(element("option", { value: "" }, "Contents"), ...reply.contents.map(entry));
}

// A table that scrolls sideways must be within the keyboard's reach.
function reachWideTables() {
  const wide = [...$("reading").querySelectorAll(".rows")].filter((rows) => rows.scrollWidth > rows.clientWidth);
  for (const rows of wide) rows.tabIndex = 0;
}

function light(at, { sentence, span }, refs) {
  const state = JSON.stringify([at, sentence, span, refs]);
  if (state === lighting.state) return;
  for (const node of $("reading").querySelectorAll(".lit, .current")) {
    node.classList.remove("lit", "current");
    unmark(node);
  }
  for (const ref of refs) for (const node of shown.nodes.get(ref) ?? []) node.classList.add("lit");
  const nodes = shown.nodes.get(at) ?? [];
  const marked = nodes.find((node) => mark(node, sentence, span));
  for (const node of nodes) node.classList.add("current");
  const target = marked?.querySelector("mark, .span") ?? nodes[0];
  if (target) bringIntoView(target, at !== lighting.at);
  if (focusing) {
    if (nodes.length) nodes[0].tabIndex = -1;
    (nodes[0] ?? $("reading")).focus({ preventScroll: true });
  }
  focusing = false;
  lighting = { state, at, target, followed: true };
}

// A passage stands a third of the way down, under what leads up to it. One that is in view already stays still.
function bringIntoView(node, isNew) {
  const [box, frame] = [node, $("reading")].map((one) => one.getBoundingClientRect());
  const isHeading = /^H\d$/.test(node.tagName);
  if (box.top >= frame.top && box.bottom <= frame.bottom - COVERED_PIXELS && !(isNew && isHeading)) return;
  const above = isHeading ? 16 : Math.max(12, Math.min(frame.height / 3, (frame.height - box.height) / 2));
  $("reading").scrollTop += box.top - frame.top - above;
}

function steps(place, { passages, sole }, current) {
  const rank = current ? passages.findIndex((passage) => same(passage, current)) : -1;
  const step = (sign, label, to) => {
    const move = () =>
      passages[to] && go(within(place, { doc: passages[to].source, at: passages[to].ref }), { replace: true });
    return button(sign, move, {
      class: "step",
      "aria-label": label,
      title: label,
      "aria-disabled": !passages[to] && "true",
    });
  };
  return (
    passages.length > 0 && [
      step("‹", "Previous passage", rank - 1),
      element("span.quiet", {}, rank < 0 ? "Passages" : `Passage ${rank + 1}`),
      step("›", "Next passage", rank + 1),
      current?.text && copyButton(current, place.own),
      sole && element("a.button.to-list", { href: address(within(place, { at: place.at, list: true })) }, "List"),
    ]
  );
}

// When a phone is turned, or shows the document again, the passage stays in view unless the reader had left it.
new ResizeObserver(() => {
  reachWideTables();
  if (lighting.target && lighting.followed) bringIntoView(lighting.target, false);
}).observe($("reading"));
$("reading").addEventListener("scroll", () => {
  const [box, frame] = [lighting.target, $("reading")].map((one) => one?.getBoundingClientRect());
  lighting.followed = box?.bottom > frame.top && box.top < frame.bottom;
});
$("contents").addEventListener("change", () => {
  if ($("contents").value) go(within(here(), { doc: shown.scope.name, at: $("contents").value }), { replace: true });
});
$("contents").addEventListener("blur", () => ($("contents").value = ""));
