# Debian's cross compiler for 64-bit Arm, with the libraries that .ci/arm.sh has unpacked into $ARM_ROOT.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L $ENV{ARM_ROOT})

set(arm_libraries $ENV{ARM_ROOT}/usr/lib/aarch64-linux-gnu)
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-rpath-link,${arm_libraries}:$ENV{ARM_ROOT}/lib/aarch64-linux-gnu)
list(APPEND CMAKE_PREFIX_PATH $ENV{ARM_ROOT}/usr /usr/aarch64-linux-gnu)
# Its link in the package is absolute.
set(ZLIB_LIBRARY $ENV{ARM_ROOT}/lib/aarch64-linux-gnu/libz.so.1 CACHE FILEPATH "")

# pkg-config and the compiler wrappers of MPI and HDF5 would name the host's libraries.
set(CMAKE_DISABLE_FIND_PACKAGE_PkgConfig ON)
set(MPI_SKIP_COMPILER_WRAPPER ON)
set(MPI_CXX_HEADER_DIR $ENV{ARM_ROOT}/usr/include/aarch64-linux-gnu/mpich CACHE PATH "")
set(MPI_CXX_LIB_NAMES mpich CACHE STRING "")
set(MPI_mpich_LIBRARY ${arm_libraries}/libmpich.so CACHE FILEPATH "")
set(HDF5_ROOT ${arm_libraries}/hdf5/serial)
