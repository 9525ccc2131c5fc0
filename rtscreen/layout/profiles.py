"""What is known of each device. A source gets the first profile with a matching sign."""

from functools import partial

from rtscreen.layout.header import Header
from rtscreen.layout.profile_schema import EACH_SECOND, Profile, Sign, key
from rtscreen.layout.units import COUNTS

_UNICORN_CAP = ("Fz", "C3", "Cz", "C4", "Pz", "PO7", "Oz", "PO8")
_MUSE_BAND = ("TP9", "AF7", "AF8", "TP10")
_NUMBERED = r"(exgchannel|channel|ch|eeg)?\d+"
_PACKET = "sampleindex"
# Most BrainFlow boards number their EEG channels, and count packets in one byte.
_board = partial(Profile, eeg=_NUMBERED, unit="uV", counter=_PACKET, modulus=256)
_cyton = partial(_board, rail_uv=187_500.0)  # 4.5 V over the default gain of 24


def _free_placement(count: int) -> tuple[str, ...]:
    """Label a BrainFlow file's first columns by number, since the sites are unknown."""
    return ("Sample Index", *(f"#{row}" for row in range(1, count + 1)))


PROFILES = (
    Profile(
        "Emotiv",
        (
            Sign(origin="^EmotivDataStream| Emotiv \\w+$"),
            Sign(("(eeg)?counter", "(eeg)?interpolated?")),
            Sign(("countermems",)),
        ),
        eeg="",
        unit="uV",
        counter="(eeg)?counter",
        modulus=EACH_SECOND,
        validity="(eeg)?interpolated?",
        valid=0,
        contact="cq{}",
        battery="(eeg)?batterypercent",
    ),
    Profile(
        "g.tec Unicorn",
        (
            Sign(("eeg8", "cnt|counter", "valid|validationindicator"), widths=(*range(10, 21),)),
            Sign(type="data", widths=(17, 18), sfreq=250),
            Sign(origin=r"^UN-\d|unicorn", widths=(8, 17, 18)),
        ),
        columns=(
            *(f"EEG {number}" for number in range(1, 9)),
            *(f"{sensor} {axis}" for sensor in ("Accelerometer", "Gyroscope") for axis in "XYZ"),
            *("Battery Level", "Counter", "Validation Indicator"),
        ),
        eeg=_NUMBERED,
        montage=_UNICORN_CAP,
        unit="uV",
        sfreq=250,
        counter=f"cnt|counter|{_PACKET}",
        validity="valid|validationindicator",
        excuses_one=True,  # it holds a value for 4 ms now and then, while its counter runs on
        battery="bat|battery(level)?",
        rail_uv=750_000,
        boards=(8,),
        widths=(17, 19),
    ),
    # The g.HIamp's counter numbers blocks of a size that its stream does not state.
    Profile("g.tec g.HIamp", (Sign(origin=r"^HA-\d{4}|g\.HIamp"),), unit="uV"),
    Profile(
        "g.tec g.Nautilus",
        (Sign(origin=r"^N[A-Z]-\d{4}|g\.Nautilus"), Sign(("validationindicator", "linkquality"))),
        unit="uV",
        counter="counter",
        validity="validationindicator",
        battery="batterylevel",
    ),
    Profile(
        "g.tec g.USBamp",
        (Sign(origin=r"^U[AB]-\d{4}|g\.USBamp"),),
        unit="uV",
        counter="counter",
        modulus=1_000_000,
    ),
    Profile(
        "g.tec",
        (Sign(origin=r"g\.?pype"), Sign(("time", "ch01")), Sign(("validationindicator",))),
        unit="uV",
        counter="counter",
        modulus=1_000_000,
        validity="validationindicator",
        battery="batterylevel",
    ),
    _cyton(
        "OpenBCI Cyton and Daisy",
        (Sign((_PACKET, "exgchannel15")),),
        columns=_free_placement(16),
        sfreq=125,
        step=2,
        boards=(2,),
        widths=(32,),
    ),
    _cyton(
        "OpenBCI Cyton",
        (Sign((_PACKET, "exgchannel7")),),
        columns=_free_placement(8),
        sfreq=250,
        boards=(0,),
        widths=(24,),
    ),
    # Its packet numbers depend on its firmware.
    Profile(
        "OpenBCI Ganglion",
        (Sign((_PACKET, "exgchannel3")),),
        columns=_free_placement(4),
        eeg=_NUMBERED,
        unit="uV",
        sfreq=200,
        boards=(1, 46),
        widths=(15,),
    ),
    Profile("OpenBCI", (Sign(origin="openbcigui"),), unit="uV"),
    Profile(
        "Muse",
        (
            Sign(("rawtp9", "rawtp10")),
            Sign(("tp9", "af7", "af8", "tp10", "timestamps|rightaux"), widths=(*range(5, 10),)),
            Sign(("tp9",), origin="^Muse"),
        ),
        columns=("Sample Index", *_MUSE_BAND),
        eeg=_NUMBERED,
        montage=_MUSE_BAND,
        unit="uV",
        sfreq=256,
        counter=_PACKET,
        modulus=65536,
        samples_per_count=12,
        contact="headbandon",
        battery="battery",
        boards=(21, 22, 38, 39, 41, 42),
        widths=(7, 8),
        too_slow="In Mind Monitor's settings, set the recording interval to Constant.",
    ),
    _board(
        "BrainFlow synthetic board",
        columns=_free_placement(16),
        sfreq=250,
        boards=(-1,),
        widths=(32,),
    ),
    _board("FreeEEG32", columns=_free_placement(32), sfreq=512, boards=(17,), widths=(35,)),
    Profile("NeuroPawn Knight", eeg=_NUMBERED, counter=_PACKET, modulus=256, boards=(57, 66)),
    Profile("Enophone", eeg=_NUMBERED, counter=_PACKET, modulus=65536, boards=(37,)),
    Profile("BrainFlow", (Sign(origin="BrainFlow"),), eeg=_NUMBERED, unit="uV", battery="battery"),
    Profile(
        "MODMA three-electrode collector",
        (Sign(origin=r"\d_still\.txt"),),
        columns=("Fp1", "Fpz", "Fp2"),
        eeg="",
        unit=COUNTS,
        sfreq=250,
    ),
)
UNKNOWN = Profile("", counter="samplenumber")


def recognise(header: Header) -> Profile:
    """Return the profile that the source names as its device, or else the first that matches."""
    keys = "\n".join(key(text) for column in header.columns for text in (column.label, column.type))
    named = (profile for profile in PROFILES if profile.device == header.device)
    shown = (p for p in PROFILES if any(sign.shown_by(header, keys) for sign in p.signs))
    return next(named, None) or next(shown, UNKNOWN)
