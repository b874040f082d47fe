// The loops of a shift or an automorphism: each word of the result fetches its source. A CPU does
// that word by word, which is as fast as its gathers are.

#include "compiler/Conversion/KernelToLoops/LoopBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace hec::kernel_to_loops {
namespace {

using kernel::Permutation;

/// Evaluations move in aligned runs, which share most of their index arithmetic.
constexpr unsigned kRunBits = 3, kOffsetBits = 4;

/// Exponents and positions modulo 2^32, of which at most 18 bits count.
class Exponents {
public:
  Exponents(ImplicitLocOpBuilder &builder, Value reversals)
      : builder(builder), reversals(reversals) {}

  Value number(uint64_t value) {
    return arith::ConstantIntOp::create(builder, static_cast<int64_t>(value), 32);
  }
  template <class Op> Value apply(Value lhs, Value rhs) {
    return builder.createOrFold<Op>(lhs, rhs);
  }
  Value low(Value x, unsigned bits) {
    return apply<arith::AndIOp>(x, number(llvm::maskTrailingOnes<uint32_t>(bits)));
  }
  Value high(Value x, unsigned bits) { return apply<arith::ShRUIOp>(x, number(bits)); }
  Value plusProduct(Value sum, Value a, Value b) {
    return apply<arith::AddIOp>(sum, apply<arith::MulIOp>(a, b));
  }

  /// To the right, by `bits` modulo 32.
  Value rotated(Value x, Value bits) {
    Value back = low(apply<arith::SubIOp>(number(0), bits), 5);
    return apply<arith::OrIOp>(apply<arith::ShRUIOp>(x, low(bits, 5)),
                               apply<arith::ShLIOp>(x, back));
  }

  /// `verify-secrets` has refused an amount that is secret.
  Value index(Value x) {
    auto cast = arith::IndexCastOp::create(builder, builder.getIndexType(), x);
    cast->setAttr(kernel::KernelDialect::kPublic, builder.getUnitAttr());
    return cast;
  }

  /// An odd number is its own inverse modulo 8, and each step doubles the bits.
  Value inverse(Value odd) {
    Value x = odd;
    for (int step = 0; step < 3; ++step)
      x = apply<arith::MulIOp>(x, apply<arith::SubIOp>(number(2), apply<arith::MulIOp>(odd, x)));
    return x;
  }

  /// Reverses the low `bits` of x.
  Value reversed(Value x, unsigned bits) {
    constexpr unsigned kHalf = kernel::kReversedBits;
    auto lookup = [&](Value part) {
      return kernel::LookupOp::create(builder, x.getType(), reversals, index(part)).getResult();
    };
    if (bits <= kHalf) return high(lookup(low(x, bits)), kHalf - bits);
    Value upper = apply<arith::ShLIOp>(lookup(low(x, kHalf)), number(bits - kHalf));
    return apply<arith::OrIOp>(upper, reversed(high(x, kHalf), bits - kHalf));
  }

private:
  ImplicitLocOpBuilder &builder;
  Value reversals;
};

} // namespace

void LoopBuilder::emitPermute(kernel::PermuteOp op, const Position &tile, const Bits &inside) {
  const Place &from = places.at(op.getInputs()[0]), &to = places.at(op);
  const unsigned bits = op.getType().getIndexBits();
  const bool evaluations = op.getKind() == Permutation::Evaluations;
  const unsigned runBits = evaluations && !machine.hasThreads() ? std::min(kRunBits, bits) : 0;
  const Type type = machine.hasThreads() ? op.getType().getWord() : getI64Type();
  const Strides natural =
      llvm::map_to_vector<20>(llvm::seq(bits), [](unsigned bit) { return int64_t{1} << bit; });

  Exponents exponents(*this, evaluations ? captures.lookup(op.getTable()) : nullptr);
  Value amount = toWord(memref::LoadOp::create(*this, captures.lookup(op.getAmount()), index(0)),
                        getI32Type());
  if (op.getKind() == Permutation::Coefficients) amount = exponents.inverse(amount);
  auto sourceAt = [&](Value position, unsigned low) {
    return address(from, task, {.fields = {{exponents.index(position), bitsBetween(low, bits)}}});
  };

  // Within a run, the sources of its words are one cycle of offsets, entered at some place. An odd
  // g is its own inverse modulo the run's length.
  Value cycle = exponents.number(0);
  for (uint32_t place : llvm::seq(runBits ? 1U << runBits : 0))
    for (uint32_t turn = place; turn < 32 / kOffsetBits; turn += 1U << runBits) {
      Value top = exponents.apply<arith::MulIOp>(exponents.number(place), amount);
      cycle = exponents.plusProduct(cycle, exponents.reversed(top, runBits),
                                    exponents.number(1U << turn * kOffsetBits));
    }
  // Entry i is the value at psi^(2 * reverse(i) + 1), and takes that at the g-th power.
  auto halfExponentOf = [&](Value entry) {
    return exponents.plusProduct(exponents.high(amount, 1), exponents.reversed(entry, bits),
                                 amount);
  };
  auto moveRun = [&](const Position &item, Value first) {
    Value half = halfExponentOf(first);
    Value run = sourceAt(exponents.reversed(half, bits - runBits), runBits);
    if (!runBits) return store(load(from, run, type), to, address(to, task, item));
    Value entry = exponents.apply<arith::MulIOp>(exponents.high(half, bits - runBits), amount);
    Value offsets = exponents.rotated(
        cycle, exponents.apply<arith::MulIOp>(entry, exponents.number(kOffsetBits)));
    for (uint32_t word : llvm::seq(1U << runBits)) {
      const uint32_t place = llvm::reverseBits(word) >> (32 - runBits);
      Value own = exponents.low(exponents.high(offsets, place * kOffsetBits), kOffsetBits);
      store(load(from, add(run, exponents.index(own)), type), to,
            address(to, task, item.plus(word)));
    }
  };
  auto moveSigned = [&](const Position &item, Value position) {
    Value exponent = op.getKind() == Permutation::Shift
                         ? exponents.apply<arith::SubIOp>(position, amount)
                         : exponents.apply<arith::MulIOp>(position, amount);
    Value x = load(from, sourceAt(exponents.low(exponent, bits), 0), type);
    Value negative = toWord(exponents.low(exponents.high(exponent, bits), 1), type);
    store(negateIf(op, x, sub(zero(type), negative)), to, address(to, task, item));
  };
  // Words are read out of order, so the CPU would not fetch them ahead by itself. A block of
  // evaluations comes from one block; coefficients come from the whole row.
  const unsigned block = machine.blockBits;
  Value ahead;
  Strides aheadStrides = from.strides;
  if (!machine.hasThreads() && op.getKind() != Permutation::Shift && bits > block) {
    ahead = mul(add(task, index(1)), from.pitch);
    if (evaluations) {
      Value next = add(offset(tile, natural), index(int64_t{1} << block));
      Value source = exponents.reversed(
          halfExponentOf(exponents.low(toWord(next, getI32Type()), bits)), bits - block);
      ahead = add(sourceAt(source, block), mul(div(next, int64_t{1} << bits), from.pitch));
      aheadStrides.truncate(block);
      aheadStrides.resize(bits);
    }
  }
  auto move = [&](const Position &item) {
    Value position = toWord(offset(item, natural), getI32Type());
    if (ahead) prefetch(from.buffer, add(ahead, offset(item, aheadStrides)));
    evaluations ? moveRun(item, position) : moveSigned(item, position);
  };
  if (machine.hasThreads()) return forEachItem(tile, inside, move);
  forEach("items", tile, without(inside, 0, runBits), move);
}

/// `mask` is all ones or none.
Value LoopBuilder::negateIf(kernel::PermuteOp op, Value x, Value mask) {
  auto masked = [&](Value word) { return arith::AndIOp::create(*this, word, mask).getResult(); };
  if (op.getBits())
    return arith::XOrIOp::create(*this, x, masked(limbMask(op, op.getBits(), task, x.getType())));
  Value modulus = toWord(lookup(op.getTable(), mul(task, kernel::kModulusWords)), x.getType());
  Value negated = add(sub(arith::XOrIOp::create(*this, x, mask), mask), masked(modulus));
  return mod::SubIfAboveOp::create(*this, negated, modulus);
}

} // namespace hec::kernel_to_loops
