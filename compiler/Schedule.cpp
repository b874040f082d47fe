#include "compiler/Schedule.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hec {
namespace {

struct Switch {
  StringLiteral name;
  bool Schedule::*member;
};

constexpr std::array kSwitches = {
    Switch{"reorder", &Schedule::reorder}, Switch{"delay_modulo", &Schedule::delayModulo},
    Switch{"fuse", &Schedule::fuse}, Switch{"transpose", &Schedule::transpose},
    Switch{"assert_bounds", &Schedule::assertBounds}};

struct Choice {
  StringLiteral name;
  std::string Schedule::*member;
  StringLiteral words;
};

constexpr std::array kChoices = {
    Choice{"accumulate", &Schedule::accumulate, "wide, carry"},
    Choice{"multiplier", &Schedule::multiplier, "auto, pieced"},
    Choice{"conversion", &Schedule::conversion, "hps, crt"},
    Choice{"icrt", &Schedule::icrt, "tiled, shared, local, strided"},
    Choice{"ntt", &Schedule::ntt, "merged, dit, dif, flat, pease, pease_nc, stockham, six_step"},
    Choice{"reduction", &Schedule::reduction,
           "shoup, montgomery, barrett, dhem_quisquater, better_barrett, builtin, window"},
    Choice{"butterfly", &Schedule::butterfly, "delayed, lazy, eager"},
    Choice{"scaling", &Schedule::scaling, "folded, final, butterfly, twiddle"},
    Choice{"ntt_kernels", &Schedule::nttKernels, "2d, hybrid, passes"}};

constexpr unsigned kLargestRadix = 32, kLongestChunk = 64;

Error badValue(StringRef name, StringRef value, StringRef choices) {
  return createStringError("the schedule '" + name + "' cannot be '" + value + "'; use " + choices);
}

} // namespace

Error Schedule::set(StringRef name, StringRef value) {
  for (const Switch &choice : kSwitches) {
    if (name != choice.name) continue;
    if (value != "on" && value != "off") return badValue(name, value, "on or off");
    this->*choice.member = value == "on";
    return Error::success();
  }
  for (const Choice &choice : kChoices) {
    if (name != choice.name) continue;
    if (!is_contained(split(choice.words, ", "), value))
      return badValue(name, value, ("one of " + choice.words).str());
    this->*choice.member = value;
    return Error::success();
  }
  if (name == "radix") {
    radix.clear();
    if (value == "auto") return Error::success();
    for (StringRef part : split(value, 'x'))
      if (unsigned &number = radix.emplace_back(); part.getAsInteger(10, number) || number < 2 ||
                                                   number > kLargestRadix || !isPowerOf2_32(number))
        return badValue(name, value, "2, 4, 8, 16, 32 or auto, or a mix such as 8x4");
    return radix.empty() ? badValue(name, value, "2, 4, 8, 16, 32 or auto") : Error::success();
  }
  if (name == "chunks") {
    chunks.reset();
    if (value == "auto") return Error::success();
    if (unsigned &limbs = chunks.emplace(0);
        value != "off" && (value.getAsInteger(10, limbs) || limbs == 0 || limbs > kLongestChunk))
      return badValue(name, value, "auto, off or a number of limbs from 1 to 64");
    return Error::success();
  }
  if (name == "reduce_every") {
    reduceEvery = 0;
    if (value != "auto" && (value.getAsInteger(10, reduceEvery) || reduceEvery == 0))
      return badValue(name, value, "a positive number or auto");
    return Error::success();
  }
  if (is_contained(hls::Design::names(), name)) return design.set(name, value);
  SmallVector<StringRef> names;
  for (const Switch &choice : kSwitches) names.push_back(choice.name);
  for (const Choice &choice : kChoices) names.push_back(choice.name);
  return createStringError("there is no schedule '" + name + "'; the schedules are " +
                           join(names, ", ") + ", chunks, reduce_every and radix, and for hls " +
                           join(hls::Design::names(), ", "));
}

bool Schedule::mayCutChunks() const {
  if (chunks) return *chunks != 0;
  return reorder && icrt == "tiled" && accumulate == "wide" && reduceEvery == 0;
}

std::string Schedule::str() const {
  SmallVector<std::string> choices;
  for (const Switch &choice : kSwitches)
    if (this->*choice.member != Schedule().*choice.member)
      choices.push_back((choice.name + (this->*choice.member ? "=on" : "=off")).str());
  for (const Choice &choice : kChoices)
    if (this->*choice.member != Schedule().*choice.member)
      choices.push_back((choice.name + "=" + this->*choice.member).str());
  if (chunks) choices.push_back("chunks=" + (*chunks ? utostr(*chunks) : "off"));
  if (reduceEvery) choices.push_back("reduce_every=" + utostr(reduceEvery));
  if (!radix.empty())
    choices.push_back("radix=" +
                      join(map_range(radix, [](unsigned number) { return utostr(number); }), "x"));
  choices.append(design.choices());
  return join(choices, " ");
}

std::vector<Schedule::Option> Schedule::options() {
  std::vector<Option> all = {{"radix", {"auto", "8", "4", "16", "8x4", "16x8", "32", "2"}}};
  // An FPGA is tuned by its model, and no other target has the last reduction.
  for (const Choice &choice : kChoices)
    all.push_back(
        {choice.name, to_vector(split(StringRef(choice.words).split(", window").first, ", "))});
  // One that is off by default gains no speed.
  for (const Switch &choice : kSwitches)
    if (Schedule().*choice.member) all.push_back({choice.name, {"on", "off"}});
  all.push_back({"chunks", {"auto", "off", "3", "4", "6", "8"}});
  all.push_back({"reduce_every", {"auto", "16"}});
  return all;
}

} // namespace hec
