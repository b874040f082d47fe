# With hec on the path: cmake -S examples/heaan_demo -B build/demo && cmake --build build/demo
cmake_minimum_required(VERSION 3.19)
project(heaan_demo LANGUAGES C)

find_program(HEC hec REQUIRED)
set(program ${CMAKE_CURRENT_SOURCE_DIR}/../heaan.he)
set(folder ${CMAKE_CURRENT_BINARY_DIR}/heaan)

# main.c has the same three values.
execute_process(COMMAND ${HEC} compile ${program} -D N=32768 -D logQ=400 -D logp=40 -o ${folder}
                COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${program} ${HEC})
add_subdirectory(${folder} ${folder}-build)

add_executable(heaan_demo main.c)
target_link_libraries(heaan_demo PRIVATE hec::heaan hec::heaan_keys)
