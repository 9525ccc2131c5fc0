"""The report's tables."""

from collections.abc import Iterator, Sequence
from typing import Any

from rtscreen_offline.audit.band_differences import Difference
from rtscreen_offline.audit.confounds import Audit
from rtscreen_offline.report.text_tables import (
    BRIEF,
    FIGURES,
    NOTHING,
    Table,
    level_names,
    levels_of,
    p_value,
    shown,
    with_interval,
    with_sd,
)

PAPERS = ("accuracy", "balanced_accuracy", "precision", "recall", "f1", "auc")
SPREADS = {"by_fold": "folds", "by_seed": "seeds", "by_person": "people"}


def figures(target: dict[str, Any]) -> Table:
    levels = levels_of(target)
    rows = [["Count", *(str(target[level]["count"]) for level in levels)]]
    for name, words in FIGURES.items():
        rows.append([words, *(with_interval(target[level], name) for level in levels)])
    return Table("Pooled over the folds, with 95% intervals", ["", *levels.values()], rows)


def site_figures(found: dict[str, Any]) -> Table:
    """Of one target's people, as `validate` scored them."""
    names = ("auc", "balanced_accuracy", "recall", "specificity")
    rows = [
        ["People", str(found["count"])],
        *([FIGURES[n], with_interval(found, n)] for n in names),
    ]
    for name, share in found.get("verdicts", {}).items():
        bounds = " ({:.0%} to {:.0%})".format(*share["interval"]) if share["interval"] else ""
        rows.append([f"Verdicts {name}", f"{share['count']} of {share['of']}{bounds}"])
    return Table("By person, with 95% intervals", ["", "Result"], rows)


def confusions(target: dict[str, Any]) -> list[Table]:
    return [
        Table(
            words,
            ["", "Called 0", "Called 1"],
            [[f"Label {k}", *map(str, row)] for k, row in enumerate(target[level]["confusion"])],
        )
        for level, words in level_names(target["unit"], context=False).items()
    ]


def spreads(target: dict[str, Any]) -> Table:
    rows = [
        [f"{words}, over {over}", *(with_sd(spread, name) for name in PAPERS)]
        for level, words in levels_of(target).items()
        for key, over in SPREADS.items()
        if (spread := target[level].get(key)) and spread["accuracy"]["sd"] is not None
    ]
    return Table("Mean ± SD, as the papers give it", ["", *map(FIGURES.__getitem__, PAPERS)], rows)


def conditions(target: dict[str, Any]) -> Table:
    names = level_names(target["unit"], context=False)
    rows = [
        [f"{condition or '(none)'}: {names[level]}", *(with_interval(found, f) for f in BRIEF)]
        for condition, levels in target.get("conditions", {}).items()
        for level, found in levels.items()
    ]
    return Table("By condition", ["", *map(FIGURES.__getitem__, BRIEF)], rows)


def audit(found: Audit) -> Table:
    rows = [
        [
            f"{c.target}: {c.fact}",
            f"{c.auc:.2f}",
            f"{c.right} of {c.count}",
            p_value(c.p),
            "yes" if c.confounded else "no",
        ]
        for c in found.checks
    ]
    columns = ["", "AUC", "Right when held out", "Holm's p", "Confounded"]
    return Table(
        "Each fact alone; one that is the same for all, or unknown, is left out", columns, rows
    )


def differences(found: Sequence[Difference]) -> Table:
    columns = ["", "Test", "People", "Difference (dB)", "t", "p", "Bonferroni", "FDR"]
    rows = [
        [
            *(f"{d.electrode} {d.band}", d.test, str(d.people)),
            *(f"{d.difference_db:+.2f}", f"{d.t:.2f}"),
            *map(p_value, (d.p, d.p_bonferroni, d.p_fdr)),
        ]
        for d in sorted(found, key=lambda d: d.p)
    ]
    return Table("Band power: label 1 less label 0", columns, rows)


def models(target: dict[str, Any]) -> Iterator[Table]:
    """Where a fold is one person, its precision or AUC means nothing, so figures are pooled."""
    names = level_names(target["unit"], context=False)
    for level, words in names.items():
        found = {model: levels[level] for model, levels in target["models"].items()}
        by_fold = all(own["by_fold"]["auc"]["sd"] is not None for own in found.values())
        rows = [
            [model, *(_starred(own, name, by_fold=by_fold) for name in PAPERS)]
            for model, own in found.items()
        ]
        title = f"{words}: {'mean ± SD over the folds' if by_fold else 'pooled over the folds'}"
        yield Table(title, ["", *map(FIGURES.__getitem__, PAPERS)], rows)
    tested = ("balanced_accuracy", "f1_macro", "auc")
    rows = [
        [
            model,
            *(cell for name in tested for cell in _gap(tests[name], name)),
            p_value(levels["mcnemar"]["p_holm"]) if "mcnemar" in levels else NOTHING,
        ]
        for model, levels in target["models"].items()
        if (tests := levels["participant"].get("against_reference"))
    ]
    columns = ["", *(words for name in tested for words in (FIGURES[name], "p")), "McNemar's p"]
    title = f"{names['participant']}: difference from the first model, by paired bootstrap"
    yield Table(title, columns, rows)


def _starred(level: dict[str, Any], name: str, *, by_fold: bool) -> str:
    p = level.get("against_reference", {}).get(name, {}).get("p_permutation_holm", 1)
    value = with_sd(level["by_fold"], name) if by_fold else shown(name, level[name])
    return value + (" *" if p < 0.05 else "")


def _gap(test: dict[str, Any], name: str) -> tuple[str, str]:
    bounds = " to ".join(shown(name, bound) for bound in test["interval"] or ())
    return f"{shown(name, test['difference'])} ({bounds})", p_value(test["p_bootstrap_holm"])


def costs(found: dict[str, Any]) -> Table:
    rows = [
        [name, f"{c['parameters']:,}", f"{c['flops'] / 1e6:,.1f}", f"{c['latency_ms']:.2f}"]
        for name, c in found.items()
    ]
    columns = ["", "Parameters", "MFLOPs", "Latency (ms)"]
    return Table("Cost of one window, in torch on one CPU thread", columns, rows)
