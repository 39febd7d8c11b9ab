// Carries reviews over to a renamed document or a reworded question. Each keeps what it was made on, so it is marked.

import { placed } from "./ids.js";
import { drop, put, records } from "./storage.js";

// Of the words of two wordings, the share that both must have for one to be taken for the other, wherever it stands.
const ALIKE = 0.5;

export const recordsOf = (kind, document) => [...records[kind].values()].filter((one) => one.document === document);

// `to` has the other `document` or `question`. No review is overwritten. Returns the copies.
export function carry(reviews, to) {
  return reviews.flatMap((review) => {
    const copy = placed({ ...review, ...to });
    if (records.reviews.has(copy.id)) return [];
    put("reviews", copy);
    return [copy];
  });
}

// Deletes all that was made on a document, and returns it.
export function forgetDocument(document) {
  const made = { cells: recordsOf("cells", document), reviews: recordsOf("reviews", document) };
  for (const [kind, some] of Object.entries(made)) for (const { id } of some) drop(kind, id);
  return made;
}

export const moveReviews = (from, document) => carry(forgetDocument(from).reviews, { document });

// Pairs each new column with the one that it rewords: the most alike of `reviewed`, or else the one it replaces.
export function rewordings(before, after, reviewed) {
  const isIn = (columns, { question }) => columns.some((column) => column.question === question);
  const pairs = after
    .flatMap((column, at) =>
      (isIn(before, column) ? [] : reviewed)
        .filter((old) => !isIn(after, old) && (old.type === "verdict") === (column.type === "verdict"))
        .map((old) => {
          const [from, to] = [old.question, column.question];
          return { from, to, alike: likeness(from, to), replaces: before[at]?.question === from };
        }),
    )
    .filter(({ alike, replaces }) => replaces || alike >= ALIKE)
    .sort((one, other) => other.alike - one.alike);
  const taken = new Set();
  return pairs.filter(({ from, to }) => !taken.has(from) && !taken.has(to) && taken.add(from).add(to));
}

function likeness(...wordings) {
  const [one, other] = wordings.map((text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]{1,5}/gu)));
  return one.intersection(other).size / one.union(other).size;
}
