#include "frontends/builder/Encrypted.h"

#include "compiler/Analysis/Application.h"
#include "dialects/Support/Primes.h"
#include "frontends/builder/Export.h"

#include "keys/encode.h"

#include <cmath>

namespace hec::builder {
namespace {

constexpr llvm::StringLiteral kVectors = "vectors", kApplication = "application";

/// By name, since a type that Python holds outlives the library that made it.
bool isRecordNamed(const Value &value, llvm::StringRef name) {
  return value.as<Record>() && value.as<Record>()->kind->name == name;
}

using Encoder = std::unique_ptr<hec_encoder, decltype(&hec_encoder_destroy)>;

void check(Builder &builder, hec_status status) {
  if (status != HEC_OK) builder.fail("cannot encode a constant: {0}", hec_status_message(status));
}

template <typename Slot>
std::vector<Slot> spread(llvm::ArrayRef<Slot> values, int64_t repeat, int64_t slots) {
  std::vector<Slot> all(slots);
  for (auto [index, slot] : llvm::enumerate(all)) slot = values[index / repeat % values.size()];
  return all;
}

/// Doubles are shorter than a word, so a larger scale only appends zeros to the coefficients.
Value encodeReals(Builder &builder, const hec_encoder *encoder, llvm::ArrayRef<Value> values,
                  int64_t degree, int64_t repeat, double scale) {
  constexpr int kWordBits = 64, kMostBitsInWord = 61;
  std::vector<hec_complex> numbers;
  double largest = 1;
  for (const Value &value : values) {
    if (!value.asNumber()) builder.fail("a constant holds numbers, not {0}", describe(value));
    numbers.push_back({value.asNumber()->get_d(), 0});
    largest = std::max(largest, std::abs(numbers.back().re));
  }
  if (!std::isfinite(largest * scale)) check(builder, HEC_ERROR_VALUE_TOO_LARGE);
  const int zeros = std::max(std::ilogb(largest * scale), kMostBitsInWord) - kMostBitsInWord;
  const std::vector<hec_complex> slots = spread<hec_complex>(numbers, repeat, degree / 2);
  std::vector<int64_t> words(degree);
  check(builder, hec_encode(encoder, slots.data(), slots.size(), std::ldexp(scale, -zeros),
                            kWordBits, reinterpret_cast<uint64_t *>(words.data())));
  return builder.multiply(builder.literal(words), powerOfTwo(zeros));
}

/// The centered coefficients of the element whose `ntt` layout is `words`.
std::vector<int64_t> interpolate(std::vector<uint64_t> words, uint64_t prime) {
  const size_t degree = words.size();
  const uint64_t root = inverseMod(smallestRoot(prime, std::ssize(words)), prime);
  for (size_t half = 1, blocks = degree / 2; blocks >= 1; half *= 2, blocks /= 2)
    for (size_t block = 0; block < blocks; ++block) {
      const uint64_t twiddle =
          powMod(root, llvm::reverseBits(blocks + block) >> (64 - llvm::Log2_64(degree)), prime);
      for (size_t i = 2 * half * block; i < 2 * half * block + half; ++i) {
        const uint64_t low = words[i], high = words[i + half];
        words[i] = (low + high) % prime;
        words[i + half] = mulMod(low + prime - high, twiddle, prime);
      }
    }
  const uint64_t share = inverseMod(degree, prime);
  std::vector<int64_t> coefficients;
  for (uint64_t word : words) {
    word = mulMod(word, share, prime);
    coefficients.push_back(static_cast<int64_t>(word > prime / 2 ? word - prime : word));
  }
  return coefficients;
}

Value encodeIntegers(Builder &builder, const hec_encoder *encoder, llvm::ArrayRef<Value> values,
                     int64_t degree, int64_t repeat, uint64_t prime) {
  std::vector<uint64_t> numbers, words(degree);
  for (const Value &value : values)
    numbers.push_back(floorMod(builder.integer(value, "a constant of BFV"), prime).get_ui());
  check(builder, hec_encode_integers(encoder, spread<uint64_t>(numbers, repeat, degree).data(),
                                     degree, prime, words.data()));
  return builder.literal(interpolate(std::move(words), prime));
}

} // namespace

bool isEncrypted(const Value &value) { return isRecordNamed(value, "EncryptedVector"); }
bool isEncryptedType(const Value &value) { return isRecordNamed(value, "EncryptedType"); }

Value callLibrary(Builder &builder, llvm::StringRef module, llvm::StringRef function,
                  std::vector<Value> arguments) {
  return call(builder, member(builder, builder.library(module), function), {std::move(arguments)});
}

Value applyEncrypted(Builder &builder, Binary op, const Value &lhs, const Value &rhs) {
  if (op >= Binary::Equal)
    builder.fail("encrypted vectors cannot be compared; approximate a step with polynomial(...)");
  return callLibrary(builder, kVectors, "apply", {spell(op).str(), lhs, rhs});
}

Value encodeConstant(Builder &builder, llvm::ArrayRef<Value> arguments) {
  const llvm::ArrayRef<Value> values = builder.items(arguments[0], "the values");
  const int64_t degree = builder.smallInteger(arguments[1], "the degree"),
                repeat = builder.smallInteger(arguments[2], "'repeat'"),
                prime = builder.smallInteger(arguments[4], "t");
  const std::optional<Rational> scale = arguments[3].asNumber();
  if (values.empty() || repeat < 1 || !scale ||
      (prime != 0 && !builder.ring(arguments[1], arguments[4]).hasNtt()))
    check(builder, HEC_ERROR_INVALID_ARGUMENT);
  hec_encoder *made = nullptr;
  check(builder, hec_encoder_create(degree, &made));
  const Encoder encoder(made, hec_encoder_destroy);
  builder.spend(degree + bytesOf(values) / kBytesInStep);
  return prime == 0 ? encodeReals(builder, made, values, degree, repeat, scale->get_d())
                    : encodeIntegers(builder, made, values, degree, repeat, prime);
}

bool EncryptedExport::takes(const Value &type) {
  return isEncryptedType(type.as<ArrayOf>() ? type.as<ArrayOf>()->item : type);
}

Value EncryptedExport::addInput(llvm::StringRef name, const Value &type) {
  const auto *array = type.as<ArrayOf>();
  const Value item = array ? array->item : type, count = BigInt(array ? array->size : 1);
  inputs.push_back(builder.tuple({name.str(), item, count}));
  const Value elements = target.addPlainArgument(
      name, callLibrary(builder, kApplication, "input_type", {builder.list(inputs)}));
  const Value vectors = callLibrary(builder, kApplication, "open", {item, elements});
  return array ? vectors : partsOf(vectors)->front();
}

Value EncryptedExport::key(int64_t steps, const Value &type) {
  for (const auto &[known, key] : keys)
    if (known == steps) return key;
  const std::string name =
      steps == 0 ? "relinearization_key" : "rotation_key_" + std::to_string(steps);
  return keys.emplace_back(steps, target.addPlainArgument(name, type)).second;
}

std::pair<Value, Value> EncryptedExport::close(const Value &result, const Value &declared) {
  const auto *sequence = result.as<Sequence>();
  results = builder.list(sequence ? sequence->items : std::vector{result});
  if (partsOf(results)->empty()) builder.fail("the program returns no vector");
  for (const Value &each : *partsOf(results))
    if (!isEncrypted(each))
      builder.fail("a program returns an encrypted vector, or a list or tuple of them, not {0}",
                   describe(each));
  if (isEncryptedType(declared))
    callLibrary(builder, kApplication, "check_result", {results, declared});
  results = callLibrary(builder, kVectors, "aligned", {results});
  const Value closed = callLibrary(builder, kApplication, "close", {results});
  return {partsOf(closed)->front(), partsOf(closed)->back()};
}

void EncryptedExport::addClient(llvm::StringRef name, mlir::ModuleOp module) {
  std::vector<Value> steps;
  for (int64_t each : llvm::make_first_range(keys)) steps.emplace_back(BigInt(each));
  const std::vector<Value> facts = {name.str(), builder.list(inputs), results,
                                    builder.list(std::move(steps))};
  const Value description = callLibrary(builder, kApplication, "describe", facts);
  setApplication(module, *description.as<std::string>());

  const Value client = callLibrary(builder, kApplication, "client", {results});
  for (const Value &entry : *partsOf(client)) {
    auto part = [&](llvm::StringRef field) { return member(builder, entry, field); };
    Export own(builder, *part("name").as<std::string>());
    const Value body = part("body"), types = part("arguments");
    Arguments arguments;
    for (auto [parameter, type] : llvm::zip(body.as<Callable>()->parameters, *partsOf(types)))
      arguments.positional.push_back(own.addArgument(parameter.name, type));
    own.declareResult(part("result"));
    own.finish(call(builder, body, std::move(arguments)));
  }
}

} // namespace hec::builder
