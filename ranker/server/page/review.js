// Lets a person confirm or correct one cell, beside its quote in the document.

import { address, here } from "./address.js";
import { $, button, element, onSubmit, patch } from "./dom.js";
import { setback } from "./notices.js";
import { same } from "./search.js";
import { NOT_STATED, cellOf, cellsIn, review, rowOf, sheetOf } from "./sheet.js";
import { answerOf, cellAddress } from "./table.js";
import { figureOf } from "./verdict.js";

const SILENT = { answer: NOT_STATED, stated: false, quote: null, passages: [] };

let worded = null;

// The cell that an address names, if the table has filled it.
export function cellAt(place) {
  const sheet = sheetOf(place.own);
  const type = sheet.columns.find((column) => column.question === place.q)?.type;
  const cell = type && sheet.rows.has(place.only) && cellOf(sheet, place.only, place.q);
  return cell ? { sheet, type, cell } : null;
}

export function drawReview(place, { sheet, type, cell }, found) {
  const set = (changes) => () => review(sheet, place.only, place.q, changes && { ...essentials(cell), ...changes });
  const what = cell.stated ? "this is right" : "the document does not say";
  // The model's verdict quotes two passages only when they conflict.
  const disagree = type === "verdict" && !cell.reviewed && cell.passages.length > 1;
  $("review").dataset.state = !cell.sure
    ? "unsure"
    : !cell.stated
      ? "unstated"
      : type === "verdict"
        ? cell.answer
        : "answered";
  patch(
    $("reviewed"),
    element("h2", { dir: "auto" }, place.q),
    element(
      "p.given",
      {},
      answerOf(cell, type),
      cell.reviewed && element("span.note.reviewed", {}, `${cell.reviewed} by you`),
    ),
    !cell.reviewed && figureOf(cell.probability, cell.scale, what),
    disagree && element("p", {}, "The passages disagree: one says yes and another no. Read both."),
    setback(found.ranking, "The other passages are not listed."),
  );

  const choice = (label, changes) =>
    button(label, set(changes), { "aria-pressed": String(cell.answer === changes.answer) });
  // After "Not stated", a yes or no gets the model's quote back.
  const quoting = essentials(cell.stated ? cell : rowOf(sheet, place.only).filled.get(place.q));
  const sides =
    type === "verdict"
      ? [
          ["Yes", "yes"],
          ["No", "no"],
        ]
      : [];
  const choices = sides.map(([label, answer]) => choice(label, { ...quoting, answer, stated: true }));
  const next = nextAfter(sheet, place);
  patch(
    $("corrections"),
    element("div.choices", { role: "group", "aria-label": "The right answer" }, choices, choice("Not stated", SILENT)),
    cell.reviewed ? button("Undo", set(null)) : button("Confirm", set({}), { class: "primary" }),
    next && element("a.button", { href: address(cellAddress(sheet, next.name, next.question)) }, "Next cell"),
    quoteChoice(type, cell, found.current, set),
  );

  $("reword").hidden = type !== "answer" || !cell.stated;
  const wording = JSON.stringify([place.only, place.q, cell.answer]);
  if (wording !== worded) [$("wording").value, worded] = [cell.answer, wording];
}

const essentials = ({ answer, stated, quote, passages }) => ({ answer, stated, quote, passages });

function quoteChoice(type, cell, current, set) {
  if (type === "verdict" && !cell.stated) return null;
  if (!current?.text || cell.passages.some((passage) => same(passage, current))) {
    return element("p.hint", {}, "To quote another passage, click it or open it below.");
  }
  const words = current.sentence ?? current.text;
  const changes = { quote: words, passages: [current], ...(type === "answer" && { answer: words, stated: true }) };
  return button(`Use the lit passage as the ${type === "answer" ? "answer" : "quote"}`, set(changes), { class: "use" });
}

function nextAfter(sheet, place) {
  const filled = cellsIn(sheet).filter(({ cell }) => cell);
  return filled[filled.findIndex(({ name, question }) => name === place.only && question === place.q) + 1];
}

onSubmit("reword", () => {
  const [place, answer] = [here(), $("wording").value.trim()];
  const { sheet, cell } = cellAt(place);
  review(sheet, place.only, place.q, answer ? { ...essentials(cell), answer } : SILENT);
});
