# With hec on the path: cmake -S examples/seal -B build/seal -DCMAKE_PREFIX_PATH=path/to/seal
cmake_minimum_required(VERSION 3.19)
project(seal_demo LANGUAGES C CXX)

find_package(SEAL 4 REQUIRED)
find_program(HEC hec REQUIRED)
set(program ${CMAKE_CURRENT_SOURCE_DIR}/seal_ckks.he)
set(folder ${CMAKE_CURRENT_BINARY_DIR}/seal_ckks)

# main.cpp has the same degree and bit lengths.
execute_process(COMMAND ${HEC} compile ${program} -D N=16384 -D bits=[50,40,40,40,40,40,40,50]
                        -o ${folder} COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${program} ${HEC})
add_subdirectory(${folder} ${folder}-build)

add_executable(seal_demo main.cpp)
target_link_libraries(seal_demo PRIVATE hec::seal_ckks SEAL::seal)
