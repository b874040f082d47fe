add_executable(hec-opt hec-opt/main.cpp)
hec_configure(hec-opt)
target_link_libraries(hec-opt PRIVATE hecCompiler MLIROptLib)

# All but main() is a library, so that other programs can ship the command.
hec_library(hecCommand DIRECTORIES hec/Command LINK hecDriver hecFrontends)
target_compile_definitions(hecCommand PRIVATE HEC_VERSION="${PROJECT_VERSION}")
add_executable(hec hec/main.cpp)
hec_configure(hec)
target_link_libraries(hec PRIVATE hecCommand)
if(SKBUILD)
  install(TARGETS hec DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
