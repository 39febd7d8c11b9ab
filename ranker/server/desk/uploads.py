"""Hold the files that people drop on the page: in memory, for a while, and for whoever has their handle."""

import hmac
import io
import secrets
import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ranker.base.errors import InputError
from ranker.server.options import Limit
from ranker.server.service import Service
from ranker.serving.access import Refusal
from ranker.sources.formats import format_of
from ranker.sources.reading import read_bytes, unpacked
from splitters.block import Document

# Text of 2 MB has up to 30,000 blocks. No reply holds them all, so `--maxBlocks` itself would be too strict.
_BLOCKS_A_BLOCK = 10
# What is held for everyone, as a multiple of the most that one question may be asked of.
_QUESTIONS_HELD = 2


class Upload(NamedTuple):
    name: str
    document: Document
    #: Its blocks or, if they are large, as many as would take that share of memory.
    weight: float


class Uploads:
    """The files used last. The page keeps its own copies, and sends again one that has gone. Threads share it."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._secret = secrets.token_bytes(32)
        self._lock = threading.Lock()
        self._limit = Limit(_BLOCKS_A_BLOCK * service.options.max_blocks, "--maxBlocks")
        self._held: OrderedDict[str, Upload] = OrderedDict()

    def add(self, data: bytes, name: str, *, pasted: bool) -> tuple[str, Upload]:
        """Read a file, and return it with its handle, which nobody can work out from a guess at the content."""
        handle = hmac.digest(self._secret, f"{pasted} {name!a} ".encode() + data, "sha256").hex()[:32]
        upload = self._held.get(handle) or self._read(data, name, pasted)
        with self._lock:
            self._held[handle] = upload
            self._held.move_to_end(handle)
            excess = sum(one.weight for one in self._held.values()) - _QUESTIONS_HELD * self._limit.most
            while excess > 0:
                excess -= self._held.popitem(last=False)[1].weight
        return handle, upload

    def get(self, handles: Sequence[str]) -> list[Upload]:
        """Return the files, or refuse with 410 if one is no longer held."""
        with self._lock:
            if not all(handle in self._held for handle in handles):
                raise Refusal(410, "the server no longer holds all of these documents; ask fewer at a time")
            for handle in handles:
                self._held.move_to_end(handle)
            uploads = [self._held[handle] for handle in handles]
        self._limit.check(sum(one.weight for one in uploads), "the documents' blocks", "ask fewer documents at a time")
        return uploads

    def _read(self, data: bytes, name: str, pasted: bool) -> Upload:
        settings = self._service.settings
        read = replace(settings.read, encoding="utf-8") if pasted else settings.read
        data = unpacked(data, name, read)
        found = format_of(io.BytesIO(data), name, settings.split.input_format)
        if not found.is_binary:
            self._service.check_pieces(data.decode("latin-1"), settings)
        # A file's name is read with its blocks, and the name that pasted text was given says nothing.
        document = read_bytes(data, None if pasted else name, settings.split, read, called=name, found=found)
        if not document.blocks:
            raise InputError(f"{name} holds no text that can be read; choose another file")
        size = sum(len(block.text) + len(block.context) for block in document.blocks)
        weight = max(len(document.blocks), self._limit.most * size / self._service.reply_limit.most)
        self._limit.check(weight, f"the blocks of {name}", "divide it")
        return Upload(name, _named(document, name), weight)


def _named(document: Document, name: str) -> Document:
    """Make every block the file's own. A file of blocks may name other sources, and repeat an id under each."""
    blocks = tuple(
        replace(block, source=name) if block.fields is None else replace(block, source=name, id=f"b{at}", fields={})
        for at, block in enumerate(document.blocks)
    )
    unread = tuple(replace(one, source=name) for one in document.unread)
    return replace(document, blocks=blocks, unread=unread)
