// The ways in for a document: dropped, chosen, pasted, or the example.

import { go, here } from "./address.js";
import { $, onSubmit } from "./dom.js";
import * as example from "./example.js";
import { addFile, files, removeFile } from "./files.js";
import { tell } from "./notices.js";
import { offer } from "./server.js";
import { forgetDocument } from "./sheet.js";
import { note, noted } from "./storage.js";
import { run } from "./tasks.js";

const PASTED = "Pasted text";

// Resolves to the names of those that were read. With `question`, it is then asked of them.
async function add(given, { pasted = false, question = null } = {}) {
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
        const { name, kept } = await addFile(file, file.name, pasted, signal);
        names.push(name);
        if (!kept) faults.push(`This browser could not store ${name}, so it will be gone after a reload.`);
      } catch (error) {
        if (signal.aborted) return;
        faults.push(error.message.includes(file.name) ? error.message : `${file.name} was not added. ${error.message}`);
      }
    }
  });
  const only = given.length === 1 && !view ? names[0] : null;
  if (names.length) go({ view, own: true, only, doc: question ? null : only, q: question }, { replace: !only });
  if (names.length && !view) $("question").focus();
  faults.forEach(tell);
  return names;
}

export const hasDraft = () => Boolean($("text").value.trim()) && $("text").checkVisibility();

export async function addDraft(question = null) {
  if (!hasDraft()) return $("text").focus();
  const text = $("text").value;
  const names = await add([new File([text], PASTED)], { pasted: true, question });
  if (names.length && $("text").value === text) setDraft("");
}

export function remove(name) {
  removeFile(name);
  forgetDocument(name);
  const place = here();
  go(place.own && [place.doc, place.only].includes(name) ? { own: true } : place, { replace: true });
}

// Takes pasted text back into the box that it came from.
export async function edit(name) {
  if ($("text").value.trim()) return tell("The box for pasting already holds a text. Read or clear that one first.");
  setDraft(await files.get(name).blob.text());
  remove(name);
  go({ own: true });
  queueMicrotask(() => $("text").focus());
}

function setDraft(text) {
  $("text").value = text;
  note("draft", text);
}

$("text").value = noted("draft");
$("text").addEventListener("input", () => note("draft", $("text").value));
onSubmit("paste", () => addDraft($("question").value.trim() || null));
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
