from pathlib import Path
from typing import List

# CMakePackage cannot be imported by name from here. Spack 1 keeps it in its builtin repository, and
# hands it to each recipe of a repository with this one's package API.
from spack.package import *  # noqa: F403
from spack.package import depends_on, variant, version


class Latko(CMakePackage):  # type: ignore[name-defined]  # noqa: F405
    """Lattice QCD and block-sparse matrices on Kokkos. The back end is that of its Kokkos."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[4].as_uri()

    version("main", branch="main")

    variant("shared", default=True, description="Build shared libraries")
    variant("program", default=True, description="Build the latko program and its benchmarks")
    variant("kernels", default=False, description="Convert to and from Kokkos Kernels' matrices")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("eigen", type="build")
    depends_on("fmt", type="build")
    depends_on("nlohmann-json", type="build")
    depends_on("random123", type="build")
    depends_on("tomlplusplus", type="build")
    depends_on("cli11", type="build", when="+program")

    depends_on("kokkos@3.4:")
    depends_on("kokkos-kernels", when="+kernels")
    depends_on("mpi")
    depends_on("hdf5")
    depends_on("zlib-api")

    def cmake_args(self) -> List[str]:
        arguments = [
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("LATKO_BUILD_PROGRAM", "program"),
            self.define("LATKO_BUILD_TESTS", False),
            self.define("CMAKE_DISABLE_FIND_PACKAGE_KokkosKernels", "~kernels" in self.spec),
            # Spack's compiler wrapper names the target.
            self.define("LATKO_CPU_ARCH", ""),
        ]
        if self.spec.satisfies("^kokkos+rocm"):
            arguments.append(self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc))
        return arguments
