"""Whether a model was validated on the set-up in use."""

import math

from rtscreen.bundle.manifest import Manifest
from rtscreen.layout.header import Layout

EARN = "`rtscreen validate` on your own labelled people earns a verdict for a set-up"


def objection(
    manifest: Manifest, declared: str | None, layout: Layout, electrodes: tuple[str, ...]
) -> str | None:
    """Why no verdict may be given, if there is a reason. Facts can only disqualify."""
    setups = {setup.name.lower(): setup for setup in manifest.setups}
    known = f"The model was validated on: {', '.join(setups) or 'nothing'}"
    if declared is None:
        return f"No set-up was declared (--setup). {known}; {EARN}."
    setup = setups.get(declared.lower())
    if setup is None:
        return f"The set-up {declared} is unknown to the model. {known}; {EARN}."
    differences = [
        f"{fact} {ours}, not {theirs}"
        for fact, ours, theirs in (
            ("device", layout.device, setup.device),
            ("reference", layout.reference, setup.reference),
            ("electrodes", " ".join(electrodes), " ".join(setup.electrodes)),
        )
        if ours and theirs and ours.lower() != theirs.lower()
    ]
    if not math.isclose(layout.sfreq, setup.sfreq, rel_tol=1e-3):
        differences.append(f"rate {layout.sfreq:g} Hz, not {setup.sfreq:g} Hz")
    if differences:
        return f"The source is not the set-up {setup.name}: {'; '.join(differences)}. {EARN}."
    return None
