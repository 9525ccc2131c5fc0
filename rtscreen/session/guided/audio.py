"""Plays the user's audio file through the system's own player."""

from pathlib import Path

from rtscreen.errors import UserError


class AudioPlayer:
    def __init__(self, file: str | Path | None) -> None:
        import playsound3  # it runs each player that it knows of, to see which are there

        if file is None or not Path(file).is_file():
            raise UserError("a phase has music: give an audio file that exists, with --audio.")
        if playsound3.DEFAULT_BACKEND is None:
            raise UserError("this machine has no audio player. Install ffmpeg or GStreamer.")
        self._start = lambda: playsound3.playsound(Path(file), block=False)
        self._sound: playsound3.playsound3.Sound | None = None
        self._failed = False

    def keep(self, *, playing: bool) -> str | None:
        """Start, repeat or stop it. Returns what went wrong, once."""
        sound = self._sound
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
                return "The audio file did not play: this phase has had no music. Check the file."
        return None
