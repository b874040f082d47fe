# The flags, precompiled header and TableGen rule that all of hec's C++ shares.

add_library(hecFlags INTERFACE)
target_include_directories(hecFlags INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(hecFlags SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated
                           ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_compile_options(hecFlags INTERFACE -Wall -Wextra -Wno-unused-parameter -Wno-deprecated-declarations -ffunction-sections
                       -fdata-sections -fvisibility=hidden)
target_link_options(hecFlags INTERFACE -Wl,--gc-sections)
target_link_libraries(hecFlags INTERFACE gmpxx gmp)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
add_library(hecHeaders OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(hecHeaders PUBLIC hecFlags)
target_precompile_headers(hecHeaders PRIVATE ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)
add_custom_target(hecGenerated)
add_dependencies(hecHeaders hecGenerated)

# Gives a C++ target the shared flags and header. Executables take -fPIC to match that header.
function(hec_configure target)
  target_link_libraries(${target} PUBLIC hecFlags)
  target_precompile_headers(${target} REUSE_FROM hecHeaders)
  target_compile_options(${target} PRIVATE -fPIC)
  add_dependencies(${target} hecGenerated)
endfunction()

# hec_library(name DIRECTORIES dir... LINK library...): every .cpp in those folders.
function(hec_library name)
  cmake_parse_arguments(arg "" "" "DIRECTORIES;LINK" ${ARGN})
  list(TRANSFORM arg_DIRECTORIES APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${arg_DIRECTORIES})
  add_library(${name} STATIC ${sources})
  hec_configure(${name})
  target_link_libraries(${name} PUBLIC ${arg_LINK})
endfunction()

# hec_tablegen(source output flag...): both paths are relative to the project's root.
function(hec_tablegen source output)
  set(path ${PROJECT_BINARY_DIR}/generated/${output})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(
    OUTPUT ${path}
    COMMAND mlir-tblgen ${ARGN} ${includes} -I${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/${source}
            --write-if-changed -o ${path} -d ${path}.d
    DEPENDS ${PROJECT_SOURCE_DIR}/${source}
    DEPFILE ${path}.d)
  string(MAKE_C_IDENTIFIER ${output} target)
  add_custom_target(${target} DEPENDS ${path})
  add_dependencies(hecGenerated ${target})
endfunction()
