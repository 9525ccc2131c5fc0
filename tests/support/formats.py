"""Writers of the formats that users bring. Each takes (samples, 3) in µV, at 256 Hz."""

import struct
from functools import partial

import edfio
import h5py
import mne
import numpy as np

from tests.support.signals import FRONTAL, write_edf

SFREQ, NOTE = 256.0, (1.5, "augen zu ü")


def raw_of(samples, notes=(NOTE,)):
    raw = mne.io.RawArray(
        samples.T * 1e-6, mne.create_info(list(FRONTAL), SFREQ, "eeg"), verbose="error"
    )
    return raw.set_annotations(mne.Annotations([n[0] for n in notes], 0, [n[1] for n in notes]))


def exported(path, samples, notes=(NOTE,)):
    raw = raw_of(samples, notes)
    if path.name.endswith((".fif", ".fif.gz")):
        raw.save(path, verbose="error")
    else:
        raw.export(path, verbose="error")


def bdf(path, samples):
    signals = [
        edfio.BdfSignal(column, SFREQ, label=label, physical_dimension="uV")
        for column, label in zip(samples.T, FRONTAL, strict=True)
    ]
    edfio.Bdf(signals, annotations=[edfio.EdfAnnotation(NOTE[0], None, NOTE[1])]).write(path)


def xdf_stream(number, samples, stamps, labels=FRONTAL, sfreq=SFREQ, offset=0.0, **info):
    """The chunks of one stream, a hundred samples to each. Text makes it a stream of markers."""

    def chunk(tag, content):
        return struct.pack("<BIHI", 4, len(content) + 6, tag, number) + content

    def row(values):
        if text:
            return struct.pack("<BB", 1, len(values.encode())) + values.encode()
        return values.astype("<f4").tobytes()

    text = isinstance(samples[0], str)
    info = {"name": f"stream{number}", "type": "Markers" if text else "EEG"} | info
    info |= {
        "channel_count": 1 if text else samples.shape[1],
        "nominal_srate": 0 if text else sfreq,
    }
    info["channel_format"] = "string" if text else "float32"
    channels = "".join(f"<channel><label>{x}</label><unit>uV</unit></channel>" for x in labels)
    xml = "".join(f"<{name}>{value}</{name}>" for name, value in info.items())
    rows = [struct.pack("<Bd", 8, at) + row(x) for at, x in zip(stamps, samples, strict=True)]
    return b"".join(
        [chunk(2, f"<info>{xml}<desc><channels>{channels}</channels></desc></info>".encode())]
        + [chunk(4, struct.pack("<dd", at, offset)) for at in (stamps[0], stamps[0] + 5)]
        + [
            chunk(3, struct.pack("<BB", 1, len(rows[i : i + 100])) + b"".join(rows[i : i + 100]))
            for i in range(0, len(rows), 100)
        ]
    )


def xdf(path, samples):
    """The markers come from a computer whose clock is 70 s ahead."""
    signal = xdf_stream(1, samples, np.arange(len(samples)) / SFREQ)
    path.write_bytes(b"XDF:" + signal + xdf_stream(2, [NOTE[1]], [NOTE[0] + 70], (), offset=-70))


def grecorder(path, samples):
    channels = "".join(
        f"<ChannelProperties><ChannelType>EEG</ChannelType><ChannelName>{name}</ChannelName>"
        "</ChannelProperties>"
        for name in FRONTAL
    )
    with h5py.File(path, "w") as file:
        file["RawData/Samples"] = samples.astype("f4")
        file["AsynchronData/Time"], file["AsynchronData/TypeID"] = [[int(NOTE[0] * SFREQ)]], [[4]]
        for name, xml in {
            "RawData/AcquisitionTaskDescription": f"<ChannelProperties>{channels}"
            "</ChannelProperties><SamplingFrequency>256</SamplingFrequency>",
            "RawData/DAQDeviceDescription": "<Unit>uV</Unit><Name>g.USBamp (UB-2000.01.01)</Name>",
            "AsynchronData/AsynchronSignalTypes": f"<a><ID>4</ID><Name>{NOTE[1]}</Name></a>",
        }.items():
            file[name] = np.array([f"<root>{xml}</root>".encode()])


def csv_lines(samples):
    notes = {int(NOTE[0] * SFREQ): NOTE[1]}
    return [",".join(["time", *(f"{name} (uV)" for name in FRONTAL), "marker"])] + [
        ",".join([f"{i / SFREQ:.6f}", *(f"{x:.3f}" for x in row), notes.get(i, "")])
        for i, row in enumerate(samples)
    ]


def csv(path, samples):
    path.write_text("\n".join(csv_lines(samples)), "utf-8")


WRITERS = {
    "a.edf": partial(write_edf, annotations=[NOTE]),
    "a.bdf": bdf,
    "a.vhdr": exported,
    "a.set": exported,
    "a_raw.fif": exported,
    "a_raw.fif.gz": exported,
    "a.xdf": xdf,
    "a.hdf5": grecorder,
    "a.csv": csv,
}
