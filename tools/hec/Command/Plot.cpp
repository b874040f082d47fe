// A sweep of `hec explain` as stacked bars, in SVG.
#include "tools/hec/Command/Explanation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hec {
namespace {

/// In pixels. Each export has a panel, with its legend on the right.
constexpr double kLeft = 70, kTop = 50, kBarsHeight = 260, kPanelHeight = 390, kLegendWidth = 150,
                 kLine = 16, kLetterWidth = 7;

constexpr std::array<StringLiteral, 10> kColours = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                    "#56b4e9", "#d55e00", "#f0e442", "#999999",
                                                    "#332288", "#882255"};

void text(raw_ostream &os, double x, double y, StringRef anchor, StringRef words) {
  os << formatv(R"(<text x="{0:f1}" y="{1:f1}" text-anchor="{2}">)", x, y, anchor);
  printHTMLEscaped(words, os);
  os << "</text>\n";
}

void box(raw_ostream &os, double x, double y, double width, double height, StringRef colour) {
  os << formatv(R"(<rect x="{0:f1}" y="{1:f1}" width="{2:f1}" height="{3:f1}" fill="{4}"/>)", x, y,
                width, height, colour)
     << "\n";
}

int64_t totalOf(const FunctionWork &function) {
  Operations all;
  for (const auto &[role, operations] : function.operationsByRole()) all += operations;
  return all.total();
}

/// A round step that reaches `most` in five or fewer.
int64_t gridStep(int64_t most) {
  for (int64_t power = 1;; power *= 10)
    for (int64_t digit : {1, 2, 5})
      if (5 * digit * power >= most) return digit * power;
}

void printPanel(const Series &series, double top, double pitch, raw_ostream &os) {
  int64_t most = 1;
  for (auto [explanation, function] : series.points) most = std::max(most, totalOf(*function));
  const int64_t step = gridStep(most), lines = divideCeilSigned(most, step);
  const double floor = top + kTop + kBarsHeight,
               width = pitch * static_cast<double>(series.points.size());
  auto heightOf = [&](int64_t count) {
    return kBarsHeight * static_cast<double>(count) / static_cast<double>(step * lines);
  };

  text(os, kLeft, top + kLine + 4, "start", series.function + ": operations on words in one call");
  for (int64_t line : seq_inclusive<int64_t>(0, lines)) {
    box(os, kLeft, floor - heightOf(line * step), width, 1, "#dddddd");
    text(os, kLeft - 8, floor - heightOf(line * step) + 4, "end", abbreviate(line * step));
  }
  for (auto [index, point] : enumerate(series.points)) {
    const double middle = kLeft + (static_cast<double>(index) + 0.5) * pitch;
    auto operations = point.second->operationsByRole();
    double y = floor;
    for (auto [place, role] : enumerate(series.roles)) {
      const double height = heightOf(operations[role].total());
      y -= height;
      box(os, middle - 24, y, 48, height, kColours[place % kColours.size()]);
    }
    text(os, middle, y - 5, "middle", abbreviate(totalOf(*point.second)));
    for (auto [line, setting] : enumerate(point.first->point))
      text(os, middle, floor + static_cast<double>(line + 1) * kLine + 2, "middle", setting);
  }
  for (auto [place, role] : enumerate(series.roles)) {
    const double y = floor - static_cast<double>(place + 1) * (kLine + 4);
    box(os, kLeft + width + 20, y, 12, 12, kColours[place % kColours.size()]);
    text(os, kLeft + width + 38, y + 10, "start", role);
  }
}

} // namespace

void printPlot(ArrayRef<Explanation> sweep, raw_ostream &os) {
  double pitch = 70;
  for (const Explanation &explanation : sweep)
    for (const std::string &setting : explanation.point)
      pitch = std::max(pitch, static_cast<double>(setting.size() + 2) * kLetterWidth);
  const std::vector<Series> panels = seriesOf(sweep);
  const double width =
      kLeft + pitch * static_cast<double>(std::max<size_t>(3, sweep.size())) + kLegendWidth;
  const double height = kPanelHeight * static_cast<double>(panels.size());
  os << formatv(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:f0}" height="{1:f0}" )"
                R"(font-family="sans-serif" font-size="12">)",
                width, height)
     << "\n";
  box(os, 0, 0, width, height, "white");
  for (auto [index, series] : enumerate(panels))
    printPanel(series, static_cast<double>(index) * kPanelHeight, pitch, os);
  os << "</svg>\n";
}

} // namespace hec
