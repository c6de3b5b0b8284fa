"""The progress bar that every long command shows."""

from collections.abc import Iterable
from typing import TypeVar

import rich.progress
from rich.console import Console

Item = TypeVar("Item")


def track(items: Iterable[Item], title: str, total: int | None = None) -> Iterable[Item]:
    """Show progress on standard error, and only where that is a terminal."""
    console = Console(stderr=True)
    return rich.progress.track(
        items, title, total, console=console, transient=True, disable=not console.is_terminal
    )
