"""Whether a model was validated on the set-up in use."""

import math

from rtscreen.bundle.manifest import Manifest, Setup
from rtscreen.layout.header import Layout

EARN = "`rtscreen validate`, on your own labelled people, earns verdicts for a set-up."


def find_setup(manifest: Manifest, declared: str | None) -> Setup | None:
    wanted = declared and declared.casefold()
    return next((setup for setup in manifest.setups if setup.name.casefold() == wanted), None)


def objection(
    manifest: Manifest, declared: str | None, layout: Layout, electrodes: tuple[str, ...]
) -> str | None:
    """Why no verdict may be given, if there is a reason. Facts can only disqualify."""
    names = ", ".join(setup.name for setup in manifest.setups)
    known = f"The model was validated on {names or 'no set-up'}. {EARN}"
    if declared is None:
        return f"No set-up was declared (--setup). {known}"
    setup = find_setup(manifest, declared)
    if setup is None:
        return f"The set-up {declared} is unknown to the model. {known}"
    differences = [
        f"{fact} {ours}, not {theirs}"
        for fact, ours, theirs in (
            ("device", layout.device, setup.device),
            ("reference", layout.reference, setup.reference),
            ("electrodes", " ".join(electrodes), " ".join(setup.electrodes)),
        )
        if ours and theirs and ours.lower() != theirs.lower()
    ]
    if manifest.simulated and layout.device is None:
        differences.append("the model was trained on simulated data")
    if not math.isclose(layout.sfreq, setup.sfreq, rel_tol=1e-3):
        differences.append(f"rate {layout.sfreq:g} Hz, not {setup.sfreq:g} Hz")
    if differences:
        return f"The source is not the set-up {setup.name}: {'; '.join(differences)}. {EARN}"
    return None
