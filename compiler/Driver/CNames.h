// The C names of a program's interface. Whatever the user called things, they are valid in C and
// C++ and distinct.
#pragma once

#include "compiler/Analysis/Interface.h"
#include "compiler/Driver/Target.h"

namespace hec {

struct CParameter {
  enum class Role : uint8_t { Result, Operand, PreparedKey };

  Role role;
  std::string name;
  /// Null for a prepared key.
  const Parameter *value = nullptr;
  /// The macro that gives the length of `value`.
  std::string wordsMacro = {};
  /// A prepared key's place in `CNames::preparers`.
  unsigned keyGroup = 0;
  /// Whether `value` is in a GPU's memory, where even an integer is passed by its address.
  bool onDevice = false;
};

/// An export, a family of them, or the preparer of a group of keys.
struct CFunction {
  std::string name;
  /// Empty for a preparer.
  std::string batchName;
  /// In the order of the runtime's `arguments`.
  std::vector<CParameter> parameters;
  /// Its place in the interface. For a family, `parameters` describe the first member.
  size_t number = 0;
  /// For a family: the parameter that picks a member, and the members.
  std::string index;
  llvm::ArrayRef<Function> members;

  /// What a parameter that is no prepared key is in one member.
  const Parameter &valueIn(const Function &member, const CParameter &parameter) const;
};

struct CNames {
  /// `interface` must outlive the names.
  CNames(llvm::StringRef program, const Interface &interface, const Target &target);

  /// Begins each name, and each generated file's name.
  std::string prefix;
  std::string create, destroy, includeGuard;
  /// The `hec_variant` of each of the target's paths.
  std::vector<std::string> variants;
  std::vector<CFunction> functions, preparers;
};

/// The stem of a file's name as a C identifier that no library claims.
std::string programName(llvm::StringRef path);

} // namespace hec
