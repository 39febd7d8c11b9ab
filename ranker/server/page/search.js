// Asks a question in steps: the passages, then a yes or no, then the best sentence. A failure keeps what came before.

import { callAbout, digestOf, files } from "./files.js";
import { Load } from "./tasks.js";

const POLL_MILLISECONDS = 1000;

const first = new Load("Searching…");
// A long document is first searched by its words alone, and again once the server has read it for meaning.
const full = new Load("Searching by meaning…");
const verdict = new Load("Checking for a yes or no…");
const sentence = new Load("Finding the sentence…");

// For the question under way: each passage that was read by sentence, by its document and reference.
let read = new Map();
let readFor = null;

export const same = (one, other) => one.source === other.source && one.ref === other.ref;
// A reference's second part stands for the words, whatever headings are above them.
const alike = (one, other) => one.source === other.source && other.ref.split("~")[1] === one.ref.split("~")[1];
const keyOf = ({ source, ref }) => JSON.stringify([source, ref]);

export function forgetSearch() {
  for (const load of [first, full, verdict, sentence]) load.forget();
  readFor = null;
}

// Returns all that is known so far. `settled` is the passages that a table's cell quotes, in place of a verdict.
export function search(place, settled = null) {
  const sole = place.only ?? (place.own && files.size === 1 ? [...files.keys()][0] : null);
  const [scope, body] = [{ own: place.own, name: sole }, { question: place.q }];
  const key = [scope, body, place.all, place.own && digestOf(scope)];
  // One document is asked again when it changes. A whole collection may never keep still, so the reader decides.
  const isOutdated = !place.own && Boolean(first.value) && first.value.digest !== digestOf(scope);
  if (isOutdated && sole) forgetSearch();
  if (JSON.stringify(key) !== readFor) [read, readFor] = [new Map(), JSON.stringify(key)];
  first.want(key, (signal) => callAbout(scope, place.all ? "find" : "ask", { ...body, early: true }, signal));
  if (first.value?.state === "early") full.want(key, (signal) => askInFull(scope, body, signal));
  else full.forget();
  const ranking = full.value ? full : first;
  const found = ranking.value;
  if (found?.claim && found.state !== "early" && !settled)
    verdict.want(key, (signal) => callAbout(scope, "check", body, signal));
  else verdict.forget();

  const deciding = settled ?? verdict.value?.passages;
  const others = (found?.passages ?? []).filter((passage) => !deciding?.some((one) => same(one, passage)));
  const passages = [...(deciding ?? []), ...others];
  const lit = deciding?.length ?? found?.lit ?? 0;
  const opened = place.at && { source: place.doc ?? sole, ref: place.at };
  const listed = opened && (passages.find((one) => same(one, opened)) ?? passages.find((one) => alike(one, opened)));
  const current = opened ? (listed ?? (settled && opened)) : lit && passages[0];

  // A verdict may put another passage first, so its sentence waits for it.
  if (current && verdict.state !== "busy" && !read.has(keyOf(current)) && !current.sentence) {
    const [about, into] = [{ own: place.own, name: current.source }, read];
    sentence.want([key, keyOf(current)], async (signal) => {
      into.set(keyOf(current), await callAbout(about, "sentence", { ...body, at: current.ref }, signal));
    });
  } else {
    sentence.forget();
  }
  const whole = (one) => ({ ...read.get(keyOf(one))?.passage, ...one });
  return {
    sole,
    isOutdated: isOutdated && !sole,
    ranking,
    full,
    verdict,
    sentence,
    lit,
    passages: passages.map(whole),
    current: current ? whole(current) : null,
  };
}

async function askInFull(scope, body, signal) {
  while (!(await callAbout(scope, "prepared", {}, signal)).prepared) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
  return callAbout(scope, "ask", body, signal);
}
