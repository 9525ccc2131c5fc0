"""A program of its own that runs a g.tec amplifier in the user's g.Pype, and pipes its samples.

It imports nothing of rtscreen, so any Python with gpype can run it. Its argument is JSON: the
source's class, its settings, and how many columns to send. It ends when its input closes.
"""

import json
import os
import struct
import sys
import threading
from typing import Any

FRAME = struct.Struct("<cI")  # the kind, and the bytes that follow
STARTED, SAMPLES, FAILED = b"+", b"S", b"!"  # STARTED carries the amplifier's serial number


def main() -> None:
    name, settings, width = json.loads(sys.argv[1])
    pipe, lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)  # what g.Pype prints must not get between the frames

    def send(kind: bytes, content: bytes = b"") -> None:
        with lock:
            pipe.write(FRAME.pack(kind, len(content)) + content)
            pipe.flush()

    try:
        import gpype

        class Pipe(gpype.Sink):  # type: ignore[misc]
            def step(self, data: dict[str, Any]) -> None:
                block = data[gpype.Constants.Defaults.PORT_IN]
                if block.shape[1] < width:
                    send(FAILED, f"it gives {block.shape[1]} columns, not {width}".encode())
                elif len(block):
                    send(SAMPLES, block[:, :width].astype("<f4").tobytes())

        pipeline = gpype.Pipeline()
        try:
            amplifier = getattr(gpype, name)(**settings)
            pipeline.connect(amplifier, Pipe())
            pipeline.start()
            send(STARTED, getattr(amplifier, "device_serial", str)().encode())
            sys.stdin.buffer.read()
            pipeline.stop()
        finally:
            pipeline.close()
    except Exception as error:
        send(FAILED, f"{type(error).__name__}: {error}".encode(errors="replace"))


if __name__ == "__main__":
    main()
