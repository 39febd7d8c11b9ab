"""The earlier home of `ranker.base.json_values`."""

from ranker.base.json_values import JsonError, dumps, loads

__all__ = ["JsonError", "dumps", "loads"]
