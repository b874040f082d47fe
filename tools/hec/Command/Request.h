// What the command line asks for.
#pragma once

#include "compiler/Driver/ScheduleFile.h"
#include "compiler/Driver/Target.h"
#include "tools/hec/Command/NumberFiles.h"

#include <map>

namespace hec {

enum class Fill : uint8_t { Random, Max, Zero };

/// What `hec primes` lists.
struct PrimeQuery {
  uint64_t degree = 0, count = 0;
  unsigned bits = 0;
  bool oneCorrection = false;
};

struct Request {
  /// The subcommand.
  llvm::Error (*action)(const Request &request) = nullptr;
  std::string commandLine, file;
  std::vector<std::string> overrides;
  CompileOptions options;
  /// What `--schedule` and `--schedule-file` set in `options`.
  Settings settings;
  /// Whether `--word=32` is given.
  bool narrow = false;
  /// A folder, or the file of `tune`; empty if none is given.
  std::string output;
  std::optional<Stage> emit;

  /// Empty for all exports.
  std::vector<std::string> functions;
  /// Files, by the names of arguments.
  std::map<std::string, std::string> inputs;
  Fill fill = Fill::Random;
  uint64_t seed = 0;
  unsigned threads = 0;
  bool emulate = false, check = false, countAccesses = false, json = false;
  bool inPlace = false, synthesize = false;
  double seconds = 0, budget = 0;

  /// For a program over encrypted vectors: the files after its own, and that of the key.
  std::vector<std::string> data;
  std::string key;
  bool insecure = false;
  std::optional<uint64_t> fixedSeed;
  std::optional<int> flood;
  DecimalMark decimalMark = DecimalMark::Unknown;

  /// For each point of a sweep, more overrides.
  std::vector<std::vector<std::string>> sweep;
  /// An SVG file; empty if none is given.
  std::string plot;

  PrimeQuery primes;

  /// Exits after `--help` and `--version`.
  static llvm::Expected<Request> parse(int argc, const char *const *argv);
};

using ProgramAction = llvm::function_ref<llvm::Error(mlir::ModuleOp, const Request &)>;

/// Evaluates the request's file, and gives its `poly` IR to `action`.
llvm::Error withProgram(const Request &request, ProgramAction action);

llvm::Error explainProgram(const Request &request);
llvm::Error listPrimes(const Request &request);
llvm::Error compileProgram(mlir::ModuleOp program, const Request &request);
llvm::Error runProgram(mlir::ModuleOp program, const Request &request);
llvm::Error generateKeys(mlir::ModuleOp program, const Request &request);
llvm::Error encryptFile(mlir::ModuleOp program, const Request &request);
llvm::Error runOnCiphertexts(mlir::ModuleOp program, const Request &request);
llvm::Error decryptFile(mlir::ModuleOp program, const Request &request);
llvm::Error tuneProgram(mlir::ModuleOp program, const Request &request);
llvm::Error benchProgram(mlir::ModuleOp program, const Request &request);

} // namespace hec
