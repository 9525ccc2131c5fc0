"""`validate`: tests a bundle on a site's people and equipment, which verdicts there depend on."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace

from rtscreen.bundle.archive import read_bundle, refuse_existing, write_bundle
from rtscreen.bundle.card import setup_key
from rtscreen.errors import UserError
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.scoring.model import load_model
from rtscreen.studies.readiness import MIN_PEOPLE
from rtscreen.verdicts.setups import find_setup
from rtscreen_offline.audit.confounds import audit
from rtscreen_offline.audit.raw_spectra import raw_spectra
from rtscreen_offline.bundling.calibrate import check_sensitivity
from rtscreen_offline.bundling.engine_scores import challenge_bundle, own_targets, settled_scores
from rtscreen_offline.bundling.pack import stored_recipe
from rtscreen_offline.bundling.setup_validation import SetupValidation, validate_setup
from rtscreen_offline.cohorts import load_cohort
from rtscreen_offline.cohorts.cohort import Cohort
from rtscreen_offline.datasets.dataset import prepare
from rtscreen_offline.datasets.notices import reader_notices
from rtscreen_offline.datasets.provenance import provenance_cautions, unseen, with_fingerprints
from rtscreen_offline.datasets.study_memory import remember, remember_bundle, untrained
from rtscreen_offline.importing import many_imports
from rtscreen_offline.progress import track


def validate(
    cohort: str | Path,
    model: str | Path,
    setup: str,
    out: str | Path,
    *,
    target: Sequence[str] = (),
    sensitivity: float | None = None,
    visit: str | None = None,
    condition: str | None = None,
    label: Sequence[str] = (),
    different_people: bool = False,
    overrides: Overrides = NO_OVERRIDES,
) -> SetupValidation:
    """Write `out`, the bundle with the new set-up, only if the set-up passes validation.

    A report and a table by person go beside it either way. People whose recordings the model was
    trained on are left out; `different_people` vouches for them where a bundle is too old to tell.
    """
    refuse_existing(Path(out))
    check_sensitivity(sensitivity)
    loaded, bundle = load_model(model), read_bundle(model)
    manifest = loaded.manifest
    if find_setup(manifest, setup):
        raise UserError(f"the model has a set-up called {setup} already. Give yours another name.")
    targets = own_targets(loaded, target)
    if manifest.person or all(each.kind == "state" for each in targets):
        raise UserError(
            "only a model of a trait, made for anybody, gives verdicts. Use `evaluate`."
        )
    bundle = with_fingerprints(bundle, different_people=different_people)
    recipe = stored_recipe(bundle)
    names = tuple(each.name for each in targets)
    people = load_cohort(
        cohort, names, overrides, visit=visit, condition=condition, label=label, chosen=bool(target)
    )
    if people.targets and tuple(each.name for each in people.targets) != names:
        raise UserError(f"{people.name} has no labels of {', '.join(names)}.")
    if people.credit != Cohort.credit and people.credit in manifest.card.data:
        raise UserError(f"the model was trained on {people.name}. Validate it on other people.")
    dataset = prepare(people, replace(recipe, graph=manifest.graph, targets=targets))
    dataset, seen = unseen(dataset, bundle, at_least=MIN_PEOPLE)
    dataset, seen = untrained(dataset, bundle, seen, at_least=MIN_PEOPLE)
    recordings = track(dataset.recordings, "Scores", len(dataset.recordings))
    held_out = [
        (recording, settled_scores(loaded, [recording], targets)) for recording in recordings
    ]
    spectra = raw_spectra(dataset.recordings)
    audited = audit(dataset, spectra, names)
    moves = challenge_bundle(loaded, dataset)
    validation = validate_setup(
        setup, dataset, held_out, sensitivity, audit=audited, challenge=moves
    )
    cautions = (*dataset.cohort.cautions, *audited.findings, *provenance_cautions(bundle, seen))
    # The readers' notices name files, so the card does not get them.
    validation = validation._replace(cautions=(*cautions, *reader_notices(dataset.recordings)))

    with many_imports():  # here, since matplotlib is slow to load
        from rtscreen_offline.report.site import SiteResult, write_site_report

    result = SiteResult(bundle.name, setup, dataset, held_out, validation, spectra, audited)
    Path(out).parent.mkdir(parents=True, exist_ok=True)
    for path in report_paths(out):
        remember("result", path, dataset)
    write_site_report(result, sensitivity, *report_paths(out))
    if validation.setup:
        card = replace(
            manifest.card,
            results=manifest.card.results | {setup_key(setup): to_builtins(validation.results)},
            site_cautions=manifest.card.site_cautions | {setup: cautions},
        )
        manifest = replace(
            bundle.manifest,
            setups=(*manifest.setups, validation.setup),
            card=card,
            simulated=manifest.simulated or dataset.cohort.simulated,
        )
        write_bundle(Path(out), bundle._replace(manifest=manifest))
        remember("validation", Path(out), dataset)
        remember_bundle(Path(out), bundle, dataset, bundle, trained=False)
    return validation._replace(shortfalls=[*dataset.left_out, *validation.shortfalls])


def report_paths(out: str | Path) -> tuple[Path, Path]:
    """Return the paths, beside the bundle, of the report and of the table by person."""
    path = Path(out)
    return path.with_name(f"{path.stem}-report.html"), path.with_name(f"{path.stem}-people.csv")
