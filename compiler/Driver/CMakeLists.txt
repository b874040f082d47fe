hec_library(hecDriver DIRECTORIES . LINK hecCompiler MLIRAsmParser LLVMTargetParser)

# The driver itself asks the runtime about the CPU, its messages and its allocator.
set(runtime ${PROJECT_SOURCE_DIR}/runtime)
add_library(hecHostRuntime STATIC ${runtime}/core/cpu.c ${runtime}/core/memory.c
            ${runtime}/core/status.c)
target_include_directories(hecHostRuntime PUBLIC ${runtime})
target_link_libraries(hecDriver PUBLIC hecHostRuntime)
hec_embed(hecDriver runtimeFiles DIRECTORY ${runtime} PATTERNS *.c *.h *.cmake)

# The cache tells one build of hec from another by this note.
target_link_options(hecDriver INTERFACE -Wl,--build-id=sha1)
