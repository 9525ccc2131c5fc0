"""A model's card, in words."""

from rtscreen.bundle.manifest import Manifest


def card_lines(manifest: Manifest) -> list[tuple[str, str]]:
    card = manifest.card
    by_trial = manifest.targets[0].kind == "state"
    results = (
        f"{found['accuracy']:.1%} of {noun} right (AUC {found['auc']:.2f})"
        for level, noun in (
            ("window", "windows"),
            ("participant", "trials" if by_trial else "people"),
        )
        if (found := card.results.get(level)) and found.get("auc") is not None
    )
    setups = (
        ", ".join(filter(None, (s.name, s.device, f"{s.sfreq:g} Hz", s.reference, s.condition)))
        + f"; {s.people} people"
        for s in manifest.setups
    )
    return [
        ("Data", f"{card.people} {'person' if card.people == 1 else 'people'}. {card.data}"),
        ("Results", f"{'; '.join(results)}. Protocol: {card.protocol}."),
        *(("Set-up", setup) for setup in setups),
        *(
            [("Person", "It is one person's own model, and runs for them only.")]
            if manifest.person
            else []
        ),
        *([("Cautions", " ".join(card.cautions))] if card.cautions else []),
    ]
