"""Arrays that are on a GPU already, from any library that speaks DLPack."""

from __future__ import annotations

import ctypes
import math
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tealeaf._results import Error

# By DLPack's device type: CUDA, ROCm, and CUDA's managed memory. The library reads on the default
# stream, which the array's owner must make wait for its own work.
_DEFAULT_STREAM = {2: 1, 10: 0, 13: 1}
# By DLPack's type code and bits.
_TYPES = {(2, 64): "f8", (2, 32): "f4", (1, 8): "u1", (6, 8): "?", (0, 32): "i4", (0, 64): "i8"}


class _DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


_tensor_in = ctypes.PYFUNCTYPE(POINTER(_DLTensor), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@dataclass(frozen=True)
class GpuArray:
    address: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in elements
    device: int
    capsule: object  # keeps the memory

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __getitem__(self, tile: tuple[slice, ...]) -> GpuArray:
        first = sum(cells.start * stride for cells, stride in zip(tile, self.strides, strict=True))
        shape = tuple(cells.stop - cells.start for cells in tile)
        return replace(self, address=self.address + first * self.dtype.itemsize, shape=shape)


def on_gpu(name: str, values: Any) -> GpuArray | None:
    """None if `values` is anything else."""
    if isinstance(values, GpuArray):
        return values
    kind = values.__dlpack_device__()[0] if hasattr(values, "__dlpack_device__") else None
    if kind not in _DEFAULT_STREAM:
        return None
    try:
        capsule = values.__dlpack__(stream=_DEFAULT_STREAM[kind])
    except (BufferError, RuntimeError, TypeError) as error:
        raise Error(f"{name} cannot be read on its GPU: {error}") from None
    tensor = _tensor_in(capsule, b"dltensor").contents
    if (tensor.code, tensor.bits) not in _TYPES:
        types = ", ".join(np.dtype(code).name for code in _TYPES.values())
        raise Error(f"{name} is on a GPU, where its type must be one of {types}")
    shape = tuple(tensor.shape[: tensor.ndim])
    packed = [math.prod(shape[axis + 1 :]) for axis in range(tensor.ndim)]
    return GpuArray(
        (tensor.data or 0) + tensor.byte_offset,
        np.dtype(_TYPES[tensor.code, tensor.bits]),
        shape,
        tuple(tensor.strides[: tensor.ndim] if tensor.strides else packed),
        tensor.device_id,
        capsule,
    )
