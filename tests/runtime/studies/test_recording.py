"""`run --study`."""

import subprocess
import sys
import time

import pytest

import rtscreen
from rtscreen import UserError
from rtscreen.api.study.results import rows_of
from rtscreen.studies.slips import short_for, slip
from tests.support.studies import recording, small_study

KNOWN = [f"P{number:03}" for number in range(1, 18)]


def record(study, file, participant, visit="baseline", **options):
    place = {"study": study.folder, "participant": participant, "visit": visit}
    with rtscreen.run(file=file, speed=100, model="none", **place, **options) as session:
        list(session)
    return session.outcome


def bed(study, file, participant, *options):
    command = [sys.executable, "-m", "rtscreen", "run", "--study", study.folder, "--file", file]
    command += ["--participant", participant, "--visit", "baseline", "--model", "none", *options]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    "code", ["PO18", "P0I7", "Q017", "17", "P071", "P0177", "P0-17", "PP018", "P0I8"]
)
def test_a_slip_is_caught(code):
    assert slip(code, KNOWN)


@pytest.mark.parametrize("code", ["P018", "P021", "P18", "P056", "P2001"])
def test_the_next_person_is_no_slip(code):
    assert slip(code, KNOWN) is None


def test_a_dropped_digit_does_not_make_another_participant():
    assert short_for("P01", KNOWN) == "P017"
    assert short_for("p001", KNOWN) is short_for("P17", KNOWN) is None


def test_no_code_of_a_series_is_a_slip():
    for spelt in ("P{}", "{:03}", "S2-{:02}"):
        codes = [spelt.format(number) for number in range(1, 125)]
        assert not any(slip(code, codes[:place]) for place, code in enumerate(codes))
    assert slip("104", ["1041", "1042"]) == ("1042", "a dropped digit")


def test_mistakes_are_refused_before_anything_is_recorded(tmp_path):
    study, file = small_study(tmp_path, ["P015", "P016", "P017"]), tmp_path / "0.edf"
    rtscreen.study_withdraw(study.folder, "P015", yes=True)
    other = recording(tmp_path / "other.edf", sfreq=128.0)
    before = sorted(study.folder.rglob("*")), study.log()
    for arguments, options, message in [
        ((file, "p17"), {}, "P017 has a recording of baseline already.*--repeat"),
        ((file, "p15"), {}, "has withdrawn"),
        ((file, "P071"), {}, "P017 by two swapped digits.*--new-participant"),
        ((file, "P018", "week 4"), {}, "not its first visit.*--new-participant"),
        ((file, "P017", "wek-4"), {}, "no visit wek-4.*study.toml"),
        ((other, "P018"), {}, "128 Hz, not 256.*--other-headset"),
        ((file, "P018"), {"out": tmp_path / "x"}, "Leave out --out"),
        ((file, "P018"), {"listen": "127.0.0.1:1", "keys": tmp_path / "none"}, "key"),
    ]:
        with pytest.raises(UserError, match=message):
            record(study, *arguments, **options)
    assert (sorted(study.folder.rglob("*")), study.log()) == before
    assert record(study, other, "P071", new_participant=True, other_headset=True).take == 1
    assert record(study, file, "p17", repeat=True).take == 2


def test_each_phase_of_the_plan_needs_clean_signal(tmp_path):
    plan = tmp_path / "plan.toml"
    plan.write_text('[[phase]]\nname = "a"\nseconds = 14\n[[phase]]\nname = "b"\nseconds = 60\n')
    study = rtscreen.study_new(tmp_path / "study", phases=plan, clean_seconds=10)
    outcome = record(study, recording(tmp_path / "a.edf", 24), "P1")
    assert outcome.needs_repeating
    assert "s of b are clean, and 10 s are needed" in outcome.why
    (take,) = study.visits()
    live = rows_of(study, [take])
    take.folder.with_suffix(".rows.json").unlink()
    again = rows_of(study, [take])
    assert [row["clean_seconds"] for row in live[0]] == [row["clean_seconds"] for row in again[0]]


def test_several_beds_record_at_once_and_one_is_killed(tmp_path):
    study, file = small_study(tmp_path, []), recording(tmp_path / "a.edf")
    long = recording(tmp_path / "long.edf", 600)
    with bed(study, long, "P3", "--speed", "4") as killed:
        try:
            beds = [
                bed(study, file, code, "--speed", "20", "--blind") for code in ("P1", "P1", "P2")
            ]
            told = sorted(each.communicate()[1] for each in beds)
            raw = study.folder / "sessions/P3/baseline/take-1/raw.xdf"
            while not raw.exists() or raw.stat().st_size < 16 * 256 * 40:
                assert killed.poll() is None
                time.sleep(0.1)
            with pytest.raises(UserError, match="right now"):
                rtscreen.study_withdraw(study.folder, "P3", yes=True)
            state = rtscreen.study_status(study.folder).participants["P3"]["baseline"]
            assert state.recorded and state.clean_seconds is None
        finally:
            killed.kill()
    assert sorted(each.returncode for each in beds) == [0, 0, 2], told
    assert sum("is good enough" in text for text in told) == 2
    table = rtscreen.study_status(study.folder).participants
    assert all(table[code]["baseline"].clean_seconds > 5 for code in ("P1", "P2", "P3"))
    assert len(study.takes()) == 3
