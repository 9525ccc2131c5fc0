from typer import Exit

from rtscreen.cli.options.shared import Json
from rtscreen.cli.output import print_json
from rtscreen.escaping import printable


def doctor(*, json: Json = False) -> None:
    """Say what works on this machine, and how to mend the rest."""
    from rtscreen.api.doctor import doctor

    checks = doctor()
    for check in checks:
        if json:
            print_json(check)
            continue
        state = "ok" if check.ok else "FAILED" if check.essential else "no"
        print(printable(f"{state:<8}{check.name:<12}{check.detail}"))
        if check.remedy:
            print(f"{'':<20}{check.remedy}")
    if any(check.essential and not check.ok for check in checks):
        raise Exit(1)
