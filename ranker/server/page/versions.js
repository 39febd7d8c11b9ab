// Knows each document of the collection by the digest of its text, and looks again while the page is in sight.

import { redraw } from "./dom.js";
import { call, offer } from "./server.js";

const [POLL_MILLISECONDS, AFTER_FAILURE_MILLISECONDS] = [3000, 30_000];
// However large the collection, looking at it takes no more than this share of the time.
const SHARE = 0.05;

// By name, and under null for the whole. A file that cannot be read has "", and one that is gone has null.
const digests = new Map();
let watched = [];
let [timer, looking] = [null, false];

export const digestIn = (name) => digests.get(name ?? null);

export function learn(name, digest) {
  if (digestIn(name) === digest) return;
  digests.set(name ?? null, digest);
  redraw();
}

export function watch(names) {
  watched = [...new Set(names.filter(Boolean))];
}

export async function refresh(sources, signal) {
  const reply = await call("digests", { sources }, signal);
  learn(null, reply.whole);
  sources.forEach((name, at) => learn(name, reply.digests[at]));
}

async function look() {
  if (looking) return;
  clearTimeout(timer);
  looking = true;
  const started = performance.now();
  let wait = POLL_MILLISECONDS;
  if (!document.hidden && offer().value?.collection)
    await refresh(watched).catch(() => (wait = AFTER_FAILURE_MILLISECONDS));
  looking = false;
  timer = setTimeout(look, Math.min(AFTER_FAILURE_MILLISECONDS, Math.max(wait, (performance.now() - started) / SHARE)));
}

addEventListener("focus", look);
document.addEventListener("visibilitychange", look);
timer = setTimeout(look, POLL_MILLISECONDS);
