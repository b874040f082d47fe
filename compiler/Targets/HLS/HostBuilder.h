// Builds the host's side of one function: it gathers the operands' rows, runs the coprocessor, and
// scatters the results. runtime/hls/driver.h has the calls.
#pragma once

#include "compiler/Conversion/TablePlanner.h"
#include "compiler/Targets/HLS/Coprocessor.h"

namespace hec::hls {

/// The modulus of each row of a value, or 0 for a limb.
llvm::SmallVector<uint64_t> moduliOf(mlir::Type type, unsigned width);

/// Where each result of each preparer starts, in rows, and then where the last ends.
using KeyLayouts = std::map<int64_t, llvm::SmallVector<int64_t>>;

/// The rows of an input port from `first` on.
struct Place {
  int64_t port, first;
};

class HostBuilder {
public:
  /// `source` is out of the module, and the new function takes its place.
  HostBuilder(mlir::func::FuncOp source, const Coprocessor &chip, const KeyLayouts &keys,
              mlir::SymbolTable &symbols);

  /// Call it for each argument, in order.
  Place argument(mlir::BlockArgument argument);
  Place constant(TablePlanner &tables, mlir::Type type, llvm::ArrayRef<int64_t> words);

  /// Returns the bytes of workspace.
  int64_t finish(int64_t program);

private:
  mlir::Value parameter(llvm::StringRef role, int64_t bytes, mlir::Attribute name);
  mlir::Value parameter(llvm::StringRef role, mlir::Type type, mlir::Attribute name);
  mlir::Value buffer(bool inTables, int64_t offset);
  void call(llvm::StringRef name, mlir::ValueRange buffers, llvm::ArrayRef<int64_t> numbers);
  /// Moves a value between its boundary layout and the next rows of the workspace.
  void transfer(llvm::StringRef name, mlir::Value boundary, mlir::Type type);

  mlir::func::FuncOp source, host;
  const Coprocessor &chip;
  const KeyLayouts &keys;
  mlir::SymbolTable &symbols;

  mlir::ImplicitLocOpBuilder builder;
  llvm::SmallVector<mlir::Value> results;
  /// The group behind each input port after the first, which has the operands.
  llvm::SmallVector<int64_t> groups;
  int64_t stagedRows = 0;
};

} // namespace hec::hls
