"""How a site earns verdicts: a bundle is tested on its own people, as it records them."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from rtscreen.bundle.archive import read_bundle, refuse_existing, write_bundle
from rtscreen.errors import UserError
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.scoring.model import load_model
from rtscreen.scoring.setups import find_setup
from rtscreen_offline.calibration import check_sensitivity
from rtscreen_offline.cohorts import load_cohort
from rtscreen_offline.cohorts.cohort import Cohort
from rtscreen_offline.dataset import prepare
from rtscreen_offline.earning import Earned, earn
from rtscreen_offline.packing import unpack
from rtscreen_offline.predict import predict
from rtscreen_offline.progress import track


def validate(
    cohort: str | Path,
    model: str | Path,
    setup: str,
    out: str | Path,
    *,
    sensitivity: float | None = None,
    condition: str | None = None,
    label: Sequence[str] = (),
    trust: str | None = None,
    overrides: Overrides = NO_OVERRIDES,
) -> Earned:
    """Writes `out`, the bundle with the new set-up, only if the evidence clears the minimum."""
    refuse_existing(Path(out))
    check_sensitivity(sensitivity)
    manifest, bundle = load_model(model).manifest, read_bundle(model)
    if find_setup(manifest, setup):
        raise UserError(f"the model has a set-up called {setup} already. Give yours another name.")
    if manifest.person or all(target.kind == "state" for target in manifest.targets):
        raise UserError(
            "only a model of a trait, made for anybody, gives verdicts. Use `evaluate`."
        )
    recipe, network = unpack(bundle, trust)
    names = tuple(target.name for target in manifest.targets)
    people = load_cohort(cohort, names, overrides, condition=condition, label=label)
    if people.targets and tuple(target.name for target in people.targets) != names:
        raise UserError(f"{people.name} has no labels of {', '.join(names)}.")
    if people.credit != Cohort.credit and people.credit in manifest.card.data:
        raise UserError(f"the model was trained on {people.name}. Validate it on other people.")
    dataset = prepare(people, replace(recipe, graph=manifest.graph))
    takes = track(dataset.takes, "Scores", len(dataset.takes))
    earned = earn(setup, dataset, [(t, predict(network, [t]).settled) for t in takes], sensitivity)
    if earned.setup:
        results = manifest.card.results | {f"set-up {setup}": earned.results}
        manifest = replace(
            manifest,
            setups=(*manifest.setups, earned.setup),
            card=replace(manifest.card, results=results),
            simulated=manifest.simulated or dataset.cohort.simulated,
        )
        write_bundle(Path(out), bundle._replace(manifest=manifest))
    return earned._replace(shortfalls=[*dataset.left_out, *earned.shortfalls])
