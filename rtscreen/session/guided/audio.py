"""Plays the user's audio files through the system's own player."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

from rtscreen.errors import UserError
from rtscreen.events import Notice
from rtscreen.session.guided.guide import Guide

# On Windows playsound3 plays in a thread, where a failure looks like the file's end.
_PLAY_OR_FAIL = """
import os, sys, threading, playsound3
threading.excepthook = lambda _: os._exit(1)
playsound3.playsound(sys.argv[1], backend="winmm")
"""


def start_player(file: Path) -> "subprocess.Popen[bytes]":
    """Play the file in a process, whose exit status says whether it could."""
    if sys.platform == "win32":
        command = [sys.executable, "-P", "-c", _PLAY_OR_FAIL, str(file)]
        return subprocess.Popen(command, creationflags=subprocess.CREATE_NEW_PROCESS_GROUP)
    import playsound3

    return cast("subprocess.Popen[bytes]", playsound3.playsound(file, block=False).subprocess)


class AudioPlayer:
    def __init__(self, files: Sequence[str | Path], needed: int, guide: Guide) -> None:
        """The plan numbers its files from 1 to `needed`."""
        import playsound3  # it runs each player that it knows of, to see which are there

        if len(files) < needed or not all(Path(file).is_file() for file in files):
            wanted = "an audio file that exists, with --audio"
            if needed > 1:
                wanted = f"{needed} audio files that exist, each with --audio, in the plan's order"
            raise UserError(f"a phase has music: give {wanted}.")
        if playsound3.DEFAULT_BACKEND is None:
            raise UserError("this machine has no audio player. Install ffmpeg or GStreamer.")
        self._files, self._guide = [Path(file) for file in files], guide
        self._sound: subprocess.Popen[bytes] | None = None
        self._playing = 0  # the number of the sound's file
        self._failed: set[int] = set()

    def update(self, *, ended: bool) -> Iterator[Notice]:
        """Start, repeat or stop the audio, as the phase requires. A failure is reported once."""
        wanted = 0 if ended else self._guide.wanted_audio
        if (sound := self._sound) and sound.poll() is None:
            if wanted == self._playing:
                return
            sound.terminate()
            sound.wait()
        elif sound and sound.returncode:
            yield self._failure(self._playing)
        self._sound, self._playing = None, wanted
        if wanted and wanted not in self._failed:
            try:
                self._sound = start_player(self._files[wanted - 1])
            except Exception:  # each platform's player has errors of its own
                yield self._failure(wanted)

    def _failure(self, number: int) -> Notice:
        self._failed.add(number)
        which = f"Audio file {number}" if len(self._files) > 1 else "The audio file"
        return Notice("audio", f"{which} did not play: its phase has had no music. Check the file.")
