// `hec explain` as text and as JSON.
#include "tools/hec/Command/Explanation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace hec {
namespace {

using Row = std::vector<std::string>;

/// The first column is a label, and the others are numbers.
void printTable(ArrayRef<Row> rows, raw_ostream &os) {
  std::vector<size_t> widths(rows.front().size());
  for (const Row &row : rows)
    for (auto [width, cell] : zip(widths, row)) width = std::max(width, cell.size());
  for (const Row &row : rows) {
    for (auto [index, cell] : enumerate(row))
      os << "  " << (index ? right_justify : left_justify)(cell, widths[index]);
    os << "\n";
  }
}

std::string describeBytes(int64_t bytes) {
  std::string text = abbreviate(bytes);
  return text.insert(text.size() - (isDigit(text.back()) ? 0 : 1), " ") + "B";
}

std::string describePrimes(const std::set<uint64_t> &primes) {
  std::map<int, size_t> byLength;
  for (uint64_t prime : primes) ++byLength[bit_width(prime)];
  Row parts;
  for (auto [bits, count] : byLength) parts.push_back(formatv("{0} of {1} bits", count, bits));
  return join(parts, ", ");
}

void printKernel(const KernelWork &kernel, raw_ostream &os) {
  os << formatv("\n  {0} x {1}: N = {2}, tasks by {3}\n", kernel.launches, kernel.name,
                kernel.degree, kernel.axis);
  auto line = [&](unsigned indent, StringRef label, const std::string &text) {
    if (!text.empty()) os.indent(indent) << left_justify(label, 18 - indent) << text << "\n";
  };
  line(4, "primes", describePrimes(kernel.primes));
  line(4, "memory",
       formatv("{0} read, {1} written, {2} of tables", describeBytes(kernel.bytesRead),
               describeBytes(kernel.bytesWritten), describeBytes(kernel.tableBytes)));
  for (const RoleWork &work : kernel.roles) {
    Row counts;
    for (const OperationKind &kind : kOperationKinds)
      if (int64_t count = work.operations.*kind.member)
        counts.push_back(formatv("{0} {1}", abbreviate(count), kind.name));
    line(4, work.role, counts.empty() ? "no arithmetic" : join(counts, ", "));
    line(6, "plan", join(work.plans, "; "));
    line(6, "layout", join(work.layouts, "; "));
    line(6, "reductions", join(work.reductions, "; "));
  }
}

void printTotals(const FunctionWork &function, raw_ostream &os) {
  std::vector<Row> rows = {{"role"}};
  for (const OperationKind &kind : kOperationKinds) rows[0].emplace_back(kind.name);
  if (!function.instructions.empty()) append_values(rows[0], "instructions", "if_native");
  auto addRow = [&](const std::string &label, const Operations &operations,
                    Instructions instructions) {
    Row &row = rows.emplace_back(Row{label});
    for (const OperationKind &kind : kOperationKinds)
      row.push_back(abbreviate(operations.*kind.member));
    if (!function.instructions.empty())
      append_values(row, abbreviate(instructions.emulated), abbreviate(instructions.native));
  };
  Operations total;
  Instructions allInstructions;
  auto instructions = function.instructions;
  for (const auto &[role, operations] : function.operationsByRole()) {
    addRow(role, operations, instructions[role]);
    total += operations;
    allInstructions.emulated += instructions[role].emulated;
    allInstructions.native += instructions[role].native;
  }
  addRow("all", total, allInstructions);
  printTable(rows, os);
}

json::Object toJson(const Operations &operations) {
  json::Object counts;
  for (const OperationKind &kind : kOperationKinds) counts[kind.name] = operations.*kind.member;
  return counts;
}

json::Object toJson(const KernelWork &kernel) {
  json::Array roles;
  for (const RoleWork &work : kernel.roles)
    roles.push_back(json::Object{{"role", work.role},
                                 {"operations", toJson(work.operations)},
                                 {"plans", json::Array(work.plans)},
                                 {"layouts", json::Array(work.layouts)},
                                 {"reductions", json::Array(work.reductions)}});
  return json::Object{{"name", kernel.name},
                      {"launches", kernel.launches},
                      {"degree", kernel.degree},
                      {"tasks", kernel.axis},
                      {"primes", json::Array(kernel.primes)},
                      {"bytes_read", kernel.bytesRead},
                      {"bytes_written", kernel.bytesWritten},
                      {"table_bytes", kernel.tableBytes},
                      {"roles", std::move(roles)}};
}

json::Object toJson(const FunctionWork &function) {
  json::Array kernels;
  for (const KernelWork &kernel : function.kernels) kernels.push_back(toJson(kernel));
  json::Object operations, instructions;
  for (const auto &[role, counts] : function.operationsByRole()) operations[role] = toJson(counts);
  for (const auto &[role, counts] : function.instructions)
    instructions[role] = json::Object{{"emulated", counts.emulated}, {"native", counts.native}};
  return json::Object{{"name", function.name},
                      {"falls_back", function.fallsBack},
                      {"bytes_moved", function.bytesMoved()},
                      {"operations", std::move(operations)},
                      {"instructions", std::move(instructions)},
                      {"kernels", std::move(kernels)}};
}

json::Object toJson(const Explanation &explanation) {
  json::Array functions;
  for (const FunctionWork &function : explanation.functions) functions.push_back(toJson(function));
  return json::Object{{"variant", explanation.variant},
                      {"schedule", explanation.schedule},
                      {"table_bytes", explanation.scratch.tableBytes},
                      {"workspace_bytes", explanation.scratch.workspaceBytes},
                      {"functions", std::move(functions)}};
}

} // namespace

std::string abbreviate(int64_t number) {
  if (number < 1000) return itostr(number);
  auto value = static_cast<double>(number) / 1000;
  const char *suffix = "kMGTPE";
  while (value >= 999.5) {
    value /= 1000;
    ++suffix;
  }
  return formatv(value >= 99.95   ? "{0:f0}{1}"
                 : value >= 9.995 ? "{0:f1}{1}"
                                  : "{0:f2}{1}",
                 value, *suffix);
}

void printText(const Explanation &explanation, raw_ostream &os) {
  os << formatv("{0}, {1}: {2} of tables, {3} of workspace\n", explanation.variant,
                explanation.schedule.empty() ? "default schedule" : explanation.schedule,
                describeBytes(explanation.scratch.tableBytes),
                describeBytes(explanation.scratch.workspaceBytes));
  for (const FunctionWork &function : explanation.functions) {
    os << formatv("\n{0}: one call moves {1}{2}\n", function.name,
                  describeBytes(function.bytesMoved()),
                  function.fallsBack ? "; its work on GMP is not counted" : "");
    if (!function.kernels.empty()) printTotals(function, os);
    for (const KernelWork &kernel : function.kernels) printKernel(kernel, os);
  }
}

void printSweep(ArrayRef<Explanation> sweep, raw_ostream &os) {
  ListSeparator gap("\n");
  for (const Series &series : seriesOf(sweep)) {
    os << gap << series.function << ": the operations of one call\n";
    std::vector<Row> rows = {{"", "primes"}};
    append_range(rows[0], series.roles);
    append_values(rows[0], "all", "moved");
    for (auto [explanation, function] : series.points) {
      std::set<uint64_t> primes;
      for (const KernelWork &kernel : function->kernels)
        primes.insert(kernel.primes.begin(), kernel.primes.end());
      Row &row = rows.emplace_back(Row{join(explanation->point, " "), utostr(primes.size())});
      auto operations = function->operationsByRole();
      int64_t total = 0;
      for (const std::string &role : series.roles) {
        row.push_back(abbreviate(operations[role].total()));
        total += operations[role].total();
      }
      append_values(row, abbreviate(total), describeBytes(function->bytesMoved()));
    }
    printTable(rows, os);
  }
}

void printJson(ArrayRef<Explanation> points, raw_ostream &os) {
  json::Array sweep;
  for (const Explanation &explanation : points) {
    json::Object object = toJson(explanation);
    if (!explanation.point.empty()) object["point"] = json::Array(explanation.point);
    sweep.push_back(std::move(object));
  }
  json::Value all =
      points.front().point.empty() ? std::move(sweep[0]) : json::Value(std::move(sweep));
  os << formatv("{0:2}\n", all);
}

} // namespace hec
