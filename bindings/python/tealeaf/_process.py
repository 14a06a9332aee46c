"""Living with the rest of the process: its threads, its forks and its signals."""

from __future__ import annotations

import contextlib
import ctypes
import os
import threading
import weakref
from collections.abc import Generator, Iterator

from tealeaf._library import ShouldStop, library


def _destroy(run: ctypes.c_void_p, lock: threading.RLock) -> None:
    """When Python exits, a daemon thread may still be in a call."""
    if lock.acquire(blocking=False):
        library.tealeaf_destroy(run)


class Handle:
    """The C object, which lasts as long as anything refers to its memory.

    It is for one thread at a time, so every use holds `lock`.
    """

    def __init__(self, comm: ctypes.c_int | None) -> None:
        self._as_parameter_ = ctypes.c_void_p(library.tealeaf_create_from_handle(comm))
        self.lock = threading.RLock()
        self.is_on_host = comm is None  # neither MPI nor a GPU's runtime survives a fork
        self.is_lost = False
        self._finalizer = weakref.finalize(self, _destroy, self._as_parameter_, self.lock)
        _HANDLES.add(self)

    def enter_child(self) -> None:
        """After a fork. If another thread was in a call, it is gone, with its work half done."""
        if self.is_on_host and self.lock.acquire(blocking=False):
            self.lock.release()
            return
        self.lock, self.is_lost = threading.RLock(), True
        self._finalizer.detach()


_HANDLES: weakref.WeakSet[Handle] = weakref.WeakSet()


def _dismiss_openmp_threads() -> None:
    """A child has none of its parent's threads, and GNU's runtime would wait for them for ever.

    It starts new ones when they are next needed. Any library may have loaded it.
    """
    omp_pause_soft = 1
    with contextlib.suppress(OSError):  # it is not loaded
        ctypes.CDLL("libgomp.so.1", os.RTLD_NOLOAD).omp_pause_resource_all(omp_pause_soft)


def _enter_child() -> None:
    for handle in list(_HANDLES):
        handle.enter_child()


os.register_at_fork(before=_dismiss_openmp_threads, after_in_child=_enter_child)


def _answers(raised: list[BaseException]) -> Generator[bool, object, None]:
    """Says whether to stop. Python runs signal handlers as soon as it is given a turn.

    A function could be interrupted before it reached its `try`. A generator resumes inside it.
    """
    try:
        yield False
        while True:
            yield False
    except GeneratorExit:
        return
    except BaseException as error:
        raised.append(error)
    while True:
        yield True


@contextlib.contextmanager
def interruptible(handle: Handle) -> Iterator[None]:
    """What a signal handler raises, as Ctrl-C's does, ends the library's call, and comes out."""
    raised: list[BaseException] = []
    answers = _answers(raised)
    next(answers)
    should_stop = ShouldStop(answers.send)
    try:
        library.tealeaf_interrupt_by(handle, should_stop, None)
        yield
    finally:
        library.tealeaf_interrupt_by(handle, None, None)
        if raised:
            raise raised[0] from None
