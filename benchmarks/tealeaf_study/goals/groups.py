"""The project's targets by group, in the order in which they run."""

from collections.abc import Callable, Iterator

from tealeaf_study.goals import bodies, cpu, gpu, materials, media, start, storage, voxels
from tealeaf_study.goals.meter import Meter
from tealeaf_study.goals.rows import Row

GROUPS: dict[str, Callable[[Meter], Iterator[Row]]] = {
    "gpu-multigrid": gpu.gpu_multigrid,
    "gpu-cg": gpu.gpu_cg,
    "gpu-original": gpu.gpu_original,
    "gpu-ppcg": gpu.gpu_ppcg,
    "gpu-chebyshev": gpu.gpu_chebyshev,
    "gpu-models": gpu.gpu_models,
    "gpu-large": gpu.gpu_large,
    "gpu-loopback": gpu.gpu_loopback,
    "gpu-reproducible": gpu.gpu_reproducible,
    "gpu-3d": gpu.gpu_3d,
    "gpu-materials": materials.gpu_materials,
    "gpu-media": media.gpu_media,
    "gpu-start": start.gpu_start,
    "gpu-bodies": bodies.gpu_bodies,
    "gpu-voxels": voxels.gpu_voxels,
    "cpu-multigrid": cpu.cpu_multigrid,
    "cpu-cg": cpu.cpu_cg,
    "cpu-original": cpu.cpu_original,
    "cpu-models": cpu.cpu_models,
    "cpu-ppcg": cpu.cpu_ppcg,
    "cpu-3d": cpu.cpu_3d,
    "cpu-materials": materials.cpu_materials,
    "cpu-media": media.cpu_media,
    "memory": storage.memory,
    "dump": storage.dump,
}
