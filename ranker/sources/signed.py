"""Name a URL without the keys in its query, so that it can be cited, shown and stored."""

import hashlib
import re
from collections.abc import Iterator
from urllib.parse import unquote_plus

# Names are compared in lower case, and without their punctuation.
_SIGNATURE = re.compile(r"\w*signature|sig|hmac|hdnts")
# What S3, CloudFront, Google, Alibaba and Azure put beside a signature. It changes with each signing.
_BESIDE_SIGNATURE = re.compile(
    r"x(?:amz|goog|oss)\w+|expires?|\w*accesskeyid|googleaccessid|keypairid|keyname|policy"
    r"|s(?:v|s|rt|r|p|t|e|i|ip|pr|dd|es|k[a-z]{1,3}|[au]oid|cid)"
)
_KEY = re.compile(
    r"\w*(?<!page)(?<!next)(?<!continuation)token|\w*(?:secret|password|passwd|credentials?)"
    r"|\w*(?:api|app|access|auth|account|private|subscription|resource|session|license|secret|rl)key"
    r"|(?:temp)?auth|authorization|jwt|pwd|\w*sess(?:ion)?id"
)
# These name a page as often as they open one. A key is long, and no path or phrase.
_MAYBE_KEY, _OPAQUE = re.compile("key|code|hash|ticket|session|sid"), re.compile(r"(?!.*\.[a-z]{2,4}$)\S{16,}")
_JWT, _HIDDEN = re.compile(r"eyJ[\w-]+\.[\w-]+\."), re.compile("hidden-[0-9a-f]{8}")


def public_url(url: str) -> str:
    """Return the name of a URL's page: without its fragment and its signature, and with a mark for any other key.

    A key may be all that tells two pages apart, so its mark is a short hash of it. A name is its own name.
    """
    return _joined(url, [part for part, _ in _parts(url)])


def link_of(url: str) -> str:
    """Return the address to cite, with neither keys nor their marks."""
    return _joined(url, [part for part, is_key in _parts(url) if not is_key])


def without_fragment(url: str) -> str:
    """Return the URL of the whole page."""
    return url.partition("#")[0]


def shown(url: str) -> str:
    """Return a URL as messages name it: without any query."""
    return without_fragment(url).partition("?")[0][:300]


def _parts(url: str) -> Iterator[tuple[str, bool]]:
    """Yield the parts of the query that stay, and whether each is the mark of a key."""
    _, mark, query = without_fragment(url).partition("?")
    parts = [part.partition("=") for part in query.split("&")] if mark else []
    names = [re.sub("[^a-z0-9]", "", unquote_plus(name).lower()) for name, _, _ in parts]
    is_signed = any(_SIGNATURE.fullmatch(name) and part[2] for name, part in zip(names, parts, strict=True))
    for name, (written, equals, value) in zip(names, parts, strict=True):
        if is_signed and (_SIGNATURE.fullmatch(name) or _BESIDE_SIGNATURE.fullmatch(name)):
            continue
        if _HIDDEN.fullmatch(value):
            yield f"{written}={value}", True
        elif value and _is_key(name, unquote_plus(value)):
            yield f"{written}=hidden-{hashlib.sha256(value.encode(errors='replace')).hexdigest()[:8]}", True
        else:
            yield written + equals + value, False


def _is_key(name: str, value: str) -> bool:
    return bool(_KEY.fullmatch(name) or _JWT.match(value) or (_MAYBE_KEY.fullmatch(name) and _OPAQUE.fullmatch(value)))


def _joined(url: str, parts: list[str]) -> str:
    return without_fragment(url).partition("?")[0] + ("?" + "&".join(parts) if parts else "")
