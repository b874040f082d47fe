# Finds LLVM and MLIR 22, and makes their archives link without the shared LLVM.

find_program(HEC_LLVM_CONFIG llvm-config-22)
if(HEC_LLVM_CONFIG)
  execute_process(COMMAND ${HEC_LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm_prefix
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND CMAKE_PREFIX_PATH ${llvm_prefix})
endif()
find_package(MLIR 22.1 CONFIG QUIET)
if(NOT MLIR_FOUND)
  message(FATAL_ERROR "hec needs MLIR 22 to build. On Debian 12: apt-get install clang-22 lld-22 "
                      "libmlir-22-dev mlir-22-tools llvm-22-dev libgmp-dev libsodium-dev "
                      "python3-dev")
endif()

foreach(library IN LISTS MLIR_EXPORTED_TARGETS)
  get_target_property(dependencies ${library} INTERFACE_LINK_LIBRARIES)
  if(dependencies)
    list(TRANSFORM dependencies REPLACE "^LLVM$" LLVMSupport)
    set_target_properties(${library} PROPERTIES INTERFACE_LINK_LIBRARIES "${dependencies}")
  endif()
endforeach()
set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES "rt;dl;m;LLVMDemangle")
set_property(TARGET MLIRRemarkStreamer APPEND PROPERTY INTERFACE_LINK_LIBRARIES LLVMRemarks)
