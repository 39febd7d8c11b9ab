// Says in words what the search found, with one number and what it means.

import { address } from "./address.js";
import { whereIn } from "./citing.js";
import { $, button, element, patch, redraw } from "./dom.js";
import { download } from "./downloads.js";
import { callAbout, files } from "./files.js";
import { spanned } from "./marking.js";
import { setback, unreadNotice } from "./notices.js";
import { forgetSearch } from "./search.js";
import { retryAll } from "./tasks.js";
import { CHANCES, CHECKED, count, percent } from "./words.js";

const THIS_DOCUMENT = "this document";
const RANKINGS = {
  answered: ["Probably answered"],
  unsure: ["Not sure", "The answer may be in these passages. Read more than the first."],
  unanswered: ["Probably not answered", "The nearest passages are listed, in case."],
  withheld: ["No passage is strong enough", "None reaches this server's threshold, so none is lit."],
  ranked: [
    "The closest passages",
    "This server only puts passages in order. It cannot tell whether any of them answers.",
  ],
  nothing: ["No passage matches", "Try other words."],
};
const VERDICTS = {
  yes: ["Yes, it says so", "Not sure, but perhaps yes", "says so"],
  no: ["No, it says otherwise", "Not sure, but perhaps no", "says otherwise"],
  unstated: ["It does not seem to say", "Not sure: it may not say", "does not settle it"],
};

export function drawVerdict(place, found) {
  const { state, headline, advice, figure, quote, more } = wording(place, found);
  const wider = place.only && (!place.own || files.size > 1) && ["unanswered", "unstated", "nothing"].includes(state);
  $("verdict").dataset.state = state;
  patch(
    $("verdict"),
    element("h2", {}, headline),
    quote,
    figure,
    advice && element("p.advice", {}, advice),
    more,
    unreadNotice(found.ranking.value?.unread, "Not searched"),
    wider && element("a", { href: address({ q: place.q, all: place.all, own: place.own }) }, "Ask all the documents"),
    found.sentence.state === "failed" &&
      setback(found.sentence, "The passage stands, but its best sentence is not marked."),
  );
}

// A chance, with what it is the chance of.
export function figureOf(chance, scale, what) {
  const meaning = element("span", {}, `${CHANCES[scale]} that ${what}. `, element("span.caveat", {}, CHECKED[scale]));
  return element("p.figure", {}, element("strong", {}, percent(chance)), " ", meaning);
}

function wording(place, { sole, isOutdated, ranking, full, verdict, passages }) {
  if (isOutdated) {
    const more = element(
      "p",
      {},
      button("Ask again", () => redraw(forgetSearch())),
    );
    return { state: "unsure", headline: "The collection has changed", advice: "These passages are from before.", more };
  }
  const again = element("p", {}, button("Try again", retryAll));
  if (ranking.state === "busy") return { state: "busy", headline: "Searching…" };
  if (ranking.state === "cancelled") return { state: "cancelled", headline: "Cancelled", more: again };
  if (ranking.error)
    return { state: "error", headline: "That did not work", advice: ranking.error.message, more: again };
  if (ranking.value.state === "early") {
    const advice =
      "So much text takes a while to read for meaning. Until then, it is searched by its words, with no verdict.";
    return { state: "early", headline: "A first look", advice, more: setback(full) };
  }
  if (ranking.value.state === "found") return foundWording(ranking.value, { own: place.own, name: sole }, place.q);
  if (verdict.state === "busy") return { state: "busy", headline: "Checking for a yes or no…" };

  const text = sole ? THIS_DOCUMENT : place.own ? "one of your documents" : "the collection";
  if (verdict.value) return claimWording(verdict.value, text, passages[0]);
  const { state, answered, scale, candidates } = ranking.value;
  if (!candidates) return { state, headline: "Nothing to search", advice: "There is no readable text here." };
  const [headline, advice] = RANKINGS[state];
  const figure = answered !== null && state !== "nothing" && figureOf(answered, scale, `${text} holds an answer`);
  return { state, headline, advice, figure, more: setback(verdict, "There is no yes or no.") };
}

function foundWording({ lit, summary, scale }, scope, question) {
  const save = (format) => () =>
    download(`found.${format}`, async (signal) => [await callAbout(scope, "found", { question, format }, signal)]);
  const buttons = ["csv", "xlsx"].map((format) => button(format.toUpperCase(), save(format)));
  const more = lit > 0 && element("div.row", {}, element("span.quiet", {}, "Download"), buttons);
  const advice = `${summary} ${lit ? `Each has its own ${CHANCES[scale]} of answering.` : ""}`;
  return {
    state: lit ? "answered" : "unanswered",
    headline: lit ? `${count(lit, "passage")} found` : "None found",
    advice,
    more,
  };
}

function claimWording({ verdict, sure, conflict, probability, scale }, text, first) {
  const [headline, doubtful, what] = VERDICTS[verdict];
  // Under "The passages disagree", "says so" would read as the chance that they disagree.
  const said = conflict && verdict !== "unstated" ? `says ${verdict}` : what;
  const figure = figureOf(probability, scale, `${text} ${said}`);
  if (conflict) {
    const advice = "One passage says yes and another no, as a rule and its exception can. Read both.";
    return { state: "unsure", headline: "The passages disagree", advice, figure };
  }
  const quote = verdict !== "unstated" && quoteOf(first, text === THIS_DOCUMENT);
  return { state: sure ? verdict : "unsure", headline: sure ? headline : doubtful, figure, quote };
}

function quoteOf(passage, isSole) {
  const cited = [!isSole && passage.source, whereIn(passage)].filter(Boolean).join(" · ");
  return element(
    "blockquote",
    {},
    element("span", { dir: "auto" }, spanned(passage.sentence ?? passage.text, passage.span)),
    element("cite", {}, cited),
  );
}
