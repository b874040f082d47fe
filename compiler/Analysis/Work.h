// What one call of a function computes and moves, read from the `kernel` stage.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/SetVector.h"

#include <set>

namespace hec {

/// Operations on single words, however many lanes share an instruction.
struct Operations {
  /// Full products of two words, and the additions that take them into sums of several words.
  int64_t multiply = 0, addWithCarry = 0;
  /// Products or wide sums that are brought back to a residue.
  int64_t modularMultiply = 0;
  int64_t addSubtract = 0;
  /// Of lazy residues.
  int64_t reduce = 0;

  Operations &operator+=(const Operations &other);
  int64_t total() const { return multiply + addWithCarry + modularMultiply + addSubtract + reduce; }
};

struct OperationKind {
  llvm::StringLiteral name;
  int64_t Operations::*member;
};

inline constexpr std::array kOperationKinds = {
    OperationKind{"mul", &Operations::multiply},
    OperationKind{"modular_mul", &Operations::modularMultiply},
    OperationKind{"add_with_carry", &Operations::addWithCarry},
    OperationKind{"add_sub", &Operations::addSubtract},
    OperationKind{"reduce", &Operations::reduce}};

/// Distinct texts, in the order in which they came.
using Texts = llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>;

/// The steps of a kernel that have one role, such as "ntt".
struct RoleWork {
  std::string role;
  Operations operations = {};
  /// The vector instructions that they would take if a product, an addition with carry and a
  /// reduction each took two, and any other operation one.
  int64_t nativeInstructions = 0;
  Texts plans = {}, layouts = {}, reductions = {};
};

/// All the launches of one kernel.
struct KernelWork {
  std::string name;
  /// The axis whose tasks are independent.
  std::string axis;
  int64_t degree = 0, launches = 0;
  std::set<uint64_t> primes = {};
  /// A launch counts each of its operands, results and tables once.
  int64_t bytesRead = 0, bytesWritten = 0, tableBytes = 0;
  std::vector<RoleWork> roles = {};
};

/// In the order of their first launches.
std::vector<KernelWork> workOf(mlir::func::FuncOp function);

} // namespace hec
