"""A model's card, in words."""

from collections.abc import Iterator

from rtscreen.bundle.manifest import Manifest


def site_key(setup: str) -> str:
    """Where a card's results hold those of a set-up that `validate` added."""
    return f"set-up {setup}"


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
        + f"; {_people(s.people)}"
        for s in manifest.setups
    )
    sites = list(_sites(manifest))
    return [
        *sites,
        ("Data", f"{_people(card.people)}. {card.data}"),
        (
            "Training results" if sites else "Results",
            f"{'; '.join(results)}. Protocol: {card.protocol}.",
        ),
        *(("Set-up", setup) for setup in setups),
        *(
            [("Person", "It is one person's own model, and runs for them only.")]
            if manifest.person
            else []
        ),
        *([("Cautions", " ".join(card.cautions))] if card.cautions else []),
    ]


def _sites(manifest: Manifest) -> Iterator[tuple[str, str]]:
    """What each site found on its own people, the latest first."""
    card = manifest.card
    for setup in reversed(manifest.setups):
        sentences = []
        for target, found in card.results.get(site_key(setup.name), {}).items():
            low, high = found["intervals"]["auc"]
            given, right = (found.get("verdicts", {}).get(name) for name in ("given", "right"))
            verdicts = (
                f"{given['count']} got a verdict, {right['count']} the right one"
                if given and right
                else "it earned no verdicts"
            )
            sentences.append(
                f"{target}: AUC {found['auc']:.2f} (95% interval {low:.2f} to {high:.2f}) in "
                f"{_people(found['count'])}; {verdicts}."
            )
        if sentences:
            cautions = card.site_cautions.get(setup.name, ())
            yield f"Results at {setup.name}", " ".join((*sentences, *cautions))


def _people(count: int) -> str:
    return f"{count} {'person' if count == 1 else 'people'}"
