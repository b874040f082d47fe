# With hec on the path: cmake -S examples/encrypted_demo -B build/demo && cmake --build build/demo
cmake_minimum_required(VERSION 3.19)
project(encrypted_demo LANGUAGES C)

find_program(HEC hec REQUIRED)
set(HEC_TARGET cpu CACHE STRING "hec's --target")
set(program ${CMAKE_CURRENT_SOURCE_DIR}/../encrypted.he)
set(folder ${CMAKE_CURRENT_BINARY_DIR}/encrypted)

execute_process(COMMAND ${HEC} compile ${program} --target=${HEC_TARGET} -o ${folder}
                COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${program} ${HEC})
add_subdirectory(${folder} ${folder}-build)

add_executable(encrypted_demo main.c)
target_link_libraries(encrypted_demo PRIVATE hec::encrypted_keys)
