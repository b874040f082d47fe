# hec_cuda_sources(target file.cu...) adds CUDA files to a target of the current folder, and links
# it with the CUDA runtime. It runs nvcc itself: CMake's own CUDA support would have to be enabled
# by every project above this one, and does not know the layout of NVIDIA's wheels.

option(HEC_EMULATE_CUDA "Run the kernels on the CPU, slowly, with neither nvcc nor a GPU" OFF)
set(HEC_CUDA_ARCHITECTURES "80;90" CACHE STRING
    "The GPUs to compile for, or native; later GPUs run the last one's PTX")
set(HEC_NVCC_FLAGS "" CACHE STRING "A list of further flags for nvcc")
get_filename_component(hec_runtime "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)

function(hec_emulated_sources target)
  file(GLOB emulator RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${hec_runtime}/cuda/emulator/*.c")
  target_sources(${target} PRIVATE ${ARGN} ${emulator})
  target_compile_definitions(${target} PUBLIC HEC_EMULATE_CUDA)
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE C
                              COMPILE_OPTIONS "-xc++;-std=c++20;-O1;-fno-exceptions;-w")
endfunction()

function(hec_nvcc_sources target)
  find_program(HEC_NVCC NAMES ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} nvcc PATHS /usr/local/cuda/bin)
  if(NOT HEC_NVCC)
    message(FATAL_ERROR "nvcc was not found: put it on the path, name it in CUDACXX, "
                        "or pass -DHEC_EMULATE_CUDA=ON")
  endif()
  # nvcc finds its own parts only when it is run by its real path.
  file(REAL_PATH "${HEC_NVCC}" nvcc)
  cmake_path(GET nvcc PARENT_PATH tools)
  set(toolkits "${tools}/.." "${tools}/../targets/${CMAKE_SYSTEM_PROCESSOR}-linux")
  find_path(HEC_CUDA_INCLUDE cuda_runtime_api.h HINTS ${toolkits} PATHS /usr/local/cuda
            PATH_SUFFIXES include REQUIRED)
  find_library(HEC_CUDART cudart_static HINTS ${toolkits} PATHS /usr/local/cuda
               PATH_SUFFIXES lib64 lib REQUIRED)
  target_include_directories(${target} SYSTEM PUBLIC "${HEC_CUDA_INCLUDE}")
  target_link_libraries(${target} PUBLIC "${HEC_CUDART}" stdc++ rt ${CMAKE_DL_LIBS})

  # -O1 is for the host code, which only launches.
  # Not -I, under which a program named like a system header would hide that header.
  set(flags -std=c++20 -O1 -Xcompiler=-iquote.,-fPIC,-fno-strict-aliasing)
  if(HEC_CUDA_ARCHITECTURES STREQUAL "native")
    list(APPEND flags -arch=native)
  else()
    foreach(architecture IN LISTS HEC_CUDA_ARCHITECTURES)
      list(APPEND flags -gencode=arch=compute_${architecture},code=sm_${architecture})
    endforeach()
    list(GET HEC_CUDA_ARCHITECTURES -1 last)
    list(APPEND flags -gencode=arch=compute_${last},code=compute_${last})
  endif()
  file(GLOB headers "${hec_runtime}/core/*.h" "${hec_runtime}/cuda/*.h")
  foreach(source IN LISTS ARGN)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${source}.o")
    cmake_path(GET object PARENT_PATH folder)
    file(MAKE_DIRECTORY "${folder}")
    add_custom_command(
      OUTPUT "${object}"
      COMMAND "${nvcc}" ${flags} ${HEC_NVCC_FLAGS} -c "${source}" -o "${object}"
      WORKING_DIRECTORY "${hec_runtime}"
      DEPENDS "${source}" ${headers}
      COMMENT "Building CUDA object ${source}.o"
      VERBATIM)
    target_sources(${target} PRIVATE "${object}")
  endforeach()
endfunction()

function(hec_cuda_sources target)
  if(HEC_EMULATE_CUDA)
    hec_emulated_sources(${target} ${ARGN})
  else()
    hec_nvcc_sources(${target} ${ARGN})
  endif()
endfunction()
