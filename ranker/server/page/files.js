// The user's own documents. The browser keeps them, and lends each to the server, which alone can read its format.

import { carry, forgetDocument, recordsOf } from "./carrying.js";
import { call, offer } from "./server.js";
import { changes, drop, newId, note, noted, put, records } from "./storage.js";
import { digestIn, learn } from "./versions.js";

// By name, oldest first.
export let files;
// What this tab has removed, by id, each with its cells and reviews. It can be put back until the tab is left.
export const removed = new Map();

function list() {
  files = new Map();
  for (const file of [...records.documents.values()].sort(byAge)) {
    // Two tabs may have taken a name at the same moment.
    const name = freeName(file.name);
    files.set(name, { ...file, name });
  }
}

export const byAge = (one, other) => one.added - other.added || (one.id < other.id ? -1 : 1);

function freeName(wanted) {
  const [, stem, suffix] = wanted.match(/^(.*?)((?:\.\w+)?(?:\.gz)?)$/s);
  let name = wanted;
  for (let copy = 2; files.has(name); copy++) name = `${stem} (${copy})${suffix}`;
  return name;
}

// Stands for the text of one document as it is now, or with no name, of all the user's own or the whole collection.
export function digestOf({ own, name }) {
  if (!own) return digestIn(name);
  return name ? files.get(name)?.digest : JSON.stringify([...files.values()].map((file) => [file.name, file.digest]));
}

// Resolves to the file's name here. A file that is refused changes nothing. One whose name is taken is kept beside
// the other, which it `revises`, unless that is among those that it came with.
export async function addFile(given, { pasted, cameWith }, signal) {
  const blob = await copyOf(given);
  const known = [...files.values(), ...[...removed.values()].map(({ file }) => file)];
  const sameness = await Promise.all(known.map((file) => areEqual(file.blob, blob)));
  const twins = known.filter((_, at) => sameness[at]);
  const held = twins.find((file) => files.get(file.name)?.id === file.id && (file.given ?? file.name) === given.name);
  if (held) return held.name;
  const older = !pasted && !cameWith.includes(given.name) && files.get(given.name);
  const file = { id: newId(), name: freeName(given.name), given: given.name, blob, pasted, added: Date.now() };
  const lent = await lend(file, signal);
  const digest = twins[0]?.digest ?? lent.digest;
  note(handleNote({ ...file, digest }), lent.handle);
  put("documents", { ...file, digest, revises: older ? older.id : null });
  // The same text under another name, or the successor of a file that was removed, starts with its reviews.
  for (const { id, name, digest: other } of known) {
    if (other !== digest && (pasted || name !== file.name)) continue;
    carry(removed.get(id)?.reviews ?? recordsOf("reviews", id), { document: file.id });
  }
  return [...files.values()].find(({ id }) => id === file.id).name;
}

// Gives a document another text. Its reviews stay, and are marked.
export async function rewrite(file, given, signal) {
  const blob = await copyOf(given);
  if (await areEqual(file.blob, blob)) return file.name;
  const { digest } = await lend({ ...file, blob }, signal);
  put("documents", { ...file, blob, digest });
  return file.name;
}

export const revisedBy = (file) => [...files.values()].find(({ id }) => id === file.revises);

export function replaceWith(file) {
  const older = revisedBy(file);
  // What was reviewed on the newer text counts first.
  const { reviews } = forgetDocument(older.id);
  for (const review of forgetDocument(file.id).reviews) {
    if (review.name === file.name) carry([review], { document: older.id, name: older.name });
  }
  carry(reviews, {});
  put("documents", { ...older, blob: file.blob, digest: file.digest });
  drop("documents", file.id);
}

export const keepBoth = (file) => put("documents", { ...file, revises: null });

export function removeFile(file) {
  removed.set(file.id, { file, ...forgetDocument(file.id) });
  drop("documents", file.id);
}

export function restoreFile({ id }) {
  const { file, ...made } = removed.get(id);
  removed.delete(id);
  put("documents", file);
  for (const [kind, some] of Object.entries(made)) for (const record of some) put(kind, record);
}

// Calls a route about one document, or with no name, about all the user's own or the whole collection.
// The reply's `digest` is that of the text which it is about.
export async function callAbout(scope, route, body, signal) {
  if (scope.own) {
    const [digest, wanted] = [digestOf(scope), scope.name ? [files.get(scope.name)] : [...files.values()]];
    const reply = await lending(wanted, (handles) => call(route, { ...body, handles }, signal), signal);
    return Object.assign(reply, { digest });
  }
  const reply = await call(route, { ...body, source: scope.name }, signal);
  if (reply.digest) learn(scope.name, reply.digest);
  return reply;
}

// Resolves to what `ask` makes of the files' handles.
export async function lending(wanted, ask, signal) {
  const attempt = async (afresh) => {
    const handles = [];
    for (const file of wanted) {
      handles.push((!afresh && noted(handleNote(file))) || (await lend(file, signal)).handle);
      note(handleNote(file), handles.at(-1));
    }
    return ask(handles);
  };
  // With 410, the server has started again, or has made room for other files.
  return attempt(false).catch((error) => (error.status === 410 ? attempt(true) : Promise.reject(error)));
}

const handleNote = ({ id, name, digest }) => `handle ${id} ${digest} ${name}`;

const lend = ({ blob, name, pasted }, signal) => call("file", blob, signal, { name, ...(pasted && { pasted: "1" }) });

// A File can no longer be read once it has changed on disk.
async function copyOf(given) {
  const [{ name }, limit] = [given, offer().value.maxFileBytes];
  if (given.size > limit) {
    const size = limit < 2 ** 20 ? `${limit} bytes` : `${Math.floor(limit / 2 ** 20)} MiB`;
    throw new Error(
      `${name} is larger than this server's limit of ${size}. Divide it, or have the operator raise --maxFileBytes.`,
    );
  }
  try {
    return new Blob([await given.arrayBuffer()]);
  } catch {
    throw new Error(`${name} cannot be opened. If it is a folder, add the files in it, or start ranker serve on it.`);
  }
}

async function areEqual(...blobs) {
  if (blobs[0].size !== blobs[1].size) return false;
  const [one, other] = await Promise.all(blobs.map(async (blob) => new Uint8Array(await blob.arrayBuffer())));
  return one.every((byte, at) => byte === other[at]);
}

changes.addEventListener("documents", list);
list();
