// Lets a person confirm or correct one cell, beside its quote in the document.

import { address } from "./address.js";
import { $, button, element, onSubmit, once, patch } from "./dom.js";
import { digestOf } from "./files.js";
import { setback, unreadNotice } from "./notices.js";
import { same } from "./search.js";
import { NOT_STATED, STALE, askCell, cellOf, cellsIn, columnOf, findQuotes, modelOf, needsAsking } from "./sheet.js";
import { review, sheetOf, undoReview } from "./sheet.js";
import { answerOf, cellAddress } from "./table.js";
import { Load } from "./tasks.js";
import { figureOf } from "./verdict.js";

const SILENT = { answer: NOT_STATED, stated: false, quote: null, passages: [] };
const UNQUOTED = { quote: null, passages: [] };
const SIDES = { Yes: "yes", No: "no" };

const asking = new Load("Asking again…");
const seeking = new Load("Looking for the quote…");
// The cell that is open, with the answer that the box for wording was last given, and that before any typing.
let open = {};

// The cell that an address names, if the table has filled it. It has only the quotes that the document still holds.
export function cellAt({ own, only: name, q: question }) {
  const [sheet, scope] = [sheetOf(own), { own, name }];
  const { type } = columnOf(sheet, question);
  const held = type && name && cellOf(sheet, name, question);
  if (!held) return null;
  const key = [scope, question, digestOf(scope)];
  if (needsAsking(sheet, name, question)) asking.want(key, (signal) => askCell(sheet, name, question, signal));
  else asking.forget();
  const cell = { ...held };
  // A release may name blocks in another way, so quotes are sought even in a document that has not changed.
  const isSought = held.stale || held.passages.some(({ ref }) => !ref.includes("~"));
  if (isSought && held.passages.length) {
    const { value } = seeking.want([key, held.passages], (signal) => findQuotes(scope, held.passages, signal));
    cell.isWaiting = !value;
    cell.isQuoteGone = value?.passages.includes(null);
    Object.assign(cell, value && !cell.isQuoteGone ? { passages: value.passages } : UNQUOTED);
  } else {
    seeking.forget();
  }
  const model = modelOf(sheet, name, question);
  return { sheet, name, question, type, held, cell, model: model?.stale ? null : model };
}

// A cell with no quote is shown beside what the model found.
export function litFor({ cell, model }) {
  if (cell.passages.length || cell.isWaiting || !model) return cell.passages;
  return model.miss?.passages.map((passage) => ({ ...passage, isMiss: true })) ?? model.passages;
}

export function drawReview(opened, found) {
  const { sheet, name, question, type, cell, model } = opened;
  const set = (changes, checked) => () => review(sheet, name, question, { ...cell, ...changes }, checked);
  const isReady = (cell.reviewed || !cell.stale) && !cell.isWaiting;
  const tone = !cell.stated ? "unstated" : type === "verdict" ? cell.answer : "answered";
  $("review").dataset.state = cell.sure && !cell.stale ? tone : "unsure";
  patch($("reviewed"), element("h2", { dir: "auto" }, question), standing(opened), [
    setback(asking),
    setback(seeking),
    !asking.error && setback(found.ranking, "The other passages are not listed."),
  ]);

  const choice = (label, changes) =>
    button(label, set(changes, true), { "aria-pressed": String(cell.answer === changes.answer) });
  // With no quote of its own, a yes or no gets the model's, or its nearest miss.
  const { quote, passages } = cell.passages.length ? cell : (model?.miss ?? model ?? UNQUOTED);
  const side = ([label, answer]) => choice(label, { quote, passages, answer, stated: true });
  const choices = [type === "verdict" && Object.entries(SIDES).map(side), choice("Not stated", SILENT)];
  const next = nextAfter(opened);
  const undo = once(() => undoReview(sheet, name, question));
  patch(
    $("corrections"),
    isReady && element("div.choices", { role: "group", "aria-label": "The right answer" }, choices),
    isReady && button("Confirm", set({}, true), { class: (!cell.reviewed || cell.stale) && "primary" }),
    next && element("a.button", { href: address(cellAddress(sheet, next.name, next.question)) }, "Next cell"),
    cell.reviewed && button(cell.stale ? "Use the model's answer" : "Undo", undo, { class: "plain" }),
  );
  patch($("requote"), isReady && quoteChoices(opened, found.current, set));

  $("reword").hidden = !isReady || type === "verdict" || !cell.stated;
  const isOther = cell.id !== open.cell?.id || cell.answer !== open.worded;
  open = { ...open, ...opened, confirm: set({}, true) };
  if (isOther) $("wording").value = open.worded = open.untyped = cell.answer;
}

function standing({ type, cell, model }) {
  const why = cell.stale && STALE[cell.stale][1](cell);
  if (why && !cell.reviewed) return element("p.warning", {}, why, " It is being asked again.");
  const what = cell.stated ? "this is right" : "the document does not say";
  const disagree = !cell.reviewed && (cell.conflict ?? (type === "verdict" && cell.passages.length > 1));
  const note = cell.reviewed && !why && element("span.note.reviewed", {}, `${cell.reviewed} by you`);
  return [
    element("p.given", {}, answerOf(cell, type), note),
    why && element("p.warning", {}, why, cell.isQuoteGone && " Its quote is no longer there.", " Check it again."),
    why && model && element("p.given", {}, element("span.quiet", {}, "The model now says"), answerOf(model, type)),
    !cell.reviewed && figureOf(cell.probability, cell.scale, what),
    !cell.reviewed &&
      !cell.sure &&
      element("p.note", {}, `This cell needs review${cell.doubt ? `: ${cell.doubt}` : ""}.`),
    !cell.stated && unreadNotice(model?.unread, "Not read"),
    disagree && element("p", {}, "The passages disagree: one says yes and another no. Read both."),
  ];
}

// The quote and the answer are chosen apart. Nothing here overwrites a wording that the reviewer has typed.
function quoteChoices({ type, cell, model }, current, set) {
  if (type === "verdict" && !cell.stated) return null;
  const hint = element("p.hint", {}, "To quote other words, click them, or open their passage below.");
  if (!current?.text) return hint;
  const [{ sentences, isMiss, ...passage }, words] = [current, current.sentence ?? current.text];
  const isQuoted = cell.passages.some((one) => same(one, current) && (one.sentence ?? one.text) === words);
  if (isQuoted) return hint;
  const quoted = { quote: words, passages: [passage] };
  const isTyped =
    cell.stated && cell.reviewed && ![model?.answer, cell.quote, cell.passages[0]?.span].includes(cell.answer);
  const answered = { ...quoted, answer: current.span ?? words, stated: true };
  return [
    cell.stated && button("Use as the quote", once(set(quoted)), { class: "use" }),
    type !== "verdict" && !isTyped && button("Use as the answer", once(set(answered, true)), { class: "use" }),
  ];
}

function nextAfter({ sheet, name, question }) {
  const filled = cellsIn(sheet).filter(({ cell }) => cell);
  return filled[filled.findIndex((place) => place.name === name && place.question === question) + 1];
}

// Each keystroke is kept, so that no way of leaving the cell can drop it.
$("wording").addEventListener("input", () => {
  const { sheet, name, question, held } = open;
  open.worded = $("wording").value.trim() || open.untyped;
  review(sheet, name, question, { ...held, answer: open.worded });
});
onSubmit("reword", () => open.confirm());
