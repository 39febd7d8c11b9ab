// Tells the reader what is under way, and what went wrong.

import { $, button, element, once, patch, redraw } from "./dom.js";
import { call } from "./server.js";
import { cancelAll, retryAll, underWay } from "./tasks.js";
import { sentence } from "./words.js";

const POLL_MILLISECONDS = 2000;
const MOST_NAMED = 3;

let told = new Map();
let progress = null;

// Shows a failure until it is dismissed, or the reader moves on. With `action`, which may be empty, it is mere news.
export function tell(message, action = null) {
  told.set(message, action);
  redraw();
}

// For screen readers, where the eye sees the change itself.
export function announce(message) {
  $("said").textContent = message;
}

// A load that failed or was cancelled, with the way to try it again.
export function setback(load, before = "") {
  if (load.state !== "failed" && load.state !== "cancelled") return null;
  const message = `${before} ${load.error?.message ?? "You cancelled it."}`.trim();
  return element("p.notice", {}, element("span", {}, message), button("Try again", retryAll));
}

// What may hold the answer, and gave no text.
export function unreadNotice(unread, label) {
  if (!unread?.length) return null;
  const said = unread.map(({ source, reason }) => sentence(reason, source));
  if (said.length === 1) return element("p.warning", {}, `${label}: ${said[0]}`);
  const items = said.map((words) => element("li", {}, words));
  const names = [...new Set(unread.map(({ source }) => source ?? "more"))];
  const listed = `${names.slice(0, MOST_NAMED).join(", ")}${names.length > MOST_NAMED ? "…" : ""}`;
  const summary = `${label}, or only in part: ${listed}`;
  return element("details.warning", {}, element("summary", {}, summary), element("ul", {}, items));
}

export function drawNotices(...standing) {
  const passing = [...told].map(([message, action]) => {
    const ending = (words, act) =>
      button(
        words,
        once(() => {
          told.delete(message);
          act?.();
          redraw();
        }),
      );
    const buttons = [action?.length > 0 && ending(...action), ending("Dismiss")];
    return element(action ? "p.notice.mild" : "p.notice", {}, element("span", {}, message), buttons);
  });
  patch($("notices"), standing, passing);
  const [task] = underWay;
  if (!task) progress = null;
  $("activity").hidden = !task;
  patch($("doing"), task && [task.label, progress].filter(Boolean).join(" "));
}

async function poll() {
  const counts =
    underWay.size && (await call("progress", null, AbortSignal.timeout(POLL_MILLISECONDS)).catch(() => null));
  if (counts) {
    const [done, total] = [counts.done, counts.total].map((number) => number.toLocaleString("en"));
    if (counts.total) progress = `${done} of ${total} passages prepared.`;
    else progress = counts.ready ? null : "The server is still starting.";
    redraw();
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

$("cancel").onclick = cancelAll;
document.addEventListener("moved", () => told.clear());
setTimeout(poll, POLL_MILLISECONDS);
