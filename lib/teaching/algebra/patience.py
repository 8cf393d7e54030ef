"""Stop a computation that takes too long, as SymPy's can."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread, get_ident
from time import process_time

from lib.teaching.algebra.errors import UndecidedStep

SECONDS = 20.0
"""Of the processor's time, so that a busy machine reaches the same verdicts. The book's
longest steps take about five, which leaves room for a slower one."""


class _OutOfTime(BaseException):
    """Not an ``Exception``, which SymPy would catch."""


@contextmanager
def time_limit() -> Iterator[None]:
    """Raise ``UndecidedStep`` if the block is still running after ``SECONDS``.

    A signal would work only in the main thread, and not on Windows.
    """
    worker, deadline = ctypes.c_ulong(get_ident()), process_time() + SECONDS
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
    finished, lock = Event(), Lock()

    def watch() -> None:
        while not finished.wait(0.25):
            with lock:
                if process_time() > deadline and not finished.is_set():
                    interrupt(worker, ctypes.py_object(_OutOfTime))

    Thread(target=watch, daemon=True).start()
    try:
        try:
            yield
        finally:
            with lock:
                finished.set()
    except _OutOfTime:
        finished.set()
        raise UndecidedStep(f"SymPy had not finished after {SECONDS:g} s.") from None
