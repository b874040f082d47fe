// RUN: %build && "%t"
// What a call checks, and how it handles overlaps, batches, keys and failures.
#include "Inputs/check.h"
#include "core/context.h"

#include <string.h>

enum { N = 4, BYTES = N * sizeof(uint64_t), ARENA = 64 };
enum { REVERSE, SPLIT, ADD_KEY, CHECKED };

static const void *seen_operand;

// Wrong if its operand overlaps its result at all.
static void reverse(hec_context *context, void *const *arguments) {
  (void)context;
  for (int i = 0; i < N; ++i) ((uint64_t *)arguments[0])[i] = ((uint64_t *)arguments[1])[N - 1 - i];
}

static void split(hec_context *context, void *const *arguments) {
  (void)context;
  seen_operand = arguments[2];
  for (int i = 0; i < N; ++i) {
    uint64_t word = ((uint64_t *)arguments[2])[i];
    ((uint64_t *)arguments[0])[i] = word / 10;
    ((uint64_t *)arguments[1])[i] = word % 10;
  }
}

static void add_key(hec_context *context, void *const *arguments) {
  (void)context;
  EXPECT((uintptr_t)arguments[2] % 64 == 0);
  for (int i = 0; i < N; ++i)
    ((uint64_t *)arguments[0])[i] = ((uint64_t *)arguments[1])[i] + ((uint64_t *)arguments[2])[i];
}

static void checked(hec_context *context, void *const *arguments) {
  if (*(uint64_t *)arguments[1] != 0) {
    reverse(context, arguments);
    return;
  }
  hec_fail(context, HEC_ERROR_EVEN_AUTOMORPHISM);
  hec_fail(context, HEC_ERROR_OUT_OF_MEMORY);
}

static const hec_parameter UNARY[] = {{HEC_RESULT, BYTES, 0, 0, false},
                                      {HEC_OPERAND, BYTES, 0, 0, false}};
static const hec_parameter TWO_RESULTS[] = {{HEC_RESULT, BYTES, 0, 0, false},
                                            {HEC_RESULT, BYTES, 0, 0, false},
                                            {HEC_OPERAND, BYTES, 3, 0, false}};
static const hec_parameter KEYED[] = {{HEC_RESULT, BYTES, 0, 0, false},
                                      {HEC_OPERAND, BYTES, 1, 0, false},
                                      {HEC_PREPARED_KEY, BYTES, 0, 1, false}};
static const hec_function FUNCTIONS[] = {{"reverse", reverse, 2, UNARY, false, 0},
                                         {"split", split, 3, TWO_RESULTS, false, 0},
                                         {"add_key", add_key, 3, KEYED, false, 0},
                                         {"checked", checked, 2, UNARY, false, 0}};
static const hec_function PREPARERS[] = {{"other", checked, 2, UNARY, false, 0},
                                         {"key", reverse, 2, UNARY, true, 0}};
static const hec_variant VARIANT = {.function_count = COUNT(FUNCTIONS),
                                    .functions = FUNCTIONS,
                                    .preparer_count = COUNT(PREPARERS),
                                    .preparers = PREPARERS};

static uint64_t arena[ARENA];

static void reset_arena(void) {
  for (uint64_t i = 0; i < ARENA; ++i) arena[i] = i;
}

static void expect_untouched(void) {
  for (uint64_t i = 0; i < ARENA; ++i) EXPECT(arena[i] == i);
}

static void test_refusals(hec_context *context) {
  reset_arena();
  uint64_t *a = arena, *b = arena + 20, *c = arena + 40;
  EXPECT(hec_call(NULL, REVERSE, (const void *[]){a, b}) == HEC_ERROR_NULL_POINTER);
  EXPECT(hec_call(context, REVERSE, NULL) == HEC_ERROR_NULL_POINTER);
  EXPECT(hec_call(context, REVERSE, (const void *[]){a, NULL}) == HEC_ERROR_NULL_POINTER);
  EXPECT(hec_call(context, REVERSE, (const void *[]){a, (char *)b + 4}) == HEC_ERROR_MISALIGNED);
  EXPECT(hec_call(context, COUNT(FUNCTIONS), (const void *[]){a, b}) == HEC_ERROR_INVALID_ARGUMENT);
  EXPECT(hec_call(context, SPLIT, (const void *[]){a, a + N - 1, c}) == HEC_ERROR_RESULTS_OVERLAP);
  EXPECT(hec_call_batch(context, SPLIT, 2, (const void *[]){a, a + N, c}) ==
         HEC_ERROR_RESULTS_OVERLAP);
  EXPECT(hec_call_batch(context, SPLIT, 4, (const void *[]){b - 9, b + 9, b}) ==
         HEC_ERROR_BATCH_OVERLAP);
  EXPECT(hec_call_batch(context, REVERSE, SIZE_MAX / 2, (const void *[]){a, b}) ==
         HEC_ERROR_INVALID_ARGUMENT);
  EXPECT_OK(hec_call_batch(context, REVERSE, 0, (const void *[]){a, b}));
  expect_untouched();
}

static void test_every_overlap(hec_context *context) {
  const size_t operand = 24;
  for (size_t count = 1; count <= 4; ++count) {
    for (size_t result = 0; result + count * N <= ARENA; ++result) {
      reset_arena();
      EXPECT_OK(hec_call_batch(context, REVERSE, count,
                               (const void *[]){arena + result, arena + operand}));
      for (size_t i = 0; i < count * N; ++i) EXPECT(arena[result + i] == operand + (i ^ (N - 1)));
    }
  }
}

static void test_in_place(hec_context *context) {
  for (size_t operand = 20; operand < 28; ++operand) {
    reset_arena();
    EXPECT_OK(hec_call(context, SPLIT, (const void *[]){arena + 20, arena + 24, arena + operand}));
    EXPECT((seen_operand == arena + operand) == (operand == 20 || operand == 24));
    for (size_t i = 0; i < N; ++i) EXPECT(10 * arena[20 + i] + arena[24 + i] == operand + i);
  }
}

static void test_keys(hec_context *context) {
  hec_variant twin = VARIANT;
  hec_context *sibling = NULL, *stranger = NULL;
  EXPECT_OK(hec_context_create(&VARIANT, 1, &sibling));
  EXPECT_OK(hec_context_create(&twin, 1, &stranger));
  const void *keys[] = {(uint64_t[]){100, 200, 300, 400}};
  hec_key *key = NULL, *other_group = NULL, *other_variant = NULL, *none = NULL;
  EXPECT_OK(hec_key_prepare(sibling, 1, keys, &key));
  EXPECT_OK(hec_key_prepare(sibling, 0, keys, &other_group));
  EXPECT_OK(hec_key_prepare(stranger, 1, keys, &other_variant));
  hec_context_destroy(sibling);
  hec_context_destroy(stranger);

  reset_arena();
  EXPECT(hec_key_prepare(context, 2, keys, &none) == HEC_ERROR_INVALID_ARGUMENT);
  EXPECT(hec_key_prepare(context, 0, (const void *[]){NULL}, &none) == HEC_ERROR_NULL_POINTER);
  EXPECT(hec_key_prepare(context, 0, (const void *[]){arena}, &none) ==
         HEC_ERROR_EVEN_AUTOMORPHISM);
  EXPECT(!none);
  const void *wrong[] = {other_group, other_variant, arena + 32};
  for (size_t i = 0; i < COUNT(wrong); ++i)
    EXPECT(hec_call(context, ADD_KEY, (const void *[]){arena, arena, wrong[i]}) ==
           HEC_ERROR_WRONG_KEY);
  expect_untouched();

  EXPECT_OK(hec_call_batch(context, ADD_KEY, 2, (const void *[]){arena, arena, key}));
  EXPECT(memcmp(arena, (uint64_t[]){400, 301, 202, 103, 404, 305, 206, 107, 8}, 72) == 0);
  hec_key_destroy(key);
  hec_key_destroy(other_group);
  hec_key_destroy(other_variant);
}

static void test_failure(hec_context *context) {
  reset_arena();
  EXPECT(hec_call_batch(context, CHECKED, 2, (const void *[]){arena + 20, arena}) ==
         HEC_ERROR_EVEN_AUTOMORPHISM);
  expect_untouched();
  EXPECT_OK(hec_call(context, CHECKED, (const void *[]){arena + 20, arena + 1}));
  EXPECT(strstr(hec_status_message(HEC_ERROR_EVEN_AUTOMORPHISM), "even") != NULL);
}

int main(void) {
  hec_context *context = NULL;
  EXPECT_OK(hec_context_create(&VARIANT, 1, &context));
  test_refusals(context);
  test_every_overlap(context);
  test_in_place(context);
  test_keys(context);
  test_failure(context);
  hec_context_destroy(context);
}
