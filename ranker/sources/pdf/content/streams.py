"""Measure a PDF's compressed streams before PDFium, which has no limit, inflates them."""

import re
import zlib

from ranker.sources.options import ReadOptions

_STREAM = re.compile(rb"stream(?<!endstream)\r?\n(?=[\x08\x18\x28\x38\x48\x58\x68\x78])")


def check_streams(data: bytes, name: str, read_options: ReadOptions) -> bool:
    """Refuse a PDF whose deflated streams, pictures apart, pass the size limit. Return whether one is broken."""
    room, starts = read_options.max_document_bytes, [match.end() for match in _STREAM.finditer(data)]
    broken = False
    for start, end in zip(starts, [*starts[1:], len(data)], strict=False):
        head = data[max(0, start - 400) : start].rpartition(b" obj")[2]
        if b"/Image" in head.partition(b"/ProcSet")[0]:
            continue
        inflater, pending = zlib.decompressobj(), data[start:end]
        try:
            while not inflater.eof and (piece := inflater.decompress(pending, 2**22)):
                room, pending = room - len(piece), inflater.unconsumed_tail
                if room < 0:
                    raise read_options.too_large(f"{name}, decompressed,")
        except zlib.error:
            broken = broken or b"/FlateDecode" in head
    return broken and b"/Encrypt" not in data
