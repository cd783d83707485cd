"""Photonic circuits, from GDSII and OASIS files. Lengths are in micrometres."""
