"""Rebuilding the register, and withdrawing from it."""

import shutil
import subprocess
import sys

import pytest

import rtscreen
from rtscreen import UserError
from rtscreen.studies.register import REGISTER
from tests.support.studies import contents, import_text, small_study

SHEET = "id,visit,phq9,note\nP016,baseline,4,stays\nP017,baseline,21,{}\n"

# Makes a change, and dies without any tidying at its Nth operation on a file or a database.
KILLED = """
import os, sys, rtscreen
file, sheet = sys.argv[1:]
rtscreen.study_add, rtscreen.study_import, rtscreen.study_withdraw
import rtscreen.api.screen_table, rtscreen.files.edf
def watch(event, _):
    global left
    if event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir") and (left := left - 1) == 0:
        os._exit(9)
for line in sys.stdin:
    change, left, folder = line.split()[0], int(line.split()[1]), line.split(None, 2)[2].strip()
    if not os.fork():
        sys.addaudithook(watch)
        if change == "add":
            rtscreen.study_add(folder, file, participant="P018", visit="baseline")
        elif change == "import":
            rtscreen.study_import(folder, sheet, overwrite=True)
        else:
            rtscreen.study_withdraw(folder, "P017", yes=True)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.fixture
def study(tmp_path):
    study = small_study(tmp_path)
    import_text(study, SHEET.format("zqfirstzq"))
    import_text(study, SHEET.format("zqsecondzq"), overwrite=True)
    study.record_use("bundle", tmp_path / "ours.rtmodel", ["P016", "P017"])
    study.record_use("export", tmp_path / "other.csv", ["P016"])
    study.record_use("result", study.folder / "sessions/P017/report.html", ["P016", "P017"])
    study.record_use("result", tmp_path / "for_p017.html", ["P016", "P017"])
    return study


def state(study):
    return study.takes(), study.values(), study.log(), study.uses(), study.withdrawn()


@pytest.mark.parametrize("left", [None, b"", b"junk" * 2000])
def test_a_lost_or_damaged_register_is_rebuilt(study, left):
    rtscreen.study_withdraw(study.folder, "P016", yes=True)
    import_text(study, "id,age\nP017,40\n")
    before, register = state(study), study.folder / REGISTER
    register.unlink() if left is None else register.write_bytes(left)
    assert state(study) == before
    assert study.is_withdrawn("p16")


def test_a_recording_that_goes_missing_is_noticed_and_its_record_is_kept(study, tmp_path):
    folder = study.visits("P017")[0].folder
    folder.rename(tmp_path / "away")
    rtscreen.study_rebuild(study.folder)
    assert rtscreen.study_status(study.folder).participants["P017"]["baseline"].needs_repeating
    (tmp_path / "away").rename(folder)
    assert not rtscreen.study_status(study.folder).participants["P017"]["baseline"].needs_repeating


def test_a_newer_study_is_refused(study):
    settings = study.folder / "study.toml"
    settings.write_text(settings.read_text().replace("version = 1", "version = 2"))
    with pytest.raises(UserError, match="newer rtscreen"):
        rtscreen.study_status(study.folder)


def test_a_withdrawal_asks_first_and_then_leaves_no_byte(study, tmp_path):
    samples = study.visits("P017")[0].recording.read_bytes()[-200:]
    traces = [b"P017", b"p017", b"zqfirstzq", b"zqsecondzq", samples]
    rtscreen.study_report(study.folder)
    rtscreen.study_report(study.folder, "P017")
    before = contents(study.folder)
    assert all(trace in before for trace in traces)
    command = [sys.executable, "-m", "rtscreen", "study", "withdraw", study.folder, "p17"]
    refused = subprocess.run(command, input="", capture_output=True, text=True)
    assert refused.returncode == 2 and contents(study.folder) == before
    assert "take-1" in refused.stdout and "ours.rtmodel" in refused.stdout
    assert "other.csv" not in refused.stdout
    subprocess.run(command, input=b"y\n", check=True, capture_output=True)
    assert [trace for trace in traces if trace in contents(study.folder)] == []
    assert not list(study.folder.rglob("report.html"))
    assert study.log()[-1][2:] == ("withdrawal", "", "", "")
    assert (study.uses()[0].participants, study.uses()[0].withdrawn) == (("P016",), 1)
    assert import_text(study, SHEET.format("zqfirstzq")).withdrawn_lines == [3]
    assert study.values() == {"P016": {"baseline": {"phq9": "4", "note": "stays"}}}
    assert b"zqfirstzq" not in contents(study.folder)


@pytest.mark.posix
def test_a_change_that_is_killed_at_any_step_is_whole_or_absent(study, tmp_path):
    (tmp_path / "sheet.csv").write_text("id,age\nP016,30\nP017,40\n")
    command = [sys.executable, "-c", KILLED, tmp_path / "0.edf", tmp_path / "sheet.csv"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as changer:
        for change in ("add", "import", "withdraw"):
            seen, step, code = set(), 0, 9
            while code == 9:
                step += 1
                copy = shutil.copytree(study.folder, tmp_path / f"{change}-{step}")
                print(change, step, copy, file=changer.stdin, flush=True)
                code = int(changer.stdout.readline())
                table, after = rtscreen.study_status(copy).participants, rtscreen.Study(copy)
                assert all(own["baseline"].clean_seconds > 10 for own in table.values())
                ages = tuple(own.get("", {}).get("age") for own in after.values().values())
                seen.add((tuple(table), ages, b"zqfirstzq" in contents(copy)))
            assert code == 0 and len(seen) == 2, seen
