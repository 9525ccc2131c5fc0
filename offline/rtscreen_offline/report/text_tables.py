"""Results as short tables of text, for the terminal and the report."""

from collections.abc import Iterator, Sequence

from rtscreen.bundle.metrics import Metrics, Spread
from rtscreen_offline.crossval.results import (
    AttributionSummary,
    ComparisonSummary,
    EvaluationSummary,
    TargetSummary,
)
from rtscreen_offline.report.text_table import Table

UNIT_TITLES = {"participant": "People", "trial": "Trials"}
METRIC_TITLES = {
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


def shown(name: str, value: float | None) -> str:
    if value is None:
        return NOTHING
    return f"{value:.3f}" if name in DECIMALS else f"{100 * value:.1f}"


def with_interval(metrics: Metrics, name: str) -> str:
    bounds = metrics.intervals[name]
    around = f" ({'–'.join(shown(name, bound) for bound in bounds)})" if bounds else ""
    return shown(name, metrics[name]) + around


def with_sd(spread: Spread, name: str) -> str:
    return shown(name, spread.mean) + ("" if spread.sd is None else f" ± {shown(name, spread.sd)}")


def p_value(p: float | None) -> str:
    return NOTHING if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def headings(names: Sequence[str]) -> list[str]:
    return [METRIC_TITLES[name] for name in names]


def level_names(unit: str, *, context: bool = False) -> dict[str, str]:
    whole = UNIT_TITLES[unit]
    windows = {"window": "Windows"}
    if context:
        windows = {
            "window": "Windows, settled",
            "window_provisional": "Windows, provisional",
            "window_full_blocks": "Windows, full blocks",
        }
    return windows | {"participant": f"{whole}, mean score", "participant_vote": f"{whole}, vote"}


def levels_of(target: TargetSummary) -> dict[str, str]:
    return level_names(target.unit, context=target.window != target.window_provisional)


def headlines(summary: EvaluationSummary) -> Iterator[Table]:
    """Yield each target's main metrics. An optimistic protocol's are followed by grouped ones."""
    for name, target in summary.targets.items():
        rows = [
            [words, str(target[level].count), *(with_interval(target[level], m) for m in BRIEF)]
            for level, words in levels_of(target).items()
        ]
        note = ", OPTIMISTIC (the same people train and test)" if summary.optimistic else ""
        title = f"{name}, {summary.protocol}{note}: per cent, with 95% intervals"
        yield Table(title, ["", "Count", *headings(BRIEF)], rows)
    if summary.grouped:
        yield from headlines(summary.grouped)


def rankings(summary: ComparisonSummary) -> Iterator[Table]:
    """Yield a table of the compared models for each target."""
    for name, target in summary.targets.items():
        rows = []
        for model, levels in target.models.items():
            test = levels.participant.against_reference.get("auc")
            both = (levels.window, levels.participant)
            cells = [shown(m, level[m]) for level in both for m in ("balanced_accuracy", "auc")]
            rows.append([model, *cells, p_value(test.p_permutation_holm) if test else ""])
        columns = ["", "Windows", "AUC", UNIT_TITLES[target.unit], "AUC", "p"]
        title = f"{name}: balanced accuracy and AUC; Holm's p is of the last AUC, against row one"
        yield Table(title, columns, rows)


def attributions(summary: AttributionSummary) -> Iterator[Table]:
    for name, target in summary.targets.items():
        pairs = zip(summary.electrodes, target.mean_absolute, strict=True)
        rows = [[electrode, *(f"{size:.3f}" for size in sizes)] for electrode, sizes in pairs]
        yield Table(f"{name}: mean |SHAP|, in score", ["", *summary.bands], rows)
