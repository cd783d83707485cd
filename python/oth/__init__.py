"""A frequency-domain Maxwell solver."""
