"""Loads the reports' HTML templates, so that every page escapes its users' text."""

import jinja2

from rtscreen.reporting.measure_table import sentence
from rtscreen.wording import DISCLAIMER


def template_environment(*packages: str) -> jinja2.Environment:
    """Return one that finds the templates in `packages`, and those of this package."""
    folders = [jinja2.PackageLoader(each, ".") for each in (*packages, "rtscreen.reporting")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(folders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["sentence"] = sentence
    environment.globals["disclaimer"] = DISCLAIMER
    return environment
