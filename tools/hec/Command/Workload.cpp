#include "tools/hec/Command/Workload.h"

#include "compiler/Driver/Support.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hec {
namespace {

void fillLargest(const Layout &layout, MutableArrayRef<uint64_t> words) {
  if (!layout.ring()) std::ranges::fill(words, INT64_MAX);
  layout.forEachNumber([&](Layout::Number number) { copy(number.largest, &words[number.offset]); });
}

Error checkInput(const Parameter &argument, StringRef file, StringRef bytes) {
  Layout layout(argument.type);
  if (bytes.size() != layout.bytes())
    return makeError("'{0}' has {1} bytes, but the argument '{2}' is {3}, which has {4}", file,
                     bytes.size(), argument.name, layout.cType(), layout.bytes());
  if (std::optional<size_t> offset = layout.findUnreduced({bytes.data(), bytes.size()}))
    return makeError("'{0}' is not reduced: in the argument '{1}', {2} is not below its modulus",
                     file, argument.name, layout.describe(*offset));
  return Error::success();
}

} // namespace

Expected<Workload> Workload::create(mlir::ModuleOp program, const Request &request) {
  Workload workload(request);
  workload.interface = Interface::of(program);
  if (Error error = workload.select()) return error;
  if (Error error = workload.readInputs()) return error;
  return workload;
}

Error Workload::select() {
  auto names = map_to_vector(interface.functions, [](const Function &each) { return each.name; });
  if (names.empty()) return makeError("'{0}' exports no function", request.file);
  auto isNamed = [](const Function &function, StringRef name) {
    return function.name == name || (function.member && function.member->family == name);
  };
  for (StringRef name : request.functions)
    if (none_of(interface.functions, [&](const Function &each) { return isNamed(each, name); }))
      return makeError("there is no export '{0}'; the exports are {1}", name, join(names, ", "));
  for (auto [index, function] : enumerate(interface.functions))
    if (request.functions.empty() ||
        any_of(request.functions, [&](StringRef name) { return isNamed(function, name); }))
      selected.push_back(index);
  return Error::success();
}

Error Workload::readInputs() {
  std::vector<Parameter> arguments;
  for (size_t index : selected)
    append_range(arguments, inputsOf(interface.functions[index], interface));
  SetVector<StringRef> names;
  for (const Parameter &argument : arguments) names.insert(argument.name);

  for (const auto &[name, file] : request.inputs) {
    if (!names.contains(name))
      return makeError("--input names no argument '{0}'; the arguments are {1}", name,
                       join(names, ", "));
    if (Error error = mapFile(file).moveInto(contents[name])) return error;
    for (const Parameter &argument : arguments)
      if (argument.name == name)
        if (Error error = checkInput(argument, file, contents[name]->getBuffer())) return error;
  }
  return Error::success();
}

Expected<Buffer> Workload::valueOf(const Parameter &argument) const {
  Layout layout(argument.type);
  Expected<Buffer> buffer = Buffer::allocate(layout);
  if (!buffer) return buffer;
  if (auto given = contents.find(argument.name); given != contents.end()) {
    copy(given->second->getBuffer(), buffer->bytes().begin());
    return buffer;
  }
  std::vector<uint64_t> words(layout.words());
  if (request.fill == Fill::Random) words = layout.randomWords(argument.name, request.seed);
  if (request.fill == Fill::Max) fillLargest(layout, words);
  // Zeros are written too: untouched pages are all one page, which would flatter a benchmark.
  layout.encode(words, buffer->bytes());
  return buffer;
}

bool Workload::readsSecretFile(const Function &function) const {
  return any_of(function.arguments, [&](const Parameter &argument) {
    return argument.secret && contents.contains(argument.name);
  });
}

Expected<Call> Call::create(const Workload &workload, size_t function, Context &context) {
  Call call(context, workload.interface.functions[function], function);
  for (const Parameter &result : call.function.results)
    if (Error error =
            call.pass(Buffer::allocate(Layout(result.type)), call.results, call.arguments))
      return error;
  for (const Parameter &argument : call.function.arguments)
    if (!argument.keyGroup)
      if (Error error = call.pass(workload.valueOf(argument), call.operands, call.arguments))
        return error;
  for (unsigned group : call.function.keyGroups)
    if (Error error = call.prepare(workload, group)) return error;
  return call;
}

Error Call::prepare(const Workload &workload, unsigned group) {
  const KeyGroup &members = workload.interface.keyGroups[group];
  std::vector<Buffer> values;
  std::vector<const void *> pointers;
  for (const Parameter &key : members.keys)
    if (Error error = pass(workload.valueOf(key), values, pointers)) return error;
  Stopwatch watch;
  Expected<PreparedKey> key = context.prepare(group, pointers);
  prepareSeconds += watch.seconds();
  if (!key)
    return makeError("preparing '{0}' failed: {1}", members.name, toString(key.takeError()));
  arguments.push_back(key->get());
  keys.push_back(std::move(*key));
  return Error::success();
}

Error Call::pass(Expected<Buffer> buffer, std::vector<Buffer> &kept,
                 std::vector<const void *> &pointers) {
  if (!buffer) return buffer.takeError();
  ArrayRef<char> bytes = kept.emplace_back(std::move(*buffer)).bytes();
  const Device *device = context.device();
  if (!device) {
    pointers.push_back(bytes.data());
    return Error::success();
  }
  DeviceMemory &copy = copies.emplace_back();
  if (Error error = device->allocate(bytes.size(), /*secret=*/true).moveInto(copy)) return error;
  pointers.push_back(copy.get());
  return device->transfer(copy.get(), bytes.data(), bytes.size());
}

Error Call::failure(Error cause) const {
  return makeError("'{0}' failed: {1}", function.name, toString(std::move(cause)));
}

Error Call::workInPlace() {
  auto passed =
      filter_to_vector(function.arguments, [](const Parameter &each) { return !each.keyGroup; });
  for (auto [place, result] : enumerate(function.results)) {
    auto *operand =
        find_if(passed, [type = result.type](const Parameter &each) { return each.type == type; });
    if (operand == passed.end())
      return makeError("'{0}' cannot run in place: no argument is left that has the type of '{1}'",
                       function.name, result.name);
    arguments[place] = arguments[function.results.size() + (operand - passed.begin())];
    operand->type = nullptr;
  }
  return Error::success();
}

Error Call::run(size_t times) {
  for (size_t i = 0; i < times; ++i)
    if (Error error = context.call(index, arguments)) return failure(std::move(error));
  if (const Device *device = context.device())
    if (Error error = device->synchronize()) return failure(std::move(error));
  return Error::success();
}

Error Call::fetch() {
  if (const Device *device = context.device())
    for (auto [result, copy] : zip(results, copies))
      if (Error error = device->transfer(result.bytes().data(), copy.get(), result.bytes().size()))
        return error;
  return Error::success();
}

} // namespace hec
