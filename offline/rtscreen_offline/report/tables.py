"""The report's tables."""

from collections.abc import Iterator, Sequence

from rtscreen.bundle.metrics import Metrics, PairedTest
from rtscreen_offline.audit.band_differences import Difference
from rtscreen_offline.audit.confounds import Audit
from rtscreen_offline.crossval.results import TargetComparison, TargetSummary
from rtscreen_offline.fitting.cost import Cost
from rtscreen_offline.report.text_table import Table
from rtscreen_offline.report.text_tables import (
    BRIEF,
    METRIC_TITLES,
    headings,
    level_names,
    levels_of,
    p_value,
    shown,
    with_interval,
    with_sd,
)

PAPERS = ("accuracy", "balanced_accuracy", "precision", "recall", "f1", "auc")  # as papers report
SPREADS = {"by_fold": "folds", "by_seed": "seeds", "by_person": "people"}


def pooled(target: TargetSummary) -> Table:
    levels = levels_of(target)
    rows = [["Count", *(str(target[level].count) for level in levels)]]
    for name, words in METRIC_TITLES.items():
        rows.append([words, *(with_interval(target[level], name) for level in levels)])
    return Table("Pooled over the folds, with 95% intervals", ["", *levels.values()], rows)


def site_metrics(metrics: Metrics) -> Table:
    """Tabulate what `validate` measured for one target."""
    names = ("auc", "balanced_accuracy", "recall", "specificity")
    rows = [["People", str(metrics.count)]]
    rows += ([METRIC_TITLES[name], with_interval(metrics, name)] for name in names)
    rows += ([f"Verdicts {name}", str(share)] for name, share in metrics.verdicts.items())
    return Table("By person, with 95% intervals", ["", "Result"], rows)


def confusions(target: TargetSummary) -> Iterator[Table]:
    for level, words in level_names(target.unit).items():
        rows = [[f"Label {k}", *map(str, row)] for k, row in enumerate(target[level].confusion)]
        yield Table(words, ["", "Called 0", "Called 1"], rows)


def spreads(target: TargetSummary) -> Table:
    rows = [
        [f"{words}, over {over}", *(with_sd(spread[name], name) for name in PAPERS)]
        for level, words in levels_of(target).items()
        for key, over in SPREADS.items()
        if (spread := getattr(target[level], key)) and spread["accuracy"].sd is not None
    ]
    return Table("Mean ± SD, as the papers give it", ["", *headings(PAPERS)], rows)


def conditions(target: TargetSummary) -> Table:
    names = level_names(target.unit)
    rows = [
        [f"{condition or '(none)'}: {names[level]}", *(with_interval(metrics, m) for m in BRIEF)]
        for condition, levels in target.conditions.items()
        for level, metrics in levels.items()
    ]
    return Table("By condition", ["", *headings(BRIEF)], rows)


def audit(audited: Audit) -> Table:
    rows = [
        [
            f"{c.target}: {c.fact}",
            f"{c.auc:.2f}",
            f"{c.right} of {c.count}",
            p_value(c.p),
            "yes" if c.confounded else "no",
        ]
        for c in audited.checks
    ]
    columns = ["", "AUC", "Right when held out", "Holm's p", "Confounded"]
    return Table(
        "Each fact alone; one that is the same for all, or unknown, is left out", columns, rows
    )


def differences(tests: Sequence[Difference]) -> Table:
    columns = ["", "Test", "People", "Difference (dB)", "t", "p", "Bonferroni", "FDR"]
    rows = [
        [
            *(f"{d.electrode} {d.band}", d.test, str(d.people)),
            *(f"{d.difference_db:+.2f}", f"{d.t:.2f}"),
            *map(p_value, (d.p, d.p_bonferroni, d.p_fdr)),
        ]
        for d in sorted(tests, key=lambda d: d.p)
    ]
    return Table("Band power: label 1 less label 0", columns, rows)


def models(target: TargetComparison) -> Iterator[Table]:
    """Tabulate the compared models. Metrics are pooled if single folds cannot define an AUC."""
    names = level_names(target.unit)
    for level, words in names.items():
        by_model = {model: levels[level] for model, levels in target.models.items()}
        by_fold = all(metrics.by_fold["auc"].sd is not None for metrics in by_model.values())
        rows = [
            [model, *(_starred(metrics, name, by_fold=by_fold) for name in PAPERS)]
            for model, metrics in by_model.items()
        ]
        title = f"{words}: {'mean ± SD over the folds' if by_fold else 'pooled over the folds'}"
        yield Table(title, ["", *headings(PAPERS)], rows)
    tested = ("balanced_accuracy", "f1_macro", "auc")
    rows = [
        [
            model,
            *(cell for name in tested for cell in _gap(tests[name], name)),
            p_value(levels.mcnemar.p_holm if levels.mcnemar else None),
        ]
        for model, levels in target.models.items()
        if (tests := levels.participant.against_reference)
    ]
    columns = ["", *(words for title in headings(tested) for words in (title, "p")), "McNemar's p"]
    title = f"{names['participant']}: difference from the first model, by paired bootstrap"
    yield Table(title, columns, rows)


def _starred(metrics: Metrics, name: str, *, by_fold: bool) -> str:
    test = metrics.against_reference.get(name)
    value = with_sd(metrics.by_fold[name], name) if by_fold else shown(name, metrics[name])
    return value + (" *" if test and (test.p_permutation_holm or 1) < 0.05 else "")


def _gap(test: PairedTest, name: str) -> tuple[str, str]:
    bounds = " to ".join(shown(name, bound) for bound in test.interval or ())
    return f"{shown(name, test.difference)} ({bounds})", p_value(test.p_bootstrap_holm)


def costs(by_model: dict[str, Cost]) -> Table:
    rows = [
        [name, f"{cost.parameters:,}", f"{cost.flops / 1e6:,.1f}", f"{cost.latency_ms:.2f}"]
        for name, cost in by_model.items()
    ]
    columns = ["", "Parameters", "MFLOPs", "Latency (ms)"]
    return Table("Cost of one window, in torch on one CPU thread", columns, rows)
