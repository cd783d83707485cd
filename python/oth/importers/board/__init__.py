"""Printed circuit boards, from Gerber and drill files. Lengths are in millimetres."""
