// Tells the reader what is under way, and what went wrong.

import { $, button, element, patch, redraw } from "./dom.js";
import { call } from "./server.js";
import { cancelAll, retryAll, underWay } from "./tasks.js";

const POLL_MILLISECONDS = 2000;

let told = [];
let progress = null;

// Shows a failure until it is dismissed, or the reader moves on.
export function tell(message) {
  told = [...new Set([...told, message])];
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

export function drawNotices(...standing) {
  const dismiss = (message) => () => {
    told = told.filter((other) => other !== message);
    redraw();
  };
  const passing = told.map((message) =>
    element("p.notice", {}, element("span", {}, message), button("Dismiss", dismiss(message))),
  );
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
document.addEventListener("moved", () => (told = []));
setTimeout(poll, POLL_MILLISECONDS);
