"""A program of its own that runs a g.tec amplifier in the user's g.Pype, and pipes its samples.

It imports nothing of rtscreen, so any Python with gpype can run it. Its argument is JSON: the
source's class, its settings, and how many columns to send. It ends when its input closes, or
when g.Pype gives up.
"""

import json
import os
import struct
import sys
import threading
from typing import Any

FRAME = struct.Struct("<cI")  # the kind, and the bytes that follow
STARTED, SAMPLES, FAILED = b"+", b"S", b"!"  # STARTED carries the amplifier's serial number
POLL = 0.2  # seconds


def main() -> None:
    name, settings, width = json.loads(sys.argv[1])
    pipe, lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)  # what g.Pype prints must not get between the frames
    # On Windows a library may touch standard input as it loads, and hangs while that is being read.
    parent = os.dup(0)
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    closing = threading.Thread(target=os.read, args=(parent, 1), daemon=True)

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
            closing.start()
            while closing.is_alive() and pipeline.failure is None:
                closing.join(POLL)
            if (failure := pipeline.failure) is not None:
                send(FAILED, str(failure["message"]).encode(errors="replace"))
            pipeline.stop()
        finally:
            pipeline.close()
    except Exception as error:
        send(FAILED, f"{type(error).__name__}: {error}".encode(errors="replace"))


if __name__ == "__main__":
    main()
