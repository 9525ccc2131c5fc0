"""The options and the output that `train` and `validate` share."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from rtscreen.escaping import printable

if TYPE_CHECKING:
    from rtscreen.bundle.metrics import Metrics

Sensitivity = Annotated[
    float | None,
    Option(metavar="SHARE", help="The threshold's aim, such as 0.9. [default: balanced]"),
]
OwnTargets = Annotated[
    list[str] | None, Option(metavar="NAME", help="Only this one of the model's; repeatable.")
]
Trust = Annotated[
    str | None, Option(metavar="PATH", help="The bundle's own network code, which will be run.")
]


def print_people(results: dict[str, "Metrics"]) -> None:
    """Print each target's metrics on the held-out people, and their challenge."""
    from rtscreen_offline.report.challenge_table import challenge_tables, challenges_of

    for target, metrics in results.items():
        print(printable(f"{target}, {metrics.count} held-out people:"))
        for name in ("auc", "balanced_accuracy"):
            if bounds := metrics.intervals[name]:
                title = "AUC" if name == "auc" else "balanced accuracy, before calibration"
                print(f"  {title}: {metrics[name]:.2f} ({bounds[0]:.2f} to {bounds[1]:.2f})")
        for name, share in metrics.verdicts.items():
            print(f"  verdicts {name}: {share}")
    for table in challenge_tables(challenges_of(results)):
        print(f"\n{table}", end="")
