"""Put what was entered in a form beside the label that asks for it."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from ranker.sources.pdf.layout.lines import BOXES
from ranker.sources.pdf.page import BY_HEIGHT, Box, Field, Run, between


def with_values(words: Sequence[Run], fields: Sequence[Field], rules: Sequence[Box]) -> list[Run]:
    """Return the words in their order of drawing, with each field's value after its label."""
    size = median(word.size for word in words) if words else 10.0
    by_height = sorted(words, key=BY_HEIGHT)
    last = max((word.order for word in words), default=0)
    # The fields come from the top down, so only the rules that reach their height need be looked at.
    waiting = sorted(rules, key=lambda rule: -rule.top)
    reached: list[Box] = []
    values: dict[Run | None, list[Run]] = {}
    for box, text, name in sorted(fields, key=lambda field: (round(field.box.top), field.box.left)):
        high = box.top - 1.5 * size
        low = min(box.bottom + 0.3 * size, box.top + 2.5 * size)
        near = between(by_height, high, low)
        level = [word for word in near if word.y > box.top + 0.3 * size]
        while waiting and waiting[-1].top < low:
            reached.append(waiting.pop())
        reached = [rule for rule in reached if rule.bottom > high]
        walls = [rule for rule in reached if rule.top < low]
        if text in BOXES:
            label = min(level, key=lambda word: max(word.left - box.right, box.left - word.right), default=None)
            if label and label.left > box.left and label.left - box.right < 2 * size:
                label.text = f"{text} {label.text}"
                label.hangs = True
                label.left = box.left
                continue
            label = label if label and box.left - label.right <= 3 * size else None
        else:
            label = _before(box, level, walls) or _above(box, [word for word in near if word not in level], walls)
        if label:
            value = replace(label, text=text, left=label.right, spaced=True, bold=False, hangs=False, struck=False)
        elif text == "☐" and not level:
            continue
        else:
            y = level[0].y if level else min(box.bottom, box.top + size)
            value = Run(text, box.left, min(box.right, box.left + 0.5 * size * len(text)), y, last, size=size)
            # In a table, the column's name says what the value is.
            if name and not any(wall.bottom - wall.top > size for wall in walls):
                value.text = f"{name.rstrip(':')}: {text}"
        values.setdefault(label, []).append(replace(value, entered=True))
    return [run for word in words for run in (word, *values.get(word, ()))] + values.get(None, [])


def _before(box: Box, level: Sequence[Run], walls: Sequence[Box]) -> Run | None:
    """Return the nearest word on the left, unless it is far off or in another cell."""
    label = max((word for word in level if word.left < box.left), key=lambda word: word.right, default=None)
    if label is None or box.left - label.right > (25 if label.text.endswith((":", "?")) else 12) * label.size:
        return None
    is_parted = any(label.right < wall.left < box.left + 2 and wall.top < label.y < wall.bottom for wall in walls)
    return None if is_parted and label.right < box.left else label


def _above(box: Box, over: Sequence[Run], walls: Sequence[Box]) -> Run | None:
    """Return the last word of the line just over the field, unless that is in another cell."""
    over = [word for word in over if box.left - 2 * word.size < word.left < box.right]
    label = max(over, key=lambda word: (round(word.y), word.right), default=None)
    if not label:
        return None
    is_in_grid = any(wall.top < label.y and wall.bottom > box.top + 3 for wall in walls)
    is_parted = any(label.y < wall.top < box.top + 2 and wall.left < label.left < wall.right for wall in walls)
    return None if is_in_grid and is_parted else label
