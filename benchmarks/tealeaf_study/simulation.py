"""Runs the real program on a network that SimGrid simulates. docs/studies.md has the method."""

from dataclasses import dataclass, replace
from pathlib import Path

from tealeaf_study.conclusions import Finding
from tealeaf_study.document import Block, Heading
from tealeaf_study.results import Result
from tealeaf_study.scaling import present_strong, present_weak

PLATFORM = """<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-{last}" speed="1Gf"
           lat="{latency!r}us" bw="{bandwidth!r}GBps" sharing_policy="SPLITDUPLEX"/>
</platform>
"""

SETTINGS = (
    "smpi/host-speed:1Gf",
    "smpi/simulate-computation:no",
    "smpi/coll-selector:mpich",
    # SimGrid keeps buffered sends in one list, and would spend hours searching it.
    "smpi/send-is-detached-thresh:0",
    # The default model scales the links to fit Ethernet.
    "network/model:CM02",
    "network/crosstraffic:0",
    "network/TCP-gamma:1e12",
    "maxmin/precision:1e-9",
    "surf/precision:1e-8",
)


@dataclass(frozen=True)
class Cluster:
    """Each rank has a core, and a link of its own to a switch that is never full."""

    link_latency: float = 1  # microseconds; a message crosses two links
    link_bandwidth: float = 25  # GB/s, each way
    core_bandwidth: float = 15  # GB/s of the kernels' stated bytes

    @property
    def name(self) -> str:
        links = f"{self.link_latency:g} µs and {self.link_bandwidth:g} GB/s links"
        return f"SIMULATED: {links}; {self.core_bandwidth:g} GB/s cores"

    def launcher(self, folder: Path, most_ranks: int) -> tuple[str, ...]:
        folder.mkdir(parents=True, exist_ok=True)
        platform, hosts = folder / "cluster.xml", folder / "cluster.hosts"
        sizes = {"latency": self.link_latency, "bandwidth": self.link_bandwidth}
        platform.write_text(PLATFORM.format(last=most_ranks, **sizes))
        hosts.write_text("".join(f"node{number}\n" for number in range(most_ranks)))
        # smpirun splits its paths at spaces, and each run starts in a folder beneath this one.
        return (
            *(
                "env",
                f"TEALEAF_CORE_BANDWIDTH={self.core_bandwidth!r}",
                "smpirun",
                "-np",
                "{ranks}",
            ),
            *("-platform", f"../{platform.name}", "-hostfile", f"../{hosts.name}"),
            *(f"--cfg={setting}" for setting in SETTINGS),
            "--log=root.thres:warning",
        )


def present_simulated(results: list[Result], folder: Path) -> list[Block]:
    """Apart from the real studies' plots, which may share the folder."""
    results = [replace(result, device="") for result in results]
    weak = [result for result in results if result.copies == result.ranks > 1]
    strong = [result for result in results if result.copies == 1]
    return [
        Finding("SIMULATED, not measured: only the program, its answers and messages are real."),
        *(
            [Heading("Weak scaling", 1), *present_weak(weak, folder, "simulated-weak")]
            if weak
            else []
        ),
        *(
            [Heading("Strong scaling", 1), *present_strong(strong, folder, "simulated-strong")]
            if strong
            else []
        ),
    ]
