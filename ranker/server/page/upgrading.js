// Turns version 1 of the storage, which had files by name and each table whole, into records.

import { inCollection, placed } from "./ids.js";

export function upgrade(transaction) {
  const put = (kind, record) => transaction.objectStore(kind).put(record);
  const [files, tables] = ["files", "tables"].map((name) => transaction.objectStore(name).getAll());
  tables.onsuccess = () => {
    const own = new Map();
    for (const [number, { name, blob, pasted, added }] of files.result.entries()) {
      // These files could not change, so whatever was made on one still holds.
      own.set(name, `upgraded-${number}`);
      put("documents", { id: own.get(name), digest: own.get(name), name, blob, pasted, added });
    }
    for (const { rows, ...plan } of tables.result) {
      put("plans", plan);
      for (const [name, row] of rows) {
        // Nothing says which text a collection's cells were made on. `settleUntracked` looks for their quotes.
        const [document, digest] = plan.own ? [own.get(name), own.get(name)] : [inCollection(plan.id, name), null];
        if (document) upgradeRow(put, { document, digest }, name, row);
      }
    }
    for (const name of ["files", "tables"]) transaction.db.deleteObjectStore(name);
  };
}

function upgradeRow(put, about, name, { error, filled, reviewed }) {
  const record = (question, cell) => {
    const isSentence = ({ text }) => !["yes", "no", text].includes(cell.answer) && text.includes(cell.answer);
    const passages = cell.passages.map((one) => (isSentence(one) ? { sentence: cell.answer, ...one } : one));
    return placed({ ...cell, ...about, question, passages });
  };
  if (error) put("cells", placed({ ...about, question: null, error }));
  for (const [question, cell] of filled) put("cells", record(question, cell));
  for (const [question, cell] of reviewed) {
    const isSame = filled.get(question)?.answer === cell.answer && filled.get(question).quote === cell.quote;
    put("reviews", {
      ...record(question, cell),
      name,
      wording: question,
      reviewed: isSame ? "confirmed" : "corrected",
    });
  }
}
