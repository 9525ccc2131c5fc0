from rtscreen.cli.options import shared, study
from rtscreen.cli.output import print_json, print_lines


def log(folder: study.Folder, *, json: shared.Json = False) -> None:
    """List every change to the study."""
    from rtscreen.api.study.log import study_log

    for entry in study_log(folder):
        if json:
            print_json({"type": "change", **entry._asdict()})
        else:
            print_lines(["  ".join(filter(None, (entry.time[:19], *entry[1:])))])
