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
    Switch{"fuse", &Schedule::fuse}, Switch{"transpose", &Schedule::transpose}};

constexpr unsigned kLargestRadix = 32;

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
  if (name == "radix") {
    unsigned number = 0;
    if (value != "auto" && (value.getAsInteger(10, number) || number < 2 ||
                            number > kLargestRadix || !isPowerOf2_32(number)))
      return badValue(name, value, "2, 4, 8, 16, 32 or auto");
    radix = number;
    return Error::success();
  }
  auto names = map_range(kSwitches, [](const Switch &choice) { return StringRef(choice.name); });
  return createStringError("there is no schedule '" + name + "'; the schedules are " +
                           join(names, ", ") + " and radix");
}

std::string Schedule::str() const {
  SmallVector<std::string> choices;
  for (const Switch &choice : kSwitches)
    if (!(this->*choice.member)) choices.push_back((choice.name + "=off").str());
  if (radix) choices.push_back("radix=" + std::to_string(radix));
  return join(choices, " ");
}

} // namespace hec
