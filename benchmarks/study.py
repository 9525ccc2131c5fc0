"""A study's commands at 200 and 2,000 participants with three visits, against `rtscreen doctor`.

    python -m benchmarks.study [status] [results]

One recording is added and measured. The other takes are links to it, with its kept rows.
"""

import shutil
import sys
import time
from functools import partial
from itertools import product
from pathlib import Path

import msgspec
import numpy as np

import rtscreen
from benchmarks.measure import medians, quietly, run_parts
from rtscreen.studies.folder import take_folder
from tests.support.studies import import_text, recording

SIZES = (200, 2000)
VISITS = ("baseline", "week-4", "week-8")
COMMAND = (sys.executable, "-m", "rtscreen")


def large_study(scratch: Path, people: int) -> rtscreen.Study:
    study = rtscreen.study_new(scratch / f"study-{people}", visits=VISITS)
    file = recording(scratch / "rest.edf", 70)
    rtscreen.study_add(study.folder, file, participant="P0001", visit=VISITS[0])
    (first,) = study.takes()
    places = list(product((f"P{number + 1:04}" for number in range(people)), VISITS))
    for code, visit in places[1:]:
        take = take_folder(study.folder, code, visit, 1)
        take.mkdir(parents=True)
        (take / first.record.file).hardlink_to(first.recording)
        shutil.copyfile(first.folder.with_suffix(".rows.json"), take.with_suffix(".rows.json"))
        record = msgspec.structs.replace(first.record, participant=code, visit=visit)
        take.with_suffix(".json").write_bytes(msgspec.json.encode(record))
    study.register.rebuild()
    scores = np.random.default_rng(0).integers(0, 22, (len(places), 2))
    rows = [f"{c},{v},40,f,{a},{b}" for (c, v), (a, b) in zip(places, scores, strict=True)]
    import_text(study, "\n".join(["participant,visit,age,sex,phq9,gad7", *rows]))
    return study


def status(scratch: Path) -> None:
    """`study status` as a command, and its ratio to `doctor`; the median of three turns."""
    for people in SIZES:
        folder = large_study(scratch, people).folder
        commands = ("doctor",), ("study", "status", folder), ("study", "rebuild", folder)
        doctor, shown, rebuilt = medians([partial(quietly, *COMMAND, *c) for c in commands], 3)
        print(
            f"  {people} people: status {shown:.2f} s, doctor {doctor:.2f} s, "
            f"ratio {shown / doctor:.2f}; rebuild {rebuilt:.2f} s"
        )


def results(scratch: Path) -> None:
    """`study table` and `study report` from kept rows, and how many recordings they open."""
    opened: list[str] = []
    sys.addaudithook(
        lambda event, arguments: (
            event == "open"
            and str(arguments[0]).endswith("recording.edf")
            and opened.append(arguments[0])
        )
    )
    for people in SIZES:
        folder = large_study(scratch, people).folder
        for name, job in {
            "table": partial(rtscreen.study_table, folder, out=scratch / f"{people}.csv"),
            "report": partial(rtscreen.study_report, folder),
        }.items():
            opened.clear()
            start = time.process_time()
            job()
            seconds = time.process_time() - start
            print(f"  {people} people: {name} {seconds:.2f} s of CPU, {len(opened)} opened")


if __name__ == "__main__":
    run_parts(status, results)
