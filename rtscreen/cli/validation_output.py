"""Printing what a set-up has earned."""

from typing import Annotated, Any

from typer import Option

from rtscreen.escaping import printable

Sensitivity = Annotated[
    float | None,
    Option(metavar="SHARE", help="The threshold's aim, such as 0.9. [default: balanced]"),
]
Trust = Annotated[
    str | None, Option(metavar="PATH", help="The bundle's own network code, which will be run.")
]


def print_people(results: dict[str, dict[str, Any]]) -> None:
    """Each figure with its 95% interval."""
    for target, found in results.items():
        print(printable(f"{target}, {found['count']} held-out people:"))
        for name in ("auc", "balanced_accuracy"):
            if bounds := found["intervals"][name]:
                title = "AUC" if name == "auc" else "balanced accuracy, before calibration"
                print(f"  {title}: {found[name]:.2f} ({bounds[0]:.2f} to {bounds[1]:.2f})")
        for name, share in found.get("verdicts", {}).items():
            bounds = " ({:.0%} to {:.0%})".format(*share["interval"]) if share["interval"] else ""
            print(f"  verdicts {name}: {share['count']} of {share['of']}{bounds}")
