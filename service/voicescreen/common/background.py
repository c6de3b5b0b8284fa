"""Handing work to a thread, one item behind the caller."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


@contextmanager
def in_background(use: Callable[[Item], object]) -> Iterator[Callable[[Item], None]]:
    """Each item is used while the next is being made. A failure is raised in the caller."""
    under_way: list[Future[object]] = []

    def start(item: Item) -> None:
        under_way.append(thread.submit(use, item))
        if len(under_way) > 1:
            under_way.pop(0).result()

    with ThreadPoolExecutor(1) as thread:
        yield start
        for each in under_way:
            each.result()
