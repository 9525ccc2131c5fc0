"""The bands and the measures, as programs and people know them."""

BANDS = {
    "delta": (1.0, 4.0),
    "theta": (4.0, 8.0),
    "alpha": (8.0, 13.0),
    "beta": (13.0, 30.0),
    "gamma": (30.0, 45.0),
}  # Hz; each includes its lower edge only

TITLES = {
    "alpha_peak_hz": "Alpha peak frequency",
    "aperiodic_exponent": "Aperiodic exponent",
    "alpha_asymmetry": "Frontal alpha asymmetry",
    "theta_beta": "Theta/beta ratio",
    "relative_alpha": "Relative alpha power",
    "alpha_reactivity": "Alpha reactivity",
}
