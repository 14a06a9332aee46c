from __future__ import annotations

import ctypes
import functools
import math
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tealeaf import _library as c
from tealeaf._arrays import Cells, Checked, Tile, checked, described, doubles, labelled
from tealeaf._dlpack import GpuArray
from tealeaf._keywords import SECTIONS, boundary_keywords, deck_of, encoded, mesh_keywords
from tealeaf._library import library
from tealeaf._process import Handle, interruptible
from tealeaf._results import (
    Array,
    DeviceArray,
    Error,
    Readings,
    Result,
    SimulationWarning,
    Summary,
    readings_from,
    result_from,
)

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix
    from scipy.sparse.linalg import LinearOperator

Boundaries = Mapping[str, Mapping[str, float | str]] | None
Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


class _AssignmentError(Error, AttributeError):
    pass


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
    inside = (frame.f_globals.get("__package__") == __package__ for frame in frames)
    return next((n for n, is_inside in enumerate(inside, 1) if not is_inside), 1)


class Simulation:
    """Heat conduction from a deck, or from arrays of shape (y, x) or (z, y, x).

    A number stands for a uniform array. `boundaries` is like {"xmin": {"temperature": 100}}.
    Beside `labels`, the conductivity is a table like {0: 0.0, 1: 400.0}. Arrays may be on the GPU.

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
        conductivity: Cells | Mapping[int, float] = None,
        capacity: Cells = None,
        source: Cells = None,
        labels: Cells = None,
        boundaries: Boundaries = None,
        states: Sequence[Mapping[str, object]] | None = None,
        comm: Any = None,
        **keywords: object,
    ) -> None:
        self.notes: list[str] = []
        self.last_result: Result | None = None
        self._comm = comm
        self._handle: Handle | None = _handle_for(comm)
        given: tuple[Any, ...] = density, energy, temperature, conductivity, capacity, source
        cells = dict(zip(c.FIELDS, given, strict=False), labels=labels)
        table = None if labels is None else cells.pop("conductivity")
        try:
            keywords["states"] = states
            self._together(lambda: self._configure(deck, cells, boundaries, keywords))
            if deck is not None:
                self._call("deck_file", encoded(os.fspath(deck)))
            self._call("plan")
            self._call("open")
            self._give_and_call("start", self._together(lambda: self._gifts(cells, table)))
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
                    f"assigning to {name} would have no effect; give it to update(), or to a new "
                    "Simulation"
                )
        super().__setattr__(name, value)

    def _configure(
        self, deck: object, cells: dict[str, Cells], boundaries: object, keywords: dict[str, object]
    ) -> None:
        sections = {name: keywords.pop(name) for name in SECTIONS if keywords.get(name) is not None}
        if not isinstance(deck, str | os.PathLike | None) or (deck is not None and sections):
            parts = next(iter(sections), "states")
            raise Error(f"give either the path of a deck, or a list of {parts}")
        if sections:
            self._call("deck_text", deck_of(sections))
        if deck is None:
            keywords = mesh_keywords(cells) | keywords
        for key, value in ({"history": True} | keywords | boundary_keywords(boundaries)).items():
            if value is not None:
                self._call("set", encoded(key), encoded(value))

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

    def _gifts(self, cells: Mapping[str, Any], table: object = None) -> list[tuple[Any, ...]]:
        """The calls that hand cells to the library. A number is spread over them on the device."""
        calls: list[tuple[Any, ...]] = []
        for name, values in cells.items():
            if values is None:
                continue
            array = checked(name, values(self.tile) if callable(values) else values)
            if name == "labels":
                labels, conductivities = labelled(self._tile_of(name, array), table)
                calls += [("give_labels", labels, conductivities.ctypes, len(conductivities))]
            elif isinstance(array, np.ndarray) and array.ndim == 0:
                calls += [("give_uniform", c.FIELDS.index(name), float(array))]
            else:
                calls += [
                    ("give_array", c.FIELDS.index(name), described(self._tile_of(name, array)))
                ]
        return calls

    def _give_and_call(self, name: str, calls: list[tuple[Any, ...]]) -> None:
        """`calls` keeps the arrays, which the library reads only in the last call."""
        try:
            self._together(lambda: [self._call(*call) for call in calls])
        except BaseException:
            # Giving no array spoils the changes so far, and an update then drops them.
            library.tealeaf_give_array(self._run, 0, None)
            library.tealeaf_update(self._run)
            raise
        self._call(name)

    def _tile_of(self, name: str, array: Checked) -> Checked:
        if isinstance(array, GpuArray) and self._info.is_gpu:
            if array.device != self._info.device_number:
                raise Error(f"{name} is on GPU {array.device}; give device={array.device} too")
        elif array.ndim == 0:
            array = np.full(self._tile_shape, array)
        if array.shape == self.shape:
            array = array[self.tile]
        if array.shape != self._tile_shape:
            raise Error(f"{name} has the shape {array.shape}, but the mesh has {self.shape}")
        return array

    def _vector(self, name: str, values: ArrayLike) -> tuple[Array, bool]:
        """This rank's part of an array that may be flat, and whether it was the whole mesh's."""
        array = doubles(name, values)
        if array.ndim == 1:
            fits = [one for one in (self.shape, self._tile_shape) if array.size == math.prod(one)]
            if not fits:
                cells = math.prod(self.shape)
                raise Error(f"{name} has {array.size} entries, but the mesh has {cells} cells")
            array = array.reshape(fits[0])
        part = self._tile_of(name, checked(name, array))
        return np.ascontiguousarray(part), array.shape == self.shape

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

    def _take_result(self, heat_flow: dict[str, float]) -> Result:
        self.last_result = result_from(library.tealeaf_result(self._run).contents, heat_flow)
        return self.last_result

    @_exclusive
    def step(self) -> Result:
        """Take one time step."""
        self._call("step")
        return self._take_result(self.readings().heat_flow)

    @_exclusive
    def update(self, /, *, boundaries: Boundaries = None, **changes: Any) -> None:
        """Change arrays, sides, initial_timestep, end_time or end_step; if one is bad, none.

        The temperature stays unless it, or the energy, is given. A side of {} is insulated.
        """

        def calls() -> list[tuple[Any, ...]]:
            cells = {name: changes.pop(name, None) for name in c.FIELDS[: c.GIVEN_FIELDS]}
            keywords = (changes | boundary_keywords(boundaries)).items()
            settings = [("set", encoded(k), encoded(v)) for k, v in keywords if v is not None]
            return settings + self._gifts(cells)

        self._give_and_call("update", self._together(calls))

    @_exclusive
    def _map(self, call: str, name: str, values: ArrayLike, x0: ArrayLike | None = None) -> Array:
        """Has the library make one vector from another, and gives it the other's shape."""
        given, is_whole = self._together(lambda: self._vector(name, values))
        made = np.empty(self._tile_shape)
        if x0 is not None:
            made[...] = self._together(lambda: self._vector("x0", x0))[0]
        self._call(call, given.ctypes, made.ctypes)
        if self._comm is not None and all(self._comm.allgather(is_whole)):
            made = self.gather(made)
        return made.ravel() if np.ndim(values) == 1 else made

    @_exclusive
    def solve(self, b: ArrayLike, x0: ArrayLike | None = None) -> Array:
        """x in the shape of b, flat or not, where A x = b. `last_result` tells how it went."""
        x = self._map("solve" if x0 is None else "solve_from", "b", b, x0)
        self._take_result({})
        return x

    def _linear_operator(self, call: str) -> LinearOperator:
        from scipy.sparse.linalg import LinearOperator

        def times(vector: Array) -> Array:
            return self._map(call, "the vector", np.ravel(vector))

        cells = math.prod(self.shape)
        return LinearOperator((cells, cells), matvec=times, rmatvec=times, dtype=np.float64)

    def operator(self) -> LinearOperator:
        """A, for the whole mesh's cells in the order of ravel(). It follows updates."""
        return self._linear_operator("apply")

    def preconditioner(self) -> LinearOperator:
        """One multigrid cycle, which is linear, symmetric and positive definite."""
        return self._linear_operator("precondition")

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
        part = self.tile, self._together(lambda: self._vector("values", values))[0]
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
    def readings(self) -> Readings:
        """The body's least and greatest temperature, its probes, and its open surfaces."""
        found = ctypes.POINTER(c.Readings)()
        self._call("readings", ctypes.byref(found))
        return readings_from(found.contents)

    def mean(self, name: str) -> float:
        """Of the body's "density", "conductivity", "capacity" or "source", by volume."""
        if name not in c.FIELDS:
            raise Error(f"there is no field {name!r}")
        mean = ctypes.c_double()
        self._call("mean", c.FIELDS.index(name), mean)
        return mean.value

    def sensitivity(self) -> Array:
        """In a steady run, the integral of the temperature's squared slope over each cell."""
        values = np.empty(self._tile_shape)
        self._call("sensitivity", values.ctypes)
        return values

    @_exclusive
    def _setting(self, keyword: str) -> bytes | None:
        value: bytes | None = library.tealeaf_get(self._run, encoded(keyword))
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
    def outside(self) -> NDArray[np.bool_]:
        """Which cells are not part of the body."""
        return self._read("outside").astype(bool)

    @property
    def edges(self) -> tuple[Array, ...]:
        """Of the whole mesh's cells, along x, y and z."""
        edges = tuple(np.empty(cells + 1) for cells in self.shape[::-1])
        for axis, values in enumerate(edges):
            self._call("edges", axis, values.ctypes)
        return edges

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
