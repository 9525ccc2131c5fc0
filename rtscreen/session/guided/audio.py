"""Plays the user's audio file through the system's own player."""

import subprocess
import sys
from collections.abc import Iterator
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
    def __init__(self, file: str | Path | None, guide: Guide) -> None:
        import playsound3  # it runs each player that it knows of, to see which are there

        if file is None or not Path(file).is_file():
            raise UserError("a phase has music: give an audio file that exists, with --audio.")
        if playsound3.DEFAULT_BACKEND is None:
            raise UserError("this machine has no audio player. Install ffmpeg or GStreamer.")
        self._start = lambda: start_player(Path(file))
        self._sound: subprocess.Popen[bytes] | None = None
        self._guide, self._failed = guide, False

    def update(self, *, ended: bool) -> Iterator[Notice]:
        """Start, repeat or stop the audio, as the phase requires. A failure is reported once."""
        sound, playing = self._sound, self._guide.wants_audio and not ended
        if sound and sound.poll() is None:
            if not playing:
                sound.terminate()
                sound.wait()
                self._sound = None
        elif playing and not self._failed:
            try:
                self._failed = bool(sound and sound.poll())
                self._sound = None if self._failed else self._start()
            except Exception:  # each platform's player has errors of its own
                self._failed = True
            if self._failed:
                text = "The audio file did not play: this phase has had no music. Check the file."
                yield Notice("audio", text)
