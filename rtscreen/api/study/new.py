"""Making a study's folder."""

import secrets
from collections.abc import Sequence
from pathlib import Path

import msgspec
import tomli_w

from rtscreen.api.run import RunSettings
from rtscreen.api.site_file import with_site_defaults
from rtscreen.atomic import write_whole
from rtscreen.errors import UserError
from rtscreen.session.guided.plan import load_phases
from rtscreen.studies.folder import (
    CHANGES,
    CLEAN_SECONDS,
    PLAN,
    SESSIONS,
    SETTINGS,
    SITE,
    Settings,
)
from rtscreen.studies.records import VERSION
from rtscreen.studies.study import Study
from rtscreen.user_dirs import make_private, restrict

_SITE_HEAD = '# Defaults for `rtscreen run --study`, such as: device = "cyton"\n'
_SETTINGS_HEAD = "# Leave `version` and `id` as they are: withdrawals are recognised by the id.\n"


def study_new(
    folder: str | Path,
    *,
    visits: str | Sequence[str] | None = None,
    site: str | Path | None = None,
    phases: str | Path | None = None,
    clean_seconds: float = CLEAN_SECONDS,
) -> Study:
    """Make a study in a new or empty folder, with its own copy of a site file and a plan."""
    folder = Path(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} exists and is not an empty folder. Give the study a new one.")
    if not 0 < clean_seconds <= 86_400:
        raise UserError(f"--clean-seconds must be above 0 and within a day, not {clean_seconds:g}.")
    names = visits.split(",") if isinstance(visits, str) else visits or ()
    settings = Settings(VERSION, secrets.token_hex(16), tuple(map(str.strip, names)), clean_seconds)
    defaults = _site_defaults(Path(site)) if site else {}
    plan = b""
    if phases := phases or str(defaults.get("phases", "")):
        load_phases(phases, "1")
        plan = Path(phases).read_bytes() if Path(phases).is_file() else b""
        defaults["phases"] = PLAN if plan else str(phases)
    restrict(make_private(folder))
    for name in (SESSIONS, CHANGES):
        make_private(folder / name)
    if plan:
        write_whole(folder / PLAN, plan)
    write_whole(folder / SITE, (_SITE_HEAD + tomli_w.dumps(defaults)).encode())
    stated = tomli_w.dumps(msgspec.to_builtins(settings))
    write_whole(folder / SETTINGS, (_SETTINGS_HEAD + stated).encode())
    study = Study(folder)
    study.register.rebuild()
    return study


def _site_defaults(site: Path) -> dict[str, object]:
    """Return a site file's keys, with its paths made absolute so that they hold in the study."""
    stated = with_site_defaults(RunSettings, {"site": site.resolve()}, print)
    stated |= msgspec.structs.asdict(stated.pop("overrides"))
    return {k: v for k, v in stated.items() if v is not None and k != "sessions"}
