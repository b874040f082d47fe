// A variant as the compiler would write it: out[i] = in[i] + i^2, with the squares in a table.
#ifndef HEC_TEST_SQUARES_H
#define HEC_TEST_SQUARES_H

#include "check.h"
#include "core/context.h"

enum { WORDS = 1 << 12, HIGH_COST = 1 << 30 };

static void fill_squares(const hec_argument *arguments, int64_t first, int64_t last, void *local) {
  (void)local;
  for (int64_t i = first; i < last; ++i) ((int64_t *)arguments[0].pointer)[i] += i * i;
}

static void add_rows(const hec_argument *arguments, int64_t first, int64_t last, void *local) {
  const uint64_t *a = arguments[1].pointer, *b = arguments[2].pointer;
  volatile uint64_t *scratch = local;
  for (int64_t i = first; i < last; ++i) {
    *scratch = a[i];
    ((uint64_t *)arguments[0].pointer)[i] = *scratch + b[i];
  }
}

static void build_squares(hec_context *context) {
  hec_argument table = {.pointer = hec_tables(context)};
  hec_launch(context, fill_squares, -1, WORDS, HIGH_COST, &table);
}

static void add_squares(hec_context *context, void *const *arguments) {
  hec_argument rows[] = {{arguments[0]}, {arguments[1]}, {hec_tables(context)}};
  hec_launch(context, add_rows, 0, WORDS, HIGH_COST, rows);
}

static const hec_parameter SQUARES_PARAMETERS[] = {
    {.role = HEC_RESULT, .bytes = WORDS * sizeof(uint64_t)},
    {.role = HEC_OPERAND, .bytes = WORDS * sizeof(uint64_t), .in_place = 1}};
static const hec_function ADD_SQUARES = {.name = "add_squares",
                                         .run = add_squares,
                                         .parameter_count = 2,
                                         .parameters = SQUARES_PARAMETERS};
static const char *const SQUARES_KERNELS[] = {"add_rows"};
static const hec_variant SQUARES = {.name = "squares",
                                    .table_bytes = 3 << 20,
                                    .workspace_bytes = 5 << 20,
                                    .local_bytes = 100000,
                                    .build_tables = build_squares,
                                    .function_count = 1,
                                    .functions = &ADD_SQUARES,
                                    .kernel_count = 1,
                                    .kernel_names = SQUARES_KERNELS};

// Accumulates in place, so that a task that runs twice or never shows.
static inline void expect_right_answers(hec_context *context, uint64_t calls) {
  uint64_t row[WORDS] = {0};
  for (uint64_t i = 0; i < calls; ++i) EXPECT_OK(hec_call(context, 0, (const void *[]){row, row}));
  for (uint64_t i = 0; i < WORDS; ++i) EXPECT(row[i] == calls * i * i);
}

#endif
