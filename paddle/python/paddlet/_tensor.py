"""The eager tensor."""

import math
import operator
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import numpy.typing as npt

from paddlet import _core, _devices, _dlpack, _dtypes, _indexing, _sizes
from paddlet._array_methods import ArrayMethods
from paddlet._devices import DeviceLike, Place
from paddlet._dtypes import DTypeLike
from paddlet._guard import guarded_program
from paddlet._numbers import Number, plain
from paddlet._numpy_dispatch import NumpyDispatch, implementation_of
from paddlet._sizes import ShapeLike


class Tensor(_core.TensorBase, NumpyDispatch, ArrayMethods):
    """An array whose arithmetic runs on Paddlet's kernels. `asarray` makes one.

    >>> x = pl.asarray([[7, -7], [1, 0]], dtype=pl.int32)
    >>> x // 2
    Tensor([[ 3, -4],
            [ 0,  0]], dtype=int32)
    >>> x[0] %= 4
    >>> np.asarray(x[0, ::-1])
    array([1, 3], dtype=int32)
    """

    __slots__ = ()
    __module__ = "paddlet"

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("make a tensor with paddlet.asarray")

    @property
    def dtype(self) -> np.dtype[Any] | str:
        """NumPy's dtype; for bfloat16 without ml_dtypes, the string "bfloat16"."""
        return _dtypes.dtype_of(self._type_name)

    @property
    def device(self) -> Place:
        """Where the elements are."""
        return _devices.place_of(self._device_name)

    def to(self, device: DeviceLike) -> "Tensor":
        """This tensor if it is on that device, and otherwise a contiguous copy there.

        >>> pl.arange(2).to("cpu").device
        CPUPlace()
        """
        name = _devices.name_of(device)
        return self if name == self._device_name else self._to(name)

    def to_device(self, device: DeviceLike, /, *, stream: None = None) -> "Tensor":
        """The array API standard's name for `to`."""
        if stream is not None:
            raise ValueError("a stream cannot be chosen; Paddlet has one for each device")
        return self.to(device)

    @property
    def T(self) -> "Tensor":
        """A view with the axes reversed."""
        return self.transpose()

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> "Tensor":
        """The elements in another type. Floats truncate and saturate to integers, and NaN is 0.

        >>> pl.asarray([-1.5, 300.0, np.nan]).astype(pl.int8)
        Tensor([ -1, 127,   0], dtype=int8)
        """
        name = _dtypes.name_of(dtype)
        return self if name == self._type_name and not copy else _core.cast(self, name, None)

    def copy(self) -> "Tensor":
        """A contiguous copy."""
        return +self

    def reshape(self, *shape: ShapeLike, copy: bool | None = None) -> "Tensor":
        """A view in another shape where the strides allow one, and otherwise a copy.

        >>> pl.arange(6).reshape(-1, 3).shape
        (2, 3)
        """
        sizes = _sizes.as_shape(_sizes.spread(shape))
        rest = -math.prod(sizes)
        if sizes.count(-1) == 1 and rest > 0 and self.size % rest == 0:
            sizes = tuple(self.size // rest if size == -1 else size for size in sizes)
        if min(sizes, default=0) < 0 or math.prod(sizes) != self.size:
            raise ValueError(f"cannot reshape a tensor of shape {self.shape} to {sizes}")
        if self._is_contiguous and not copy:
            return self._reshape(sizes)
        if not copy and (strides := self._strides_for(sizes)) is not None:
            return self._view(sizes, strides, 0)
        if copy is False:
            raise ValueError(f"this strided tensor has to be copied to take the shape {sizes}")
        return self.copy()._reshape(sizes)

    def _strides_for(self, shape: tuple[int, ...]) -> list[int] | None:
        """The strides of a view in that shape, if NumPy can make one."""
        never_read = np.lib.stride_tricks.as_strided(np.empty(1, "u1"), self.shape, self._strides)
        try:
            return list(never_read.reshape(shape, copy=False).strides)
        except ValueError:
            return None

    def _storable(self) -> npt.NDArray[Any]:
        """The elements in NumPy, with bfloat16 as uint16."""
        return (self._bits() if self._type_name == "bfloat16" else self).numpy()

    def transpose(self, *axes: ShapeLike | None) -> "Tensor":
        """A view with the axes in the given order, or reversed."""
        return self._transpose(_sizes.as_order(axes, self.ndim))

    def item(self) -> bool | int | float:
        """The only element, as a Python number."""
        if self.size != 1:
            raise ValueError(f"the tensor has the shape {self.shape}; expected one element")
        return self._at(0)

    def tolist(self) -> Any:
        """The elements as nested lists of Python numbers."""
        exact = self.astype("float32") if self._type_name == "bfloat16" else self
        return exact.numpy().tolist()

    def numpy(self) -> npt.NDArray[Any]:
        """A NumPy array on the same memory, or from a GPU, a copy."""
        if self._type_name != "bfloat16":
            return np.asarray(memoryview(self.to("cpu")._buffer()))
        if isinstance(self.dtype, str):
            raise TypeError("NumPy has no bfloat16; install ml_dtypes, or use astype('float32')")
        return self._storable().view(self.dtype)

    def __getitem__(self, index: _indexing.Index) -> "Tensor":
        if (variable := _variable_in(index)) is not None:
            return cast(Tensor, variable._builder.constant(self)[index])
        if any(map(_indexing.is_advanced, _indexing.entries_of(index))):
            return cast(Tensor, implementation_of(operator.getitem)(self, index))
        return self._view(*_indexing.select(self.shape, self._strides, index))

    def __setitem__(self, index: _indexing.Index, value: Any) -> None:
        is_advanced = any(map(_indexing.is_advanced, _indexing.entries_of(index)))
        variable = value if isinstance(value, _core.VariableBase) else _variable_in(index)
        if variable is None and is_advanced and (program := guarded_program()) is not None:
            variable = program._variable(0)
        if variable is not None:
            cast(Any, variable)._stand_in_for(self)[index] = value
            return
        value = plain(value)
        typed = value if has_dtype(value) else asarray(value, self._type_name)
        source = _core.as_tensor(typed, True).to(self._device_name)
        if is_advanced:
            implementation_of(operator.setitem)(self, index, source.astype(self._type_name))
            return
        target = self[index]
        while source.ndim > target.ndim and source.shape[0] == 1:
            source = source[0]
        _core.cast(source._broadcast_to(target.shape), self._type_name, target)

    def __imatmul__(self, other: Any) -> Any:
        product = self @ other
        if isinstance(product, _core.VariableBase):
            return cast(Any, product)._stand_in_for(self).__imatmul__(other)
        if product.shape != self.shape:
            raise ValueError(f"the product has the shape {product.shape}; expected {self.shape}")
        return implementation_of(np.positive)(product, self)

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("a 0-D tensor has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Tensor"]:
        return (self[i] for i in range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool(np.asarray(self == value).any())

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        if self.ndim != 0 or "int" not in self._type_name:
            raise TypeError("only a 0-D integer tensor can be an index")
        return int(self)

    def __repr__(self) -> str:
        shape = f", shape={self.shape}" if self.size == 0 or self.size > 1000 else ""
        values = self._format(len("Tensor(")).replace("true", "True").replace("false", "False")
        device = "" if self._device_name == "cpu" else f", device={self._device_name!r}"
        return f"Tensor({values}{shape}, dtype={self._type_name}{device})"

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if self.ndim == 0 and spec else format(repr(self), spec)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
        if copy is False and self._device_name != "cpu":
            raise ValueError(f"a tensor on {self.device} has to be copied to make a NumPy array")
        return np.array(self.numpy(), dtype=dtype, copy=copy)

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return _dlpack.export(self, stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.device_of(self)

    def __copy__(self) -> "Tensor":
        return self.copy()

    def __deepcopy__(self, _: object) -> "Tensor":
        return self.copy()

    # A pickle holds no device, so that it opens on any machine.
    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._storable(), self._type_name)


# Pickles name this function, so it must keep its name and place.
def _unpickle(array: npt.NDArray[Any], type_name: str) -> Tensor:
    tensor = _core.empty(array.shape, type_name, "cpu")
    (tensor._bits() if type_name == "bfloat16" else tensor)[...] = array
    return tensor


def _variable_in(index: _indexing.Index) -> Any:
    for entry in _indexing.entries_of(index):
        for part in (entry.start, entry.stop) if type(entry) is slice else (entry,):
            if isinstance(part, _core.VariableBase):
                return part
    return None


def has_dtype(obj: object) -> bool:
    return not isinstance(obj, bool | int | float | list | tuple | range) or hasattr(obj, "dtype")


def asarray(
    obj: Any,
    /,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    copy: bool | None = None,
) -> Tensor:
    """A tensor from an array, a list or a number, on the same memory where that can be.

    It stays where `obj` is unless `device` is given.
    `copy=True` always copies, and `copy=False` raises ValueError rather than copy.

    >>> array = np.zeros(2, np.float32)
    >>> pl.asarray(array)[1] = 5
    >>> array
    array([0., 5.], dtype=float32)
    """
    if type(obj) is Tensor and dtype is None and device is None and not copy:
        return obj
    if type(obj) is Number:
        obj = obj._as_array()
    if isinstance(obj, _core.VariableBase):
        variable: Any = obj  # So that a function on tensors can be traced as it is.
        variable = variable.to(device)
        if dtype is None and not copy:
            return variable  # type: ignore[no-any-return]
        return variable.astype(variable._type_name if dtype is None else dtype, copy=bool(copy))  # type: ignore[no-any-return]
    name = None if dtype is None else _dtypes.name_of(dtype)
    if not has_dtype(obj):
        if copy is False:
            raise ValueError(f"a {type(obj).__name__} has to be copied to make a tensor")
        # NumPy refuses an integer out of range, where a cast would wrap it.
        obj, copy = np.asarray(obj, "float64" if name == "bfloat16" else name), None
    tensor = _core.as_tensor(obj, copy is not False)
    if device is not None and _devices.name_of(device) != tensor._device_name:
        if copy is False:
            raise ValueError(f"an array on {tensor.device} has to be copied to reach {device}")
        tensor, copy = tensor.to(device), None
    if name in (None, tensor._type_name):
        return tensor.copy() if copy else tensor
    if copy is False:
        raise ValueError(f"{tensor._type_name} has to be copied to make {name}")
    return _core.cast(tensor, name, None)


def from_dlpack(x: Any, /, *, device: DeviceLike | None = None, copy: bool | None = None) -> Tensor:
    """A tensor on the memory of any array that has `__dlpack__`.

    >>> pl.from_dlpack(np.arange(3))
    Tensor([0, 1, 2], dtype=int64)
    """
    return asarray(_dlpack.capsule_of(x), device=device, copy=copy)
