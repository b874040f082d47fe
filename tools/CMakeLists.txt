add_executable(hec-opt hec-opt/main.cpp)
hec_configure(hec-opt)
target_link_libraries(hec-opt PRIVATE hecCompiler MLIROptLib)
