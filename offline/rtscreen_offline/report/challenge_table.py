"""The challenge's results as a table."""

from collections.abc import Iterator, Mapping

from rtscreen.bundle.metrics import Challenge, Metrics
from rtscreen_offline.report.text_table import Table


def challenges_of(results: Mapping[str, Metrics]) -> dict[str, Challenge]:
    return {name: metrics.challenge for name, metrics in results.items() if metrics.challenge}


def challenge_tables(targets: Mapping[str, Challenge]) -> Iterator[Table]:
    for name, result in targets.items():
        rows = [
            [m.change, f"{m.mean_absolute:.3f}", f"{m.mean_signed:+.3f}", f"{m.flips} of {m.count}"]
            for m in result.moves
        ]
        rows += (
            [change, "left out: the rate cannot hold it", "", ""] for change in result.left_out
        )
        title = f"{name}: changes of equipment, on {result.seconds:g} s of each person"
        yield Table(title, ["", "Mean move", "Signed", "Calls flipped"], rows)
