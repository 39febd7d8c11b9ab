// The ways in for a document: dropped, chosen, pasted, or the example.

import { address, go, here } from "./address.js";
import { $, button, element, onSubmit, once, patch, redraw } from "./dom.js";
import * as example from "./example.js";
import { addFile, files, keepBoth, removeFile, replaceWith, revisedBy, rewrite } from "./files.js";
import { tell } from "./notices.js";
import { offer } from "./server.js";
import { note, noted } from "./storage.js";
import { run } from "./tasks.js";

const PASTED = "Pasted text";

// Resolves to the names of those that were read. With `question`, it is then asked of them.
async function add(given, { pasted = false, question = null, all = false, inPlaceOf = null } = {}) {
  if (!offer().value) tell("The server is not ready for files yet. Add them again once it is.");
  if (!offer().value || !given.length) return [];
  const { view } = here();
  // Whatever happens to these, no verdict on an earlier document stays in sight.
  go({ view, own: true });
  const [names, faults] = [[], []];
  await run("Reading…", async (signal, task) => {
    for (const file of given) {
      task.label = `Reading ${file.name}…`;
      try {
        names.push(
          await (inPlaceOf ? rewrite(inPlaceOf, file, signal) : addFile(file, { pasted, cameWith: names }, signal)),
        );
      } catch (error) {
        if (signal.aborted) return;
        faults.push(error.message.includes(file.name) ? error.message : `${file.name} was not added. ${error.message}`);
      }
    }
  });
  const only = given.length === 1 && !view ? names[0] : null;
  if (names.length) go({ view, own: true, only, doc: question ? null : only, q: question, all }, { replace: !only });
  if (names.length && !view) $("question").focus();
  for (const fault of faults) tell(fault);
  return names;
}

export const hasDraft = () => Boolean($("text").value.trim()) && $("text").checkVisibility();

// The pasted text that the box is a copy of. It stays as it is until the changes are saved.
const edited = () => [...files.values()].find(({ id }) => id === noted("editing"));

export async function addDraft(question = null, all = false) {
  if (!hasDraft()) return $("text").focus();
  const text = $("text").value;
  const names = await add([new File([text], PASTED)], { pasted: true, question, all, inPlaceOf: edited() });
  if (names.length && $("text").value === text) setDraft("");
}

export function remove(file) {
  removeFile(file);
  const place = here();
  go(place.own && [place.doc, place.only, place.old].includes(file.name) ? { own: true } : place, { replace: true });
}

export async function edit(file) {
  const isOpen = edited()?.id === file.id;
  if (!isOpen && $("text").value.trim()) {
    return tell("The box for pasting already holds a text. Read or clear that one first.");
  }
  if (!isOpen) setDraft(await file.blob.text(), file.id);
  go({ own: true });
  queueMicrotask(() => $("text").focus());
}

function setDraft(text, editing = "") {
  $("text").value = text;
  note("draft", text);
  note("editing", editing);
  redraw();
}

export function drawDraft() {
  patch($("read"), edited() ? `Save ${edited().name}` : "Read this text");
  [$("example").hidden, $("discard").hidden] = [Boolean(edited()), !edited()];
}

// A file that came under a name that was taken may be the other's next version.
export function revisionNotices() {
  const notice = (file) => {
    const { name } = revisedBy(file);
    const compared = { own: true, doc: file.name, only: file.name, old: name, list: true };
    const replace = () => {
      const place = here();
      const renamed = (shown) => (place.own && shown === file.name ? name : shown);
      replaceWith(file);
      go({ ...place, only: renamed(place.only), doc: renamed(place.doc), old: null }, { replace: true });
    };
    return element(
      "p.notice.mild",
      {},
      element("span", {}, `You already had a ${name}, so the new one is ${file.name}.`),
      element("a.button", { href: address(compared) }, "See what changed"),
      button("Replace the old one", once(replace), { "aria-label": `Replace the old one: ${name}` }),
      button(
        "Keep both",
        once(() => keepBoth(file)),
      ),
    );
  };
  return [...files.values()].filter(revisedBy).map(notice);
}

$("text").value = noted("draft");
$("text").addEventListener("input", () => note("draft", $("text").value));
$("discard").onclick = () => setDraft("");
onSubmit("paste", addDraft);
$("example").onclick = () => {
  $("question").value = example.QUESTION;
  add([new File([example.TEXT], example.NAME)], { question: example.QUESTION });
};
$("add").onclick = $("choose").onclick = () => $("file").click();
$("file").addEventListener("change", () => {
  add([...$("file").files]);
  $("file").value = "";
});
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    if (name === "drop") add([...event.dataTransfer.files]);
  });
}
