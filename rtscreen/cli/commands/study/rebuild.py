from rtscreen.cli.options import shared, study
from rtscreen.cli.output import print_json


def rebuild(folder: study.Folder, *, json: shared.Json = False) -> None:
    """Make the register again, as after files were restored from a backup."""
    from rtscreen.api.study.rebuild import study_rebuild

    rebuilt = study_rebuild(folder)
    people, takes = len(rebuilt.participants()), len(rebuilt.takes())
    if json:
        print_json({"type": "register", "participants": people, "recordings": takes})
    else:
        print(f"The register is rebuilt. Participants: {people}. Recordings: {takes}.")
