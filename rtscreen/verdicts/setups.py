"""Whether a model's scores have grounds: it must have been shown to work on the set-up in use."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from rtscreen.bundle.card import personal_test
from rtscreen.bundle.manifest import Manifest, Setup, Target
from rtscreen.bundle.person import same_serial
from rtscreen.layout.electrodes import reference_name
from rtscreen.layout.header import Layout
from rtscreen.stages.phases import WHOLE, ScoredPhase, condition_key

_REMEDY = "To use it on your equipment, test it first on people whose diagnosis you know."


class Declaration(NamedTuple):
    """What the operator says of a session."""

    setup: str | None = None
    participant: str | None = None
    conditions: tuple[str, ...] = ()  # of the plan's scored phases
    serial: str | None = None  # the headset's own number, which its source states


UNDECLARED = Declaration()


class Objection(NamedTuple):
    """Why a score has no grounds."""

    caveat: str  # in a few words
    why: str  # in full, with the remedy


def find_setup(manifest: Manifest, declared: str | None) -> Setup | None:
    """Find the declared set-up. A per-person model has only one, which needs no declaring."""
    if manifest.person:
        return next(iter(manifest.setups), None)
    wanted = declared and declared.casefold()
    return next((setup for setup in manifest.setups if setup.name.casefold() == wanted), None)


def setup_objection(
    manifest: Manifest,
    declared: str | None,
    layout: Layout,
    electrodes: tuple[str, ...],
    serial: str | None = None,
) -> Objection | None:
    """Object unless a known set-up is declared and the source's metadata agree with it."""
    if setup := find_setup(manifest, declared):
        return _difference(manifest, setup, layout, electrodes, serial)
    if manifest.person:
        return None
    names = ", ".join(setup.name for setup in manifest.setups)
    known = f"was tested only on {names}" if names else "has not passed a test on any equipment"
    if declared is None:
        why = f"No recording set-up was declared, and the model {known}. {_REMEDY}"
        return Objection("no set-up declared", why)
    why = f"The set-up {declared} is unknown to the model, which {known}. {_REMEDY}"
    return Objection("not tested on this set-up", why)


def _difference(
    manifest: Manifest,
    setup: Setup,
    layout: Layout,
    electrodes: tuple[str, ...],
    serial: str | None,
) -> Objection | None:
    differences = [
        f"{fact} {ours}, not {theirs}"
        for fact, ours, theirs in (
            ("device", layout.device, setup.device),
            ("reference", *(r and reference_name(r) for r in (layout.reference, setup.reference))),
            ("electrodes", " ".join(electrodes), " ".join(setup.electrodes)),
            ("montage", " ".join(sorted(layout.names)), " ".join(sorted(setup.montage))),
        )
        if ours and theirs and ours.lower() != theirs.lower()
    ]
    if layout.simulated and not manifest.simulated:
        differences.append("its signal is simulated")
    if manifest.simulated and layout.device is None:
        differences.append("the model was trained on simulated data")
    if not math.isclose(layout.sfreq, setup.sfreq, rel_tol=1e-3):
        differences.append(f"rate {layout.sfreq:g} Hz, not {setup.sfreq:g} Hz")
    if serial and setup.serial and not same_serial(setup.serial, serial):
        differences.append("another serial number")
    if differences and manifest.person:
        why = f"This is not the headset that the model was fitted on: {'; '.join(differences)}."
        return Objection("another headset", f"{why} Calibrate again on this one.")
    if differences:
        why = f"The source is not the set-up {setup.name}: {'; '.join(differences)}. {_REMEDY}"
        return Objection("not the declared set-up", why)
    if setup.reference and not layout.reference:
        return Objection(
            "the reference is not stated",
            f"The set-up {setup.name} was referenced to {setup.reference}, and this source does "
            "not state its reference. Give it with --reference.",
        )
    return None


def model_objection(manifest: Manifest, setup: Setup | None, target: Target) -> Objection | None:
    """A model must have beaten chance on held-out data; for a trait, on this very set-up."""
    if setup and target.name in setup.calibrations:
        return None
    if manifest.person and (test := personal_test(manifest.card)) and test.passed:
        return None
    results = manifest.card.results.get("targets", {}).get(target.name, {})
    auc = results.get("participant", {}).get("intervals", {}).get("auc")
    if not (auc and auc[0] > 0.5):
        return Objection(
            "the model did not beat chance",
            f"In its own cross-validation, the model did not beat chance on {target.name}.",
        )
    if setup and target.kind == "trait":
        return Objection(
            "not validated on this set-up",
            f"On the set-up {setup.name}, the model did not pass its test for {target.name}.",
        )
    return None


def condition_objection(
    setup: Setup, phase: ScoredPhase, conditions: Iterable[str]
) -> Objection | None:
    """Object to a trait's score in an untested condition. `conditions` are all those planned."""
    if phase is WHOLE:  # without a plan, declaring the set-up declares its condition
        return None
    if not setup.condition:
        if len({condition_key(condition) for condition in (*conditions, phase.condition)}) == 1:
            return None
        return Objection(
            "the session mixes conditions",
            f"The session has several conditions, and the set-up {setup.name} does not say in "
            "which one the model was tested.",
        )
    tested = (setup.condition, *setup.condition.split(" and "))  # a cohort may pool several
    if condition_key(phase.condition) in map(condition_key, tested):
        return None
    return Objection(
        "not the tested condition",
        f'The model was tested during "{setup.condition}", not during "{phase.condition}". If '
        f'they are the same, give the phase that condition in the plan: condition = "'
        f'{setup.condition}".',
    )
