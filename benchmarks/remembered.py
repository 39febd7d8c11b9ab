"""Keep local models' outputs on disk, so that a measurement can be repeated or resumed without running them."""

import hashlib
import sqlite3
import threading
from pathlib import Path

import numpy as np

from ranker.models.runtime import Floats, Model, Tokens


def remember_outputs(file: Path) -> None:
    """From now on, answer each model input from `file` if it is there, and add it if not. Never time after this."""
    file.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(file, timeout=120, isolation_level=None, check_same_thread=False)
    database.executescript(
        "pragma journal_mode=wal; pragma synchronous=off; create table if not exists outputs(key primary key, value)"
    )
    guard, run = threading.Lock(), Model._run_one

    def remembered(model: Model, tokens: Tokens) -> Floats:
        key = hashlib.blake2b(repr((model.prepared.folder.name, *tokens)).encode(), digest_size=16).digest()
        with guard:
            row = database.execute("select value from outputs where key = ?", (key,)).fetchone()
        if row:
            return np.frombuffer(row[0], np.float32)
        output = run(model, tokens)
        with guard:
            database.execute("insert or ignore into outputs values (?, ?)", (key, output.tobytes()))
        return output

    Model._run_one = remembered
