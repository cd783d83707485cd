"""A design as a function that JAX can differentiate in reverse mode, also under `jit`."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from .design import Design, Output


def function(design: Design, outputs: Sequence[Output]) -> Callable[[Any], Any]:
    """From `eps` to `design.values(eps, outputs)`, in the precision of `eps`."""

    def on_host(work: Callable[..., Any], shape: tuple[int, ...], dtype: Any, *arrays: Any) -> Any:
        def cast(*own: Any) -> Any:
            result = work(*own)
            return (result if np.issubdtype(dtype, np.complexfloating) else result.real).astype(dtype)

        return jax.pure_callback(cast, jax.ShapeDtypeStruct(shape, dtype), *arrays, vmap_method="sequential")

    def values(eps: Any) -> Any:
        dtype = jnp.result_type(eps.dtype, jnp.complex64)
        return on_host(lambda own: design.values(np.asarray(own), outputs), (len(design.hz), len(outputs)), dtype, eps)

    def backward(eps: Any, weights: Any) -> tuple[Any]:
        def gradient(*own: Any) -> Any:
            return design.gradient(np.asarray(own[0]), outputs, np.asarray(own[1]))

        return (on_host(gradient, design.shape, eps.dtype, eps, weights),)

    differentiable = jax.custom_vjp(values)
    differentiable.defvjp(lambda eps: (values(eps), eps), backward)
    return lambda eps: differentiable(jnp.asarray(eps))
