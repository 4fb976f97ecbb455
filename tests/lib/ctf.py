# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Reading traces with babeltrace2."""
import contextlib
from collections import Counter
from pathlib import Path
from typing import Any

import bt2

from .util import run

ABSENT_TEXT = "-"
LEVELS = {value: name for name, value in vars(bt2.EventClassLogLevel).items() if name.isupper()}


class Enum(int):
    """An enumeration's value. It equals its number, and also its label."""

    labels: list[str] = []

    def __eq__(self, other: object) -> bool:
        return other in self.labels if isinstance(other, str) else int(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        return "|".join(self.labels) or str(int(self))

    __str__ = __repr__
    __hash__ = int.__hash__


def _plain(field: Any) -> Any:
    if isinstance(field, bt2._EnumerationFieldConst):
        value = Enum(int(field))
        # bt2 2.0 fails an assertion for a value without a label.
        with contextlib.suppress(AssertionError):
            value.labels = list(field.labels)
        return value
    if isinstance(field, bt2._StructureFieldConst):
        return {name: _plain(member) for name, member in field.items()}
    if isinstance(field, bt2._ArrayFieldConst):
        return [_plain(item) for item in field]
    if isinstance(field, bt2._VariantFieldConst):
        return _plain(field.selected_option)
    if isinstance(field, bt2._RealFieldConst):
        return float(field)
    if isinstance(field, bt2._StringFieldConst):
        return "" if field == ABSENT_TEXT else str(field)
    return int(field)


class Event(dict[str, Any]):
    """An event's fields, and its name, level, time in ns and context (vpid, vtid...)."""

    def __init__(self, message: Any):
        event = message.event
        super().__init__(_plain(event.payload_field))
        self.name: str = event.name
        self.level = LEVELS.get(event.cls.log_level)
        self.time: int = message.default_clock_snapshot.ns_from_origin
        context = event.common_context_field
        self.context: dict[str, Any] = {} if context is None else _plain(context)

    def __repr__(self) -> str:
        return f"{self.name} {super().__repr__()}"


class Trace(list[Event]):
    """Events in time order. `lost` counts those that LTTng discarded."""

    lost = 0

    def named(self, name: str, **fields: Any) -> "Trace":
        """Events called `provider:name`, or `name` in any provider, with these values."""
        return Trace(event for event in self
                     if name in (event.name, event.name.partition(":")[2]) and
                     all({**event.context, **event}[key] == value
                         for key, value in fields.items()))

    def one(self, name: str, **fields: Any) -> Event:
        found = self.named(name, **fields)
        assert len(found) == 1, f"{len(found)} of {name} {fields} in {self.named(name)[:8]}"
        return found[0]

    def of(self, pid: int) -> "Trace":
        return Trace(event for event in self if event.context["vpid"] == pid)

    def column(self, field: str) -> list[Any]:
        return [event[field] for event in self]

    def counts(self) -> Counter[str]:
        return Counter(event.name for event in self)


def count_events(folder: Path) -> int:
    """As babeltrace2 finds them, in a trace that is too long for read()."""
    return int(run("babeltrace2", folder, "-c", "sink.utils.counter", "-p", "step=+0")
               .stdout.split()[0])


def read(folder: Path) -> Trace:
    """All traces under a folder. It has none if no program met the daemon."""
    trace = Trace()
    if not any(folder.rglob("metadata")):
        return trace
    for message in bt2.TraceCollectionMessageIterator(str(folder)):
        if isinstance(message, bt2._EventMessageConst):
            trace.append(Event(message))
        elif isinstance(message, bt2._DiscardedEventsMessageConst):
            trace.lost += message.count or 1
    return trace
