"""A frequency-domain Maxwell solver for antennas, microwave circuits and photonics.

results = oth.solve("patch.yaml")
results.hz, results.s
"""

from ._core import built_with_cuda, gpu_count
from ._core import version as __version__
from .design import Design, Order, Probe, S
from .errors import DeckError, DeckWarning, FaultyResults, NotConverged, ResourceError
from .model import Model
from .results import Results
from .solving import Progress, modes, solve

__all__ = [
    "DeckError",
    "DeckWarning",
    "Design",
    "FaultyResults",
    "Model",
    "NotConverged",
    "Order",
    "Probe",
    "Progress",
    "ResourceError",
    "Results",
    "S",
    "__version__",
    "built_with_cuda",
    "gpu_count",
    "modes",
    "solve",
]
