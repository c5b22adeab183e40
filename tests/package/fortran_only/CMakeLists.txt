cmake_minimum_required(VERSION 3.22)
project(application LANGUAGES Fortran)

find_package(latko 0.1 REQUIRED COMPONENTS block)
add_executable(tight_binding ../../../examples/tight_binding.f90)
target_link_libraries(tight_binding PRIVATE latko::fortran)
