// The vectors of a design's test bench, in the order that runtime/hls/testbench.h gives.
#include "compiler/Driver/Boundary.h"
#include "compiler/Driver/Executable.h"
#include "compiler/Driver/HlsProject.h"

using namespace llvm;

namespace hec {

static Expected<std::string> vectorsOf(const Interface &interface, size_t index, Context &oracle) {
  const Function &function = interface.functions[index];
  const std::vector<Parameter> inputs = inputsOf(function, interface);
  std::vector<Buffer> buffers;
  std::vector<const void *> arguments;
  std::map<unsigned, std::vector<const void *>> groups;
  for (const Parameter &parameter : concat<const Parameter>(function.results, inputs)) {
    const Layout layout(parameter.type);
    Expected<Buffer> buffer = Buffer::allocate(layout);
    if (!buffer) return buffer.takeError();
    layout.encode(layout.randomWords(parameter.name, 0), buffer->bytes());
    (parameter.keyGroup ? groups[*parameter.keyGroup] : arguments)
        .push_back(buffer->bytes().data());
    buffers.push_back(std::move(*buffer));
  }
  std::vector<PreparedKey> keys;
  for (unsigned group : function.keyGroups) {
    if (Error error = oracle.prepare(group, groups[group]).moveInto(keys.emplace_back()))
      return error;
    arguments.push_back(keys.back().get());
  }
  if (Error error = oracle.call(index, arguments)) return error;
  std::string bytes;
  for (const Buffer &buffer : buffers) bytes.append(buffer.bytes().begin(), buffer.bytes().end());
  return bytes;
}

Error addTestVectors(FileSet &files, mlir::ModuleOp program, const Interface &interface) {
  auto code = Executable::load(program, {&Target::oracle(), {}});
  if (!code) return code.takeError();
  Expected<Context> oracle = Context::create(*code);
  if (!oracle) return oracle.takeError();
  // By number, since a Python function's name can be any text.
  for (size_t index : seq(interface.functions.size()))
    if (Error error = vectorsOf(interface, index, *oracle)
                          .moveInto(files["vectors/" + std::to_string(index) + ".bin"]))
      return error;
  return Error::success();
}

} // namespace hec
