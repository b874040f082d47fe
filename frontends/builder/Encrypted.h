// Programs over encrypted vectors. What they mean is the standard library's to say: this recognises
// its records, and has the few builtins that the language could not express.
#pragma once

#include "frontends/builder/Operators.h"

namespace hec::builder {

/// Whether a value is an encrypted vector, or the type of one.
bool isEncrypted(const Value &value);
bool isEncryptedType(const Value &value);

/// Calls a function of a module of the standard library.
Value callLibrary(Builder &builder, llvm::StringRef module, llvm::StringRef function,
                  std::vector<Value> arguments);

/// An operator of which one operand is an encrypted vector.
Value applyEncrypted(Builder &builder, Binary op, const Value &lhs, const Value &rhs);

/// `encode_constant(values, N, repeat, scale, t)`: the integer polynomial whose slots run through
/// the values again and again, `repeat` slots for each. It is for BFV unless t is 0.
Value encodeConstant(Builder &builder, llvm::ArrayRef<Value> arguments);

/// What an export over encrypted vectors has beyond any other.
class EncryptedExport {
public:
  EncryptedExport(Builder &builder, Export &target) : builder(builder), target(target) {}

  /// Whether an argument of this type is an encrypted vector, or an array of them.
  static bool takes(const Value &type);

  bool isUsed() const { return !inputs.empty(); }
  Value addInput(llvm::StringRef name, const Value &type);
  /// `derived_key(steps, type)`: the key of a rotation, or with 0 that of relinearisation. It
  /// becomes an argument when it is first asked for.
  Value key(int64_t steps, const Value &type);
  /// The export's result in ring elements, and its type. `declared` may be nothing.
  std::pair<Value, Value> close(const Value &result, const Value &declared);
  /// Once the export is finished: adds those of the client, and describes all to the runtime.
  void addClient(llvm::StringRef name, mlir::ModuleOp module);

private:
  Builder &builder;
  Export &target;
  /// The name, type and count of each input.
  std::vector<Value> inputs;
  std::vector<std::pair<int64_t, Value>> keys;
  Value results;
};

} // namespace hec::builder
