// What a program shows its callers, read from its `poly` IR. It is the same for every target.
#pragma once

#include "dialects/Poly/Poly.h"

#include "mlir/IR/BuiltinOps.h"

namespace hec {

struct Parameter {
  std::string name;
  /// A ring element, an i64, or an array of either.
  mlir::Type type;
  bool ntt = false;
  bool secret = false;
  /// For a key: its place in `Interface::keyGroups`.
  std::optional<unsigned> keyGroup;
};

/// Keys that are prepared together, because some value depends on several of them and on nothing
/// else. Key arguments of different functions are one key when name, type and form agree.
struct KeyGroup {
  /// Unique in the program.
  std::string name;
  std::vector<Parameter> keys;
};

/// The place of the export `family[value]` among those of `export fn family[index in ...]`.
struct Member {
  std::string family, index;
  int64_t value;
};

/// A call passes the results, then the arguments that are not keys, then one prepared key for each
/// of `keyGroups`.
struct Function {
  std::string name;
  std::vector<Parameter> arguments, results;
  std::vector<unsigned> keyGroups;
  /// The members of a family are neighbours, and take the same keys.
  std::optional<Member> member;
};

struct Interface {
  /// The exports, in the module's order.
  std::vector<Function> functions;
  std::vector<KeyGroup> keyGroups;

  static Interface of(mlir::ModuleOp module);
};

} // namespace hec
