"""spack repo add packaging/spack; spack install tealeaf +cuda cuda_arch=90"""

# ruff: noqa: F403, F405
# mypy: disable-error-code="name-defined"

import os
from pathlib import Path

# Spack 0.23 exports the build systems from here. Spack 1 does not, and instead puts them into each
# recipe of a repository with this layout. So only the star suits both.
from spack.package import *

# Each model's variant. CudaPackage brings +cuda, and ROCmPackage +rocm.
MODELS = {
    "omp": "openmp",
    "cuda": "cuda",
    "hip": "rocm",
    "opencl": "opencl",
    "omp-target": "omp_target",
    "openacc": "openacc",
    "kokkos": "kokkos",
    "raja": "raja",
    "sycl": "sycl",
}


class Tealeaf(MakefilePackage, CudaPackage, ROCmPackage):
    """A mini-app for implicit heat conduction over MPI, in ten programming models."""

    # The repository that holds this recipe.
    git = Path(__file__).resolve().parents[4].as_uri()

    version("main", branch="main")

    variant("openmp", default=True, description="Build the omp model")
    variant("opencl", default=False, description="Build the opencl model")
    variant("omp_target", default=False, description="Build the omp-target model")
    variant("openacc", default=False, description="Build the openacc model")
    variant("kokkos", default=False, description="Build the kokkos model")
    variant("raja", default=False, description="Build the raja model")
    variant("sycl", default=False, description="Build the sycl model")
    variant("study", default=True, description="Bring the Python packages of tealeaf-study")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("mpi@3:")
    depends_on("hdf5@1.10.7:1.10,1.12.1:")
    depends_on("libyaml")
    depends_on("cuda@11.8:", when="+cuda")
    depends_on("opencl", when="+opencl")
    depends_on("kokkos@3.4:", when="+kokkos")
    depends_on("raja", when="+raja")
    depends_on("camp", when="+raja")
    depends_on("python@3.10:", type=("build", "run"), when="+study")
    depends_on("py-matplotlib@3.6:", type="run", when="+study")
    depends_on("py-pyyaml", type="run", when="+study")

    conflicts("+cuda", when="+rocm", msg="The portable models are built for one kind of GPU")
    requires("%oneapi", when="+sycl", msg="The sycl model needs DPC++")

    def offload_variables(self) -> dict[str, str]:
        spec, found, arch = self.spec, {}, "host"
        if spec.satisfies("+cuda"):
            found["NVCC"] = spec["cuda"].prefix.bin.nvcc
            if (chosen := spec.variants["cuda_arch"].value) != ("none",):
                found["CUDA_ARCH"], arch = " ".join(chosen), f"sm_{chosen[0]}"
        if spec.satisfies("+rocm"):
            chosen = spec.variants["amdgpu_target"].value
            found |= {"HIPCC": spec["hip"].hipcc, "HIP_ARCH": " ".join(chosen)}
            arch = chosen[0]
        found |= {"OMP_TARGET_ARCH": arch, "OPENACC_ARCH": arch}
        return found | {"SYCL_ARCH": arch.replace("host", "")}

    @property
    def build_targets(self) -> list[str]:
        spec = self.spec
        models = [model for model, name in MODELS.items() if spec.satisfies(f"+{name}")]
        variables = {
            "PREFIX": self.prefix,
            "MODEL": " ".join(["serial", *models]),
            "MPICC": spec["mpi"].mpicc,
            "ARCH_FLAGS": "",  # Spack's compilers add those of its target
            "HDF5_CFLAGS": spec["hdf5"].headers.cpp_flags,
            "HDF5_LIBS": spec["hdf5"].libs.ld_flags,
            "OMP_TARGET_CC": os.environ["CC"],
            "OPENACC_CC": os.environ["CC"],
            "SYCL_CXX": os.environ["CXX"],
            **self.offload_variables(),
        }
        for library in ("kokkos", "raja", "camp"):
            if spec.satisfies(f"^{library}"):
                variables[f"{library.upper()}_DIR"] = spec[library].prefix
        return [f"{name}={value}" for name, value in variables.items()]

    @property
    def install_targets(self) -> list[str]:
        return ["install", *self.build_targets]

    def test_benchmark(self) -> None:
        """The first standard benchmark reaches its published answer."""
        deck = self.prefix.share.tealeaf.decks.join("tea_bm_1.in")
        assert "PASSED" in which(self.prefix.bin.tealeaf, required=True)(deck, output=str)
