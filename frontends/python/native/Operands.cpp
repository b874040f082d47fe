#include "frontends/python/native/Operands.h"

#include "frontends/python/native/Integers.h"

namespace hec::python {
namespace {

Region integerOf(py::handle value, const llvm::Twine &role) {
  if (isNumpyBool(value)) return integerOf(py::int_(PyObject_IsTrue(value.ptr())), role);
  if (!PyIndex_Check(value.ptr()))
    raise(PyExc_TypeError, "{0} must be an integer, not {1}", role.str(), typeName(value));
  int overflow = 0;
  int64_t number = PyLong_AsLongAndOverflow(checked(PyNumber_Index(value.ptr())).ptr(), &overflow);
  if (overflow) raise(PyExc_OverflowError, "{0} must fit a signed 64-bit integer", role.str());
  Region words = std::make_shared<Block>(sizeof number);
  std::memcpy(words.data, &number, sizeof number);
  return words;
}

template <typename Regions> bool lieSideBySide(const Regions &regions, size_t bytes, Place place) {
  const char *next = (*regions.begin()).data;
  return llvm::all_of(regions, [&](const Region &each) {
    return each.block->place == place && each.data == std::exchange(next, next + bytes);
  });
}

std::string spellForm(Format format) {
  return llvm::formatv("ntt={0}, word={1}", format.ntt ? "True" : "False",
                       format.wordBytes * CHAR_BIT);
}

} // namespace

void Input::add(const Leaf &leaf, py::handle value, const llvm::Twine &role) {
  add(leaf.format.ring ? wordsOf(value, leaf.format, role) : integerOf(value, role));
  items.back().block->isSecret |= leaf.isSecret;
}

bool Input::isOnGpu() const {
  return llvm::any_of(items, [](const Region &item) { return item.block->place == Place::Gpu; });
}

Region Input::copy(const Leaf &leaf, Place place) const {
  Region joined = std::make_shared<Block>(leaf.bytes(), place);
  size_t bytes = leaf.bytes() / items.size();
  for (auto [index, item] : llvm::enumerate(items)) copyBytes(item, joined + index * bytes, bytes);
  return joined;
}

const Region &Input::join(const Leaf &leaf, Place place) {
  if (!lieSideBySide(items, leaf.format.bytes(), place)) items.assign(1, copy(leaf, place));
  return items.front();
}

void Output::add(const Leaf &leaf, py::handle target, const llvm::Twine &role) {
  Target &added = targets.emplace_back();
  added.bytes = leaf.format.bytes();
  if (Poly *poly = Poly::from(target)) {
    checkRing(*poly, *leaf.format.ring, role);
    if (poly->format != leaf.format)
      raise(PyExc_ValueError, "{0} must be a hec.Poly with {1}, not {2}", role.str(),
            spellForm(leaf.format), spellForm(poly->format));
    added.words = poly->words;
    added.poly = py::reinterpret_borrow<py::object>(target);
  } else if (Array::isOne(target)) {
    Format format = leaf.format;
    Array array(target, format, role);
    added.words = array.first;
    if (!array.isDense()) added.strided = std::make_unique<Array>(array);
  } else {
    raise(PyExc_TypeError, "{0} must be a hec.Poly or an array, not {1}", role.str(),
          typeName(target));
  }
  if (!added.words.block->isWritable) raise(PyExc_ValueError, "{0} is read-only", role.str());
}

void Output::checkDistinct(llvm::ArrayRef<Output> outputs) {
  std::vector<std::pair<const char *, const char *>> runs;
  for (const Output &output : outputs)
    for (const Target &target : output.targets)
      if (target.strided)
        target.strided->listRuns(runs);
      else
        runs.emplace_back(target.words.data, target.words.data + target.bytes);
  llvm::sort(runs);
  if (std::ranges::adjacent_find(runs, [](auto a, auto b) { return a.second > b.first; }) !=
      runs.end())
    raise(PyExc_ValueError, "out names one value for two results, or words that overlap");
}

char *Output::open(const Leaf &leaf, const std::shared_ptr<Spares> &spares, Place place,
                   bool isSecret) {
  auto starts = llvm::map_range(targets, [](const Target &each) -> auto & { return each.words; });
  isDirect = !targets.empty() && lieSideBySide(starts, leaf.format.bytes(), place) &&
             llvm::none_of(targets, [](const Target &each) { return each.strided != nullptr; });
  written = isDirect ? targets.front().words : std::make_shared<Block>(spares);
  written.block->isSecret |= isSecret;
  for (Target &target : targets) {
    target.words.block->isSecret |= isSecret;
    // A call that fails may leave anything.
    if (target.poly) Poly::from(target.poly)->isSuspect = true;
  }
  return written.data;
}

void Output::close(const Leaf &leaf, Place place) {
  if (targets.empty() && written.block->place != place) written = written.at(place, leaf.bytes());
  for (auto [index, target] : llvm::enumerate(targets)) {
    size_t bytes = leaf.format.bytes();
    if (target.strided)
      target.strided->scatter(written + index * bytes);
    else if (!isDirect)
      copyBytes(written + index * bytes, target.words, bytes);
    if (target.poly) Poly::from(target.poly)->markReduced();
  }
}

py::object Output::take(const Leaf &leaf) { return itemOf(leaf, written, taken++); }

py::object itemOf(const Leaf &leaf, const Region &words, size_t index) {
  Region item = words + index * leaf.format.bytes();
  if (!leaf.format.ring) return py::int_(*reinterpret_cast<int64_t *>(item.data));
  return py::cast(Poly(leaf.format, std::move(item)));
}

} // namespace hec::python
