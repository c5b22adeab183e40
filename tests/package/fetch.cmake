# Builds the examples in a project that fetches latko from a git URL, as shared libraries. Then it
# installs those, and uses them from another place. It also gets KOKKOS, the folder of its package.
cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)
set(work ${BUILD}/tests/fetch)
file(REMOVE_RECURSE ${work})

# The files as they are now, which need not be committed.
foreach(part CHANGELOG.md CMakeLists.txt README.md bindings cmake comms core data docs ensemble examples hmc io
             operators solvers)
  file(COPY ${SOURCE}/${part} DESTINATION ${work}/repository)
endforeach()
set(git git -C ${work}/repository -c user.name=test -c user.email=test@invalid -c commit.gpgsign=false)
run(${git} init)
run(${git} add .)
run(${git} commit --no-verify -m snapshot)
run(${git} rev-parse HEAD)

# Hardly optimised, and with only the Dirac kernels of the examples, it builds in a few minutes.
build(${SOURCE}/tests/package/fetching ${work}/build -DLATKO_URL=file://${work}/repository
      -DLATKO_TAG=${output} -DKokkos_DIR=${KOKKOS} -DBUILD_SHARED_LIBS=ON -DLATKO_UNITY=OFF -DCMAKE_BUILD_TYPE=Release
      -DCMAKE_CXX_FLAGS_RELEASE=-Og "-DLATKO_KERNELS=(double|float)-(Su3Whole|Su3TwoRows|Hisq)")
check_examples(${work}/build/examples "*")

run(${CMAKE_COMMAND} --install ${work}/build --prefix ${work}/installed)
file(RENAME ${work}/installed ${work}/moved)
file(REMOVE_RECURSE ${work}/build)
check_package(${work}/moved ${work})
file(REMOVE_RECURSE ${work})
