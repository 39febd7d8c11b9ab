// The ids that every tab works out alike, so that two tabs never make two records of one thing.

// A file of a collection is known by its path there. One of the user's own has an id of its own.
export const inCollection = (collection, name) => `${collection}/${name}`;

export const placed = (record) => ({ ...record, id: cellId(record.document, record.question) });

export const cellId = (document, question) => JSON.stringify([document, question]);
