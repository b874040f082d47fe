hec_library(hecDriver DIRECTORIES . LINK hecCompiler MLIRAsmParser LLVMTargetParser)

# The runtime as hec itself uses it: for the CPU's features, keys, files and the encoder.
find_library(HEC_SODIUM sodium)
if(NOT HEC_SODIUM)
  message(FATAL_ERROR "hec needs libsodium. On Debian 12: apt-get install libsodium-dev")
endif()
set(runtime ${PROJECT_SOURCE_DIR}/runtime)
file(GLOB sources CONFIGURE_DEPENDS ${runtime}/core/*.c ${runtime}/keys/*.c)
add_library(hecHostRuntime STATIC ${sources})
target_compile_options(hecHostRuntime PRIVATE -O2 -fvisibility=hidden)
target_include_directories(hecHostRuntime PUBLIC ${runtime})
target_link_libraries(hecHostRuntime PUBLIC ${HEC_SODIUM} m)
target_link_libraries(hecDriver PUBLIC hecHostRuntime)
hec_embed(hecDriver runtimeFiles DIRECTORY ${runtime} PATTERNS *.c *.h *.cmake)

# The cache tells one build of hec from another by this note.
target_link_options(hecDriver INTERFACE -Wl,--build-id=sha1)
