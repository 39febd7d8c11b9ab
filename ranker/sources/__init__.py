"""Files, folders and records, read into documents."""

from ranker.sources.formats import FORMATS
from splitters.options import INPUT_FORMATS

# The flag's check, its help and the server's schema all read this list.
INPUT_FORMATS.extend([name for name in FORMATS if name not in INPUT_FORMATS])
