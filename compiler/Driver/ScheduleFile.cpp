#include "compiler/Driver/ScheduleFile.h"

#include "compiler/Driver/Support.h"
#include "compiler/Schedule.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hec {

static Error readSetting(StringRef line, Settings &settings) {
  StringRef name = line.split('=').first.trim(), value = line.split('=').second.trim();
  if (name.empty() || value.empty()) return makeError("expected 'name = value'");
  if (!settings.try_emplace(name.str(), value).second) return makeError("'{0}' is set twice", name);
  return Schedule().set(name, value);
}

Expected<Settings> readScheduleFile(StringRef path) {
  Expected<std::string> contents = readFile(path);
  if (!contents) return contents.takeError();
  StringRef text = *contents;
  text.consume_front("\xEF\xBB\xBF");
  Settings settings;
  unsigned number = 0;
  for (StringRef line : split(text, '\n')) {
    ++number;
    line = line.split('#').first.trim();
    if (line.empty()) continue;
    if (Error error = readSetting(line, settings))
      return makeError("{0}:{1}: {2}", path, number, toString(std::move(error)));
  }
  return settings;
}

Error writeScheduleFile(StringRef path, ArrayRef<std::string> comments, const Settings &settings) {
  std::string text;
  for (const std::string &comment : comments)
    for (StringRef line : split(comment, '\n')) text += formatv("# {0}\n", line);
  for (const auto &[name, value] : settings) text += formatv("{0} = {1}\n", name, value);
  return writeFile(path, text);
}

} // namespace hec
