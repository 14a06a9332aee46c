"""A node's cores and memory. Run as a script, it prints those of the node where it starts."""

import os
import socket
from collections.abc import Iterable
from pathlib import Path

CPUS = Path("/sys/devices/system/cpu")


def cores_among(cpus: Iterable[int]) -> int:
    lists = [CPUS / f"cpu{n}/topology/thread_siblings_list" for n in cpus]
    return len({path.read_text() if path.exists() else path for path in lists})


def short_name(host: str) -> str:
    """Some MPIs leave out the domain."""
    return host.partition(".")[0]


def this_host() -> tuple[str, int, int]:
    """Its name, its cores, and its bytes of memory."""
    online = [int(path.parent.name[3:]) for path in CPUS.glob("cpu[0-9]*/topology")]
    cores = cores_among(online or range(os.cpu_count() or 0))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return short_name(socket.gethostname()), cores, memory


if __name__ == "__main__":
    print("host", *this_host())
