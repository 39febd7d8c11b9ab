"""Fuzz the splitters and the byte readers with atheris, guided by the coverage of our own code.

    python -m benchmarks.fuzz WORK_FOLDER [SEED_FOLDER...] -max_total_time=600

Other flags go to libFuzzer. An input's first two bytes choose the options. A finding is an exception other than
InputError, a broken law, or an input that takes ten seconds; it is saved in WORK_FOLDER.
"""

import io
import logging
import sys
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import atheris

with atheris.instrument_imports(include=["splitters", "ranker"], enable_loader_override=False):
    import ranker.sources.docx.package
    import ranker.sources.pdf.reader  # noqa: F401
    import splitters.formats.markdown
    from ranker.base.errors import InputError
    from ranker.sources.options import ReadOptions
    from ranker.sources.reading import read_bytes
    from splitters.assemble import given_block
    from splitters.machine_data import reason
    from splitters.options import SplitOptions

from benchmarks.formats import MODES, broken_laws

_NAMES = (None, "a.md", "a.mdx", "a.html", "a.json", "a.jsonl", "a.pdf", "a.docx")
# Regular expressions hide their branches from coverage, so the fuzzer is given the words that they look for.
_WORDS = r"""
    \n\n \r\n \n#_ \n-_ \n1._ \n>_ \n____ \n```\n \n~~~ \n---\n \n===\n \n|a|b|\n|-|-|\n \| +++\na=1\n+++\n
    ---\na:_b\n---\n \n!!!_note_"T"\n\n____ \n===_"T"\n____ \n:::tip_T\n \n:::\n import_A_from_'a'
    export_const_a_=_{ <Tab_label="a">\n \n</Tab> {/* */} {%_a_%} {#a} [^1] \n[^1]:_ \n[a]:_/u ](u) ![ ** ` <!-- -->
    <script> </script> <style> <svg> </svg> <html> <p> </p> <div> <h2> </h2> <ul> <li> </li> <table> <tr> <td> <th>
    <thead> </table> <td_rowspan=2_colspan=2> <pre> <code> </code> <sup> <br> <a_href="u"> </a> <img_alt="a"> <nav>
    <main> <details> <summary> </details> <dl> <dt> <dd> &amp; &#x data:image/png;base64, {"a":1,"b":2,"c":
    <button> </button> <section> <div_role="heading"> <div_className="a">\n <A_title="t"> <ruby> <rt> </a><a_href="u">
    {"text":"a"} ._The Dr._ e.g. ?_A [1,_2] \f
"""


_ELEMENTS = "p r t tbl tr tc hyperlink ins del sdt sdtContent pPr tcPr numPr br tab vMerge rPr b instrText".split()  # noqa: SIM905
_SETTINGS = ("pStyle", "numId", "ilvl", "gridSpan", "outlineLvl")
_FIELD_PARTS = (
    *(f'<w:fldChar w:fldCharType="{kind}"/>' for kind in ("begin", "separate", "end")),
    '<w:instrText>HYPERLINK "u"</w:instrText>',
)
_VALUES = ("0", "1", "2", "-1", "99999999", "", "x", "Heading1", "Title", "ListBullet")


def as_docx(content: bytes) -> bytes:
    """Return a DOCX whose body the bytes spell. Mutating a real one would only break its checksums."""
    body, open_names = [], []
    for byte in content:
        if byte < 128:
            body.append(escape(chr(byte)) if byte >= 32 else " ")
        elif byte < 170:
            open_names.append(_ELEMENTS[byte % len(_ELEMENTS)])
            body.append(f"<w:{open_names[-1]}>")
        elif byte < 220:
            body.append(f'<w:{_SETTINGS[byte % 5]} w:val="{_VALUES[byte // 5 % 10]}"/>')
        elif byte < 224:
            body.append(_FIELD_PARTS[byte % 4])
        elif open_names:
            body.append(f"</w:{open_names.pop()}>")
    body += (f"</w:{name}>" for name in reversed(open_names))
    schemas, packed = "http://schemas.openxmlformats.org", io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{schemas}/package/2006/content-types"><Default Extension="xml" ContentType='
            '"application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
        )
        archive.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{schemas}/package/2006/relationships"><Relationship Id="r" '
            f'Type="{schemas}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
            "</Relationships>",
        )
        archive.writestr(
            "word/document.xml",
            f'<w:document xmlns:w="{schemas}/wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>Start</w:t></w:r></w:p>'
            f"{''.join(body)}</w:body></w:document>",
        )
    return packed.getvalue()


def as_pdf(content: bytes) -> bytes:
    """Return a one-page PDF that shows each line, with the size and place that its first three bytes give."""
    shown = b"".join(
        b"BT /F %d Tf %d %d Td <%s> Tj ET " % (line[0] % 32, line[1] * 2, line[2] * 3, line[3:].hex().encode())
        for line in content.split(b"\n")
        if len(line) > 3
    )
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        b"4 0 obj<</Length %d>>stream\n%s\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%%%EOF" % (len(shown), shown)
    )


def check(data: bytes) -> None:
    """Run one input through the readers and the splitters, and raise if a promise is broken."""
    if len(data) < 3:
        return
    first, second, content = data[0], data[1], data[2:]
    options = SplitOptions(
        split=MODES[first & 3],
        granularity="sentence" if first & 4 else "block",
        max_block_chars=(1500, 200, 30, 7)[first >> 3 & 3],
        merge=(0, 0, 60, 400)[first >> 5 & 3],
        keep_machine_data=bool(first & 128),
        input_format=("auto", "auto", "html", "text")[second & 3],
        language=("en", "en", "en", "de", "zh", "ar", "el", "pt")[second >> 2 & 7],
    )
    name = _NAMES[second >> 5]
    wrap = {"a.pdf": as_pdf, "a.docx": as_docx}.get(name or "") if options.input_format == "auto" else None
    try:
        for block in read_bytes(
            wrap(content) if wrap else content, name, options, ReadOptions(max_document_bytes=2**20)
        ).blocks:
            block.to_dict()
    except InputError:
        pass
    text = content.decode(errors="surrogateescape")
    for fault in broken_laws(text, options, name):
        raise AssertionError(f"{fault}\n{options}, {name}\n{text!r}")
    reason(text)
    parts = splitters.sentences(given_block(text, id="b0", fields={}), language=options.language)
    if "".join("".join(part.text for part in parts).split()) != "".join(text.split()):
        raise AssertionError(f"the sentences of a caller's block lose or repeat text\n{text!r}")


def main() -> None:
    folders = [Path(argument) for argument in sys.argv[1:] if not argument.startswith("-")]
    if not folders:
        sys.exit(__doc__)
    work, corpus = folders[0], folders[0] / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, path in enumerate(path for folder in folders[1:] for path in sorted(folder.rglob("*.*"))):
        (corpus / f"seed-{number}").write_bytes(bytes([0, number % len(_NAMES) << 5]) + path.read_bytes()[:600])
    words = (
        word.replace("_", " ").replace(r"\n", "\n").replace(r"\r", "\r").replace(r"\f", "\f") for word in _WORDS.split()
    )
    entries = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    (work / "words").write_text("".join(f'"{entry}"\n' for entry in entries))
    logging.disable()
    flags = [f"-dict={work / 'words'}", f"-artifact_prefix={work}/", "-max_len=2048", "-timeout=10"]
    atheris.Setup([sys.argv[0], *flags, *(flag for flag in sys.argv[1:] if flag.startswith("-")), str(corpus)], check)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
