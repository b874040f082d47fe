// The functions that `run` and `bench` call, and the values that they pass.
#pragma once

#include "compiler/Driver/Boundary.h"
#include "compiler/Driver/Executable.h"
#include "compiler/Driver/Support.h"
#include "tools/hec/Command/Request.h"

namespace hec {

class Workload {
public:
  /// Reads and checks the input files, so that a bad one fails before anything is compiled.
  static llvm::Expected<Workload> create(mlir::ModuleOp program, const Request &request);

  /// Made from the seed and the argument's name, or read from its file. So an argument has the same
  /// value in every function, whichever are selected.
  llvm::Expected<Buffer> valueOf(const Parameter &argument) const;

  /// Whether an input file holds a secret argument of the function.
  bool readsSecretFile(const Function &function) const;

  Interface interface;
  /// Places in `interface.functions`.
  std::vector<size_t> selected;

private:
  explicit Workload(const Request &request) : request(request) {}
  llvm::Error select();
  llvm::Error readInputs();

  const Request &request;
  std::map<std::string, std::unique_ptr<llvm::MemoryBuffer>> contents;
};

/// A function with its buffers and prepared keys, ready to be called again and again.
class Call {
public:
  static llvm::Expected<Call> create(const Workload &workload, size_t function, Context &context);

  /// From now on each result overwrites an operand of its type, so `results` stay as they are.
  llvm::Error workInPlace();

  /// Calls the function so many times, and waits for the last.
  llvm::Error run(size_t times = 1);
  /// Brings `results` back from the device, if the context has one.
  llvm::Error fetch();

  std::vector<Buffer> results;
  double prepareSeconds = 0;

private:
  Call(Context &context, const Function &function, size_t index)
      : context(context), function(function), index(index) {}
  llvm::Error prepare(const Workload &workload, unsigned group);
  /// Keeps `buffer` in `kept`, and adds what a call takes for it: on a device, a copy.
  llvm::Error pass(llvm::Expected<Buffer> buffer, std::vector<Buffer> &kept,
                   std::vector<const void *> &pointers);
  llvm::Error failure(llvm::Error cause) const;

  Context &context;
  const Function &function;
  size_t index;
  std::vector<Buffer> operands;
  std::vector<DeviceMemory> copies;
  std::vector<PreparedKey> keys;
  std::vector<const void *> arguments;
};

class Stopwatch {
public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start).count(); }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
};

} // namespace hec
