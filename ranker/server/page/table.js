// Shows the review table: documents down the side, and questions along the top.

import { address, go, here } from "./address.js";
import { $, button, element, onSubmit, patch } from "./dom.js";
import { downloadLabels, downloadSheet, reviewedIn } from "./downloads.js";
import { digestOf, files } from "./files.js";
import { bequeath, fill, filling, heirsIn, lookAgain } from "./filling.js";
import { setback, tell } from "./notices.js";
import { wantFocus } from "./reader.js";
import { offer } from "./server.js";
import { STALE, cellOf, cellsIn, errorOf, isGone, namesIn, replan, sheetOf } from "./sheet.js";
import { Load } from "./tasks.js";
import { count } from "./words.js";

const LABELS = { verdict: "Yes/no labels", answer: "Answer labels" };

const looking = new Load("Looking for changes to the documents…");

// Whether it is known which cells are current. Until then, none is shown.
export function isKnown(sheet) {
  if (sheet.own || !sheet.names.length) return true;
  const isNew = sheet.names.some((name) => digestOf({ name }) === undefined);
  if (isNew && looking.state === "done") looking.forget();
  return looking.want(sheet.id, (signal) => lookAgain(sheet, signal)).state === "done";
}

export const leaveTable = () => looking.forget();

export const cellAddress = (sheet, name, question) => ({ view: "table", own: sheet.own, only: name, q: question });

// A cell's answer as a word with its colour, or as the sentence itself.
export function answerOf({ answer, stated, sure, stale }, type) {
  if (stated && type !== "verdict") return element("span.answer", { dir: "auto" }, answer);
  const word = `${answer[0].toUpperCase()}${answer.slice(1)}`;
  return element(`span.tag.${!sure || stale ? "unsure" : stated ? answer : "unstated"}`, {}, word);
}

export function drawTable(place) {
  const { collection, tables, provider, sets } = offer().value;
  const sheet = sheetOf(place.own);
  for (const [id, text] of Object.entries({ questions: sheet.text, "table-named": sheet.named })) {
    if ($(id).value !== text) $(id).value = text;
  }
  const scopes = [
    collection && ["collection", collection.name],
    ["own", `Your ${count(files.size, "document")}`],
  ].filter(Boolean);
  patch(
    $("table-scope"),
    scopes.map(([value, label]) => element("option", { value }, label)),
  );
  $("table-scope").value = place.own ? "own" : "collection";
  $("table-named").hidden = place.own;
  $("plan").hidden = !tables;
  $("fill").ariaDisabled = filling ? "true" : null;
  const isLaidOut = tables && sheet.columns.length > 0 && namesIn(sheet).length > 0;
  patch($("table-bar"), isLaidOut && isKnown(sheet) && bar(sheet));
  if (isLaidOut) return patch($("grid"), isKnown(sheet) ? grid(sheet) : setback(looking));
  const start =
    place.own && !files.size
      ? "Add some files, type your questions, and fill in."
      : "Type your questions, and fill in.";
  const advice = `${start} A yes/no question gets a verdict, and any other the words that answer.`;
  const silent = `This server's provider, ${provider}, cannot tell when a document is silent.`;
  const refusal = `${silent} For tables, its operator must start it with --provider local.`;
  const begin = ([name, questions]) =>
    button(name.replaceAll("-", " "), () => replan(sheet, { text: questions.join("\n") }), { class: "plain" });
  const ready = !sheet.text.trim() && [element("br"), "Or start from a list: ", Object.entries(sets).map(begin)];
  patch($("grid"), element("p.blank", {}, tables ? [advice, ready] : refusal));
}

function bar(sheet) {
  const cells = cellsIn(sheet).map((place) => place.cell);
  const some = (test) => cells.filter((cell) => cell && test(cell)).length;
  const doubts = [
    [some((cell) => !cell.stale && !cell.sure), "in need of review"],
    [some((cell) => cell.stale && cell.reviewed), "to check again"],
    [some((cell) => cell.stale && !cell.reviewed), "out of date"],
  ];
  const tally = [
    `${some((cell) => cell.reviewed || !cell.stale)} of ${count(cells.length, "cell")} filled`,
    `${some((cell) => cell.reviewed && !cell.stale)} reviewed`,
    ...doubts.filter(([number]) => number).map((doubt) => doubt.join(" ")),
  ].join(", ");
  const labels = ([type, words]) => {
    const { length } = reviewedIn(sheet, type).filter(({ cell }) => !cell.stale);
    const title = "The reviewed cells, for ranker eval and ranker calibrate";
    return length > 0 && button(`${words} (${length})`, () => downloadLabels(sheet, type), { title });
  };
  return [
    element("p.quiet", { id: "tally" }, `${tally}. Open a cell to check it.`),
    element(
      "div.row",
      { role: "group", "aria-label": "Download" },
      element("span.quiet", {}, "Download"),
      ["csv", "xlsx"].map((format) => button(format.toUpperCase(), () => downloadSheet(sheet, format))),
      Object.entries(LABELS).map(labels),
    ),
  ];
}

function grid(sheet) {
  const heading = (words) => element("th", { scope: "col", dir: "auto" }, words);
  const row = (name) => {
    const error = errorOf(sheet, name);
    const isBlank = error && sheet.columns.every(({ question }) => !cellOf(sheet, name, question));
    const cells = isBlank
      ? element("td.fault", { colspan: sheet.columns.length }, error)
      : sheet.columns.map((column) => cell(sheet, name, column, error));
    const label = element("th", { scope: "row" }, element("bdi", {}, name), isGone(sheet, name) && heirs(sheet, name));
    return element("tr", {}, label, cells);
  };
  const head = element(
    "thead",
    {},
    element(
      "tr",
      {},
      heading("Document"),
      sheet.columns.map((column) => heading(column.heading ?? column.question)),
    ),
  );
  const table = element(
    "table",
    { "aria-labelledby": "table-name" },
    head,
    element("tbody", {}, namesIn(sheet).map(row)),
  );
  return element("div.frame", { tabindex: 0, role: "group", "aria-label": "Cells" }, table);
}

// A file that was renamed and changed at once cannot be told from a new one, except by the reviewer.
function heirs(sheet, name) {
  const isReviewed = sheet.columns.some(({ question }) => cellOf(sheet, name, question)?.reviewed);
  const names = isReviewed ? heirsIn(sheet) : [];
  const options = names.map((heir) => element("option", { value: heir }, heir));
  const move = ({ target }) => bequeath(sheet, name, target.previousElementSibling.value);
  return [
    element("p.note", {}, "Moved or deleted. Fill in looks for its text."),
    names.length > 0 && [
      element("select", { "aria-label": `What ${name} is called now` }, options),
      button("Move the reviews there", move, { class: "plain" }),
    ],
  ];
}

function cell(sheet, name, { question, type }, error) {
  const found = cellOf(sheet, name, question);
  if (error && (!found || (found.stale && !found.reviewed))) return element("td.fault", {}, error);
  const isNext = filling?.own === sheet.own && filling.name === name && filling.question === question;
  if (isNext && !found?.reviewed) return element("td.waiting.next", {}, "Reading…");
  if (!found) return element("td.waiting", {}, "Not asked yet");
  const note = found.stale
    ? element("span.note.stale", {}, `${STALE[found.stale][0]}: ${found.reviewed ? "check" : "ask"} again`)
    : found.reviewed
      ? element("span.note.reviewed", {}, found.reviewed)
      : !found.sure && element("span.note", {}, "needs review");
  const link = {
    href: address(cellAddress(sheet, name, question)),
    "data-opens": `${name}?${question}`,
    onclick: wantFocus,
  };
  return element(
    found.stale && !found.reviewed ? "td.outdated" : "td",
    {},
    element("a", link, answerOf(found, type), " ", note),
  );
}

$("plan").addEventListener("input", ({ target }) => {
  if (target === $("table-scope")) return;
  replan(here(), { text: $("questions").value, named: $("table-named").value.slice(0, 1000) });
});
$("table-scope").addEventListener("change", () => go({ view: "table", own: $("table-scope").value === "own" }));
onSubmit("plan", () => {
  if (filling) return;
  go(here());
  fill(here()).catch((error) => tell(error.message));
});
