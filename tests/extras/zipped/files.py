"""Write small workbooks, decks, books and OpenDocument texts."""

import io
import re
import zipfile

import openpyxl
import pptx
from pptx.chart.data import XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from ranker.sources.options import ReadOptions
from ranker.sources.reading import read_bytes
from splitters.options import SplitOptions

SHEET = "xl/worksheets/sheet1.xml"
_OASIS = "urn:oasis:names:tc:opendocument:xmlns"
SPACES = " ".join(
    f'xmlns:{name}="{_OASIS}:{space}:1.0"'
    for name, space in {"draw": "drawing", "fo": "xsl-fo-compatible"}.items()
    | {(name, name) for name in ("office", "style", "table", "text")}
)


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in members.items():
            package.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return file.getvalue()


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return {name: package.read(name) for name in package.namelist()}


def edited(data, name, pattern, replacement):
    parts = members(data)
    content, count = re.subn(pattern, replacement, parts[name].decode())
    assert count
    return zipped(parts | {name: content})


def unread(data, name):
    return [one.reason for one in read_bytes(data, name, SplitOptions(), ReadOptions()).unread]


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def workbook(*rows):
    book = openpyxl.Workbook()
    book.active.title = "Hire"
    for row in rows:
        book.active.append(row)
    return book


def deck(*slides):
    """Each slide is a title and a body."""
    found = pptx.Presentation()
    for title, body in slides:
        slide = found.slides.add_slide(found.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    return found


def points():
    series = (data := XyChartData()).add_series("Wet")
    series.add_data_point(30, 19)
    series.add_data_point(50, 44)
    return data


def chart():
    """The XML of a scatter chart."""
    return points().xml_bytes(XL_CHART_TYPE.XY_SCATTER)


def odt(body, styles="", **more):
    content = (
        f"<office:document-content {SPACES}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:text>{body}</office:text></office:body></office:document-content>"
    )
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content, **more})


def epub(chapters, **more):
    """`chapters` maps each title in the contents to a body. The files' names sort against the reading order."""
    names = {title: f"part {len(chapters) - number}" for number, title in enumerate(chapters)}
    links = {title: f"{name.replace(' ', '%20')}.xhtml" for title, name in names.items()}
    items = "".join(f'<item id="{link}" href="{link}" media-type="application/xhtml+xml"/>' for link in links.values())
    spine = "".join(f'<itemref idref="{link}"/>' for link in links.values())
    contents = "".join(f'<li><a href="{link}#top">{title}</a></li>' for title, link in links.items())
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
            "OPS/book.opf": f'<package><item id="n" href="nav.xhtml" properties="nav"/>{items}{spine}</package>',
            "OPS/nav.xhtml": f"<nav><ol>{contents}</ol></nav>",
            **{
                f"OPS/{names[title]}.xhtml": f"<html><head><title>Book</title></head><body>{body}</body></html>"
                for title, body in chapters.items()
            },
            **more,
        }
    )
