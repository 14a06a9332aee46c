from __future__ import annotations

import ctypes
import functools
import json
import math
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tealeaf import _library as c
from tealeaf._library import library
from tealeaf._process import Handle, interruptible

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

Array = NDArray[np.float64]
Tile = tuple[slice, ...]
Cells = ArrayLike | Callable[[Tile], ArrayLike] | None
Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

_as_masked: Callable[[ArrayLike], Any] = np.ma.asarray  # a list of masked rows keeps its masks


class Error(Exception):
    """Any failure. On several ranks, all raise it together."""


class _AssignmentError(Error, AttributeError):
    pass


class SimulationWarning(UserWarning):
    """Among others, that the settings stopped a solve when its answer may still be wrong."""


@dataclass(frozen=True)
class Result:
    """Of a step or a solve. tealeaf.h explains the figures."""

    iterations: int
    converged: bool
    residual: float
    initial_residual: float
    true_residual: float
    error_bound: float
    seconds: float
    residual_history: Array = field(repr=False, compare=False)
    history_iterations: NDArray[np.int64] = field(repr=False, compare=False)
    heat_flow: dict[str, float] = field(default_factory=dict, hash=False)  # by open side
    heat_made: float = 0.0
    extra_iterations: int = 0


class Summary(NamedTuple):
    volume: float
    mass: float
    energy: float
    u: float


@dataclass(frozen=True)
class DeviceArray:
    """A GPU's own memory, for cupy.asarray() or torch.as_tensor()."""

    __cuda_array_interface__: dict[str, Any]
    _owner: Handle


def _handle_for(comm: Any) -> Handle:
    if comm is not None and not (hasattr(comm, "py2f") and comm):
        raise Error(f"comm must be an mpi4py communicator, not {comm!r}")
    return Handle(None if comm is None else ctypes.c_int(comm.py2f()))


def _exclusive(
    method: Callable[Concatenate[Simulation, Arguments], Returned],
) -> Callable[Concatenate[Simulation, Arguments], Returned]:
    """Threads take turns, each for the whole of the method."""

    @functools.wraps(method)
    def in_turn(self: Simulation, /, *given: Arguments.args, **named: Arguments.kwargs) -> Returned:
        handle = self._run
        with handle.lock:
            return method(self, *given, **named)

    return in_turn


def _callers_level() -> int:
    """The stacklevel at which a warning points to the line that called this package."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe(1)))
    return next((n for n, frame in enumerate(frames, 1) if frame.f_globals is not globals()), 1)


def _encoded(value: object) -> bytes:
    text = "x".join(map(str, value)) if isinstance(value, tuple) else str(value)
    if "\0" in text:
        raise Error(f"{text!r} holds a NUL")
    return os.fsencode(text)


def _real_array(name: str, values: ArrayLike, may_be_flat: bool = False) -> Array:
    try:
        masked = _as_masked(values)
        array: Array = np.asarray(masked).astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise Error(f"{name} must be an array of real numbers: {error}") from None
    if masked.mask.any():
        raise Error(f"{name} has masked cells, and every cell needs a value; see its filled()")
    if array.ndim not in (0, 2, 3) and not (may_be_flat and array.ndim == 1):
        shapes = "(y_cells, x_cells) or (z_cells, y_cells, x_cells)"
        raise Error(f"{name} must have the shape {shapes}, not {array.shape}")
    return array


def _mesh_keywords(cells: dict[str, Cells]) -> dict[str, object]:
    """The size of the first array, whose cells are cubes unless extents say otherwise.

    `cells` keeps the array as it was converted, so that this is done only once.
    """
    for name, values in cells.items():
        if values is None or callable(values):
            continue
        array = cells[name] = _real_array(name, values)
        if array.shape:
            sides = zip(("x_cells", "y_cells", "z_cells"), array.shape[::-1], strict=False)
            return {"cubes": True, **dict(sides)}
    return {}


def _boundary_keywords(boundaries: object) -> dict[str, object]:
    if not isinstance(boundaries, Mapping) or not all(
        side in c.SIDES and isinstance(rule, Mapping) for side, rule in boundaries.items()
    ):
        raise Error(f"boundaries must map some of {', '.join(c.SIDES)} to dictionaries")
    return {
        f"boundary_{side}": " ".join(f"{key}={value}" for key, value in rule.items())
        for side, rule in boundaries.items()
    }


class Simulation:
    """Heat conduction from a deck, or from arrays of shape (y, x) or (z, y, x).

    A number stands for a uniform array. `boundaries` is like {"xmin": {"temperature": 100}}.

    Other keywords are the deck's, or model, kernels, device, transport, staging_buffer, loopback,
    decomposition and strict. With `comm`, every rank makes the same calls, and holds the cells of
    its `tile`. An array may then have the mesh's shape or the tile's, or be a function from the
    tile to its cells.

    Threads may share one, and take turns. Ctrl-C ends a step, and takes it back.
    """

    def __init__(
        self,
        deck: str | os.PathLike[str] | None = None,
        *,
        density: Cells = None,
        energy: Cells = None,
        temperature: Cells = None,
        conductivity: Cells = None,
        capacity: Cells = None,
        source: Cells = None,
        boundaries: Mapping[str, Mapping[str, float]] | None = None,
        states: Sequence[Mapping[str, object]] | None = None,
        comm: Any = None,
        **keywords: object,
    ) -> None:
        self.notes: list[str] = []
        self.last_result: Result | None = None
        self._comm = comm
        self._handle: Handle | None = _handle_for(comm)
        given = density, energy, temperature, conductivity, capacity, source
        cells = dict(zip(c.FIELDS, given, strict=False))
        try:
            self._together(lambda: self._configure(deck, states, cells, boundaries, keywords))
            if deck is not None:
                self._call("deck_file", _encoded(os.fspath(deck)))
            self._call("plan")
            tiles = self._together(lambda: [self._given(*item) for item in cells.items()])
            for number, values in enumerate(tiles):
                if values is not None and values.ndim == 0:
                    self._call("give_uniform", number, float(values))
                elif values is not None:
                    self._call("give", number, values.ctypes.data)
            self._call("start")
            self._run.is_on_host &= not self._info.is_gpu
        except BaseException:
            self.close()
            raise

    def __setattr__(self, name: str, value: object) -> None:
        """A subclass may have attributes of its own, so long as they do not look like settings."""
        if not name.startswith("_") and name not in ("notes", "last_result"):
            handle = getattr(self, "_handle", None)
            if type(self) is Simulation or name in c.FIELDS or (handle and self._setting(name)):
                raise _AssignmentError(
                    f"assigning to {name} would have no effect; give it to a new Simulation"
                )
        super().__setattr__(name, value)

    def _configure(
        self,
        deck: object,
        states: object,
        cells: dict[str, Cells],
        boundaries: object,
        keywords: dict[str, object],
    ) -> None:
        if not isinstance(deck, str | os.PathLike | None) or None not in (deck, states):
            raise Error("give either the path of a deck, or a list of states")
        if cells["energy"] is not None and cells["temperature"] is not None:
            raise Error("give the energy or the temperature, not both")
        if states is not None:
            self._call("deck_text", json.dumps({"states": states}, default=str).encode())
        if deck is None:
            keywords = _mesh_keywords(cells) | keywords
        if boundaries is not None:
            keywords = keywords | _boundary_keywords(boundaries)
        for key, value in ({"history": True} | keywords).items():
            if value is not None:
                self._call("set", _encoded(key), _encoded(value))

    def _together(self, work: Callable[[], Any]) -> Any:
        """Does work that may fail on some ranks alone, and makes it fail on all."""
        outcome, failure = None, None
        try:
            outcome = work()
        except Exception as error:
            failure = error
        message = None if failure is None else str(failure)
        for other in [message] if self._comm is None else self._comm.allgather(message):
            if other is not None:
                raise Error(other) from (None if isinstance(failure, Error) else failure)
        return outcome

    def _given(self, name: str, values: Cells) -> Array | None:
        """A number stays one, and is spread over the cells on the device."""
        if values is None:
            return None
        array = _real_array(name, values(self.tile) if callable(values) else values)
        return array if array.ndim == 0 else self._tile_of(name, array)

    def _tile_of(self, name: str, values: ArrayLike) -> Array:
        array = _real_array(name, values)
        if array.ndim == 0:
            array = np.full(self._tile_shape, array)
        elif array.shape == self.shape:
            array = array[self.tile]
        if array.shape != self._tile_shape:
            raise Error(f"{name} has the shape {array.shape}, but the mesh has {self.shape}")
        return np.ascontiguousarray(array)

    @property
    def _run(self) -> Handle:
        if self._handle is None:
            raise Error("the simulation is closed")
        if self._handle.is_lost:
            raise Error(
                "the simulation did not survive the fork: it used MPI or a GPU, or was in the "
                "middle of a call. Create one in this process"
            )
        return self._handle

    @_exclusive
    def _call(self, name: str, *arguments: object) -> None:
        run = self._run
        with interruptible(run):
            status = getattr(library, f"tealeaf_{name}")(run, *arguments)
        is_warning = ctypes.c_bool()
        while notice := library.tealeaf_next_notice(run, is_warning):
            if is_warning:
                warnings.warn(os.fsdecode(notice), SimulationWarning, stacklevel=_callers_level())
            else:
                self.notes.append(os.fsdecode(notice))
        if status:
            raise Error(os.fsdecode(library.tealeaf_error(run)))

    def _take_result(self, sides: Sequence[str]) -> Result:
        found = library.tealeaf_result(self._run).contents
        history = found.history[: found.history_length]
        self.last_result = Result(
            *(found.iterations, found.converged, found.residual, found.initial_residual),
            *(found.true_residual, found.error_bound, found.seconds),
            residual_history=np.array([entry.residual for entry in history], np.float64),
            history_iterations=np.array([entry.iteration for entry in history], np.int64),
            heat_flow={side: found.heat_flow[c.SIDES.index(side)] for side in sides},
            heat_made=found.heat_made,
            extra_iterations=found.extra_iterations,
        )
        return self.last_result

    @_exclusive
    def step(self) -> Result:
        """Take one time step."""
        self._call("step")
        sides = [side for side in c.SIDES if self.setting(f"boundary_{side}") != "insulated"]
        return self._take_result(sides)

    def _unflattened(self, b: ArrayLike) -> Array:
        array = _real_array("b", b, may_be_flat=True)
        if array.ndim != 1:
            return array
        for shape in self.shape, self._tile_shape:
            if array.size == math.prod(shape):
                return array.reshape(shape)
        raise Error(f"b has {array.size} entries, but the mesh has {math.prod(self.shape)} cells")

    @_exclusive
    def solve(self, b: ArrayLike) -> Array:
        """x in the shape of b, flat or not, where A x = b. `last_result` tells how it went."""
        shaped = self._together(lambda: self._unflattened(b))
        given = self._together(lambda: self._tile_of("b", shaped))
        x = np.empty(self._tile_shape)
        self._call("solve", given.ctypes.data, x.ctypes.data)
        self._take_result(sides=())
        if self._comm is not None and all(self._comm.allgather(shaped.shape == self.shape)):
            x = self.gather(x)
        return x.ravel() if np.ndim(b) == 1 else x

    def matrix(self) -> csr_matrix:
        """A, for cells in the order of ravel(). On several ranks, each has its own cells' rows."""
        from scipy.sparse import csr_matrix

        shape = (*self._tile_shape, self._info.row_length)
        columns, values = np.empty(shape, np.int64), np.empty(shape)
        self._call("matrix", self._info.tile, columns.ctypes.data, values.ctypes.data)
        rows = np.ravel_multi_index(tuple(np.mgrid[self.tile]), self.shape)
        rows, exists = np.broadcast_to(rows[..., None], shape), columns >= 0
        cells = math.prod(self.shape)
        return csr_matrix((values[exists], (rows[exists], columns[exists])), shape=(cells, cells))

    @_exclusive
    def gather(self, values: ArrayLike) -> Array:
        """The whole mesh on every rank, from each rank's tile of it."""
        part = (self.tile, self._together(lambda: self._tile_of("values", values)))
        whole = np.empty(self.shape)
        for tile, cells in [part] if self._comm is None else self._comm.allgather(part):
            whole[tile] = cells
        return whole

    @_exclusive
    def summary(self) -> Summary:
        """The sums of tea.out."""
        sums = ctypes.POINTER(c.Sums)()
        self._call("summarise", ctypes.byref(sums))
        return Summary(*sums.contents)

    @_exclusive
    def _setting(self, keyword: str) -> bytes | None:
        value: bytes | None = library.tealeaf_get(self._run, _encoded(keyword))
        return value

    def setting(self, keyword: str) -> str:
        """A keyword's value, with `auto` replaced once it is decided."""
        value = self._setting(keyword)
        if value is None:
            raise Error(f"there is no setting {keyword!r}")
        return value.decode()

    def _read(self, name: str) -> Array:
        values = np.empty(self._tile_shape)
        self._call("read", c.FIELDS.index(name), self._info.tile, values.ctypes.data)
        return values

    @property
    def temperature(self) -> Array:
        """A copy of this rank's tile, as are the other fields."""
        return self._read("temperature")

    @property
    def density(self) -> Array:
        return self._read("density")

    @property
    def energy(self) -> Array:
        return self._read("energy")

    @property
    def conductivity(self) -> Array:
        return self._read("conductivity")

    @property
    def capacity(self) -> Array:
        return self._read("capacity")

    @property
    def source(self) -> Array:
        return self._read("source")

    @property
    def right_hand_side(self) -> Array:
        """The next step's b."""
        return self._read("right_hand_side")

    @property
    def device_temperature(self) -> DeviceArray:
        """The tile's temperature on the GPU itself. Steps update it, and see what is written."""
        if not self._info.is_gpu:
            raise Error(f"the {self.model} model is not running on a GPU")
        address, strides = ctypes.c_void_p(), (ctypes.c_int64 * 3)()
        self._call("view", ctypes.byref(address), strides)
        layout = {"shape": self._tile_shape, "strides": tuple(8 * strides[n] for n in self._axes)}
        interface = {"version": 3, "typestr": "<f8", "data": (address.value, False), **layout}
        return DeviceArray(interface, self._run)

    @property
    def _info(self) -> Any:
        """A copy, since another thread may close the simulation."""
        run = self._run
        return c.Info.from_buffer_copy(library.tealeaf_info(run).contents)

    @property
    def _axes(self) -> range:
        """In the order of an array's index."""
        return range(self._info.axes)[::-1]

    @property
    def shape(self) -> tuple[int, ...]:
        """(y_cells, x_cells), or (z_cells, y_cells, x_cells)"""
        return tuple(self._info.mesh.hi[axis] for axis in self._axes)

    @property
    def tile(self) -> Tile:
        """This rank's cells, as an index into an array of the mesh's shape."""
        box = self._info.tile
        return tuple(slice(box.lo[axis], box.hi[axis]) for axis in self._axes)

    @property
    def _tile_shape(self) -> tuple[int, ...]:
        return tuple(cells.stop - cells.start for cells in self.tile)

    @property
    @_exclusive
    def model(self) -> str:
        return os.fsdecode(self._info.model)

    @property
    @_exclusive
    def steps_taken(self) -> int:
        return int(library.tealeaf_state(self._run).contents.step)

    @property
    @_exclusive
    def time(self) -> float:
        return float(library.tealeaf_state(self._run).contents.time)

    @property
    @_exclusive
    def heat_added(self) -> float:
        """By sides and sources, in all steps so far."""
        return float(library.tealeaf_state(self._run).contents.heat_added)

    @property
    @_exclusive
    def is_over(self) -> bool:
        """Whether end_step or end_time has been reached. More steps may be taken."""
        return bool(library.tealeaf_is_over(self._run))

    def close(self) -> None:
        """Give the memory back, as soon as no device_temperature refers to it."""
        if handle := self._handle:
            with handle.lock:
                self._handle = None

    def __enter__(self) -> Simulation:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
