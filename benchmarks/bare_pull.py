"""The floor: pulls a stream with pylsl, and prints a line when a window's worth has come."""

import sys

import pylsl

from rtscreen.sources.network import configure


def main(name, window):
    configure()
    inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", name)[0])
    pending = 0
    while True:
        pending += len(inlet.pull_chunk(0.2, min_samples=1, as_numpy=True)[1])
        if pending >= window:
            pending -= window
            print('{"type":"window"}', flush=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
