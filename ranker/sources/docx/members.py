"""Find a Word document's members by the relations between them (ECMA-376 part 2)."""

from typing import Any

from lxml import etree

from ranker.sources.zipped import Package, linked

# A strict file differs from an ordinary one only in these names.
_STRICT = "purl.oclc.org/ooxml/"
_ORDINARY_NAMES = {
    f"{_STRICT}{kind}/".encode(): f"schemas.openxmlformats.org/{kind}/2006/".encode()
    for kind in ("wordprocessingml", "officeDocument", "drawingml")
}


class Member:
    """The body, the notes or another member of a package, with what it links to. The path `""` is the package."""

    def __init__(self, package: Package, path: str) -> None:
        self.package, self.path = package, path
        folder, _, name = path.rpartition("/")
        listing = f"{folder}/_rels/{name}.rels".lstrip("/")
        relations = package.xml(listing).findall("{*}Relationship") if listing in package else ()
        self._targets: dict[str, str] = {one.get("Id"): one.get("Target", "") for one in relations}
        self._by_kind: dict[str, str] = {one.get("Type", "").rpartition("/")[2]: one.get("Id") for one in relations}

    def xml(self) -> Any:
        """Return its root element, with the names of an ordinary file."""
        root = self.package.xml(self.path)
        if _STRICT not in root.tag:
            return root
        content = etree.tostring(root)
        for strict, ordinary in _ORDINARY_NAMES.items():
            content = content.replace(strict, ordinary)
        return etree.fromstring(content)

    def address(self, relation: str) -> str:
        """Return where a link leads. It counts against the size limit, since one address may be used without end."""
        self.package.spend(len(target := self._targets.get(relation, "")))
        return target

    def related(self, relation: str) -> "Member | None":
        """Return the member that a relation's id names, if the package has it."""
        path = linked(self.path, self.address(relation))
        return Member(self.package, path) if relation in self._targets and path in self.package else None

    def of_kind(self, kind: str) -> "Member | None":
        """Return the member that has a role, such as `styles`."""
        return self.related(self._by_kind.get(kind, ""))


def content_types(package: Package) -> dict[str, str]:
    """Return the media types that a package declares, by path or else by extension, all in lower case."""
    return {
        (entry.get("PartName") or entry.get("Extension", "")).lstrip("/").lower(): entry.get("ContentType", "").lower()
        for entry in package.xml("[Content_Types].xml").iterfind("*")
    }
