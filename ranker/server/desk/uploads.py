"""Hold the files that people drop on the page: in memory, for a while, and for whoever has their handle."""

import dataclasses
import hmac
import io
import secrets
import threading
from collections import OrderedDict
from typing import NamedTuple

from ranker.base.errors import InputError
from ranker.server.refusals import too_large
from ranker.server.service import Service
from ranker.serving.refusal import Refusal
from ranker.sources.formats import format_of
from ranker.sources.reading import read_bytes, unpacked
from splitters.block import Document

#: Text of 2 MB has up to 30,000 blocks. No reply holds them all, so `--maxBlocks` itself would be too strict.
BLOCKS_A_BLOCK = 10
# What is held for everyone, as a multiple of the most that one question may be asked of.
_QUESTIONS_HELD = 2


class Upload(NamedTuple):
    name: str
    document: Document
    #: The characters that it keeps in memory.
    size: int


class Uploads:
    """The files used last. The page keeps its own copies, and sends again one that has gone. Threads share it."""

    def __init__(self, service: Service) -> None:
        self._service, self._secret = service, secrets.token_bytes(32)
        self._most_blocks = BLOCKS_A_BLOCK * service.options.max_blocks
        self._held: OrderedDict[str, Upload] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, data: bytes, name: str, *, pasted: bool) -> tuple[str, Upload]:
        """Read a file, and return it with its handle, which nobody can work out from a guess at the content."""
        handle = hmac.digest(self._secret, f"{pasted} {name!a} ".encode() + data, "sha256").hex()[:32]
        upload = self._held.get(handle) or self._read(data, name, pasted)
        with self._lock:
            self._held[handle] = upload
            self._held.move_to_end(handle)
            excess = sum(map(self._share, self._held.values())) - _QUESTIONS_HELD
            while excess > 0:
                excess -= self._share(self._held.popitem(last=False)[1])
        return handle, upload

    def get(self, handles: list[str]) -> list[Upload]:
        """Return the files, or refuse with 410 if one is no longer held."""
        with self._lock:
            if not all(handle in self._held for handle in handles):
                raise Refusal(410, "the server no longer holds all of these documents; ask fewer at a time")
            for handle in handles:
                self._held.move_to_end(handle)
            uploads = [self._held[handle] for handle in handles]
        if sum(map(self._share, uploads)) > 1:
            raise too_large("the documents' blocks", self._most_blocks, "--maxBlocks", "ask fewer documents at a time")
        return uploads

    def _share(self, upload: Upload) -> float:
        """Return how much it takes of what one question may be asked of."""
        return max(len(upload.document.blocks) / self._most_blocks, upload.size / self._service.most_reply_bytes)

    def _read(self, data: bytes, name: str, pasted: bool) -> Upload:
        settings = self._service.settings
        read = dataclasses.replace(settings.read, encoding="utf-8") if pasted else settings.read
        data = unpacked(data, name, read)
        found = format_of(io.BytesIO(data), name, settings.split.input_format)
        if not found.is_binary:
            self._service.check_pieces(data.decode("latin-1"), settings)
        # A file's name is read with its blocks, and the name that pasted text was given says nothing.
        document = read_bytes(data, None if pasted else name, settings.split, read, called=name, found=found)
        if not document.blocks:
            raise InputError(f"{name} holds no text that can be read; choose another file")
        size = sum(len(block.text) + len(block.context) for block in document.blocks)
        upload = Upload(name, _named(document, name), size)
        if self._share(upload) > 1:
            raise too_large(f"the blocks of {name}", self._most_blocks, "--maxBlocks", "divide it")
        return upload


def _named(document: Document, name: str) -> Document:
    """Make every block the file's own. A file of blocks may name other sources, and repeat an id under each."""
    blocks = tuple(
        dataclasses.replace(block, source=name, id=f"b{number}", fields={})
        if block.fields is not None
        else dataclasses.replace(block, source=name)
        for number, block in enumerate(document.blocks)
    )
    unread = tuple(dataclasses.replace(one, source=name) for one in document.unread)
    return dataclasses.replace(document, blocks=blocks, unread=unread)
