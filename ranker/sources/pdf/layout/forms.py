"""Put what was entered in a form beside the label that asks for it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import median

from ranker.sources.pdf.page import Box, Field, Run, Style


def with_values(words: Sequence[Run], fields: Sequence[Field], rules: Sequence[Box]) -> list[Run]:
    """Return the words in their order of drawing, with each field's value after its label."""
    style = Style(median(word.style.size for word in words) if words else 10.0)
    by_height = sorted(words, key=lambda word: word.y)
    heights, last = [word.y for word in by_height], max((word.order for word in words), default=0)
    # The fields come from the top down, so only the rules that reach their height need be looked at.
    waiting = sorted(rules, key=lambda rule: -rule.top)
    reached: list[Box] = []
    values: dict[Run | None, list[Run]] = {}
    for box, text, name, is_tick in sorted(fields, key=lambda field: (round(field.box.top), field.box.left)):
        low = min(box.bottom + 0.3 * style.size, box.top + 2.5 * style.size)
        near = by_height[bisect_left(heights, box.top - 1.5 * style.size) : bisect_right(heights, low)]
        level = [word for word in near if word.y > box.top + 0.3 * style.size]
        while waiting and waiting[-1].top < low:
            reached.append(waiting.pop())
        reached = [rule for rule in reached if rule.bottom > box.top - 1.5 * style.size]
        walls = [rule for rule in reached if rule.top < low]
        value = Run(text, box.left, box.right, min(box.bottom, box.top + style.size), style, last, entered=True)
        if is_tick:
            label = min(level, key=lambda word: max(word.left - box.right, box.left - word.right), default=None)
            if label and label.left > box.left and label.left - box.right < 2 * style.size:
                label.text, label.hang, label.left = f"{text} {label.text}", label.left, box.left
                continue
        else:
            label = _before(box, level, walls) or _above(box, [word for word in near if word not in level], walls)
        if label and not (is_tick and box.left - label.right > 3 * style.size):
            value.left = value.right = label.right
            value.y, value.style, value.order = label.y, label.style._replace(bold=False), label.order
        elif text == "☐" and not level:
            continue
        else:
            label = None
            value.y = level[0].y if level else value.y
            value.right = min(box.right, box.left + 0.5 * style.size * len(text))
            # In a table, the column's name says what the value is.
            if name and not any(wall.bottom - wall.top > style.size for wall in walls):
                value.text = f"{name.rstrip(':')}: {text}"
        values.setdefault(label, []).append(value)
    return [run for word in words for run in (word, *values.get(word, ()))] + values.get(None, [])


def _before(box: Box, level: Sequence[Run], walls: Sequence[Box]) -> Run | None:
    """Return the nearest word on the left, unless it is far off or in another cell."""
    label = max((word for word in level if word.left < box.left), key=lambda word: word.right, default=None)
    if label is None or box.left - label.right > (25 if label.text.endswith((":", "?")) else 12) * label.style.size:
        return None
    is_parted = any(label.right < wall.left < box.left + 2 and wall.top < label.y < wall.bottom for wall in walls)
    return None if is_parted and label.right < box.left else label


def _above(box: Box, over: Sequence[Run], walls: Sequence[Box]) -> Run | None:
    """Return the last word of the line just over the field, unless that is in another cell."""
    over = [word for word in over if box.left - 2 * word.style.size < word.left < box.right]
    label = max(over, key=lambda word: (round(word.y), word.right), default=None)
    if label is None:
        return None
    is_in_grid = any(wall.top < label.y and wall.bottom > box.top + 3 for wall in walls)
    is_parted = any(label.y < wall.top < box.top + 2 and wall.left < label.left < wall.right for wall in walls)
    return None if is_in_grid and is_parted else label
