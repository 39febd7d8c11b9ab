// Fills in the table, and first brings its rows and columns up to date without losing a review.

import { carry, moveReviews, recordsOf, rewordings } from "./carrying.js";
import { redraw } from "./dom.js";
import { digestOf, files } from "./files.js";
import { cellId, placed } from "./ids.js";
import { tell } from "./notices.js";
import { call } from "./server.js";
import { askCell, cellsIn, documentOf, errorOf, findQuotes, isGone, namesIn } from "./sheet.js";
import { needsAsking, replan, sheetOf } from "./sheet.js";
import { drop, put, records } from "./storage.js";
import { run } from "./tasks.js";
import { refresh } from "./versions.js";
import { count } from "./words.js";

const MOST_DOCUMENTS = 200;
// These are one document's fault.
const REFUSED = [404, 413, 422];

// The cell that the server is working on.
export let filling = null;

// Asks for the cells that are empty or out of date, one at a time. A document that cannot be read stops only its row.
export function fill({ own }) {
  filling = {};
  return run("Filling in…", async (signal, task) => {
    await plan(sheetOf(own), signal);
    const sheet = sheetOf(own);
    const wanted = cellsIn(sheet).filter(({ name, question }) => needsAsking(sheet, name, question));
    for (const [done, { name, question }] of wanted.entries()) {
      // Another tab may have filled it, or removed its document.
      if (!namesIn(sheet).includes(name) || errorOf(sheet, name) || !needsAsking(sheet, name, question)) continue;
      [filling, task.label] = [{ own, name, question }, `Filling in cell ${done + 1} of ${wanted.length}…`];
      redraw();
      const about = { document: documentOf(sheet, name), question: null, digest: digestOf({ own, name }) };
      await askCell(sheet, name, question, signal).catch((error) => {
        if (!REFUSED.includes(error.status)) throw error;
        put("cells", placed({ ...about, error: error.message }));
      });
    }
  }).finally(() => {
    filling = null;
    redraw();
  });
}

// Learns how the table's documents are now.
export async function lookAgain(sheet, signal) {
  if (sheet.own) return;
  await refresh(sheet.names, signal);
  await settleUntracked(sheet, signal);
}

// A record from before there were digests is taken to hold if it has quotes, and the document still has them all.
async function settleUntracked(sheet, signal) {
  const untracked = ["cells", "reviews"].flatMap((kind) =>
    [...records[kind].values()]
      .filter(({ digest, passages, sought }) => digest === null && passages?.length && !sought)
      .map((record) => ({ kind, record })),
  );
  const byDocument = Map.groupBy(untracked, ({ record }) => record.document);
  for (const name of sheet.names) {
    const some = byDocument.get(documentOf(sheet, name));
    if (!some || !digestOf({ name })) continue;
    const quoted = some.flatMap(({ record }) => record.passages);
    const { digest, passages } = await findQuotes({ name }, quoted, signal);
    for (const { kind, record } of some) {
      const found = passages.splice(0, record.passages.length);
      if (records[kind].get(record.id) !== record) continue;
      put(kind, found.every(Boolean) ? { ...record, digest, passages: found } : { ...record, sought: true });
    }
  }
}

async function plan(sheet, signal) {
  const { columns } = await call("columns", { text: sheet.text }, signal);
  if (sheet.own && !files.size) throw new Error("Add some documents first.");
  if (!sheet.own) await planRows(sheet, signal);
  carryToColumns(sheetOf(sheet.own), columns);
  replan(sheet, { columns });
  for (const name of namesIn(sheetOf(sheet.own))) drop("cells", cellId(documentOf(sheet, name), null));
}

async function planRows(sheet, signal) {
  const { names, found } = await call("list", { named: sheet.named, count: MOST_DOCUMENTS }, signal);
  if (!found) throw new Error("No document has those words in its name.");
  if (found > names.length) {
    throw new Error(
      `That is ${found} documents, and the page takes ${MOST_DOCUMENTS}. Choose some by name, or use ranker table.`,
    );
  }
  const prefix = documentOf(sheet, "");
  const reviewed = new Set(reviewsIn(sheet).map(({ document }) => document.slice(prefix.length)));
  const others = [...reviewed].filter((name) => !names.includes(name));
  await lookAgain({ ...sheet, names: [...names, ...others] }, signal);
  // A reviewed file that has gone keeps its row, unless its text has turned up under another name.
  const unclaimed = others.filter((old) => {
    if (!isGone(sheet, old)) return false;
    const digests = recordsOf("reviews", documentOf(sheet, old)).map(({ digest }) => digest);
    const heir = heirsIn(sheet, names).find((name) => digests.includes(digestOf({ name })));
    if (heir) moveReviews(documentOf(sheet, old), documentOf(sheet, heir));
    return !heir;
  });
  replan(sheet, { names: [...names, ...unclaimed] });
}

function reviewsIn(sheet) {
  const isHere = (id) => (sheet.own ? records.documents.has(id) : id.startsWith(documentOf(sheet, "")));
  return [...records.reviews.values()].filter(({ document }) => isHere(document));
}

// The documents that could take over another's reviews, having none of their own.
export function heirsIn(sheet, names = sheet.names) {
  const reviewed = new Set(reviewsIn(sheet).map(({ document }) => document));
  return names.filter((name) => digestOf({ name }) && !reviewed.has(documentOf(sheet, name)));
}

export function bequeath(sheet, old, heir) {
  moveReviews(documentOf(sheet, old), documentOf(sheet, heir));
  replan(sheet, { names: sheet.names.filter((name) => name !== old) });
}

// Reviews outlast their column, so asking its question again brings them back.
function carryToColumns(sheet, columns) {
  const byQuestion = Map.groupBy(reviewsIn(sheet), ({ question }) => question);
  const isAmong = (some) => (column) => some.some(({ question }) => question === column.question);
  const dropped = sheet.columns.filter((column) => !isAmong(columns)(column) && byQuestion.has(column.question));
  const retired = [...dropped, ...(sheet.retired ?? []).filter((column) => !isAmong([...columns, ...dropped])(column))];
  const carried = new Set();
  for (const { from, to } of rewordings(sheet.columns, columns, retired)) {
    const copies = carry(byQuestion.get(from) ?? [], { question: to });
    if (!copies.length) continue;
    carried.add(from);
    const undo = () => {
      for (const { id } of copies) if (records.reviews.get(id)?.wording !== to) drop("reviews", id);
    };
    tell(`${count(copies.length, "review")} of “${from}” now under “${to}”, to be checked again.`, ["Undo", undo]);
  }
  for (const { question } of dropped.filter(({ question }) => !carried.has(question))) {
    tell(`Your reviews of “${question}” are kept, and come back if you ask it again.`, []);
  }
  replan(sheet, { retired });
}
