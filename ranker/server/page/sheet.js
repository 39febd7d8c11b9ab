// The review table's content: its questions and documents, the model's cells, and the reviewer's.

import { callAbout, digestOf, files } from "./files.js";
import { cellId, inCollection, placed } from "./ids.js";
import { offer } from "./server.js";
import { drop, put, records } from "./storage.js";

export const NOT_STATED = "not stated";

// Why a cell may no longer hold: as its note in the table, and in full.
export const STALE = {
  changed: ["document changed", () => "The document has changed since."],
  untracked: ["may have changed", () => "The document may have changed since."],
  reworded: ["question reworded", ({ wording }) => `This was your answer to “${wording}”`],
  renamed: ["file renamed", ({ name }) => `This was your answer for ${name}.`],
};

// One for the user's own documents, and one for each collection that was served at this address.
export function sheetOf(own) {
  const id = own ? "own" : offer().value.collection.id;
  return records.plans.get(id) ?? { id, own, text: "", named: "", columns: [], names: [] };
}

export const replan = ({ own }, changes) => put("plans", { ...sheetOf(own), ...changes });

export const namesIn = (sheet) => (sheet.own ? [...files.keys()] : sheet.names);

export const documentOf = (sheet, name) => (sheet.own ? files.get(name)?.id : inCollection(sheet.id, name));

export const columnOf = (sheet, question) => sheet.columns.find((column) => column.question === question) ?? {};

export const isGone = (sheet, name) => digestOf({ own: sheet.own, name }) === null;

// Why the document has no cells, unless it has changed since.
export function errorOf(sheet, name) {
  if (isGone(sheet, name)) return `${name} is no longer in the collection.`;
  const { error, digest } = records.cells.get(cellId(documentOf(sheet, name), null)) ?? {};
  return digest === null || digest === digestOf({ own: sheet.own, name }) ? error : undefined;
}

// The model's cell. It is `stale` if it was made on another text.
export function modelOf(sheet, name, question) {
  const filled = records.cells.get(cellId(documentOf(sheet, name), question));
  if (!filled || (filled.type && filled.type !== columnOf(sheet, question).type)) return undefined;
  return { ...filled, stale: staleness(filled, sheet, name) };
}

// The cell as it stands. `reviewed` is "confirmed" or "corrected" once a person has looked at it.
export function cellOf(sheet, name, question) {
  const review = records.reviews.get(cellId(documentOf(sheet, name), question));
  if (!review) return modelOf(sheet, name, question);
  const carried = review.wording !== question ? "reworded" : review.name !== name ? "renamed" : null;
  return { ...review, probability: null, sure: true, stale: staleness(review, sheet, name) ?? carried };
}

const staleness = ({ digest }, { own }, name) =>
  digest === null ? "untracked" : digest !== digestOf({ own, name }) ? "changed" : null;

// Every place in the table, row by row.
export function cellsIn(sheet) {
  return namesIn(sheet).flatMap((name) =>
    sheet.columns.map((column) => ({ name, ...column, cell: cellOf(sheet, name, column.question) })),
  );
}

export function needsAsking(sheet, name, question) {
  const isWanting = (cell) => !cell || Boolean(cell.stale);
  return isWanting(cellOf(sheet, name, question)) && isWanting(modelOf(sheet, name, question));
}

export async function askCell(sheet, name, question, signal) {
  const [document, { type, options }] = [documentOf(sheet, name), columnOf(sheet, question)];
  const cell = await callAbout({ own: sheet.own, name }, "cell", { question, type, options }, signal);
  if (document === documentOf(sheet, name)) put("cells", placed({ ...cell, document, question }));
}

// Only a review that was `checked` against the document loses its mark.
export function review(sheet, name, question, { answer, stated, quote, passages }, checked) {
  const [document, model] = [documentOf(sheet, name), modelOf(sheet, name, question)];
  const madeOn = { digest: digestOf({ own: sheet.own, name }), name, wording: question };
  const before = (!checked && records.reviews.get(cellId(document, question))) || madeOn;
  const reviewed = model?.answer === answer && model.quote === quote ? "confirmed" : "corrected";
  put("reviews", placed({ ...before, document, question, answer, stated, quote, passages, reviewed }));
}

export const undoReview = (sheet, name, question) => drop("reviews", cellId(documentOf(sheet, name), question));

// Resolves to the digest of the document as it is now, and to each passage there, or null for one that has gone.
export async function findQuotes(scope, passages, signal) {
  const quotes = passages.map(({ ref, sentence, text }) => ({ ref, text: sentence ?? text ?? null }));
  const { digest, passages: found } = await callAbout(scope, "quotes", { quotes }, signal);
  return { digest, passages: found.map((passage, at) => passage && { ...passages[at], ...passage }) };
}
