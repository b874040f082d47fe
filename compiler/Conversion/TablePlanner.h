// Lays out a module's tables and writes the function that builds them.
#pragma once

#include "dialects/Kernel/Kernel.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace hec {

class TablePlanner {
public:
  explicit TablePlanner(mlir::SymbolTable &symbols);

  /// In bytes, from the start of the tables.
  int64_t offsetOf(kernel::TableOp table) const { return offsets.at(table); }

  /// A buffer that holds these words.
  mlir::Value constantWords(mlir::ImplicitLocOpBuilder &builder, llvm::StringRef name,
                            llvm::ArrayRef<int64_t> words);

private:
  void build(mlir::ImplicitLocOpBuilder &builder, kernel::TableOp table, int64_t offset);

  mlir::SymbolTable &symbols;
  llvm::DenseMap<mlir::Operation *, int64_t> offsets;
  llvm::DenseMap<mlir::Attribute, mlir::StringAttr> globals;
};

/// The symbol that declares a function of the runtime: its name, and where a user's export has
/// that, a suffix from a dot on, which the printer drops.
std::string runtimeSymbol(const mlir::SymbolTable &symbols, llvm::StringRef function);

/// Calls a function of the runtime, declaring it first if need be.
void callRuntime(mlir::ImplicitLocOpBuilder &builder, mlir::SymbolTable &symbols,
                 llvm::StringRef function, mlir::ValueRange arguments);

/// Tables and arrays start on cache lines.
inline int64_t alignToLine(int64_t bytes) { return static_cast<int64_t>(llvm::alignTo(bytes, 64)); }

} // namespace hec
