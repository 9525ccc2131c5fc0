"""Results as short tables of text, for the terminal and the report."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rtscreen.escaping import printable

FIGURES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "majority_baseline": "Majority baseline",
    "precision": "Precision",
    "recall": "Recall",
    "specificity": "Specificity",
    "f1": "F1",
    "f1_macro": "Macro F1",
    "f1_weighted": "Weighted F1",
    "auc": "AUC",
    "average_precision": "Average precision",
    "brier": "Brier score",
    "ppv": "PPV",
    "npv": "NPV",
}
DECIMALS = ("auc", "average_precision", "brier")  # the rest are shown in per cent
BRIEF = ("accuracy", "balanced_accuracy", "majority_baseline", "auc")
NOTHING = "–"


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __str__(self) -> str:
        rows = [list(map(printable, row)) for row in (self.columns, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        return "\n".join((printable(self.title), *lines, ""))


def shown(name: str, value: float | None) -> str:
    if value is None:
        return NOTHING
    return f"{value:.3f}" if name in DECIMALS else f"{100 * value:.1f}"


def with_interval(level: dict[str, Any], name: str) -> str:
    bounds = level["intervals"][name]
    around = f" ({'–'.join(shown(name, bound) for bound in bounds)})" if bounds else ""
    return shown(name, level[name]) + around


def with_sd(spread: dict[str, Any], name: str) -> str:
    mean, sd = (spread.get(name, {}).get(key) for key in ("mean", "sd"))
    return shown(name, mean) + ("" if sd is None else f" ± {shown(name, sd)}")


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def level_names(unit: str, *, context: bool) -> dict[str, str]:
    whole = "Trials" if unit == "trial" else "People"
    windows = {"window": "Windows"}
    if context:
        windows = {
            "window": "Windows, settled",
            "window_provisional": "Windows, provisional",
            "window_full_blocks": "Windows, full blocks",
        }
    return windows | {"participant": f"{whole}, mean score", "participant_vote": f"{whole}, vote"}


def levels_of(target: dict[str, Any]) -> dict[str, str]:
    return level_names(target["unit"], context=target["window"] != target["window_provisional"])


def headlines(metrics: dict[str, Any]) -> Iterator[Table]:
    """For each target; after an optimistic protocol's, those of the grouped one."""
    for name, target in metrics["targets"].items():
        rows = [
            [words, str(target[level]["count"]), *(with_interval(target[level], f) for f in BRIEF)]
            for level, words in levels_of(target).items()
        ]
        note = ", OPTIMISTIC (the same people train and test)" if metrics["optimistic"] else ""
        title = f"{name}, {metrics['protocol']}{note}: per cent, with 95% intervals"
        yield Table(title, ["", "Count", *map(FIGURES.__getitem__, BRIEF)], rows)
    if "grouped" in metrics:
        yield from headlines(metrics["grouped"])


def rankings(metrics: dict[str, Any]) -> Iterator[Table]:
    """Of a comparison or an ablation, for each target."""
    for name, target in metrics["targets"].items():
        rows = []
        for model, levels in target["models"].items():
            test = levels["participant"].get("against_reference", {}).get("auc")
            figures = [
                shown(f, levels[level][f])
                for level in ("window", "participant")
                for f in BRIEF[1::2]
            ]
            rows.append([model, *figures, p_value(test["p_permutation_holm"]) if test else ""])
        whole = "Trials" if target["unit"] == "trial" else "People"
        columns = ["", "Windows", "AUC", whole, "AUC", "p"]
        title = f"{name}: balanced accuracy and AUC; Holm's p is of the last AUC, against row one"
        yield Table(title, columns, rows)


def attributions(metrics: dict[str, Any]) -> Iterator[Table]:
    for name, target in metrics["targets"].items():
        pairs = zip(metrics["electrodes"], target["mean_absolute"], strict=True)
        rows = [[electrode, *(f"{size:.3f}" for size in sizes)] for electrode, sizes in pairs]
        yield Table(f"{name}: mean |SHAP|, in score", ["", *metrics["bands"]], rows)
