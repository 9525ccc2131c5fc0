"""Plays the user's audio file through the system's own player."""

from collections.abc import Iterator
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.events import Notice
from rtscreen.session.guided.guide import Guide


class AudioPlayer:
    def __init__(self, file: str | Path | None, guide: Guide) -> None:
        import playsound3  # it runs each player that it knows of, to see which are there

        if file is None or not Path(file).is_file():
            raise UserError("a phase has music: give an audio file that exists, with --audio.")
        if playsound3.DEFAULT_BACKEND is None:
            raise UserError("this machine has no audio player. Install ffmpeg or GStreamer.")
        self._start = lambda: playsound3.playsound(Path(file), block=False)
        self._sound: playsound3.playsound3.Sound | None = None
        self._guide, self._failed = guide, False

    def update(self, *, ended: bool) -> Iterator[Notice]:
        """Start, repeat or stop the audio, as the phase requires. A failure is reported once."""
        sound, playing = self._sound, self._guide.wants_audio and not ended
        if sound and sound.is_alive():
            if not playing:
                sound.stop()
                sound.wait()
                self._sound = None
        elif playing and not self._failed:
            try:
                self._failed = bool(sound and sound.subprocess.poll())
                self._sound = None if self._failed else self._start()
            except Exception:  # each platform's player has errors of its own
                self._failed = True
            if self._failed:
                text = "The audio file did not play: this phase has had no music. Check the file."
                yield Notice("audio", text)
