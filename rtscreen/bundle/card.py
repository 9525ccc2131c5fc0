"""Describes a model's training data, results and set-ups in lines of text."""

from collections.abc import Iterator

from msgspec import convert

from rtscreen.bundle.manifest import Card, Manifest
from rtscreen.bundle.metrics import PERSONAL, Challenge, Metrics, PersonalTest


def setup_key(site: str | None = None) -> str:
    """Return the key in `Card.results` of the training set-up, or of one that `validate` added."""
    return "set-up" if site is None else f"set-up {site}"


def setup_metrics(card: Card, site: str | None = None) -> dict[str, Metrics]:
    """Return the metrics of a set-up's held-out people, by target."""
    return convert(card.results.get(setup_key(site), {}), dict[str, Metrics])


def personal_test(card: Card) -> PersonalTest | None:
    return convert(card.results.get(PERSONAL), PersonalTest | None)


def card_lines(manifest: Manifest) -> list[tuple[str, str]]:
    card = manifest.card
    units = "trials" if manifest.targets[0].kind == "state" else "people"
    results = "; ".join(
        f"{metrics.accuracy:.1%} of {noun} right (AUC {metrics.auc:.2f})"
        for level, noun in (("window", "windows"), ("participant", units))
        if level in card.results
        and (metrics := convert(card.results[level], Metrics)).auc is not None
    )
    if test := personal_test(card):
        results = test.message.removesuffix(".")
    lines = list(_site_lines(manifest))
    title = "Training results" if lines else "Results"
    lines.append(("Data", f"{_people(card.people)}. {card.data}"))
    lines.append((title, f"{results}. Protocol: {card.protocol}."))
    if card.beside_covariance:
        lines.append(("Covariance model", card.beside_covariance))
    if moved := convert(card.results.get("challenge", {}), dict[str, Challenge]):
        lines.append(("Equipment", " ".join(f"{t}: {_steadiness(c)}" for t, c in moved.items())))
    for setup in manifest.setups:
        facts = (setup.name, setup.device, f"{setup.sfreq:g} Hz", setup.reference, setup.condition)
        lines.append(("Set-up", f"{', '.join(filter(None, facts))}; {_people(setup.people)}"))
    if manifest.person:
        lines.append(("Person", "It is one person's own model, and runs for them only."))
    if card.cautions:
        lines.append(("Cautions", " ".join(card.cautions)))
    return lines


def _site_lines(manifest: Manifest) -> Iterator[tuple[str, str]]:
    """Yield what each site found on its own people, the latest site first."""
    for setup in reversed(manifest.setups):
        if results := setup_metrics(manifest.card, setup.name):
            cautions = manifest.card.site_cautions.get(setup.name, ())
            sentences = map(_sentence, results, results.values())
            yield f"Results at {setup.name}", " ".join((*sentences, *cautions))


def _sentence(target: str, metrics: Metrics) -> str:
    bounds = " to ".join(f"{bound:.2f}" for bound in metrics.intervals["auc"] or ())
    verdicts = "it did not qualify for verdicts"
    if counts := metrics.verdicts:
        verdicts = f"{counts['given'].count} got a verdict, {counts['right'].count} the right one"
    auc = f"AUC {metrics.auc:.2f} (95% interval {bounds})"
    moved = f" {_steadiness(metrics.challenge)}" if metrics.challenge else ""
    return f"{target}: {auc} in {_people(metrics.count)}; {verdicts}.{moved}"


def _steadiness(challenge: Challenge) -> str:
    worst = challenge.worst
    return (
        f"Of {len(challenge.moves)} changes of equipment, the worst ({worst.change}) moved scores "
        f"by {worst.mean_absolute:.2f} on average and flipped {worst.flips} of {worst.count} calls."
    )


def _people(count: int) -> str:
    return f"{count} {'person' if count == 1 else 'people'}"
