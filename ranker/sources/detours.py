"""Tell a fetched page that only stands in another's place: one that sends a browser on, or asks it to sign in."""

import re

from splitters.formats.tags import attributes, decoded, tokens

# A page with more text than this has something of its own to say.
_MOST_STUB_CHARS, _MOST_FORM_CHARS = 600, 2000
# A later refresh ends a session or turns a slide.
_MOST_DELAY_SECONDS = 30
_GLANCED_BYTES = 300_000
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;, ]\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))""", re.I | re.S)
_SIGN_IN = re.compile(r"(?<![a-z])(?:(?:service)?(?:log|sign)[-_]?[io]n|sso|saml|o?auth|authori[sz]e)(?![a-z])", re.I)


class Glance:
    """What the start of an HTML page shows. `refresh` is the header of that name, which a meta element stands for."""

    def __init__(self, data: bytes, refresh: str = "") -> None:
        self._refresh = refresh
        self._is_fallback = False
        self._chars = 0
        self.has_password = False
        in_noscript = False
        html = data[:_GLANCED_BYTES].decode(errors="replace")
        for token in tokens(html):
            given = attributes(token.attributes) if token.name in ("meta", "input") else {}
            self.has_password |= given.get("type", "").lower() == "password"
            if given.get("http-equiv", "").strip().lower() == "refresh" and not self._refresh:
                self._refresh = given.get("content", "")
                self._is_fallback = in_noscript
            elif token.name == "noscript":
                in_noscript = token.kind == "open"
            elif token.kind == "text" and not in_noscript:
                self._chars += len(decoded(html[token.start : token.end]).strip())

    @property
    def moved_to(self) -> str | None:
        """The address, as written, to which the page sends its reader in place of saying anything."""
        if not (found := _REFRESH.match(self._refresh)) or (delay := int(found[1])) > _MOST_DELAY_SECONDS:
            return None
        at_once = not delay and not self._is_fallback
        address = (found[2] or found[3] or found[4] or "").strip()
        return address if address and (at_once or self._chars <= _MOST_STUB_CHARS) else None

    def asks_to_sign_in(self, asked: str, landed: str) -> bool:
        """Tell whether this is a sign-in page to which another was redirected. Each is a host and a path."""
        is_form = self._chars <= (_MOST_FORM_CHARS if self.has_password else _MOST_STUB_CHARS)
        is_form &= self.has_password or bool(_SIGN_IN.search(landed))
        is_named = set(_SIGN_IN.findall(asked.lower())) & set(_SIGN_IN.findall(landed.lower()))
        return is_form and not is_named and asked.rstrip("/") != landed.rstrip("/")
