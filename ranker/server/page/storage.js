// What outlasts a reload, as records that are each written alone, so that tabs never undo one another's work.
//
//   documents  { id, name, blob, digest, added, … }                 the user's own; see files.js
//   plans      { id, own, text, columns, names, … }                 a table's questions and rows; see sheet.js
//   cells      { id, document, question, digest, … }                the model's answer, for the text with that digest
//   reviews    { id, document, question, digest, name, wording, … } a person's, and what they had before them

import { $, element, patch, redraw } from "./dom.js";
import { upgrade } from "./upgrading.js";

const VERSION = 2;
const KINDS = ["documents", "plans", "cells", "reviews"];
const NOT_KEPT = "This browser is not storing your work, so it goes with this tab. Download what you need.";
const NEWER = "A newer release of this page holds what this browser has stored. Reload, or upgrade the server.";

// By kind, then by id. A record is never changed, only replaced.
export const records = Object.fromEntries(KINDS.map((kind) => [kind, new Map()]));
// Why work is not being kept, if it is not.
export let trouble = null;

// It has an event for each kind, when its records change.
export const changes = new EventTarget();
const tabs = new BroadcastChannel("noulrank");
let unwritten = [];

export const put = (kind, record) => write(kind, record.id, record);
export const drop = (kind, id) => write(kind, id, undefined);

// crypto.randomUUID is missing over plain HTTP.
export const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

function write(kind, id, record) {
  hold(kind, id, record);
  // What is changed in one go is stored whole, or not at all.
  if (unwritten.push([kind, id, record]) === 1) queueMicrotask(flush);
}

function hold(kind, id, record) {
  if (record) records[kind].set(id, record);
  else records[kind].delete(id);
  changes.dispatchEvent(new Event(kind));
  redraw();
}

function flush() {
  const written = unwritten;
  unwritten = [];
  try {
    const transaction = database.transaction(KINDS, "readwrite");
    for (const [kind, id, record] of written) {
      if (record) transaction.objectStore(kind).put(record);
      else transaction.objectStore(kind).delete(id);
    }
    transaction.oncomplete = () => tabs.postMessage(written.map(([kind, id]) => [kind, id]));
    transaction.onabort = () => fail(NOT_KEPT);
    transaction.commit();
  } catch {
    fail(NOT_KEPT);
  }
}

function fail(message) {
  trouble ??= message;
  redraw();
}

const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function open() {
  const opening = indexedDB.open("noulrank", VERSION);
  opening.onupgradeneeded = ({ oldVersion }) => {
    for (const kind of KINDS) opening.result.createObjectStore(kind, { keyPath: "id" });
    if (oldVersion) upgrade(opening.transaction);
  };
  opening.onblocked = () =>
    patch(
      $("notices"),
      element("p.notice", {}, "Close or reload this page's other tabs, which are of an older release."),
    );
  const opened = await result(opening);
  opened.onversionchange = () => {
    opened.close();
    fail(NEWER);
  };
  tabs.onmessage = ({ data }) => reread(opened, data);
  await Promise.all(
    KINDS.map(async (kind) => {
      for (const record of await result(opened.transaction(kind).objectStore(kind).getAll())) {
        records[kind].set(record.id, record);
      }
    }),
  );
  return opened;
}

function reread(opened, keys) {
  const transaction = opened.transaction(KINDS);
  const read = keys.map(([kind, id]) => [kind, id, records[kind].get(id), transaction.objectStore(kind).get(id)]);
  transaction.oncomplete = () => {
    // What this tab has written since is newer. If another tab's write came between, it is read once more.
    const changed = read.filter(([kind, id, held]) => records[kind].get(id) !== held);
    for (const one of read) if (!changed.includes(one)) hold(one[0], one[1], one[3].result);
    if (changed.length) reread(opened, changed);
  };
}

// A browser that refuses to store anything still runs the page.
const database = await open().catch((error) => fail(error.name === "VersionError" ? NEWER : NOT_KEPT));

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
