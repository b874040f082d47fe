// When instructions end, given one link to the host that runs beside them and serves its rows in
// the order of the program.
#pragma once

#include "compiler/Targets/HLS/Coprocessor.h"

namespace hec::hls {

/// What one bundle asks of its unit.
struct Work {
  Opcode opcode;
  /// The times that a pipelined loop starts, and the cycles of all its iterations.
  int64_t starts, busy;

  int64_t cycles() const { return busy + starts * kPipelineDepth; }
};

/// Filling the tables of `reduction=window`.
constexpr Work kWindowWork = {Opcode::Scale, 1, 1 << kWindowBits};

/// Those of the lift unit, or else of the permutation unit.
inline int64_t iterationsOutsidePasses(InstructionOp op, const Coprocessor &chip) {
  if (unitFor(op.getOpcode()) != Unit::Lift) return chip.degree;
  return std::ssize(stepsOf(op)) * chip.degree / chip.liftLanes;
}

class Timeline {
public:
  explicit Timeline(const Coprocessor &chip)
      : lines(chip.linesInRow()), depth(chip.streamLines()), perLine(cyclesForLine(chip)) {}

  void run(const Work &work) {
    if (!usesStream(work.opcode)) {
      now += work.cycles();
      return;
    }
    const double gap = static_cast<double>(work.busy) / lines;
    for (int64_t line = 0; line < lines; ++line)
      if (readsStream(work.opcode)) {
        link = std::max(link, roomIn(taken)) + perLine;
        taken.push_back(now = std::max(now + gap, link + kPipelineDepth));
      } else {
        now = std::max(now + gap, roomIn(sent));
        sent.push_back(link = std::max(link, now + kPipelineDepth) + perLine);
      }
    now += kPipelineDepth;
  }

  /// Whether the next row from the host would still be on its way after so many cycles.
  bool isLate(int64_t cycles) const {
    return std::max(link, roomIn(taken)) + lines * perLine > now + cycles;
  }

  /// When the last instruction is done, and the last row is with the host.
  int64_t end() const { return std::ceil(std::max(now, link + kPipelineDepth)); }
  /// The cycles for which the link is busy.
  int64_t linkCycles() const { return std::ceil((taken.size() + sent.size()) * perLine); }

private:
  /// The bus takes a beat in each cycle, unless the link is slower.
  static double cyclesForLine(const Coprocessor &chip) {
    const int64_t beats = chip.butterflies / chip.wordsInBeat(),
                  bytes = chip.rowBytes() / chip.linesInRow();
    return std::max<double>(beats, bytes / kLinkBytesPerCycle);
  }

  /// When a stream has room for its next line, given when each earlier one left it.
  double roomIn(const std::vector<double> &left) const {
    return std::ssize(left) < depth ? 0 : left[left.size() - depth];
  }

  int64_t lines, depth;
  double perLine, now = 0, link = 0;
  std::vector<double> taken, sent;
};

} // namespace hec::hls
