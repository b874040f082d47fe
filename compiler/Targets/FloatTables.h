// Gives a kernel tables of doubles, as more arguments.
#pragma once

#include "dialects/Kernel/Kernel.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace hec::map_floats {

class FloatTables {
public:
  FloatTables(mlir::func::FuncOp kernel, llvm::ArrayRef<kernel::LaunchOp> launches)
      : kernel(kernel), launches(launches) {}

  /// `meaning` is "words", or "factors" for the factors that companions stand for.
  mlir::Value converted(mlir::Value table, llvm::StringRef meaning);
  mlir::Value moduli(mlir::Value table);

  /// Whether the compiler knows the words of the table in every launch.
  bool isLiteral(mlir::Value table) const;
  /// A literal matrix with each row divided by 2^52 modulo its modulus.
  mlir::Value outOfMontgomeryForm(mlir::Value matrix, mlir::Value moduli);

  /// So that no table is built in both forms.
  void eraseReplaced();

private:
  mlir::Value derive(mlir::Value table, llvm::StringRef form,
                     llvm::function_ref<void(kernel::TableOp copy, kernel::LaunchOp)> edit);

  mlir::func::FuncOp kernel;
  llvm::ArrayRef<kernel::LaunchOp> launches;
  /// By table and form.
  llvm::DenseMap<mlir::Value, llvm::StringMap<mlir::Value>> derived;
};

} // namespace hec::map_floats
