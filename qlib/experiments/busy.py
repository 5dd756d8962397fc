"""Slow work says when it starts, so that a panel can show that it is busy."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any

listener = ContextVar("listener", default=lambda: None)


def slow(keep: int) -> Callable:
    """Remember a function's last `keep` answers, and call the listener before working out a new one."""

    def remember(function: Callable) -> Any:
        @wraps(function)
        def announced(*args: Any, **options: Any) -> Any:
            listener.get()()
            return function(*args, **options)

        return lru_cache(keep)(announced)

    return remember
