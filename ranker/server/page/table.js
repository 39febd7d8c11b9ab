// Shows the review table: documents down the side, and questions along the top.

import { address, go, here } from "./address.js";
import { $, button, element, onSubmit, patch } from "./dom.js";
import { downloadLabels, downloadSheet, reviewedIn } from "./downloads.js";
import { files } from "./files.js";
import { tell } from "./notices.js";
import { wantFocus } from "./reader.js";
import { offer } from "./server.js";
import { cellOf, cellsIn, clearUnreviewed, fill, filling, namesIn, rowOf, save, sheetOf } from "./sheet.js";
import { count } from "./words.js";

const LABELS = { verdict: "Yes/no labels", answer: "Answer labels" };

let drawn = null;

export const cellAddress = (sheet, name, question) => ({ view: "table", own: sheet.own, only: name, q: question });

// A cell's answer as a word with its colour, or as the sentence itself.
export function answerOf({ answer, stated, sure }, type) {
  if (stated && type === "answer") return element("span.answer", { dir: "auto" }, answer);
  const word = `${answer[0].toUpperCase()}${answer.slice(1)}`;
  return element(`span.tag.${!sure ? "unsure" : stated ? answer : "unstated"}`, {}, word);
}

export function drawTable(place) {
  const { collection, tables, provider } = offer().value;
  const sheet = sheetOf(place.own);
  if (sheet !== drawn) [$("questions").value, $("table-named").value, drawn] = [sheet.text, sheet.named, sheet];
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
  patch($("table-bar"), isLaidOut && bar(sheet));
  if (isLaidOut) return patch($("grid"), grid(sheet));
  const start =
    place.own && !files.size
      ? "Add some files, type your questions, and fill in."
      : "Type your questions, and fill in.";
  const advice = `${start} A yes/no question gets a verdict, and any other the sentence that answers.`;
  const refusal = `This server's provider, ${provider}, cannot tell when a document is silent. Tables need --provider local.`;
  patch($("grid"), element("p.blank", {}, tables ? advice : refusal));
}

function bar(sheet) {
  const cells = cellsIn(sheet).map((place) => place.cell);
  const [filled, reviewed] = [cells.filter(Boolean).length, cells.filter((cell) => cell?.reviewed).length];
  const tally = `${filled} of ${count(cells.length, "cell")} filled, ${reviewed} reviewed. Open a cell to check it.`;
  const labels = ([type, words]) => {
    const { length } = reviewedIn(sheet, type);
    const title = "The reviewed cells, for ranker eval and ranker calibrate";
    return length > 0 && button(`${words} (${length})`, () => downloadLabels(sheet, type), { title });
  };
  return [
    element("p.quiet", { id: "tally" }, tally),
    filled > reviewed && !filling && button("Clear unreviewed cells", () => clearUnreviewed(sheet), { class: "plain" }),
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
    const { error, filled } = rowOf(sheet, name);
    const shown = sheet.columns.filter(({ question }) => !error || filled.has(question));
    const cells = shown.length ? sheet.columns.map((column) => cell(sheet, name, column, error)) : [];
    const fault = !shown.length && element("td.fault", { colspan: sheet.columns.length }, error);
    return element("tr", {}, element("th", { scope: "row" }, element("bdi", {}, name)), cells, fault);
  };
  const head = element(
    "thead",
    {},
    element(
      "tr",
      {},
      heading("Document"),
      sheet.columns.map(({ question }) => heading(question)),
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

function cell(sheet, name, { question, type }, error) {
  const found = cellOf(sheet, name, question);
  if (!found && error) return element("td.fault", {}, error);
  const isNext = filling?.sheet === sheet && filling.name === name && filling.question === question;
  if (!found) return element(isNext ? "td.waiting.next" : "td.waiting", {}, isNext ? "Reading…" : "Not asked yet");
  const note = found.reviewed
    ? element("span.note.reviewed", {}, found.reviewed)
    : !found.sure && element("span.note", {}, "not sure");
  const link = {
    href: address(cellAddress(sheet, name, question)),
    "data-opens": `${name}?${question}`,
    onclick: wantFocus,
  };
  return element("td", {}, element("a", link, answerOf(found, type), " ", note));
}

$("plan").addEventListener("input", ({ target }) => {
  if (target === $("table-scope")) return;
  save(Object.assign(drawn, { text: $("questions").value, named: $("table-named").value.slice(0, 1000) }));
});
$("table-scope").addEventListener("change", () => go({ view: "table", own: $("table-scope").value === "own" }));
onSubmit("plan", () => {
  if (filling) return;
  go(here());
  fill(drawn).catch((error) => tell(error.message));
});
