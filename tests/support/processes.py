"""What Linux tells of a process and of all that it has started."""

import re
from contextlib import suppress
from pathlib import Path


def _read(process, name):
    """It is empty once the process has ended."""
    with suppress(OSError):
        return Path(f"/proc/{process}/{name}").read_text()
    return ""


def descendants(process):
    threads = []
    with suppress(OSError):
        threads = [path.name for path in Path(f"/proc/{process}/task").iterdir()]
    children = [int(child) for thread in threads for child in _read(process, f"task/{thread}/children").split()]
    return [*children, *(further for child in children for further in descendants(child))]


def command_of(process):
    """It is empty once the process has ended, even if nobody has waited for it."""
    return _read(process, "cmdline").replace("\0", " ")


def megabytes(process, kind):
    """`Rss` counts shared memory in full, and `Pss` divides it among the processes that share it."""
    found = re.search(rf"(?m)^{kind}: +(\d+)", _read(process, "smaps_rollup"))
    return int(found[1]) * 1024 / 1e6 if found else 0
