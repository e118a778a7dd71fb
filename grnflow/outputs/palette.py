"""The colours of the page and the figures. The hues are Okabe and Ito's colour-blind-safe set."""

INK = "#1c2733"
MUTED = "#5d6b7a"
FAINT = "#c9d1d9"
BAND = "#f3f5f8"
BLUE = "#0072b2"
VERMILION = "#d55e00"
ORANGE = "#e69f00"

SERIES = (BLUE, VERMILION, "#009e73", "#cc79a7", ORANGE, "#56b4e9", "#000000")
GROUPS = (
    *SERIES,
    *("#99c7e0", "#eebf99", "#99d8c7", "#ebc9dc", "#f0e442", "#cdeaf8", "#999999"),
    *("#00395a", "#6b2f00", "#004f3a", "#7a3a5e", "#8a5f00", "#336c8c", "#555555"),
)
"""Where no shape can help: the series, then lighter and darker."""
ROLE_SHADES = ("#1c2733", "#c9d1d9", "#7f8b98")
SIGNS = {1: BLUE, -1: VERMILION, 0: "#4d4d4d"}
KNOWN = ORANGE
"""The ring around a known regulator."""
DEGREE_SHADES = ("#ffffff", "#e2f2ec", "#bce2d4", "#8fcdb8", "#5fb69b")
"""From few edges to many; dark text is legible on all."""
DIVERGING = ("#053f66", BLUE, "#9ccbe6", "#f8f8f6", "#f5bd8c", VERMILION, "#7d3300")
