// Keeps the keyboard's place when what it was on goes away, and gives Escape its meaning.

import { $ } from "./dom.js";
import { isOpening } from "./reader.js";
import { cancelAll, underWay } from "./tasks.js";

// The link in a list or a table that was followed last, which is where the way back leads.
let opened = null;
let last = null;

const isVisible = (node) => node?.isConnected && node.checkVisibility();
const openedLink = () =>
  [...document.querySelectorAll("[data-opens]")].find((link) => link.dataset.opens === opened && isVisible(link));

export function keepFocus() {
  const active = document.activeElement;
  const isLost = active === document.body ? last && !isVisible(last) : !isVisible(active);
  if (!isLost || isOpening()) return;
  const fallbacks = ["key", "reading", "table", "question"].map($);
  [openedLink(), ...fallbacks].find(isVisible)?.focus();
}

document.addEventListener("focusin", ({ target }) => (last = target));
document.addEventListener("click", ({ target }) => {
  opened = target.closest("[data-opens]")?.dataset.opens ?? opened;
  // A new page of a list is read from its top.
  const list = target.closest("[data-turns]")?.closest("#results, #library");
  list?.focus({ preventScroll: true });
  for (const box of list ? [list, list.parentElement] : []) box.scrollTop = 0;
});
document.addEventListener("keydown", ({ key, target, isComposing }) => {
  if (key !== "Escape" || isComposing) return;
  const isReading = target.closest("#reader, #review");
  if (underWay.size && !(isReading && !isOpening())) return cancelAll();
  if (!isReading) return;
  const listed = !$("review").checkVisibility() && (openedLink() ?? $("results").querySelector("[aria-current]"));
  if (isVisible(listed)) listed.focus();
  else [!$("review").checkVisibility() && document.querySelector(".to-list"), $("back")].find(isVisible)?.click();
});
