// `hec keygen`, `hec encrypt`, `hec decrypt`, and `hec run` on ciphertexts.
#include "compiler/Analysis/Application.h"
#include "compiler/Driver/Progress.h"
#include "compiler/Driver/Support.h"
#include "tools/hec/Command/Request.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hec {
namespace {

Expected<Application> start(mlir::ModuleOp program, const Request &request) {
  if (!applicationOf(program))
    return makeError("no export of '{0}' takes encrypted vectors, as in "
                     "'export fn f(x: CKKS(depth=1, slots=8))'",
                     request.file);
  const Progress progress("compiling");
  auto code = Executable::load(program, request.options, request.emulate);
  if (!code) return code.takeError();
  auto context = Context::create(*code, request.threads);
  if (!context) return context.takeError();
  return Application::create(std::move(*context));
}

Expected<Object> loadKey(const Request &request, StringRef name) {
  if (request.key.empty())
    return makeError("the key is missing; name it, as in --key=keys/{0}.key", name);
  return loadObject(request.key);
}

Error requireOutput(const Request &request) {
  if (request.output.empty()) return makeError("name the file to write, as in -o result.ct");
  for (const std::string &path :
       concat<const std::string>(request.data, make_second_range(request.inputs),
                                 ArrayRef(request.key), ArrayRef(request.file)))
    if (sys::fs::equivalent(path, request.output))
      return makeError("'{0}' is read by this command, so write to another file", request.output);
  return Error::success();
}

Error save(Expected<Object> object, const Request &request) {
  if (!object) return object.takeError();
  return RuntimeError::of(hec_object_save(object->get(), request.output.c_str()));
}

Expected<Numbers> readNumbers(const std::string &path, DecimalMark mark) {
  Expected<std::string> bytes = readFile(path);
  if (!bytes) return bytes.takeError();
  Expected<Numbers> numbers =
      StringRef(*bytes).starts_with(kNpyMagic) ? parseNpy(*bytes) : parseCsv(*bytes, mark);
  return numbers ? std::move(numbers) : createFileError(path, numbers.takeError());
}

} // namespace

Error generateKeys(mlir::ModuleOp program, const Request &request) {
  Object secret;
  if (!request.key.empty())
    if (Error error = loadObject(request.key).moveInto(secret)) return error;
  Expected<Application> application = start(program, request);
  if (!application) return application.takeError();
  Expected<Keys> keys = application->keygen(secret, request.insecure, request.fixedSeed);
  if (!keys) return keys.takeError();
  const std::string folder = request.output.empty() ? "keys" : request.output;
  if (Error error = keys->save(folder)) return error;
  outs() << formatv("{0}: {1}public.key, evaluation.key for {2}\n", folder,
                    secret ? "" : "secret.key, ", application->parameters().split(';').first);
  return Error::success();
}

Error encryptFile(mlir::ModuleOp program, const Request &request) {
  if (request.data.size() + request.inputs.size() != 1)
    return makeError("name one file of numbers, as in 'hec encrypt prog.he x.csv' or with --input");
  const bool isNamed = request.data.empty();
  const std::string &path = isNamed ? request.inputs.begin()->second : request.data.front();
  Expected<Object> key = loadKey(request, "public");
  if (!key) return key.takeError();
  if (Error error = requireOutput(request)) return error;
  Expected<Numbers> numbers = readNumbers(path, request.decimalMark);
  if (!numbers) return numbers.takeError();
  Expected<Application> application = start(program, request);
  if (!application) return application.takeError();
  Expected<size_t> input =
      application->findInput(isNamed ? std::optional(request.inputs.begin()->first) : std::nullopt);
  if (!input) return input.takeError();
  Expected<Object> ciphertext =
      application->encrypt(*key, *input, numbers->values, numbers->shape, request.fixedSeed);
  if (!ciphertext) return ciphertext.takeError();
  if (Error error = save(*ciphertext, request)) return error;
  outs() << formatv("{0}: {1} x {2} numbers\n", request.output, hec_object_rows(ciphertext->get()),
                    hec_object_columns(ciphertext->get()));
  return Error::success();
}

Error runOnCiphertexts(mlir::ModuleOp program, const Request &request) {
  if (request.check || !request.functions.empty())
    return makeError("--check and --function run on random words, and take no key or ciphertext");
  Expected<Object> keys = loadKey(request, "evaluation");
  if (!keys) return keys.takeError();
  if (Error error = requireOutput(request)) return error;
  Expected<Application> application = start(program, request);
  if (!application) return application.takeError();
  for (const std::string &name : make_first_range(request.inputs))
    if (Error error = application->findInput(name).takeError()) return error;

  std::vector<std::string> paths;
  ArrayRef<std::string> unnamed = request.data;
  for (const std::string &name : application->inputs())
    if (request.inputs.contains(name))
      paths.push_back(request.inputs.at(name));
    else if (!unnamed.empty())
      paths.push_back(unnamed.consume_front());
  append_range(paths, unnamed);
  std::vector<Object> inputs;
  for (const std::string &path : paths)
    if (Error error = loadObject(path).moveInto(inputs.emplace_back())) return error;
  return save(application->run(*keys, inputs), request);
}

Error decryptFile(mlir::ModuleOp program, const Request &request) {
  if (request.data.size() != 1)
    return makeError("name one ciphertext, as in 'hec decrypt prog.he result.ct'");
  Expected<Object> secret = loadKey(request, "secret");
  if (!secret) return secret.takeError();
  if (!request.output.empty())
    if (Error error = requireOutput(request)) return error;
  Expected<Object> ciphertext = loadObject(request.data.front());
  if (!ciphertext) return ciphertext.takeError();
  Expected<Application> application = start(program, request);
  if (!application) return application.takeError();
  Expected<Numbers> numbers = application->decrypt(*secret, *ciphertext, request.flood);
  if (!numbers) return numbers.takeError();
  const auto print = StringRef(request.output).ends_with_insensitive(".npy") ? printNpy : printCsv;
  const std::string bytes = print(*numbers, application->isExact());
  if (!request.output.empty())
    return RuntimeError::of(hec_save_private(bytes.data(), bytes.size(), request.output.c_str()));
  outs() << bytes;
  return Error::success();
}

} // namespace hec
