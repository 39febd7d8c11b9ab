"""Show a ranking to a person: where each hit stands, its score, and the answer highlighted."""

import dataclasses
import html
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import splitters
from ranker.base.context import LEAST_ANSWERED, lead_in, place, unread_lines
from ranker.base.findings import Findings
from ranker.base.ranking import Hit, Ranking
from ranker.base.support import Support
from ranker.base.verdict import Verdict
from ranker.cli.terminal import printable
from ranker.retrieval.terms import matched_terms, matching_spans
from ranker.tables import layout
from ranker.versions.changes import Change, Comparison
from ranker.versions.wording import Words, marked
from splitters.block import Block, Unread

_BOLD, _DIM, _MARK = "1", "2", "1;33"
# As git marks words, so that they show without colour.
_MARKS = {"removed": ("[-", "-]", "31"), "added": ("{+", "+}", "32")}
_SCALES = {
    "estimate": "an estimate, not checked against your data",
    "probability": "a calibrated probability",
    "relative": "only an order, not probabilities",
}


def lines(ranking: Ranking, language: str) -> Iterator[str]:
    """Yield the lines of the view. Colour is used on a terminal, and follows NO_COLOR and FORCE_COLOR."""
    if ranking.answered is None and ranking.provider == "local":
        yield _styled("this reader only orders blocks; without --reader you also learn whether they answer", _DIM)
    elif ranking.answered is None:
        yield _styled(f"{ranking.provider} only orders blocks; --provider local also says whether they answer", _DIM)
    else:
        yield _styled(f"answered {ranking.answered:.2f}", _BOLD) + _styled(f"  ({_SCALES[ranking.scale]})", _DIM)
        if ranking.answered < LEAST_ANSWERED and ranking.blocks:
            yield _styled("Probably not here: the text does not seem to answer. The nearest misses follow.", _MARK)
    yield from _unread_lines(ranking.unread)
    if not ranking.blocks:
        yield from ("", "There is no block to show." if ranking.candidates else "There is no text to search.")
    for hit in ranking.blocks:
        yield from ("", *_hit_lines(hit, ranking.question, language))
    if documents := [document for document in ranking.documents or () if document.answered is not None]:
        yield from ("", _styled("answered by each document alone", _DIM))
        yield from (f"{_styled(f'{one.answered:.2f}', _BOLD)}  {printable(one.source or 'input')}" for one in documents)
    yield ""
    for span in ranking.skipped_spans or ():
        where = f"{span.source or 'input'}:{span.line}" if span.line else span.id
        yield _styled(f"skipped {where}: {span.reason}", _DIM)
    yield _styled(f"{ranking.candidates} candidates, {ranking.judged} judged, {ranking.skipped} skipped", _DIM)


def verdict_lines(verdict: Verdict, language: str) -> Iterator[str]:
    """Yield the lines that show a verdict, and the blocks that bear on it."""
    chances = ", ".join(f"{outcome} {chance:.2f}" for outcome, chance in verdict.probabilities.items())
    yield _styled(verdict.verdict, _BOLD) + _styled(f"  ({chances}: {_SCALES[verdict.scale]})", _DIM)
    yield from _unread_lines(verdict.unread)
    if verdict.conflict:
        yield _styled("The text disagrees with itself, as a rule and its exception do. Read both.", _MARK)
    elif verdict.verdict == "unstated":
        yield _styled("The nearest miss:" if verdict.blocks else "There is no text to show.", _DIM)
    shown: set[tuple[str | None, str]] = set()
    for block in verdict.blocks:
        if shown and (block.verdict == "unstated" or (block.source, block.id) in shown):
            continue
        if not (shown or block.before or block.after or verdict.conflict):
            # The deciding block stands between those of its section that the verdict also rests on.
            near = [one for one in verdict.rests_on if one.heading == block.heading and one.fields is None]
            before = (b for b in near if b.end <= block.start)
            after = (b for b in near if b.start >= block.end)
            block = dataclasses.replace(block, before=tuple(before), after=tuple(after))
        label = f"{block.verdict} {block.probabilities[block.verdict]:.2f}"
        yield from ("", *_hit_lines(block, verdict.claim, language, label, verdict.sentence))
        shown |= {(one.source, one.id) for one in block.passage}


def support_lines(support: Support) -> Iterator[str]:
    """Yield the lines that show each sentence's verdict, the parts that failed, and the share that is supported."""
    for claim in support.claims:
        verdict = claim.verdict
        note = " (the text disagrees with itself)" if verdict.conflict else ""
        label = f"{verdict.verdict:<8} {verdict.probabilities[verdict.verdict]:.2f}"
        yield f"{_styled(label, _BOLD)}  {printable(verdict.claim)}{note}"
        yield from (_styled(f"{'':15}{fault}", _MARK) for fault in claim.faults)
        for block in claim.quoted:
            words = f"{lead_in(block)} {_shown(block)}".split()
            yield _styled(f"{'':15}{place(block, block)}  {' '.join(words)}", _DIM)
    yield from _unread_lines(support.unread)
    yield from ("", _styled(support.summary, _BOLD))


def row_lines(row: Mapping[str, Any]) -> Iterator[str]:
    """Yield the lines that show a table's row, a question at a time, since columns would not fit a terminal."""
    yield _styled(row["source"], _BOLD)
    yield from ("  " + _styled(line, _MARK) for line in (layout.error(row) or "").splitlines())
    for cell in row["cells"]:
        yield f"  {printable(cell['name'])}"
        chance = "" if cell["probability"] is None else f"{cell['probability']:.2f}"
        answer = _styled(cell["answer"] or "", _BOLD if cell["stated"] else _DIM)
        yield "    " + "  ".join(filter(None, (answer, chance, _styled(layout.review(cell) or "", _MARK))))
        if (quote := " ".join((cell.get("plain") or cell["quote"] or "").split())) not in ("", cell["answer"]):
            yield "    " + _styled(quote, "" if cell["stated"] else _DIM)
        if where := layout.place(cell):
            yield "    " + _styled(where, _DIM)
    yield ""


def findings_lines(found: Findings, language: str) -> Iterator[str]:
    """Yield the lines that show every hit under its document, and how far the text was read."""
    for document in found.documents or ():
        yield _styled(f"{document.source or 'input'} ({len(document.blocks)})", _BOLD)
        for hit in document.blocks:
            yield from _hit_lines(hit, found.question, language)
        yield ""
    yield from _unread_lines(found.unread)
    yield _styled(found.summary, _BOLD)
    if found.stopped == "dry":
        yield _styled("--shortlist 0 has every block read.", _DIM)
    if found.blocks:
        yield _styled(f"Each score is {_SCALES[found.scale]}.", _DIM)


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    """Yield the lines that show each change with its words marked, and each answer that changed."""
    for change in comparison.changes:
        yield from _change_lines(change)
    for answer in comparison.answers or ():
        yield from _answer_lines(answer)
    yield from _unread_lines(comparison.unread)
    yield _styled(comparison.summary, _BOLD)
    if comparison.answers == ():
        yield "No answer changed, nor the evidence for one."


def _change_lines(change: Change) -> Iterator[str]:
    blocks = [block for block in (change.old, change.new) if block]
    places = " -> ".join(place(block, block) for block in blocks)
    yield f"{_styled(change.label, _BOLD)}  {printable(places)}  {_styled(blocks[-1].heading or '', _DIM)}".rstrip()
    yield "      " + _runs(change.words)
    if change.reworded and len(links := dict.fromkeys(block.url for block in blocks if block.url)) > 1:
        yield "      " + _styled(f"link: {' -> '.join(links)}", _DIM)
    yield ""


def _answer_lines(answer: Mapping[str, Any]) -> Iterator[str]:
    cells = answer["old"], answer["new"]
    label = "answer changed" if answer["answerChanged"] else "evidence changed"
    yield f"{_styled(label, _BOLD)}  {printable(answer['question'])}"
    for name, cell in zip(("old", "new"), cells, strict=True):
        where = cell and layout.place({**cell, "inFolder": True})
        said = f"{cell['answer']}{' (needs review)' * cell['review']}" if cell else "there is no such document"
        yield f"      {name}: {printable(said)}  {_styled(where or '', _DIM)}".rstrip()
    yield "      " + _runs(marked(*(cell["plain"] or "" if cell and cell["stated"] else "" for cell in cells)))
    yield ""


def _runs(words: tuple[Words, ...]) -> str:
    parts = []
    for at, (op, text) in enumerate(words):
        opening, closing, style = _MARKS.get(op, ("", "", ""))
        is_replaced = op == "removed" and at + 1 < len(words) and words[at + 1].op == "added"
        space = " " * (text[-1].isspace() and not is_replaced)
        parts.append(_styled(opening + " ".join(text.split()) + closing, style) + space)
    return "".join(parts)


def _unread_lines(unread: Iterable[Unread]) -> Iterator[str]:
    return (_styled(line, _MARK) for line in unread_lines(unread))


def _hit_lines(
    hit: Hit, question: str, language: str, label: str | None = None, deciding: Block | None = None
) -> Iterator[str]:
    title = [_styled(label or f"{hit.score:.2f}", _BOLD), printable(place(hit, hit)), _styled(hit.heading or "", _DIM)]
    yield "  ".join(title).rstrip()
    yield from ("      " + _styled(line, _DIM) for line in (hit.link, lead_in(hit, hit.passage)) if line)
    for block in hit.passage:
        text = _shown(block)
        if block is hit:
            answer = _answer_span(hit, question, language)
            if deciding and not hit.html and (deciding.source, deciding.block) == (hit.source, hit.id):
                answer = deciding.start - hit.start, deciding.end - hit.start
            yield from _marked(text, answer, _own_words(hit) or matching_spans(question, text, language))
        else:
            yield from ("      " + _styled(line, _DIM) for line in text.splitlines())
    if hit.truncated:
        yield _styled("      (the judge read only the start; see --maxBlockChars)", _DIM)
    if hit.stale:
        yield _styled("      (the file has changed since the index read it)", _DIM)
    if hit.explain:
        cosine = "" if hit.similarity is None else f", similarity {hit.similarity:.2f}"
        yield _styled(f"      found by: {' and '.join(hit.explain.signals) or 'a spare place'}{cosine}", _DIM)
        yield _styled(f"      bm25 {hit.bm25:.2f}, terms: {', '.join(hit.explain.terms) or 'none'}", _DIM)
        yield _styled(f"      read: {' '.join(hit.explain.read.split())}", _DIM)


def _shown(block: Block) -> str:
    return block.plain if block.html else block.text


def _own_words(hit: Hit) -> list[tuple[int, int]]:
    """Return where the hit's span is in the text that is shown."""
    if not (hit.span and hit.span_within):
        return []
    if not hit.html:
        return [hit.span_within]
    words = " ".join(html.unescape(re.sub(r"<[^<>]*>", "", hit.span.text)).split())
    return [(at, at + len(words))] if (at := " ".join(hit.plain.split()).find(words)) >= 0 else []


def _answer_span(hit: Hit, question: str, language: str) -> tuple[int, int]:
    """Return the sentence that shares most terms with the question, or else the whole text."""
    if hit.sentence is None and not hit.html:
        sentences = splitters.sentences(hit, language=language)
        shared = [len(matched_terms(question, sentence.plain, language)) for sentence in sentences]
        if any(shared):
            best = sentences[shared.index(max(shared))]
            return best.start - hit.start, best.end - hit.start
    return 0, len(_shown(hit))


def _marked(text: str, answer: tuple[int, int], words: list[tuple[int, int]]) -> Iterator[str]:
    styles = [""] * len(text)
    for (start, end), style in [(answer, _BOLD), *((word, _MARK) for word in words)]:
        styles[start:end] = [style] * (end - start)
    for line in re.finditer(r"[^\r\n]+", text):
        cuts = [at for at in range(line.start() + 1, line.end()) if styles[at] != styles[at - 1]]
        runs = zip([line.start(), *cuts], [*cuts, line.end()], strict=True)
        yield "      " + "".join(_styled(text[start:end], styles[start]) for start, end in runs)


def _styled(text: str, style: str) -> str:
    coloured = not os.environ.get("NO_COLOR") and (sys.stdout.isatty() or os.environ.get("FORCE_COLOR"))
    return f"\x1b[{style}m{printable(text)}\x1b[0m" if coloured and style and text else printable(text)
