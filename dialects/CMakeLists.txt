file(GLOB definitions CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} */*.td)
foreach(definition IN LISTS definitions)
  cmake_path(REMOVE_EXTENSION definition OUTPUT_VARIABLE stem)
  cmake_path(GET definition STEM name)
  string(TOLOWER ${name} dialect)
  foreach(part "h;decls" "cpp;defs")
    list(GET part 0 suffix)
    list(GET part 1 kind)
    hec_tablegen(${definition} ${stem}Dialect.${suffix}.inc -gen-dialect-${kind} -dialect=${dialect})
    hec_tablegen(${definition} ${stem}Enums.${suffix}.inc -gen-enum-${kind})
    hec_tablegen(${definition} ${stem}Attrs.${suffix}.inc -gen-attrdef-${kind}
                 -attrdefs-dialect=${dialect})
    hec_tablegen(${definition} ${stem}Types.${suffix}.inc -gen-typedef-${kind}
                 -typedefs-dialect=${dialect})
    hec_tablegen(${definition} ${stem}Ops.${suffix}.inc -gen-op-${kind}
                 -op-include-regex=^${dialect}[.])
  endforeach()
endforeach()
hec_tablegen(dialects/Kernel/Interfaces/Step.td dialects/Kernel/KernelInterfaces.h.inc -gen-op-interface-decls)
hec_tablegen(dialects/Kernel/Interfaces/Step.td dialects/Kernel/KernelInterfaces.cpp.inc -gen-op-interface-defs)

hec_library(hecDialects DIRECTORIES Support Poly RNS Kernel Mod HLS
            LINK MLIRArithDialect MLIRFuncDialect MLIRIR MLIRMemRefDialect MLIRSCFDialect)
