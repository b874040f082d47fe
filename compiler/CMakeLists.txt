hec_tablegen(compiler/Passes.td compiler/Passes.h.inc -gen-pass-decls -name Hec)
hec_tablegen(compiler/Targets/HLS/Passes.td compiler/Targets/HLS/Passes.h.inc -gen-pass-decls -name Hls)

hec_library(hecCompiler
  DIRECTORIES . Analysis Conversion Conversion/* Emit Math Targets Targets/* Transforms
  LINK hecDialects MLIRControlFlowDialect MLIRMathDialect MLIRPass MLIRTransforms MLIRVectorDialect)

add_subdirectory(Driver)
