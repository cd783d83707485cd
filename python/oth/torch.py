"""A design as a function that PyTorch can differentiate."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from .design import Design, Output


class _Values(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, eps: Any, design: Design, outputs: Sequence[Output]) -> Any:
        context.save_for_backward(eps)
        context.design, context.outputs = design, outputs
        values = torch.from_numpy(design.values(eps.numpy(force=True), outputs))
        return values.to(eps.device, torch.promote_types(eps.dtype, torch.complex64))

    @staticmethod
    def backward(context: Any, weights: Any) -> tuple[Any, None, None]:
        if torch.is_grad_enabled():
            raise RuntimeError("a design has no second derivatives")
        (eps,) = context.saved_tensors
        # PyTorch's gradients are the conjugates of the derivatives.
        gradient = context.design.gradient(eps.numpy(force=True), context.outputs, weights.numpy(force=True).conj())
        return torch.from_numpy(gradient.conj() if eps.is_complex() else gradient.real.copy()).to(eps), None, None


def function(design: Design, outputs: Sequence[Output]) -> Callable[[Any], Any]:
    """From `eps` to `design.values(eps, outputs)`, in the precision and on the device of `eps`."""
    return lambda eps: _Values.apply(eps, design, outputs)
