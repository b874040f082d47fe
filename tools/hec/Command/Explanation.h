// What `hec explain` finds, and its three forms.
#pragma once

#include "compiler/Analysis/Work.h"
#include "compiler/Driver/Source.h"

#include <map>

namespace hec {

struct Instructions {
  /// With what the target has, and if it had every operation; see `RoleWork`.
  int64_t emulated = 0, native = 0;
};

/// One call of an export.
struct FunctionWork {
  std::string name;
  std::vector<KernelWork> kernels;
  std::map<std::string, Instructions> instructions;
  /// Whether a part runs on GMP, which is not counted.
  bool fallsBack = false;

  /// The sums over its kernels.
  std::map<std::string, Operations> operationsByRole() const;
  int64_t bytesMoved() const;
};

struct Explanation {
  /// What a sweep sets here, as `name=value`.
  std::vector<std::string> point;
  std::string variant, schedule;
  Scratch scratch;
  std::vector<FunctionWork> functions;
};

void printText(const Explanation &explanation, llvm::raw_ostream &os);
void printSweep(llvm::ArrayRef<Explanation> sweep, llvm::raw_ostream &os);
void printJson(llvm::ArrayRef<Explanation> points, llvm::raw_ostream &os);
/// In SVG: for each export, a bar of operations at each point, divided by role.
void printPlot(llvm::ArrayRef<Explanation> sweep, llvm::raw_ostream &os);

/// To three digits, such as "1.25M".
std::string abbreviate(int64_t number);

/// The counts of one export along a sweep.
struct Series {
  std::string function;
  std::set<std::string> roles = {};
  std::vector<std::pair<const Explanation *, const FunctionWork *>> points = {};
};

std::vector<Series> seriesOf(llvm::ArrayRef<Explanation> sweep);

} // namespace hec
