#include "compiler/Targets/HLS/Design.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hec::hls {
namespace {

struct Word {
  StringLiteral name;
  std::string Design::*member;
  /// Empty where any name will do.
  StringLiteral words;
};

constexpr std::array kWords = {Word{"vendor", &Design::vendor, "vitis, catapult"},
                               Word{"part", &Design::part, ""},
                               Word{"banking", &Design::banking, "on, off"}};

struct Count {
  StringLiteral name;
  unsigned Design::*member;
  unsigned most;
  bool isPowerOfTwo = false;
};

constexpr std::array kCounts = {Count{"residue_units", &Design::residueUnits, 64},
                                Count{"butterflies", &Design::butterflies, 64, true},
                                Count{"lift_lanes", &Design::liftLanes, 64, true},
                                Count{"rows", &Design::rows, 4096},
                                Count{"coprocessors", &Design::coprocessors, 64},
                                Count{"clock", &Design::megahertz, 1000},
                                Count{"dsps", &Design::dsps, 1000000},
                                Count{"brams", &Design::brams, 1000000}};

struct Board {
  StringLiteral name, device;
  int64_t dsps, brams;
};

constexpr std::array kBoards = {Board{"zcu102", "xczu9eg-ffvb1156-2-e", 2520, 912},
                                Board{"zcu104", "xczu7ev-ffvc1156-2-e", 1728, 312}};

} // namespace

SmallVector<StringRef> Design::names() {
  SmallVector<StringRef> all;
  for (const Word &word : kWords) all.push_back(word.name);
  for (const Count &count : kCounts) all.push_back(count.name);
  return all;
}

Error Design::set(StringRef name, StringRef value) {
  auto refuse = [&](const Twine &choices) {
    return createStringError("the schedule '" + name + "' cannot be '" + value + "'; use " +
                             choices);
  };
  for (const Word &word : kWords) {
    if (name != word.name) continue;
    if (!word.words.empty() && !is_contained(split(word.words, ", "), value))
      return refuse("one of " + word.words);
    // It goes into Tcl scripts as a bare word.
    if (value.empty() || !isAlnum(value.front()) ||
        !all_of(value, [](char c) { return isAlnum(c) || c == '-' || c == '_'; }))
      return refuse("a name such as zcu102 or xczu9eg-ffvb1156-2-e");
    this->*word.member = value;
  }
  for (const Count &count : kCounts) {
    if (name != count.name) continue;
    unsigned number = 0;
    if (value.getAsInteger(10, number) || number == 0 || number > count.most ||
        (count.isPowerOfTwo && !isPowerOf2_32(number)))
      return refuse(formatv("a {0} from 1 to {1}", count.isPowerOfTwo ? "power of two" : "number",
                            count.most));
    this->*count.member = number;
  }
  return Error::success();
}

SmallVector<std::string> Design::choices() const {
  SmallVector<std::string> all;
  auto add = [&](const auto &options) {
    for (const auto &option : options)
      if (this->*option.member != Design().*option.member)
        all.push_back(formatv("{0}={1}", option.name, this->*option.member));
  };
  add(kWords);
  add(kCounts);
  return all;
}

Expected<Design::Part> Design::findPart() const {
  for (const Board &board : kBoards)
    if (part == board.name || part == board.device)
      return Part{board.device.str(), dsps ? dsps : board.dsps, brams ? brams : board.brams};
  if (dsps && brams) return Part{part, dsps, brams};
  return createStringError(formatv(
      "hec does not know the part '{0}'; use {1}, or add its size with the schedules dsps and "
      "brams",
      part, join(map_range(kBoards, [](const Board &board) { return board.name; }), " or ")));
}

} // namespace hec::hls
