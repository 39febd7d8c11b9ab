"""Write small Word documents from their XML, and read them."""

import io
import zipfile

from ranker.sources.options import ReadOptions
from ranker.sources.reading import extracted_text, read_bytes
from splitters.options import SplitOptions

SCHEMAS = "http://schemas.openxmlformats.org"
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
SPACES = (
    f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{RELATIONS}" '
    f'xmlns:m="{SCHEMAS}/officeDocument/2006/math" xmlns:mc="{SCHEMAS}/markup-compatibility/2006"'
)
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml"
BOLD, HIDDEN = "<w:b/>", "<w:vanish/>"


def members(body, *, embedded=None, links=(), **parts):
    """`parts` are the insides of `styles`, `numbering` and so on; `embedded` is a name, a type and a content."""
    found = {f"word/{kind}.xml": f"<w:{kind} {SPACES}>{xml}</w:{kind}>" for kind, xml in parts.items()}
    types = {name: f"{WORD}.{kind}+xml" for name, kind in zip(found, parts, strict=True)}
    relations = [*((kind, kind, f"{kind}.xml") for kind in parts), *links]
    if embedded:
        name, types[f"word/{embedded[0]}"], found[f"word/{embedded[0]}"] = embedded
        relations.append(("chunk", "aFChunk", name))
    types["word/document.xml"] = f"{WORD}.document.main+xml"
    overrides = "".join(f'<Override PartName="/{name}" ContentType="{kind}"/>' for name, kind in types.items())
    return found | {
        "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types">{overrides}</Types>',
        "_rels/.rels": related(("main", "officeDocument", "word/document.xml")),
        "word/_rels/document.xml.rels": related(*relations),
        "word/document.xml": f"<w:document {SPACES}><w:body>{body}</w:body></w:document>",
    }


def related(*relations):
    entries = "".join(
        f'<Relationship Id="{name}" Type="{RELATIONS}/{kind}" Target="{target}" '
        f'TargetMode="{"External" if kind == "hyperlink" else "Internal"}"/>'
        for name, kind, target in relations
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{entries}</Relationships>'


def zipped(contents):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in contents.items():
            package.writestr(name, content)
    return file.getvalue()


def blocks(data, name=None, **options):
    found = read_bytes(data, name, SplitOptions(), ReadOptions(**options)).blocks
    text = extracted_text(data, name, SplitOptions(), ReadOptions())
    assert all(text[block.start : block.end] == block.text for block in found)
    return found


def read(*body, **parts):
    return blocks(zipped(members("".join(body), **parts)))


def plain(*body, **parts):
    return [block.plain for block in read(*body, **parts)]


def settings(**values):
    return "".join(f'<w:{name} w:val="{value}"/>' for name, value in values.items())


def run(text, font=""):
    return f'<w:r><w:rPr>{font}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, layout=""):
    """A run may be given as bare text."""
    return f"<w:p><w:pPr>{layout}</w:pPr>{''.join(one if one.startswith('<') else run(one) for one in runs)}</w:p>"


def field(code, text):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{separate}{run(text)}{end}"


def table(*rows):
    cells = ("".join(f"<w:tc>{one if one.startswith('<') else paragraph(one)}</w:tc>" for one in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def style(name, *, font="", layout="", kind="paragraph", **more):
    inside = f"{settings(name=name, **more)}<w:pPr>{layout}</w:pPr><w:rPr>{font}</w:rPr>"
    return f'<w:style w:type="{kind}" w:styleId="{name}">{inside}</w:style>'
