"""Share the cores between blocks of rows, in place of inside each matrix product."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from threading import Lock
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Answer = TypeVar("Answer")


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


class _Cores:
    """The cores that BLAS was allowed, on loan for as long as any thread needs them."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._borrowers = 0

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Hold BLAS to one thread, and keep a pool of as many threads as it had."""
        with self._lock:
            if self._borrowers == 0:
                counts = [library.num_threads for library in _blas().lib_controllers]
                self.count = min(counts, default=1)
                self.pool = ThreadPoolExecutor(self.count)
                self._limit = _blas().limit(limits=1)
            self._borrowers += 1
        try:
            yield
        finally:
            with self._lock:
                self._borrowers -= 1
                if self._borrowers == 0:
                    self.pool.shutdown(wait=False)
                    self._limit.restore_original_limits()


cores = _Cores()


def share_out(
    work: Callable[[Sequence[Job]], Answer], jobs: Sequence[Job]
) -> list[Answer]:
    """Give each core an unbroken run of the jobs, and return the answers in order."""
    with cores.borrowed():
        # A thread holds a few blocks' worth of scratch arrays. Eight jobs each keeps
        # the total well under the size of the data, however many cores there are.
        length = -(-len(jobs) // min(cores.count, max(2, len(jobs) // 8)))
        first, *rest = [jobs[i : i + length] for i in range(0, len(jobs), length)]
        # The context carries NumPy's error settings into the other threads.
        futures = [cores.pool.submit(copy_context().run, work, run) for run in rest]
        return [work(first), *(future.result() for future in futures)]
