"""An OpenBCI Cyton on a pseudo-terminal, as its maker documents the serial protocol."""

import os
import select
import threading

import pytest

from tests.support.emulation import Ticker, counts


def packet(number, values):
    samples = b"".join(int(value).to_bytes(3, "big", signed=True) for value in values)
    return bytes([0xA0, number % 256]) + samples + bytes(6) + b"\xc0"


class Cyton:
    """`port` is a link to the terminal, so that it can be unplugged and plugged in again."""

    def __init__(self, port, switched_on=True, daisy=False):
        self._mounted = self._daisy = daisy
        self.port, self._switched_on = port, switched_on
        self.ticker = Ticker(250)
        self.commands = b""
        self.first_packets = b""
        self.plug_in()

    def plug_in(self):
        tty = pytest.importorskip("tty", reason="a pseudo-terminal needs Unix")
        self._ends = os.openpty()
        tty.setraw(self._ends[1])
        os.set_blocking(self._ends[0], False)
        self.port.symlink_to(os.ttyname(self._ends[1]))
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._serve, args=(self._ends[0],), daemon=True)
        self._thread.start()

    def unplug(self):
        self._stop.set()
        self._thread.join()
        self.port.unlink()
        for end in self._ends:
            os.close(end)

    def _serve(self, end):
        streaming, waiting = False, b""
        while not self._stop.is_set():
            numbers = self.ticker.due()
            if streaming:
                values = counts(numbers, 16)  # under even numbers, a Daisy sends its own channels
                for number, row in zip(numbers, values, strict=True):
                    daisys = self._daisy and number % 2 == 0
                    waiting += packet(number, row[8:] if daisys else row[:8])
            readable, writable, _ = select.select([end], [end], [], 0)
            if waiting and writable:
                waiting = waiting[os.write(end, waiting) :]
            for command in os.read(end, 64).decode() if readable else "":
                self.commands += command.encode()
                if command == "v":
                    self.ticker.frozen.clear()
                    self._daisy = self._mounted
                    streaming, waiting = False, b"OpenBCI V3 8-16 channel\nFirmware: v3.1.2\n$$$"
                elif command == "d":
                    waiting += (
                        b"updating channel settings to default$$$"
                        if self._switched_on
                        else b"Failure: Communications timeout - Device failed to poll Host$$$"
                    )
                elif command == "c":
                    waiting += b"daisy removed$$$" if self._daisy else b""
                    self._daisy = False
                elif command == "C":
                    self._daisy = self._mounted
                    waiting += b"16$$$" if self._daisy else b"no daisy to attach!8$$$"
                elif command in "bs":
                    streaming = command == "b"
                    waiting += self.first_packets if streaming else b""
