// The user's own documents. The browser keeps them, and lends each to the server, which alone can read its format.

import { call, offer } from "./server.js";
import { discard, store, stored } from "./storage.js";

// By name: { name, blob, pasted, added, handle }.
export const files = new Map(
  (await stored("files")).sort((a, b) => a.added - b.added).map((file) => [file.name, file]),
);

// Resolves to the file's name here, and whether the browser could keep it. A file that is refused changes nothing.
export async function addFile(given, name, pasted, signal) {
  const limit = offer().value.maxFileBytes;
  if (given.size > limit) {
    const size = limit < 2 ** 20 ? `${limit} bytes` : `${Math.floor(limit / 2 ** 20)} MiB`;
    throw new Error(
      `${name} is larger than this server's limit of ${size}. Divide it, or have the operator raise --maxFileBytes.`,
    );
  }
  // A copy, since a File can no longer be read once it has changed on disk.
  const bytes = new Uint8Array(await given.arrayBuffer().catch(() => unreadable(name)));
  const [, stem, suffix] = name.match(/^(.*?)((?:\.\w+)?(?:\.gz)?)$/s);
  for (let copy = 2; files.has(name); copy++) {
    if (await holds(files.get(name).blob, bytes)) return { name, kept: true };
    name = `${stem} (${copy})${suffix}`;
  }
  const file = { name, blob: new Blob([bytes]), pasted, added: Date.now() };
  await lend(file, signal);
  files.set(name, file);
  return { name, kept: await store("files", name, file) };
}

export function removeFile(name) {
  files.delete(name);
  discard("files", name);
}

// Calls a route about one document, or with no name, about all the user's own or the whole collection.
export async function callAbout({ own, name }, route, body, signal) {
  if (!own) return call(route, { ...body, source: name }, signal);
  const wanted = name ? [files.get(name)] : [...files.values()];
  const ask = () => call(route, { ...body, handles: wanted.map((file) => file.handle) }, signal);
  try {
    return await ask();
  } catch (error) {
    // The server has started again, or has made room for other files.
    if (error.status !== 410) throw error;
    for (const file of wanted) await lend(file, signal);
    return ask();
  }
}

async function lend(file, signal) {
  file.handle = (
    await call("file", file.blob, signal, { name: file.name, ...(file.pasted && { pasted: "1" }) })
  ).handle;
}

async function holds(blob, bytes) {
  return blob.size === bytes.length && new Uint8Array(await blob.arrayBuffer()).every((byte, at) => byte === bytes[at]);
}

function unreadable(name) {
  throw new Error(`${name} cannot be opened. If it is a folder, add the files in it, or start ranker serve on it.`);
}
