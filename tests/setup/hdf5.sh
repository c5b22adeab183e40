#!/usr/bin/env bash
# The choice of HDF5: serial before parallel, never one for another MPI, and the C compiler's own.
# shellcheck source=tests/setup/checks.sh
source "$(dirname "$0")/checks.sh"
cmake=$1 cc=$2

# Usage: mock_hdf5 NAME LIBRARY [MPI_NAME...]. Its H5Fcreate prints NAME.
mock_hdf5() {
  mkdir -p "$1"/{include,lib}
  cat >"$1/include/hdf5.h" <<END
#define H5_VERSION "1.14.0"
#define H5F_ACC_TRUNC 0
#define H5P_DEFAULT 0
typedef int hid_t;
#ifdef __cplusplus
extern "C"
#endif
hid_t H5Fcreate(const char*, int, int, int);
END
  {
    echo "int puts(const char*); int H5Fcreate(const char* p, int a, int b, int c) { return puts(\"I am $1\") < 0; }"
    for name in "${@:3}"; do echo "int $name;"; done
  } | "$cc" -shared -fPIC -x c - -o "$1/lib/lib$2.so"
}

# Usage: mock_wrapper PATH NAME. It stands for h5cc or h5pcc.
mock_wrapper() {
  local line="$cc -I$work/$2/include -L$work/$2/lib"
  mock "$1" "case \$1 in -show) echo $line -lhdf5 ;; -showconfig) ;; *) $line \"\$@\" -lhdf5 ;; esac"
}

# Usage: probe BUILD CC HDF5_ROOT MPI
probe() {
  "$cmake" -S "$source/tests/setup/probe" -B "$1" "-DCMAKE_C_COMPILER=$work/$2" "-DHDF5_ROOT=$work/$3" \
    "-DMPI_HEADERS=$work/$4" && "$cmake" --build "$1" && "$1/probe"
}

# The next probe in the same folder searches anew, but does not examine the compilers again.
forget() { sed -i '/^\/\//d; /^HDF5_/d' build/CMakeCache.txt; }

mkdir openmpi mpich hidden
echo '#define OPEN_MPI 1' >openmpi/mpi.h
echo '#define MPICH_VERSION "4.0"' >mpich/mpi.h
mock_hdf5 serial hdf5
mock_hdf5 for-openmpi hdf5 MPI_File_open ompi_mpi_comm_world
mock_hdf5 for-mpich hdf5 MPI_File_open
mock_wrapper both/bin/h5cc serial
mock_wrapper both/bin/h5pcc for-openmpi
mock_wrapper for-openmpi/bin/h5pcc for-openmpi
mock_wrapper for-mpich/bin/h5pcc for-mpich
mock stray/bin/h5cc 'exit 1'
mock_wrapper stray/bin/h5pcc for-openmpi
# This machine's own HDF5 must not be found.
echo '#error' >hidden/hdf5.h
mock plain-cc "exec $cc -I$work/hidden \"\$@\""

# After each refusal, the cure works in the same build folder.
expect fails 'needs HDF5.*set HDF5_ROOT' probe build plain-cc nowhere mpich
expect fails 'for another MPI.*which is MPICH.*libhdf5-dev' probe build plain-cc for-openmpi mpich
expect fails 'for another MPI.*which is Open MPI' probe build plain-cc for-mpich openmpi
expect passes 'I am serial' probe build plain-cc both mpich
forget
expect passes 'I am for-mpich' probe build plain-cc for-mpich mpich
forget
expect passes 'I am for-openmpi' probe build plain-cc stray openmpi

mock_hdf5 cray hdf5_parallel MPI_File_open
mock cray-cc "exec $cc -I$work/cray/include \"\$@\" -L$work/cray/lib -lhdf5_parallel"
expect fails 'for another MPI' probe wrapped cray-cc cray openmpi
expect passes 'I am cray' probe wrapped cray-cc cray mpich
