"""Writes a study's reports: HTML files that need nothing else, and run nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from rtscreen.analysis import overview, person
from rtscreen.analysis.groups import UNKNOWN, grouping
from rtscreen.analysis.reliability import FEWEST_PEOPLE
from rtscreen.analysis.results import VisitResult, figure, phase_titles
from rtscreen.reporting.rows import Row
from rtscreen.reporting.templates import template_environment
from rtscreen.wording import clock


def study_page(
    name: str, visits: Sequence[VisitResult], stamp: str, *, by: str | None, blind: bool
) -> bytes:
    recorded = [visit for visit in visits if visit.file]
    groups = grouping(recorded, by)
    facts = {
        "people": len({visit.participant for visit in recorded}),
        "visits": Counter(visit.visit for visit in recorded),
        "quality": overview.quality(recorded),
        "sections": [] if blind else list(overview.sections(recorded, groups)),
        "by": groups.column,
        "groups": sorted(set(map(groups.of, recorded)), key=lambda key: (key == UNKNOWN, key)),
    }
    return _render("overview.html", name, recorded, stamp, blind, facts)


def person_page(
    name: str, visits: Sequence[VisitResult], participant: str, stamp: str, *, blind: bool
) -> bytes:
    own = [visit for visit in visits if visit.participant == participant]
    rest = [visit for visit in visits if visit.participant != participant]
    titles = {} if blind else phase_titles(own)
    phases = {title: list(person.courses(own, rest, key)) for key, title in titles.items()}
    points = [p for courses in phases.values() for course in courses for p in course.points]
    facts = {
        "participant": participant,
        "visits": own,
        "facts": _visit_facts(own, blind),
        "phases": phases,
        "compared": sum(point.exceeds is not None for point in points),
    }
    return _render("person.html", name, own, stamp, blind, facts)


def _visit_facts(own: Sequence[VisitResult], blind: bool) -> dict[str, dict[str, str]]:
    """Return the lines of the table of visits: each one's cells, by visit."""
    lines: dict[str, dict[str, str]] = {}
    for visit in own:
        state = visit.error or (visit.shortfall and f"needs repeating: {visit.shortfall}")
        cells = {"Date": visit.date, "Recording": state or "none" * (not visit.file)}
        for row in visit.phases.values():
            phase = f", {row['phase']}" if row.get("phase") else ""
            clean, whole = (clock(figure(row, name) or 0) for name in ("clean_seconds", "seconds"))
            cells[f"Clean minutes{phase}"] = f"{clean} of {whole}"
            cells |= {title + phase: text for title, text in _ratings_and_scores(row)}
        for title, text in (cells | ({} if blind else visit.values)).items():
            if text:
                lines.setdefault(title, {})[visit.visit] = text
    return lines


def _ratings_and_scores(row: Row) -> Iterator[tuple[str, str]]:
    for column in row:
        if (value := figure(row, column)) is None:
            continue
        if (target := column.removesuffix("_score")) != column and f"{target}_verdict" in row:
            verdict = str(row[f"{target}_verdict"] or "").replace("_", " ")
            yield f"Score of {target}", f"{value:.2f} {verdict}"
        elif (rated := column.removesuffix("_rating")) != column:
            yield f"Rating of {rated}", f"{value:g}"


def _render(
    template: str,
    name: str,
    visits: Sequence[VisitResult],
    stamp: str,
    blind: bool,
    facts: Mapping[str, object],
) -> bytes:
    environment = template_environment("rtscreen.analysis")
    page = environment.get_template(template).render(
        facts,
        name=name,
        stamp=stamp,
        blind=blind,
        fewest=FEWEST_PEOPLE,
        simulated=any("simulat" in visit.setup.casefold() for visit in visits),
        setups=list(dict.fromkeys(filter(None, (visit.setup for visit in visits)))),
    )
    return page.lstrip().encode()
