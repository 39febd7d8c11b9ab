"""Draw reliability diagrams. This is the only importer of matplotlib."""

import os
from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path

from ranker.base.errors import InputError, missing_extra
from ranker.base.publishing import publish

_Table = Sequence[Mapping[str, float]]
_FORMATS = ("png", "svg", "pdf")
_MARKERS = "osD^vP<>X"
# Without a date, the same figures give the same file.
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def check_plot(path: str | os.PathLike[str]) -> str:
    """Return the format that `path` asks for, or raise InputError if it cannot be drawn."""
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in _FORMATS:
        raise InputError(f"cannot draw {os.fspath(path)}; end the name with .png, .svg or .pdf")
    try:
        import matplotlib  # noqa: F401
    except ImportError as error:
        raise missing_extra("--plot", "plot") from error
    return format


def plot_reliability(series: Mapping[str, _Table], path: str | os.PathLike[str], *, title: str = "") -> None:
    """Draw each named `reliability_table` against the diagonal, above the share of its cases in each bin."""
    format = check_plot(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"text.parse_math": False, "svg.hashsalt": "ranker"}):
        figure = Figure(figsize=(5.6, 6.4), layout="constrained")
        curves, shares = figure.subplots(2, 1, sharex=True, height_ratios=(4, 1))
        curves.plot([0, 1], [0, 1], linestyle="--", linewidth=1, color="0.6")
        lines, names = [], []
        for number, (name, bins) in enumerate(series.items()):
            total = sum(bin["count"] for bin in bins)
            error = sum(bin["count"] * abs(bin["predicted"] - bin["observed"]) for bin in bins) / total
            points = [bin["predicted"] for bin in bins], [bin["observed"] for bin in bins]
            lines += curves.plot(*points, marker=_MARKERS[number % len(_MARKERS)], markersize=5, clip_on=False)
            names.append(f"{name} (ECE {error:.3f}, n = {total:,})")
            width = 0.9 * (bins[0]["high"] - bins[0]["low"]) / len(series)
            lefts = [bin["low"] + 0.005 + number * width for bin in bins]
            shares.bar(lefts, [bin["count"] / total for bin in bins], width, align="edge", color=lines[-1].get_color())
        curves.set(xlim=(0, 1), ylim=(0, 1), ylabel="Share that came true", title=title)
        shares.set(xlabel="Score", ylabel="Share of cases")
        curves.grid(alpha=0.25)
        figure.legend(lines, names, loc="outside lower center", frameon=False)
        drawn = BytesIO()
        figure.savefig(drawn, format=format, dpi=150, metadata=_UNDATED.get(format))
    publish(path, drawn.getvalue())
