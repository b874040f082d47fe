// Builds the loops of one kernel as one lane sees them. A mapping pass then gives the lanes to a
// vector or to threads.
#pragma once

#include "compiler/Analysis/Chunks.h"
#include "compiler/Conversion/KernelToLoops/Tiles.h"
#include "compiler/Transforms/WordConstant.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace hec::kernel_to_loops {

using mlir::Value;

constexpr int64_t kLineBytes = 64;

/// A coefficient's index, in pieces: bit i of a field's value is the index bit `bits[i]`.
struct Position {
  struct Field {
    Value value;
    Bits bits;
  };
  llvm::SmallVector<Field, 4> fields;
  uint64_t fixed = 0;
  /// In a loop whose items are also rows: the row.
  Value row = nullptr;

  Position plus(uint64_t bits) const { return {fields, fixed | bits, row}; }
};

/// Where an array lies.
struct Place {
  Value buffer;
  Strides strides;
  /// Zero for a local array of a kernel whose task is one row.
  int64_t pitch = 0;
  bool packed = false, streamed = false, local = false;
  /// Where chunks do not follow each other as rows do: the words from one to the next.
  int64_t chunkPitch = 0;
  /// The first word of the chunk that is being worked on.
  Value start = nullptr;
};

/// The steps of a phase that works block by block, and those across blocks that run before the next
/// such phase: `later` in this task, and `earlier` in the next.
struct PhaseSteps {
  llvm::ArrayRef<kernel::Step> own, later, earlier;
};

class LoopBuilder : public mlir::ImplicitLocOpBuilder {
public:
  LoopBuilder(mlir::func::FuncOp kernel, const Machine &machine, const Launches &launches);

  /// Emits `step` for the tile at `tile`, whose coefficients differ in the index bits `inside`.
  void emit(kernel::Step step, const Position &tile, const Bits &inside);

  /// Has the next contraction fetch the next tile of a result, which is slow to write otherwise.
  void fetchToWrite(kernel::Step step);

  /// Whether this task's row is outside those that `choice` takes from its first operand.
  Value isOutside(kernel::ChooseOp choice);

  /// Runs `body` for each value of each run of `bits`, and of `rows` if given, in any order.
  void forEach(llvm::StringRef over, const Position &outer, const Bits &bits,
               llvm::function_ref<void(const Position &)> body, Value rows = nullptr);

  /// Settles whether the kernel of `step` fetches ahead. `places` must be complete.
  void chooseToFetch(kernel::Step step);
  /// Shares out the fetches for `steps` among the passes that work on the block `tile`.
  void planFetches(const PhaseSteps &steps, const Position &tile);

  /// Places the local arrays of a kernel whose task is a block or a column, and emits its steps.
  /// Returns the bytes of its local memory.
  int64_t emitChunkKernel(llvm::ArrayRef<kernel::Step> steps, Axis axis);

  /// For a kernel whose task is one row of one chunk: makes `task` the row within its chunk.
  void enterRowOfTask(llvm::ArrayRef<kernel::Step> steps);

  const Machine machine;
  Value task;
  llvm::DenseMap<Value, Place> places;
  /// From the counts and tables of the steps to those of the loops.
  mlir::IRMapping captures;
  /// Where the warps of a contraction leave their carries, two words each.
  Place carries;

private:
  using Values = llvm::SmallVector<Value>;
  using LoopBody = llvm::function_ref<Values(Value index, mlir::ValueRange carried)>;

  /// The operands of a `kernel.chunks`, and the number of the chunk after its last.
  struct Chunks {
    Value size, each, first, end;
  };

  // LoopBuilder.cpp
  Value index(int64_t value);
  Value add(Value lhs, Value rhs);
  Value sub(Value lhs, Value rhs);
  Value mul(Value lhs, int64_t rhs);
  Value min(Value lhs, Value rhs);
  Value div(Value lhs, int64_t rhs);
  Value word(mlir::Type type, uint64_t value) { return wordConstant(*this, type, value); }
  Value zero(mlir::Type type);
  Value toWord(Value value, mlir::Type type);
  Values loop(llvm::StringRef name, Value first, Value last, int64_t step, mlir::ValueRange initial,
              LoopBody body);
  /// The same as `forEach`, with a loop for each of `runs`, from the innermost out.
  void forEachRun(llvm::StringRef over, const Position &outer, llvm::SmallVector<Bits, 2> runs,
                  llvm::function_ref<void(const Position &)> body, Value rows = nullptr);
  /// In the loops that the map's plan names, if it does.
  void forEachItemOf(kernel::MapOp map, const Position &tile, const Bits &inside,
                     llvm::function_ref<void(const Position &)> body);
  /// Gives the lowest of `bits` to the lanes and runs `body` for each value of the others.
  void forEachItem(const Position &tile, Bits bits, llvm::function_ref<void(const Position &)> body,
                   Value rows = nullptr);
  Value offset(const Position &position, const Strides &strides, int64_t first = 0);
  /// `rows` is needed only for a packed array.
  Value address(const Place &place, Value row, const Position &position, Value rows = nullptr);
  Value load(const Place &place, Value address, mlir::Type type);
  void store(Value value, const Place &place, Value address);
  Value lookup(Value table, Value at);
  Values inlineBody(kernel::Step step, Value row, const Position &position,
                    llvm::function_ref<Value(unsigned)> argument);
  Values lowerBodyOp(mlir::Operation *op, mlir::IRMapping &mapping, Value row,
                     const Position &position);
  Value limbMask(kernel::Step step, Value bits, Value row, mlir::Type type);
  Values twiddle(kernel::TwiddleOp op, Value modulus, const Position &position);

  // RowSteps.cpp
  void emitMap(kernel::MapOp op, const Position &tile, const Bits &inside);
  void emitScan(kernel::ScanOp op, const Position &tile, const Bits &inside);
  void emitTranspose(kernel::TransposeOp op, const Position &tile, const Bits &inside);
  Value window(kernel::ScanOp op, unsigned input, Value row, const Position &position);
  /// Runs `body` for each group of `vectors` vectors of the tile, with their positions.
  void forEachVectors(const Position &tile, const Bits &inside, int64_t vectors,
                      llvm::function_ref<void(llvm::ArrayRef<Position>)> body,
                      Value rows = nullptr);
  Values scanRow(kernel::ScanOp op, Value row, llvm::ArrayRef<Position> columns,
                 mlir::ValueRange carried);
  void copyPackedTile(kernel::TransposeOp op);
  Value skewOf(Value rows);

  // FetchAhead.cpp
  /// For each task and block, `words` words from `task * pitch + block * step + first` on.
  struct Stretch {
    Value buffer;
    int64_t pitch, first = 0, step, words;
    /// The first of the phase's own steps that uses it.
    std::optional<size_t> user;
    bool inNextTask = false;
  };
  llvm::SmallVector<Stretch> stretchesOf(const PhaseSteps &steps);
  void fetchShare(kernel::MapOp pass, const Position &item, const Bits &inside);
  void fetchAlong(kernel::MapOp op, Position item);
  void prefetch(Value buffer, Value at);
  /// Shares out the 2^bits words from `start` on among passes over as many.
  void fetchDuring(llvm::ArrayRef<kernel::Step> passes, Value buffer, Value start, unsigned bits);

  // FetchChunks.cpp
  /// An input of a convolution, and its blocks that some passes fetch with each of their chunks.
  struct FactorFetch {
    kernel::ConvolveOp reader;
    unsigned input;
    int64_t blocks;
  };
  void planFactorFetches(llvm::ArrayRef<llvm::ArrayRef<kernel::Step>> nests);
  std::pair<Value, Value> chunksReadBy(kernel::ConvolveOp op, unsigned input);
  void fetchBlocks(llvm::ArrayRef<kernel::Step> passes, const Position &tile, unsigned bits,
                   Value chunk);
  void fetchColumns(kernel::ConvolveOp op, llvm::ArrayRef<Place> inputs,
                    llvm::ArrayRef<Position> columns, Value chunk);

  // Tails.cpp
  Values exactTail(kernel::ScanOp op, llvm::ArrayRef<Position> columns);
  Values tailOf(kernel::ScanOp op, llvm::ArrayRef<Position> columns, mlir::ValueRange carries);

  // Permutation.cpp
  void emitPermute(kernel::PermuteOp op, const Position &tile, const Bits &inside);
  Value negateIf(kernel::PermuteOp op, Value x, Value mask);

  // Contraction.cpp
  void emitContract(kernel::ContractOp op, const Position &tile, const Bits &inside);
  void untilExact(kernel::ContractOp op, llvm::function_ref<Value(Value first)> attempt);
  Value emitRowsOnWarps(kernel::ContractOp op, const Position &tile, const Bits &inside,
                        Value first);
  void propagateCarries(kernel::ContractOp op, const Position &column, Value firstGroup);
  void emitRows(kernel::ContractOp op, llvm::ArrayRef<Position> columns, Value first);
  void emitRowRange(kernel::ContractOp op, llvm::ArrayRef<Position> columns, Value first,
                    Value rows, mlir::ValueRange crossed);
  Values emitRowTile(kernel::ContractOp op, llvm::ArrayRef<Position> columns, Value row,
                     int64_t height, mlir::ValueRange carries, mlir::ValueRange crossed = {});
  void emitTermByTerm(kernel::ContractOp op, const Position &column, Value first);
  Value skippedCarryMatters(kernel::ContractOp op, llvm::ArrayRef<Position> columns, Value first);
  Values sharesOf(Value parts);
  void prefetchNextTile(Value part, mlir::ValueRange shares);

  // Sums.cpp
  Value matrixEntry(kernel::ContractOp op, Value row, int64_t step, Value term);
  Values loadTerm(kernel::ContractOp op, llvm::ArrayRef<Position> columns, Value term);
  Values sumTerms(kernel::ContractOp op, llvm::ArrayRef<Position> columns, Value row,
                  int64_t height, Value first, Value last, mlir::ValueRange initial);
  Values crossTerms(kernel::ContractOp op, llvm::ArrayRef<Position> columns);
  Values sumPairs(kernel::ContractOp op, llvm::ArrayRef<Position> columns, Value row,
                  int64_t height, mlir::ValueRange crossed);
  Value evenTerms(kernel::ContractOp op);

  // ChunkSums.cpp
  Chunks chunksIn(Value count);
  Value times(Value lhs, Value rhs);
  Value rowsIn(const Chunks &chunks, Value chunk);
  Place chunkOf(Place place, Value chunk, Value each);
  /// Points the arrays of these steps along rows at one chunk.
  void enterChunk(llvm::ArrayRef<kernel::Step> steps, Value chunk);
  void emitChunkedScan(kernel::ScanOp op, const Position &tile, const Bits &inside);
  void emitChunkedContract(kernel::ContractOp op, const Position &tile, const Bits &inside);
  void emitOverlaps(kernel::ContractOp op, const Position &tile, const Bits &inside);
  Values sumOverlaps(kernel::ContractOp op, llvm::ArrayRef<Position> columns, Value row,
                     int64_t height);
  Values convolveChunk(kernel::ConvolveOp op, llvm::ArrayRef<Place> inputs,
                       llvm::ArrayRef<Position> columns, Value chunk);
  void emitConvolve(kernel::ConvolveOp op, const Position &tile, const Bits &inside);

  // ChunkKernels.cpp
  void emitPasses(llvm::ArrayRef<kernel::Step> nest, Axis axis, const Position &tile,
                  const Bits &inside);

  const Launches &launches;
  Value lane;
  /// The rows before those of the chunk that is being worked on.
  Value firstRow;
  /// By the first of the passes.
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<FactorFetch, 2>> factorFetches;
  /// What this tile has read from memory since the last contraction, with its rows.
  llvm::SmallVector<std::pair<Place, Value>> toPrefetch;
  /// For a pass, the places from which each of its items fetches.
  llvm::DenseMap<mlir::Operation *, Values> fetches;
  bool looksAhead = false;
};

} // namespace hec::kernel_to_loops
