"""Open a workbook: the one reader of them, for documents and for rows of data."""

from ranker.sources.office.converting import link_id, related
from ranker.sources.office.shapes import TRUE
from ranker.sources.office.xlsx_numbers import Stored, formatted
from ranker.sources.office.xlsx_sheet import Sheet
from ranker.sources.office.xlsx_strings import Font, font, runs, written
from ranker.sources.zipped import Package
from splitters.formats.outline import LABEL_CHARS
from splitters.span import collapsed

KIND = "an XLSX workbook"


class Workbook:
    def __init__(self, package: Package, *, with_hidden: bool = False) -> None:
        path = related(package, "")["officeDocument"]
        book, links = package.xml(path), related(package, path)
        shared, styled = (links.get(part, "") for part in ("sharedStrings", "styles"))
        strings = list(map(runs, package.elements(shared, "si"))) if shared in package else []
        styles = package.xml(styled) if styled in package else book.makeelement("styleSheet")
        faces = {str(at): font(one) for at, one in enumerate(styles.iterfind("{*}fonts/{*}font"))}
        forms = {str(at): one for at, one in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))}
        fonts = {style: faces.get(one.get("fontId", "0"), Font()) for style, one in forms.items()}
        #: The styles that show TRUE and FALSE as a tick box.
        self.box_styles = {style for style, one in forms.items() if one.find(".//{*}xfComplement") is not None}
        is_stale = any(one.get("fullCalcOnLoad") in TRUE for one in book.iterfind("{*}calcPr"))
        #: The visible sheets in order, each with its name.
        self.sheets: list[tuple[str, Sheet]] = []
        self.hidden: list[str] = []
        for listed in filter(link_id, book.iter("{*}sheet")):
            title = collapsed(listed.get("name", ""))[:LABEL_CHARS]
            if with_hidden or listed.get("state", "visible") == "visible":
                self.sheets.append(
                    (title, Sheet(package, links[link_id(listed)], strings, fonts, is_stale, with_hidden))
                )
            else:
                self.hidden.append(title)
        cells = (one for _, sheet in self.sheets for row in sheet.values.values() for one in row.values())
        stored = list({one for one in cells if isinstance(one, Stored)})
        is_1904 = any(one.get("date1904") in TRUE for one in book.iterfind("{*}workbookPr"))
        texts = formatted(stored, styles if styled in package else None, is_1904, package)
        #: How each value that is not text is shown.
        self.shown = dict(zip(stored, texts, strict=True))
        for one in stored:
            if one.style in fonts and fonts[one.style].is_struck:
                self.shown[one] = written(((self.shown[one], None),), Font(is_struck=True))
