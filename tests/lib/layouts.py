# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The names and types of a trace's fields."""
from pathlib import Path
from typing import Any

import bt2


def _describe(field_class: Any) -> tuple[Any, ...]:
    if isinstance(field_class, bt2._StringFieldClassConst):
        return ("string",)
    if isinstance(field_class, bt2._ArrayFieldClassConst):
        return _describe(field_class.element_field_class)
    unsigned = isinstance(field_class, bt2._UnsignedIntegerFieldClassConst)
    return (f"{'u' * unsigned}int{field_class.field_value_range}_t",
            field_class.preferred_display_base)


def layouts(folder: Path) -> dict[str, list[tuple[Any, ...]]]:
    """By event, each field's name, its C type and, for a number, the base it is shown in."""
    return {message.event.name: [(name, *_describe(member.field_class))
                                 for name, member in message.event.cls.payload_field_class.items()]
            for message in bt2.TraceCollectionMessageIterator(str(folder))
            if isinstance(message, bt2._EventMessageConst)}
