#include "frontends/he/Loader.h"

#include "frontends/he/DataFile.h"
#include "frontends/he/Parser.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using llvm::StringRef;

namespace hec::he {
namespace {

constexpr StringRef kByteOrderMark = "\xEF\xBB\xBF";
/// What a file counts for besides its text.
constexpr int64_t kBytesInFile = 4096;

/// The same for all paths to one file.
std::string canonical(StringRef path) {
  llvm::SmallString<128> real;
  return (llvm::sys::fs::real_path(path, real) ? path : real.str()).str();
}

std::vector<StringRef> paramsOf(const Block &program) {
  std::vector<StringRef> names;
  for (const Statement &each : program)
    if (const auto *param = std::get_if<statement::Param>(&each.node)) names.push_back(param->name);
  return names;
}

} // namespace

/// `load(path)`.
struct Loader::DataReader : builder::Callable {
  explicit DataReader(Loader &loader) : loader(loader) {
    name = "load";
    parameters = {{"path", std::nullopt}};
  }

  Value invoke(builder::Builder &builder, std::vector<Value> arguments) const override {
    const auto *given = arguments[0].as<std::string>();
    if (!given) builder.fail("load takes a path as a string, not {0}", describe(arguments[0]));
    llvm::SmallString<128> path;
    auto caller = builder.location()->findInstanceOf<mlir::FileLineColLoc>();
    if (caller && llvm::sys::path::is_relative(*given))
      path = llvm::sys::path::parent_path(caller.getFilename());
    llvm::sys::path::append(path, *given);
    return parseData(builder, loader.keep(loader.read(path)->getBuffer(), path), path);
  }

  Loader &loader;
};

Loader::Loader(builder::Builder &builder, llvm::SourceMgr &sources)
    : builder(builder), sources(sources), evaluator(builder) {
  evaluator.addBuiltin("load", std::make_shared<DataReader>(*this));
  builder.library = [this](StringRef name) { return load((kStandardFolder + name + ".he").str()); };
}

std::unique_ptr<llvm::MemoryBuffer> Loader::read(StringRef path) const {
  if (StringRef name = path;
      name.consume_front(kStandardFolder) && standardLibrary().contains(name))
    return llvm::MemoryBuffer::getMemBuffer(standardLibrary().at(name));
  return readFromDisk(path);
}

// In pieces, since a pipe or a device has no size to check first.
std::unique_ptr<llvm::MemoryBuffer> Loader::readFromDisk(StringRef path) const {
  constexpr size_t kPieceBytes = 1 << 16;
  auto check = [&](auto result) {
    if (!result) builder.fail("cannot read '{0}': {1}", path, toString(result.takeError()));
    return *result;
  };
  llvm::sys::fs::file_t file = check(llvm::sys::fs::openNativeFileForRead(path));
  llvm::scope_exit close([&] { std::ignore = llvm::sys::fs::closeFile(file); });
  llvm::SmallVector<char, 0> text;
  std::vector<char> piece(kPieceBytes);
  while (size_t size = check(llvm::sys::fs::readNativeFile(file, piece))) {
    text.append(piece.data(), piece.data() + size);
    if (std::ssize(text) > builder::kMostFileBytes)
      builder.fail("'{0}' is over the limit of {1} MiB", path, builder::kMostFileBytes >> 20);
  }
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(std::move(text));
}

StringRef Loader::keep(StringRef text, StringRef path) {
  text.consume_front(kByteOrderMark);
  builder.retain(kBytesInFile + std::ssize(text));
  unsigned id = sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text, path), {});
  return sources.getMemoryBuffer(id)->getBuffer();
}

const Block &Loader::parse(StringRef text, StringRef path) {
  Parser parser(builder, keep(text, path), path);
  return trees.emplace_back(parser.parseFile());
}

llvm::StringMap<ExpressionPtr> Loader::parseOverrides(llvm::ArrayRef<std::string> overrides,
                                                      const Block &program, StringRef path) {
  std::vector<StringRef> params = paramsOf(program);
  llvm::StringMap<ExpressionPtr> values;
  for (StringRef text : overrides) {
    auto origin = mlir::StringAttr::get(builder.context(), "<-D " + text.split('=').first + ">");
    statement::Param param = Parser(builder, keep(text, origin), origin).parseOverride();
    builder.at(mlir::FileLineColLoc::get(origin, 1, 1));
    if (!llvm::is_contained(params, param.name))
      builder.fail("{0} has no param '{1}'; {2}", path, param.name,
                   params.empty() ? "it has none" : "its params are " + llvm::join(params, ", "));
    values[param.name] = std::move(param.value);
  }
  return values;
}

void Loader::runProgram(StringRef text, StringRef path, llvm::ArrayRef<std::string> overrides) {
  const Block &program = parse(text, path);
  run(program, path,
      {.import = {}, .overrides = parseOverrides(overrides, program, path), .isProgram = true});
  builder.at(mlir::FileLineColLoc::get(builder.context(), path, 1, 1));
  if (builder.signatures().empty())
    builder.fail("this file exports nothing; mark the functions to compile with 'export fn'");
}

Value Loader::load(StringRef path) {
  std::string key = canonical(path);
  if (auto found = modules.find(key); found != modules.end()) return found->second;
  auto cycle = llvm::find_if(active, [&](StringRef each) { return canonical(each) == key; });
  if (cycle != active.end())
    builder.fail("imports form a cycle: {0} -> {1}; move what they share into another file",
                 llvm::join(cycle, active.end(), " -> "), path);
  std::unique_ptr<llvm::MemoryBuffer> text = read(path);
  builder::Builder::Call call(builder);
  Value module = run(parse(text->getBuffer(), path), path, {});
  return modules[key] = module;
}

Value Loader::run(const Block &file, StringRef path, Evaluator::FileContext context) {
  active.push_back(path.str());
  llvm::scope_exit leave([&] { active.pop_back(); });
  auto import = [&](const statement::Import &node) { return load(resolve(node, path)); };
  context.import = import;
  auto module = std::make_shared<builder::Module>();
  module->path = path;
  for (auto &[name, value] : evaluator.runFile(file, context))
    module->members.emplace(name, std::move(value));
  return module;
}

std::string Loader::resolve(const statement::Import &import, StringRef importer) const {
  llvm::ArrayRef<StringRef> parts = import.path;
  bool saysStandard = parts.size() > 1 && parts.front() == "std";
  std::string name = llvm::join(parts.drop_front(saysStandard ? 1 : 0), "/") + ".he";
  llvm::SmallString<128> beside = llvm::sys::path::parent_path(importer);
  llvm::sys::path::append(beside, name);

  // A file never finds itself, so that a user's heaan.he can import the library's.
  bool looksBeside = !saysStandard && !importer.starts_with(kStandardFolder) &&
                     canonical(beside) != canonical(importer);
  if (looksBeside && llvm::sys::fs::exists(beside)) return beside.str().str();
  if (standardLibrary().contains(name)) return (kStandardFolder + name).str();
  builder.fail("cannot find {0} {1}in the standard library, which has {2}", name,
               looksBeside ? "beside this file or " : "",
               llvm::join(llvm::make_first_range(standardLibrary()), ", "));
}

} // namespace hec::he
