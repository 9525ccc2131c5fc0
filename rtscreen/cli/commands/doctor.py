from typer import Exit

from rtscreen.cli.options.shared import Json
from rtscreen.cli.output import print_json
from rtscreen.escaping import printable


def doctor(*, json: Json = False) -> None:
    """Say what works on this machine, and how to mend the rest."""
    from rtscreen.api.doctor import doctor

    checks = doctor()
    width = max(len(check.name) for check in checks) + 2
    for check in checks:
        if json:
            print_json(check)
            continue
        state = "ok" if check.ok else "FAILED" if check.essential else "no"
        print(printable(f"{state:<8}{check.name:<{width}}{check.detail}"))
        if check.remedy:
            print(f"{'':<{8 + width}}{check.remedy}")
    if any(check.essential and not check.ok for check in checks):
        raise Exit(1)
