cmake_minimum_required(VERSION 3.22)
project(application LANGUAGES C)
configure_file(../../../examples/hisq_pion.c hisq_pion.c COPYONLY)

find_package(latko 0.1 REQUIRED COMPONENTS lattice)
add_executable(hisq_pion hisq_pion.c)
target_link_libraries(hisq_pion PRIVATE latko::latko)
