"""Writers of the clinical formats. Each takes (samples, 3) in µV at 256 Hz, in steps of 0.1 µV.

Where its format can, a file pauses for 60 s after 2 s, has a marker at 3 s, and names a patient.
"""

import struct
from datetime import UTC, datetime, timedelta

import numpy as np

from tests.support.signals import FRONTAL

PATIENT = "Quillfeather"


def counts(samples, dtype="<i2"):
    return np.rint(samples * 10).astype(dtype)


def persyst(path, samples):
    counts(samples).tofile(path.with_suffix(".dat"))
    channels = "".join(f"{name}-Ref={i}\n" for i, name in enumerate(FRONTAL, 1))
    path.write_text(
        f"[FileInfo]\nFile=C:\\{PATIENT}\\{path.stem}.dat\nSamplingRate=256\nCalibration=0.1\n"
        f"WaveformCount=3\nDataType=0\n[Patient]\nLast={PATIENT}\nBirthDate=?\n"
        f"[ChannelMap]\n{channels}[SampleTimes]\n0=86390\n256=86391\n512=52\n"
        "[Comments]\n3.0,0.5,0,65536,7\n"
    )


def nicolet(path, samples):
    counts(samples).tofile(path)
    path.with_suffix(".head").write_text(
        f"start_ts=\nnum_samples={len(samples)}\nsample_freq=256\nconversion_factor=0.1\n"
        f"elec_names=[{','.join(FRONTAL)}]\npat_id={PATIENT}\n"
    )


def neuroscan(path, samples, dtype="<i2", declared=None):
    data, head = counts(samples, dtype), bytearray(b"Version 3.0".ljust(900 + 3 * 75, b"\0"))
    struct.pack_into("20s", head, 121, PATIENT.encode())
    struct.pack_into("<H4xH", head, 370, 3, 256)
    struct.pack_into("<i18xi", head, 864, declared or len(data), len(head) + data.nbytes)
    for i, name in enumerate(FRONTAL):
        struct.pack_into("<10s49xf8xf", head, 900 + 75 * i, name.encode(), 20.48, 1)
    events = b"".join(
        struct.pack("<HBBi11x", code, 0, flags, len(head) + data[:at].nbytes)
        for code, flags, at in ((0, 0xE0, 512), (7, 0, 768))
    )
    path.write_bytes(head + data.tobytes() + struct.pack("<Bii", 2, len(events), 0) + events)


def egi(path, samples):
    events = np.zeros((len(samples), 2))
    events[[0, 512], 0] = events[768, 1] = 1
    head = struct.pack(">i6hi5hih", 4, 2020, 1, 1, 0, 0, 0, 0, 256, 3, 1, 0, 0, len(samples), 2)
    path.write_bytes(head + b"epoc7   " + np.hstack([samples, events]).astype(">f4").tobytes())


def mff(path, samples, marked_at=63):
    """The net has 32 electrodes and its reference; the samples go to the first three."""
    from mffpy.bin_writer import BinWriter
    from mffpy.writer import Writer

    wide = np.pad(samples, ((0, 0), (0, 30))).T.astype("f4")
    signal, writer = BinWriter(256), Writer(str(path))
    signal.add_block(wide[:, :512])
    signal.add_block(wide[:, 512:], offset_us=60_000_000)
    start = datetime(2020, 1, 1, tzinfo=UTC)
    writer.addxml("fileInfo", recordTime=start)
    writer.add_coordinates_and_sensor_layout("HydroCel GSN 32 1.0")
    event = {"beginTime": start + timedelta(seconds=marked_at), "duration": 1000, "code": "7"}
    writer.addxml("eventTrack", filename="Events_a.xml", name="a", trackType="STIM", events=[event])
    writer.addbin(signal)
    writer.write()


def nihon_kohden(path, samples):
    head = bytearray(b"EEG-1100A V01.00".ljust(6142, b"\0"))
    struct.pack_into("<16sBI", head, 129, bytes(head[:16]), 1, 1024)
    head[1024 + 17] = 2
    for i, (part, clock) in enumerate(((samples[:512], "100000"), (samples[512:], "100102"))):
        struct.pack_into("<I", head, 1024 + 18 + 20 * i, len(head))
        start, tenths = bytes.fromhex(f"200101{clock}"), len(part) * 10 // 256
        head += struct.pack("<B19x6sHI6xB", 1, start, 256, tenths, 3)
        head += b"".join(bytes([code]).ljust(10, b"\0") for code in range(3))
        stored = np.rint(np.pad(part, ((0, 0), (0, 1))) * 10.24) + 32768
        head += stored.astype("<u2").tobytes()
    path.write_bytes(head)
    labels = "".join(f"{i:04}={name.upper()}\n" for i, name in enumerate(FRONTAL))
    path.with_suffix(".21E").write_text(f"[ELECTRODE]\n{labels}")


def gdf(path, samples, unit="uV", transducer="", marked_at=769):
    head = struct.pack(
        "<8s80s80s16sq44xqIII",
        b"GDF 1.25",
        PATIENT.encode() + b" X",
        b"",
        b"2020010110000000",
        1024,
        len(samples) // 256,
        1,
        1,
        3,
    )
    head += b"".join(name.encode().ljust(16) for name in FRONTAL)
    head += transducer.encode().ljust(80) * 3 + unit.encode().ljust(8) * 3
    head += struct.pack("<6d6q", *[-3000] * 3, *[3000] * 3, *[-30000] * 3, *[30000] * 3)
    head += b" " * 240 + struct.pack("<6i", *[256] * 3, *[3] * 3) + bytes(96)
    records = counts(samples).reshape(-1, 256, 3).transpose(0, 2, 1).tobytes()
    path.write_bytes(
        head + records + struct.pack("<BHxI2I2H", 1, 256, 2, 513, marked_at, 0x7FFE, 7)
    )


def curry(path, samples, unit="uV", text=False):
    """The reference is listed, though not stored, and the channels are listed out of order."""

    def listed(name, *lines):
        return "\n".join([f"{name} START_LIST\t# Do not edit!", *lines, f"{name} END_LIST\n"])

    np.savetxt(path, samples, "%.2f") if text else samples.astype("<f4").tofile(path)
    path.with_name(f"{path.name}.dpa").write_text(
        f"FileHistory = {PATIENT}, EEG group 1: 3 channels, reference: Cz\nNumTrials = 1\n"
        f"NumChannels = 3\nNumSamples = {len(samples)}\nSampleFreqHz = 256\n"
        f"DataFormat = {'ASCII' if text else 6}\n"
        f"DEVICE_PARAMETERS START\n DataUnit = {unit}\nDEVICE_PARAMETERS END\n"
        + listed("LABELS", "Ref", *FRONTAL[::-1])
        + listed("CHAN_IN_FILE", *"0321")
    )
    path.with_name(f"{path.name}.cef").write_text(listed("NUMBER_LIST", "768 0 7 -1 768 768"))


# Each with the length of its pause, and whether it holds the marker.
CLINICAL = {
    "a.lay": (persyst, 60, True),
    "a.data": (nicolet, None, False),
    "a.cnt": (neuroscan, 0.25, True),
    "a.raw": (egi, 0.25, True),
    "a.EEG": (nihon_kohden, 60, False),
    "a.cdt": (curry, None, True),
    "a.gdf": (gdf, 0.25, True),
}
