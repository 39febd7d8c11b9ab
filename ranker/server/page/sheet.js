// The review table's content: its questions and documents, the model's cells, and the reviewer's.

import { redraw } from "./dom.js";
import { callAbout, files } from "./files.js";
import { call, offer } from "./server.js";
import { store, stored } from "./storage.js";
import { run } from "./tasks.js";

export const NOT_STATED = "not stated";
const MOST_DOCUMENTS = 200;

// One for the user's own documents, and one for each collection that was served at this address.
const sheets = new Map((await stored("tables")).map((sheet) => [sheet.id, sheet]));

// The cell that the server is working on.
export let filling = null;

export function sheetOf(own) {
  const id = own ? "own" : offer().value.collection.id;
  if (!sheets.has(id)) sheets.set(id, { id, own, text: "", named: "", columns: [], names: [], rows: new Map() });
  return sheets.get(id);
}

export const namesIn = (sheet) => (sheet.own ? [...files.keys()] : sheet.names);

// { error, filled, reviewed }, the last two by question. Cells outlast their column, so retyping it loses no review.
export function rowOf(sheet, name) {
  if (!sheet.rows.has(name)) sheet.rows.set(name, { error: null, filled: new Map(), reviewed: new Map() });
  return sheet.rows.get(name);
}

// The cell as it stands. `reviewed` is "confirmed" or "corrected" once a person has looked at it.
export function cellOf(sheet, name, question) {
  const row = rowOf(sheet, name);
  const [filled, reviewed] = [row.filled.get(question), row.reviewed.get(question)];
  if (!reviewed) return filled;
  const isSame = filled?.answer === reviewed.answer && filled.quote === reviewed.quote;
  return { ...reviewed, probability: null, sure: true, reviewed: isSame ? "confirmed" : "corrected" };
}

// Every place in the table, row by row.
export function cellsIn(sheet) {
  return namesIn(sheet).flatMap((name) =>
    sheet.columns.map((column) => ({ name, ...column, cell: cellOf(sheet, name, column.question) })),
  );
}

export function save(sheet) {
  store("tables", sheet.id, sheet);
  redraw();
}

// `cell` is { answer, stated, quote, passages }, or null to go back to the model's.
export function review(sheet, name, question, cell) {
  const { reviewed } = rowOf(sheet, name);
  if (cell) reviewed.set(question, cell);
  else reviewed.delete(question);
  save(sheet);
}

export function forgetDocument(name) {
  if (sheetOf(true).rows.delete(name)) save(sheetOf(true));
}

export function clearUnreviewed(sheet) {
  for (const row of sheet.rows.values()) {
    for (const question of row.filled.keys()) if (!row.reviewed.has(question)) row.filled.delete(question);
  }
  save(sheet);
}

// Fills the cells that are empty, one at a time. A document that cannot be read stops only its own row.
export function fill(sheet) {
  filling = {};
  return run("Filling in…", async (signal, task) => {
    await plan(sheet, signal);
    const empty = cellsIn(sheet).filter(({ cell }) => !cell);
    for (const [done, { name, question }] of empty.entries()) {
      const row = rowOf(sheet, name);
      if (row.error || !namesIn(sheet).includes(name)) continue;
      [filling, task.label] = [{ sheet, name, question }, `Filling in cell ${done + 1} of ${empty.length}…`];
      redraw();
      try {
        row.filled.set(question, await callAbout({ own: sheet.own, name }, "cell", { question }, signal));
      } catch (error) {
        if (![404, 413, 422].includes(error.status)) throw error;
        row.error = error.message;
      }
      save(sheet);
    }
  }).finally(() => {
    filling = null;
    redraw();
  });
}

async function plan(sheet, signal) {
  const { columns } = await call("columns", { text: sheet.text }, signal);
  if (sheet.own && !files.size) throw new Error("Add some documents first.");
  if (!sheet.own) {
    const { names, found } = await call("list", { named: sheet.named, count: MOST_DOCUMENTS }, signal);
    if (!found) throw new Error("No document has those words in its name.");
    if (found > names.length) {
      throw new Error(
        `That is ${found} documents, and the page takes ${MOST_DOCUMENTS}. Choose some by name, or use ranker table.`,
      );
    }
    sheet.names = names;
  }
  sheet.columns = columns;
  for (const row of sheet.rows.values()) row.error = null;
  save(sheet);
}
