// Exports: how declared types become IR arguments and results.
//
// A type is a value: a ring, `int`, an `ArrayOf`, a `Qualified` type, or a record or tuple of
// types. Each ring or `int` in it is a leaf, and becomes one IR value, which is an array if the
// leaf lies inside any.
#pragma once

#include "frontends/builder/Encrypted.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringSet.h"

namespace hec::builder {

/// `[item; size]`.
Value arrayOf(Builder &builder, const Value &item, const Value &size);
Value qualify(Builder &builder, Qualifier qualifier, const Value &type);

/// The checked `values` of `export fn f[l in values]`.
std::vector<int64_t> familyIndices(Builder &builder, const Value &values);

/// While it lives, the builder's operations go into a new public function. Unless `finish`
/// succeeds, the function is removed again.
class Export {
public:
  /// The members of a family must be built one after another.
  Export(Builder &builder, llvm::StringRef name,
         const std::optional<Member> &member = std::nullopt);
  Export(const Export &) = delete;
  Export &operator=(const Export &) = delete;
  ~Export();

  /// Appends an argument, and returns it as the body sees it: arrays are lists.
  Value addArgument(llvm::StringRef name, const Value &type);
  /// The same for a type that is no encrypted vector.
  Value addPlainArgument(llvm::StringRef name, const Value &type);

  /// Fails unless results can have this type. Without it, `finish` infers the type.
  void declareResult(const Value &type);

  /// `names` holds one name for each item of a tuple, or one in all, or none. They are used unless
  /// they clash. Run-time values of this export are invalid afterwards.
  void finish(const Value &result, llvm::ArrayRef<std::string> names = {});

  EncryptedExport encrypted;

private:
  struct Leaf;

  void finishPlain(const Value &result, llvm::ArrayRef<std::string> names);
  void declarePlainResult(const Value &type);
  void leave();
  void collectLeaves(const Value &type, Leaf leaf, std::vector<Leaf> &leaves) const;
  std::vector<Leaf> resultLeaves(llvm::ArrayRef<std::string> names) const;
  std::vector<Leaf> namedResultLeaves(llvm::ArrayRef<std::string> preferred) const;
  Value inferType(const Value &value) const;
  void checkAgainstFamily() const;
  // These walk a type, and move `next` past its leaves.
  Value unpack(const Value &type, Leaf *&next);
  void pack(const Value &type, const Value &value, const std::string &path, Leaf *&next);

  Builder &builder;
  mlir::func::FuncOp function;
  llvm::StringSet<> argumentNames;
  Signature signature;
  bool finished = false;
};

} // namespace hec::builder
