// Calls the server, with its key if it has one, and turns each failure into a sentence.

import { redraw } from "./dom.js";
import { noted, note } from "./storage.js";
import { Load } from "./tasks.js";
import { sentence } from "./words.js";

export const access = { key: noted("key"), locked: false };
const offered = new Load("Connecting…");

// What the server offers: its collection, whether it fills tables, and its limit on a file.
export const offer = () => offered.want([], (signal) => call("offer", null, signal));

export function unlock(key) {
  Object.assign(access, { key, locked: false });
  note("key", key);
}

// `body` is JSON, a Blob or null. The reply is JSON, or a Blob for a download.
export async function call(route, body, signal, query = null) {
  if (/[^!-~]/.test(access.key)) throw locked();
  const isFile = body instanceof Blob;
  const headers = {
    "Content-Type": isFile ? "application/octet-stream" : "application/json",
    ...(access.key && { Authorization: `Bearer ${access.key}` }),
  };
  const request = body && { method: "POST", body: isFile ? body : JSON.stringify(body) };
  const search = query ? `?${new URLSearchParams(query)}` : "";
  let response, reply;
  try {
    response = await fetch(`page/${route}${search}`, { ...request, headers, signal });
    reply = await (response.headers.get("Content-Type")?.includes("json") ? response.json() : response.blob());
  } catch {
    throw new Error("The server could not be reached. Check that it is running, and try again.");
  }
  if (response.ok) return reply;
  if (response.status === 401) throw locked();
  const message = reply.message ?? `the server replied with status ${response.status}`;
  throw Object.assign(new Error(sentence(message, query?.name ?? body?.source)), { status: response.status });
}

function locked() {
  access.locked = true;
  redraw();
  return Object.assign(new Error(access.key ? "The server refused that key." : "The server needs its key."), {
    status: 401,
  });
}
