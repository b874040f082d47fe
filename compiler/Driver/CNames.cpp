#include "compiler/Driver/CNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hec {
namespace {

/// Keywords of C and C++, and lower-case macros of compilers and the C library.
constexpr StringLiteral kReserved =
    "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class "
    "co_await co_return co_yield compl complex concept const const_cast consteval constexpr "
    "constinit continue contract_assert decltype default delete do double dynamic_cast else enum "
    "errno explicit export extern false float for friend goto i386 if imaginary inline int linux "
    "long math_errhandling mutable namespace new noexcept noreturn not not_eq nullptr operator or "
    "or_eq private protected public register reinterpret_cast requires restrict return short "
    "signed sizeof static static_assert static_cast stderr stdin stdout struct switch template "
    "this thread_local throw true try typedef typeid typename typeof typeof_unqual union unix "
    "unsigned using virtual void volatile while xor xor_eq";

/// Prefixes of the functions in the runtime and in the libraries that it links.
constexpr StringLiteral kLibraryPrefixes =
    "aligned atomic clock crypto explicit gmp hec mpn mpz posix pthread randombytes sched sem "
    "sodium";

bool isListed(StringRef list, StringRef word) { return is_contained(split(list, ' '), word); }

/// Letters and digits, with single underscores between their runs.
std::string toIdentifier(StringRef text, StringRef fallback) {
  std::string name;
  for (char c : text) {
    if (isAlnum(c))
      name += c;
    else if (!name.empty() && name.back() != '_')
      name += '_';
  }
  if (!name.empty() && name.back() == '_') name.pop_back();
  if (name.empty()) return fallback.str();
  return isDigit(name.front()) ? (fallback + "_" + name).str() : name;
}

class Scope {
public:
  std::string claim(const Twine &wish) {
    std::string stem = toIdentifier(wish.str(), "value");
    bool isReserved = isListed(kReserved, stem) || StringRef(stem).ends_with("_t");
    std::string name = isReserved ? stem + "_" : stem;
    for (unsigned suffix = 2; !taken.insert(name).second; ++suffix)
      name = stem + "_" + std::to_string(suffix);
    return name;
  }

private:
  StringSet<> taken;
};

/// Names the parameters of one function.
class ParameterNamer {
public:
  ParameterNamer(CFunction &function, Scope &globals) : function(function), globals(globals) {
    for (StringRef name : {"context", "count", "prepared", "arguments", "foreign"})
      locals.claim(name);
  }

  void addValue(CParameter::Role role, const Parameter &value) {
    std::string name = claim(value.name);
    std::string macro = globals.claim(StringRef(function.name + "_" + name + "_WORDS").upper());
    function.parameters.push_back(
        {.role = role, .name = name, .value = &value, .wordsMacro = macro});
  }

  void addIndex(StringRef name) { function.index = claim(name); }

  void addKey(StringRef name, unsigned group) {
    function.parameters.push_back(
        {.role = CParameter::Role::PreparedKey, .name = claim(name), .keyGroup = group});
  }

private:
  /// In lower case, since a caller's macros may have any name in capitals.
  std::string claim(StringRef wish) {
    std::string name = toIdentifier(wish.lower(), "value");
    return locals.claim(StringRef(name).starts_with("hec_") ? "value_" + name : name);
  }

  CFunction &function;
  Scope &globals;
  Scope locals;
};

} // namespace

const Parameter &CFunction::valueIn(const Function &member, const CParameter &parameter) const {
  auto list =
      parameter.role == CParameter::Role::Result ? &Function::results : &Function::arguments;
  return (member.*list)[parameter.value - (members.front().*list).data()];
}

std::string programName(StringRef path) {
  std::string name = toIdentifier(sys::path::stem(path), "program");
  std::string lower = StringRef(name).lower();
  bool isClaimed = isListed(kLibraryPrefixes, lower) || StringRef(lower).starts_with("hec_");
  return isClaimed ? "program_" + name : name;
}

CNames::CNames(StringRef program, const Interface &interface, const Target &target)
    : prefix(program) {
  Scope globals;
  auto claim = [&](const Twine &name) { return globals.claim(prefix + "_" + name); };
  create = claim("create");
  destroy = claim("destroy");
  includeGuard = globals.claim("HEC_GENERATED_" + prefix + "_H");
  // The user's own names come before those that are derived from them.
  for (ArrayRef<Function> rest = interface.functions; !rest.empty();) {
    const Function &first = rest.front();
    CFunction &named = functions.emplace_back();
    named.number = interface.functions.size() - rest.size();
    named.name = claim(first.member ? first.member->family : first.name);
    named.members = rest.take_while([&](const Function &each) {
      return first.member && each.member && each.member->family == first.member->family;
    });
    rest = rest.drop_front(std::max<size_t>(named.members.size(), 1));
  }

  for (CFunction &named : functions) {
    const Function &function = interface.functions[named.number];
    named.batchName = globals.claim(named.name + "_batch");
    ParameterNamer namer(named, globals);
    if (function.member) namer.addIndex(function.member->index);
    for (const Parameter &result : function.results)
      namer.addValue(CParameter::Role::Result, result);
    for (const Parameter &argument : function.arguments)
      if (!argument.keyGroup) namer.addValue(CParameter::Role::Operand, argument);
    for (unsigned group : function.keyGroups) namer.addKey(interface.keyGroups[group].name, group);
  }
  for (const KeyGroup &group : interface.keyGroups) {
    CFunction &named = preparers.emplace_back();
    named.number = preparers.size() - 1;
    named.name = claim("prepare_" + group.name);
    ParameterNamer namer(named, globals);
    for (const Parameter &key : group.keys) namer.addValue(CParameter::Role::Operand, key);
  }
  for (CFunction &function : concat<CFunction>(functions, preparers))
    for (CParameter &parameter : function.parameters) parameter.onDevice = target.isCuda();
  for (const CodePath &path : target.paths)
    variants.push_back(claim("variant_" + nameOf(path.variant)));
}

} // namespace hec
