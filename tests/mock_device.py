"""A stand-in for a GPU, on the CPU: it enforces CUDA's rules on placement and counts synchronisations."""

from contextlib import contextmanager
from unittest.mock import patch

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

DEVICE = torch.device("meta")
aten = torch.ops.aten
WAITS = {aten._local_scalar_dense, aten.nonzero, aten.masked_select}
INDEXING = {aten.index, aten.index_put_, aten._index_put_impl_}  # these take indices from the host
synchronisations = []


class Remote(torch.Tensor):
    """Holds real numbers, but reports another device."""

    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        layout = {"strides": held.stride(), "storage_offset": held.storage_offset()}
        remote = cls._make_wrapper_subclass(
            cls, held.shape, dtype=held.dtype, device=DEVICE, **layout
        )
        remote.held = held
        return remote

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        raise RuntimeError("The stand-in's tensors work only within mock_gpu().")


class Operations(TorchDispatchMode):
    """Does the arithmetic, if its tensors are all on one device."""

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        kwargs, operation = dict(kwargs or {}), func.overloadpacket
        remote = any(isinstance(x, Remote) for x in tree_leaves((args, kwargs)))
        if not remote and kwargs.get("device") != DEVICE:
            return func(*args, **kwargs)
        checked = (args[0], *args[2:]) if operation in INDEXING else (args, kwargs)
        if any(type(x) is torch.Tensor and x.ndim for x in tree_leaves(checked)):
            raise RuntimeError(f"{func} was given tensors on two devices.")
        to_host = kwargs.pop("device", None) == torch.device("cpu")
        if to_host or operation in WAITS:
            synchronisations.append(func)
        held, options = tree_map(lambda x: x.held if isinstance(x, Remote) else x, (args, kwargs))
        result = func(*held, **options)
        if to_host:
            return result
        if func._schema.is_mutable and result is not None:
            return kwargs.get("out", args[0])
        return tree_map(lambda x: Remote(x) if isinstance(x, torch.Tensor) else x, result)


class Generator(torch.Generator):
    """Draws the CPU's numbers, so that results can be compared."""

    def __new__(cls, device="cpu"):
        return super().__new__(cls)

    def __init__(self, device="cpu"):
        self._device = torch.device(device)

    @property
    def device(self):
        return self._device


class Placement(TorchFunctionMode):
    """Copies from the host, and checks generators."""

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        if func is torch.Tensor.new_tensor and isinstance(args[0], Remote):
            synchronisations.append(func)
            return Remote(args[0].held.new_tensor(args[1]))
        if func is torch.Tensor.to and args[1:] == (DEVICE,) and not isinstance(args[0], Remote):
            synchronisations.append(func)
            return Remote(args[0].clone())
        if kwargs.get("generator") is not None:
            where = kwargs.get("device") or args[0].device
            assert kwargs["generator"].device == where, "The generator is on another device."
        if func is torch.tensor and kwargs.get("device") == DEVICE:
            synchronisations.append(func)
            return Remote(func(*args, **{**kwargs, "device": "cpu"}))
        return func(*args, **kwargs)


@contextmanager
def mock_gpu():
    """Within this, `device="auto"` finds the stand-in."""

    def device_named(name):
        return torch.device("cpu") if str(name) == "cpu" else DEVICE

    with (
        patch("prescient_nb.training.device_named", device_named),
        patch("prescient_nb.landscape.model.device_named", device_named),
        patch("torch.Generator", Generator),
        Placement(),
        Operations(),
    ):
        yield
