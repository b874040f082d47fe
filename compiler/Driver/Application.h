// A loaded program over encrypted vectors, for the command and for Python. keys/application.h does
// the work and has the rules.
#pragma once

#include "compiler/Driver/Executable.h"

#include "keys/application.h"

namespace hec {

/// A key or a ciphertext.
using Object = std::shared_ptr<hec_object>;

/// A refusal of the runtime, with its `hec_error_detail`.
class RuntimeError : public llvm::ErrorInfo<RuntimeError> {
public:
  static char ID; // NOLINT(readability-identifier-naming): ErrorInfo looks this name up.

  static llvm::Error of(hec_status status);
  explicit RuntimeError(hec_status status) : status(status), detail(hec_error_detail()) {}

  void log(llvm::raw_ostream &os) const override { os << detail; }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  hec_status status;
  std::string detail;
};

llvm::Expected<Object> loadObject(const std::string &path);
llvm::Expected<Object> readObject(llvm::StringRef bytes);

/// Plain numbers, in the order of C's arrays.
struct Numbers {
  std::vector<double> values;
  std::vector<size_t> shape;
};

struct Keys {
  Object secret, publicKey, evaluation;

  /// Writes secret.key, public.key and evaluation.key, or without a secret the last two. It writes
  /// none where the first would replace a file.
  llvm::Error save(llvm::StringRef folder) const;
};

/// It serves one thread at a time.
class Application {
public:
  static llvm::Expected<Application> create(Context context);

  llvm::StringRef parameters() const { return hec_app_parameters(handle.get()); }
  bool isExact() const { return hec_app_is_exact(handle.get()); }
  std::vector<std::string> inputs() const;
  /// The place of an input. With no name, any will do if all have the same columns.
  llvm::Expected<size_t> findInput(const std::optional<std::string> &name) const;

  /// The keys have no secret if `secret` is given.
  llvm::Expected<Keys> keygen(const Object &secret, bool insecure, std::optional<uint64_t> seed);
  /// `numbers` are rows along their first axis, or else one row.
  llvm::Expected<Object> encrypt(const Object &key, size_t input, llvm::ArrayRef<double> numbers,
                                 llvm::ArrayRef<size_t> shape, std::optional<uint64_t> seed);
  llvm::Expected<Object> run(const Object &keys, llvm::ArrayRef<Object> ciphertexts);
  /// With `precision`, floods the noise.
  llvm::Expected<Numbers> decrypt(const Object &secret, const Object &ciphertext,
                                  std::optional<int> precision);

  bool showsProgress = true;
  /// Is asked between steps, and may stop the work.
  std::function<bool()> goesOn = [] { return true; };

private:
  explicit Application(Context context) : context(std::move(context)) {}

  /// Reports progress from the step `quietSteps` on.
  llvm::Error perform(const char *activity, size_t quietSteps,
                      llvm::function_ref<hec_status()> work);

  Context context;
  std::shared_ptr<hec_app> handle;
};

} // namespace hec
