"""Write small PDFs, and read them back. A page is 612 by 792 points, and heights count up from its foot."""

import zlib

import pypdfium2

from ranker.sources.options import ReadOptions
from ranker.sources.reading import extracted_text, read_bytes
from splitters.options import SplitOptions

PICTURE = b"q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q\n"
PROSE = [
    "The lock keeper opens the upper gates at dawn and leaves them open until the",
    "first boat has come down from the basin, after which he works them only for",
    "boats that have rung the bell on the towpath.",
]
FARES = [("Route", "Adult", "Child"), ("Harbour", "4.50", "2.00"), ("Island", "9.00", ""), ("Coast", "12.00", "6.00")]
_FONTS = {"plain": b"Helvetica", "bold": b"Helvetica-Bold", "italic": b"Helvetica-Oblique", "mono": b"Courier"}


def text(y, words, *, x=72, size=10, font="plain", matrix=(1, 0, 0, 1)):
    """Return the commands that draw one line."""
    place = " ".join(map(str, (*matrix, x, y)))
    return f"BT /{font} {size} Tf {place} Tm <{words.encode('cp1252').hex()}> Tj ET\n".encode()


def lines(y, texts, *, step=12, **options):
    return b"".join(text(y - step * n, words, **options) for n, words in enumerate(texts))


def cells(y, rows, *, xs=(72, 200, 330, 460), step=14, **options):
    return b"".join(
        text(y - step * n, words, x=x, **options)
        for n, row in enumerate(rows)
        for x, words in zip(xs, row, strict=False)
        if words
    )


def rule(x, y, to_x, to_y):
    return f"{x} {y} m {to_x} {to_y} l S\n".encode()


def grid(xs, ys):
    return b"".join([*(rule(xs[0], y, xs[-1], y) for y in ys), *(rule(x, ys[0], x, ys[-1]) for x in xs)])


def own_font(name, meanings):
    """Return the keywords for a file whose font `own` says that some of its letters mean other text."""
    pairs = " ".join(f"<{ord(code):02x}> <{meant.encode('utf-16-be').hex()}>" for code, meant in meanings.items())
    table = f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange {len(meanings)} beginbfchar {pairs} endbfchar"
    font = f"/own<</Type/Font/Subtype/Type1/BaseFont/{name}/ToUnicode 3 0 R/FirstChar 32/Widths[{'500 ' * 96}]>>"
    return {"objects": [f"<</Length {len(table)}>>stream\n{table}\nendstream".encode()], "font_entries": font.encode()}


def pdf(*pages, page_entries=b"", catalog_entries=b"", objects=(), font_entries=b""):
    """Return a PDF of pages of drawing commands. Further `objects` are numbered from 3, and the pages follow."""
    font = b"/%s<</Type/Font/Subtype/Type1/BaseFont/%s/Encoding/WinAnsiEncoding>>"
    fonts = b"".join(font % (name.encode(), base) for name, base in _FONTS.items()) + font_entries
    first = 3 + len(objects)
    kids = b" ".join(b"%d 0 R" % (first + 2 * n) for n in range(len(pages)))
    tree = b"<</Type/Pages/Count %d/Kids[%s]/MediaBox[0 0 612 792]/Resources<</Font<<%s>>>>>>"
    bodies = [b"<</Type/Catalog/Pages 2 0 R%s>>" % catalog_entries, tree % (len(pages), kids, fonts), *objects]
    for n, page in enumerate(pages):
        stream = zlib.compress(page)
        bodies.append(b"<</Type/Page/Parent 2 0 R/Contents %d 0 R%s>>" % (first + 1 + 2 * n, page_entries))
        bodies.append(b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(stream), stream))
    data, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(bodies) + 1)
    for number, body in enumerate(bodies, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    return data + table + b"trailer<</Root 1 0 R/Size %d>>\nstartxref\n%d\n%%%%EOF" % (len(bodies) + 1, len(data))


def blocks(data, name=None, *, split=None, **options):
    """Return the blocks, having checked that each is a slice of the extracted text."""
    found = read_bytes(data, name, SplitOptions(**split or {}), ReadOptions(**options)).blocks
    extracted = extracted_text(data, name, SplitOptions(), ReadOptions(**options))
    assert all(extracted[block.start : block.end] == block.text for block in found)
    return found


def answers(*pages, **options):
    """Return the blocks that are not pointers."""
    return [block for block in blocks(pdf(*pages, **options)) if not block.pointer]


def said(*pages, **options):
    return [block.plain for block in answers(*pages, **options)]


def unread(*pages, **options):
    return [one.reason for one in read_bytes(pdf(*pages, **options), "a.pdf", SplitOptions(), ReadOptions()).unread]


def picture_of(page, scale=1):
    """Return the commands that draw a scan of the page, in the middle of another."""
    with pypdfium2.PdfDocument(pdf(page)) as document:
        dots = zlib.compress(bytes(document[0].render(grayscale=True).buffer)).hex()
    place = f"{612 * scale} 0 0 {792 * scale} {306 * (1 - scale)} {396 * (1 - scale)}"
    return f"q {place} cm BI /W 612 /H 792 /BPC 8 /CS /G /F [/AHx /Fl] ID {dots}> EI Q\n".encode()
