// A program as Python holds it: `poly` IR as text, which no thread can change and which pickles.
#pragma once

#include "compiler/Driver/Executable.h"
#include "frontends/python/native/Memory.h"
#include "frontends/python/native/Ring.h"

namespace hec::python {

/// One pointer of the C interface: a ring element, an `int`, or an array of either.
struct Leaf {
  size_t bytes() const { return count * format.bytes(); }

  std::string name;
  Format format;
  size_t count;
  bool isSecret;
  std::optional<unsigned> keyGroup;
};

/// An export.
struct Entry {
  std::vector<Leaf> arguments, results;
  std::vector<unsigned> keyGroups;
  /// One for each result.
  std::vector<std::shared_ptr<Spares>> spares;
  bool hasSecrets = false;
};

/// A program that is ready to run, on any number of threads.
class Loaded {
public:
  Loaded(const Interface &interface, std::shared_ptr<const Executable> code, Context first);

  /// Runs `work` without the GIL, on a context that no other thread has. The GIL guards the idle
  /// contexts, so a fork can leave no lock held.
  void withContext(llvm::function_ref<llvm::Error(Context &)> work);

  std::shared_ptr<const Executable> code;
  std::vector<Entry> entries;
  std::vector<std::vector<Leaf>> keyGroups;
  Place place = Place::Host;

private:
  Context first;
  std::vector<Context> idle;
};

void defineProgram(py::module_ &module);

} // namespace hec::python
