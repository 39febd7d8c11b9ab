// Saves the table as a spreadsheet, and its reviewed cells as labels. Nothing out of date passes for current.

import { element } from "./dom.js";
import { callAbout } from "./files.js";
import { lookAgain } from "./filling.js";
import { tell } from "./notices.js";
import { call } from "./server.js";
import { STALE, cellOf, cellsIn, errorOf, findQuotes, isGone, modelOf, namesIn } from "./sheet.js";
import { run } from "./tasks.js";
import { count } from "./words.js";

const LABEL_FILES = { verdict: "verdict-labels.jsonl", answer: "answer-labels.jsonl" };
const KEPT_MILLISECONDS = 60_000;
const MOST_NAMED = 10;

export function downloadSheet(sheet, format) {
  download(`review.${format}`, async (signal) => {
    await lookAgain(sheet, signal);
    const row = (source) => {
      const cells = sheet.columns.map(({ question, type, options }) => {
        const [cell, model] = [cellOf, modelOf].map((get) => get(sheet, source, question));
        return { question, type, options, ...written(cell, model) };
      });
      const current = sheet.columns
        .map(({ question }) => modelOf(sheet, source, question))
        .find((one) => one && !one.stale);
      const faults = [errorOf(sheet, source), ...(current?.unread ?? []).map(({ reason }) => reason)];
      return { source, cells, model: current?.model, error: faults.filter(Boolean).join("\n") || null };
    };
    const names = sheet.columns.map(({ heading, question }) => heading ?? question);
    return [await call("sheet", { format, names, rows: namesIn(sheet).map(row) }, signal)];
  });
}

function written(cell, model) {
  if (!cell || (cell.stale && !cell.reviewed)) return {};
  const { answer, value, currency, doubt, probability, sure, stale, reviewed } = cell;
  const { quote, passages = [] } = ["changed", "untracked"].includes(stale) ? {} : (cell.miss ?? cell);
  const asModel = [model, model?.miss].find((one) => quote && one?.quote === quote);
  return {
    answer,
    value,
    currency,
    doubt,
    probability,
    quote,
    plain: asModel?.plain ?? passages.map(({ sentence, text }) => sentence ?? text).join("\n\n"),
    clause: asModel?.clause,
    blocks: passages.map(({ heading, place, link }) => ({ heading, place, link })),
    review: !sure || Boolean(stale),
    corrected: Boolean(reviewed),
    remark: STALE[stale]?.[0],
  };
}

// Only what a person has confirmed or corrected is a label. The model's own cells would measure it against itself.
export const reviewedIn = (sheet, kind) =>
  cellsIn(sheet).filter(({ type, cell }) => (type === "verdict") === (kind === "verdict") && cell?.reviewed);

export function downloadLabels(sheet, type) {
  download(LABEL_FILES[type], async (signal) => {
    await lookAgain(sheet, signal);
    const [parts, left] = [[], []];
    for (const [name, places] of Map.groupBy(reviewedIn(sheet, type), (place) => place.name)) {
      const [scope, labels] = [{ own: sheet.own, name }, []];
      const quoted = places.flatMap(({ cell }) => cell.passages);
      const isAllStale = isGone(sheet, name) || places.every(({ cell }) => cell.stale);
      const found = isAllStale ? [] : (await findQuotes(scope, quoted, signal)).passages;
      for (const { question, cell } of places) {
        const evidence = found.splice(0, cell.passages.length).map((passage) => passage?.ref);
        // With no evidence, an answer would be read as "not stated".
        const isUnquoted = evidence.includes(undefined) || (type === "answer" && cell.stated && !evidence.length);
        const verdict = type === "verdict" ? (cell.stated ? cell.answer : "unstated") : null;
        if (cell.stale || isUnquoted) left.push(`${name}, “${question}” (${STALE[cell.stale]?.[0] ?? "no quote"})`);
        else labels.push({ question, verdict, evidence });
      }
      if (labels.length) parts.push(await callAbout(scope, "labels", { type, labels }, signal));
    }
    const named = [...left.slice(0, MOST_NAMED), ...(left.length > MOST_NAMED ? ["and more"] : [])].join("; ");
    if (left.length) tell(`${count(left.length, "cell")} left out of the labels until checked again: ${named}.`, []);
    return parts;
  });
}

export function download(name, make) {
  run(`Making ${name}…`, async (signal) => {
    const parts = await make(signal);
    if (!parts.length) return;
    const href = URL.createObjectURL(new Blob(parts));
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_MILLISECONDS);
  }).catch((error) => tell(error.message));
}
