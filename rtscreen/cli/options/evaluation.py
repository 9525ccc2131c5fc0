"""The options and the closing output of the commands that cross-validate."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias, cast

from typer import Option

from rtscreen.cli.options.shared import Epochs, grouped, with_overrides
from rtscreen.cli.output import print_json, tell

if TYPE_CHECKING:
    from rtscreen.layout.header import Overrides
    from rtscreen_offline.api.options import OptionKeywords
    from rtscreen_offline.crossval.evaluation import Evaluation

Options: TypeAlias = "OptionKeywords"
Results = Annotated[Path, Option(metavar="DIR", help="For the tables and report.html.")]
Targets = Annotated[
    list[str] | None,
    Option(metavar="NAME[:state]", help="What to learn; repeatable. [default: the recipe's]"),
]


def _options(
    *,
    target: Targets = None,
    network: Annotated[
        str | None,
        Option(metavar="NAME", help="A baseline, such as eegnet, in place of the recipe's own."),
    ] = None,
    protocol: Annotated[
        str | None,
        Option(
            metavar="P",
            help="cyclic, grouped, loso, site, trials or segments. [default: the recipe's]",
        ),
    ] = None,
    seeds: Annotated[int | None, Option(metavar="N", help="How many times to repeat it.")] = None,
    epochs: Epochs = None,
    grid: Annotated[
        list[str] | None,
        Option(
            metavar="SETTING=A,B", help="Choose it within each fold's training data; repeatable."
        ),
    ] = None,
    test: Annotated[
        Path | None,
        Option(metavar="COHORT", help="Train on the whole cohort, and test on this one."),
    ] = None,
    different_people: Annotated[
        bool, Option("--different-people", help="The two cohorts share names, but no people.")
    ] = False,
    participant: Annotated[str | None, Option(metavar="NAME", help="Only this person.")] = None,
    visit: Annotated[str | None, Option(metavar="V", help="Only this visit of a study.")] = None,
    condition: Annotated[
        str | None, Option(metavar="NAME", help="Only this condition; `all` pools them.")
    ] = None,
    label: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help='Such as "PHQ-9>=10"; one for each target.'),
    ] = None,
    prevalence: Annotated[float, Option(metavar="SHARE", help="For PPV and NPV.")] = 0.1,
    workers: Annotated[
        int | None, Option(metavar="N", help="Folds at once. [default: by the cores or GPUs]")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the folds on this Dask cluster.")
    ] = None,
    overrides: "Overrides",
) -> Options:
    given = dict(locals())
    from rtscreen_offline.recipes.grid import parse_grid

    lists = {"target": target or (), "label": label or ()}
    return cast(Options, given | lists | {"grid": parse_grid(grid or ())})


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    return with_overrides(grouped("options", _options)(command))


def conclude(
    kind: str,
    summary: object,
    tables: Iterable[object],
    evaluation: "Evaluation",
    out: Path,
    *,
    json: bool,
) -> None:
    """Print the results, as tables or as JSON, with what was left out and what may bias them."""
    report = out / "report.html"
    for reason in evaluation.dataset.left_out:
        tell(f"Left out: {reason}")
    if json:
        cautions = (*evaluation.cautions, *evaluation.audit.findings)
        remarks = {"cautions": cautions, "left_out": evaluation.dataset.left_out}
        print_json({"type": kind, "results": summary, **remarks, "report": str(report)})
    else:
        print("", *tables, sep="\n", flush=True)
    for caution in evaluation.cautions:
        tell(f"Caution: {caution}")
    for finding in evaluation.audit.findings:
        tell(f"Audit: {finding}")
    for advice in evaluation.advice:
        tell(advice)
    tell(f"Open {report}")
