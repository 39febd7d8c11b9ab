// Saves the table as a spreadsheet, and its reviewed cells as labels.

import { element } from "./dom.js";
import { callAbout } from "./files.js";
import { tell } from "./notices.js";
import { call } from "./server.js";
import { cellOf, cellsIn, namesIn, rowOf } from "./sheet.js";
import { run } from "./tasks.js";

const LABEL_FILES = { verdict: "verdict-labels.jsonl", answer: "answer-labels.jsonl" };
const KEPT_MILLISECONDS = 60_000;

export function downloadSheet(sheet, format) {
  const questions = sheet.columns.map((column) => column.question);
  const written = ({ answer = null, probability = null, quote = null, passages = [] } = {}) => ({
    answer,
    probability,
    quote,
    blocks: passages.map(({ heading, place, link }) => ({ heading, place, link })),
  });
  const rows = namesIn(sheet).map((source) => ({
    source,
    cells: questions.map((question) => written(cellOf(sheet, source, question))),
    error: rowOf(sheet, source).error,
  }));
  download(`review.${format}`, async (signal) => [await call("sheet", { format, questions, rows }, signal)]);
}

// Only what a person has confirmed or corrected is a label. The model's own cells would measure it against itself.
export const reviewedIn = (sheet, type) =>
  cellsIn(sheet).filter((place) => place.type === type && place.cell?.reviewed);

export function downloadLabels(sheet, type) {
  const label = ({ question, cell }) => ({
    question,
    verdict: type === "verdict" ? (cell.stated ? cell.answer : "unstated") : null,
    evidence: cell.passages.map((passage) => passage.ref),
  });
  download(LABEL_FILES[type], async (signal) => {
    const parts = [];
    for (const [name, places] of Map.groupBy(reviewedIn(sheet, type), (place) => place.name)) {
      parts.push(await callAbout({ own: sheet.own, name }, "labels", { type, labels: places.map(label) }, signal));
    }
    return parts;
  });
}

function download(name, make) {
  run(`Making ${name}…`, async (signal) => {
    const href = URL.createObjectURL(new Blob(await make(signal)));
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_MILLISECONDS);
  }).catch((error) => tell(error.message));
}
