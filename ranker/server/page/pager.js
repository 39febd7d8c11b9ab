// Links to the page before and the page after.

import { address } from "./address.js";
import { element } from "./dom.js";

export function pager(place, pages, label) {
  const page = Math.min(place.page, pages);
  const step = (words, to) =>
    to < 1 || to > pages
      ? element("span.button", { "aria-disabled": "true" }, words)
      : element("a.button", { href: address({ ...place, page: to }), "data-turns": "page" }, words);
  const middle = element("span.quiet", {}, `Page ${page} of ${pages.toLocaleString("en")}`);
  return (
    pages > 1 &&
    element("nav.pager", { "aria-label": label }, step("Previous", page - 1), middle, step("Next", page + 1))
  );
}
