# hec_embed(target function DIRECTORY folder PATTERNS glob...) builds text files into a target.
# It defines this, which maps each path below the folder to the file's null-terminated text:
#
#   namespace hec { const std::map<llvm::StringRef, llvm::StringRef> &function(); }

if(CMAKE_SCRIPT_MODE_FILE)
  set(entries "")
  foreach(name IN LISTS NAMES)
    file(READ ${DIRECTORY}/${name} text)
    string(APPEND entries "      {\"${name}\", R\"hec_embed(${text})hec_embed\"},\n")
  endforeach()
  file(WRITE ${OUTPUT} "#include \"llvm/ADT/StringRef.h\"
#include <map>
namespace hec {
const std::map<llvm::StringRef, llvm::StringRef> &${FUNCTION}() {
  static const std::map<llvm::StringRef, llvm::StringRef> files = {
${entries}  };
  return files;
}
}
")
  return()
endif()

function(hec_embed target function)
  cmake_parse_arguments(arg "" DIRECTORY PATTERNS ${ARGN})
  cmake_path(ABSOLUTE_PATH arg_DIRECTORY NORMALIZE)
  list(TRANSFORM arg_PATTERNS PREPEND ${arg_DIRECTORY}/)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${arg_DIRECTORY} ${arg_PATTERNS})
  list(TRANSFORM names PREPEND ${arg_DIRECTORY}/ OUTPUT_VARIABLE paths)
  set(output ${PROJECT_BINARY_DIR}/generated/${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${function} -DDIRECTORY=${arg_DIRECTORY}
            "-DNAMES=${names}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${paths} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
