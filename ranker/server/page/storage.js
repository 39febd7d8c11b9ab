// What outlasts a reload. A browser that refuses to store anything still runs the page.

const database = new Promise((resolve, reject) => {
  const opening = indexedDB.open("noulrank", 1);
  opening.onupgradeneeded = () => ["files", "tables"].forEach((name) => opening.result.createObjectStore(name));
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => reject(opening.error);
});

async function transact(store, mode, act) {
  const transaction = (await database).transaction(store, mode);
  const request = act(transaction.objectStore(store));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export const stored = (store) => transact(store, "readonly", (held) => held.getAll()).catch(() => []);

// Resolves to whether it was kept.
export const store = (store, key, value) =>
  transact(store, "readwrite", (held) => held.put(value, key)).then(
    () => true,
    () => false,
  );

export const discard = (store, key) => transact(store, "readwrite", (held) => held.delete(key)).catch(() => {});

// Notes belong to one tab, and go with it.
export function note(name, text) {
  try {
    sessionStorage.setItem(name, text);
  } catch {
    // Storage is off, or the text is too long for it.
  }
}

export function noted(name) {
  try {
    return sessionStorage.getItem(name) ?? "";
  } catch {
    return "";
  }
}
