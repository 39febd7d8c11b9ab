import base64
import json
import random

import pytest

from splitters import split
from splitters.assemble import split_document
from splitters.machine_data import reason
from splitters.options import SplitOptions

NOISE = random.Random(1).randbytes(1500)
BASE64 = base64.b64encode(NOISE).decode()
ROWS = {"rows": [{"id": number, "label": "mooring fee"} for number in range(90)]}


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (BASE64, "base64"),
        (base64.encodebytes(NOISE).decode(), "base64"),
        (base64.b64encode(b"ABC" * 300).decode(), "base64"),
        (f"```\n{BASE64}\n```", "base64"),
        (f"![](data:image/png;base64,{BASE64})", "data URI"),
        (json.dumps(ROWS), "JSON payload"),
        (json.dumps(ROWS, indent=2), "JSON payload"),
        (json.dumps(ROWS)[:-40], "JSON payload"),
        (f"window.__STATE__ = {json.dumps(ROWS)};", "JSON payload"),
        (json.dumps(ROWS["rows"])[1:-1], "JSON payload"),
        (json.dumps(list(range(200))), "JSON payload"),
        ('<script id="__NEXT_DATA__">{"a":1}</script>', "script"),
        ("<style>\np { color: red }\n\nb { top: 0 }\n</style>", "style"),
        ("!function(a,b){var c=a.d(b);return c&&e(c)};" * 12, "minified code"),
        (".a{color:#fff;margin:0 auto;top:1px}" * 12, "minified code"),
    ],
    ids=lambda value: value[:16],
)
def test_machine_data_is_skipped_whole_and_counted(text, why):
    assert reason(text) == why
    source = f"Before.\n\n{text}\n\nAfter."
    document = split_document(source, SplitOptions())
    assert [(one.id, one.text) for one in document.blocks] == [("b0", "Before."), ("b2", "After.")]
    assert [(one.reason, source[one.start : one.end]) for one in document.skipped] == [(why, text.strip())]
    kept = split_document(source, SplitOptions(keep_machine_data=True))
    assert not kept.skipped
    assert "".join("".join(one.text for one in kept.blocks).split()) == "".join(source.split())


@pytest.mark.parametrize(
    "text",
    [
        '{"boat": "skiff", "days": 2, "paid": true}',
        f"```json\n{json.dumps(ROWS, indent=2)}\n```",
        "```html\n<script>start(1);</script>\n```",
        "Put it between <script> and </script>, or write `<script>a(1)</script>`.",
        "for (int i = 0; i < n; i++) { total += price(i); } " * 8,
        "tool {{[-a|--all]}};{{path/to/file}};{{key=value}};" * 8,
        "船在早上九点出发，下午五点返回。" * 150,
        "เรือออกเวลาเก้าโมงเช้า" * 100,
        "x" * 4000,
        f"https://example.org/get?signature={BASE64[:300]}",
        "org/example/boats/" * 14,
        "\n".join(NOISE[start : start + 32].hex() for start in range(0, 320, 32)),
        r"\frac{a_{1}}{b_{2}}+\sqrt{c^{2}}=" * 12,
    ],
    ids=lambda value: value[:16],
)
def test_text_for_people_is_kept(text):
    assert reason(text) is None
    assert not split_document(text, SplitOptions()).skipped


@pytest.mark.parametrize("mode", ["auto", "heading", "paragraph", "line"])
@pytest.mark.parametrize(
    "payload", [f"![tap](data:image/png;base64,{BASE64})", BASE64, json.dumps(ROWS)], ids=["image", "base64", "JSON"]
)
def test_the_prose_beside_a_payload_stays(payload, mode):
    text = f"Find the tap. {payload} Turn it left."
    assert reason(text) is None
    assert [one.text for one in split(text, split=mode)] == ["Find the tap.", "Turn it left."]


def test_a_page_loses_its_inline_image_and_keeps_its_words():
    text = f'<p>Find the tap. <img src="data:image/png;base64,{BASE64}" alt="tap"> Turn it left.</p>'
    assert [one.plain for one in split(text)] == ["Find the tap.", "Turn it left."]
