// RUN: %build %runtime/keys/sample.c -lsodium -lm && "%t"
// The statistics use a fixed seed, so they cannot fail by chance.
#include "Inputs/check.h"
#include "keys/sample.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { N = 1 << 20 };

static uint64_t words[2 * N];
static hec_seed seed = {.bytes = {1}};

// Within five deviations of a binomial count.
static void expect_frequency(size_t count, double probability) {
  EXPECT(fabs((double)count - N * probability) <= 5 * sqrt(N * probability * (1 - probability)));
}

static void test_uniform(void) {
  const size_t widths[] = {1, 63, 64, 65, 128};
  for (size_t w = 0; w < COUNT(widths); ++w) {
    EXPECT_OK(hec_sample_uniform(&seed, N, widths[w], words));
    size_t limbs = hec_limbs(widths[w]);
    for (size_t bit = 0; bit < 64 * limbs; ++bit) {
      size_t ones = 0;
      for (size_t i = 0; i < N; ++i) ones += words[i * limbs + bit / 64] >> bit % 64 & 1;
      expect_frequency(ones, bit < widths[w] ? 0.5 : 0);
    }
  }
}

static void expect_even_thirds(const uint64_t *row, uint64_t third) {
  size_t by_size[3] = {0}, by_residue[3] = {0}, repeats = 0;
  for (size_t i = 0; i < N; ++i) {
    EXPECT(row[i] / third < 3);
    ++by_size[row[i] / third];
    ++by_residue[row[i] % 3];
    repeats += row[i] / third == row[(i + 1) % N] / third;
  }
  for (int i = 0; i < 3; ++i) {
    expect_frequency(by_size[i], 1.0 / 3);
    expect_frequency(by_residue[i], 1.0 / 3);
  }
  expect_frequency(repeats, 1.0 / 3);
}

static void test_residues(void) {
  // Reducing or scaling a single word would favour a third of the residues of 3 * 2^62.
  const uint64_t moduli[] = {UINT64_C(3) << 62, 0};
  EXPECT_OK(hec_sample_uniform_rns(&seed, N, moduli, 2, words));
  expect_even_thirds(words, moduli[0] / 3);
  expect_even_thirds(words + N, UINT64_MAX / 3 + 1);
  EXPECT_OK(hec_sample_ternary(&seed, N, words));
  expect_even_thirds(words, 1);
}

static void test_gaussian(void) {
  const double deviation = 3.19;
  EXPECT_OK(hec_sample_gaussian(&seed, N, 6, words));
  size_t counts[64] = {0};
  for (size_t i = 0; i < N; ++i) {
    EXPECT(words[i] < 64);
    ++counts[words[i] ^ 32];
  }
  double variance = 0;
  for (int x = -32; x < 32; ++x) {
    double density = exp(-x * x / (2 * deviation * deviation)) / (deviation * sqrt(2 * M_PI));
    expect_frequency(counts[x + 32], density);
    variance += (double)counts[x + 32] * x * x / N;
  }
  EXPECT(fabs(sqrt(variance) - deviation) < 0.007);
  EXPECT(hec_sample_gaussian(&seed, N, 5, words) == HEC_ERROR_INVALID_ARGUMENT);
}

// The sum of squares of `cells` counts that should be equal is within five deviations of its mean.
static void expect_level(const size_t *counts, size_t cells) {
  double mean = (double)N / (double)cells, freedom = (double)cells - 1, squares = 0;
  for (size_t i = 0; i < cells; ++i) squares += pow((double)counts[i] - mean, 2) / mean;
  EXPECT(fabs(squares - freedom) < 5 * sqrt(2 * freedom));
}

static void test_pairs_of_residues(void) {
  enum { PRIME = 17, CELLS = PRIME * PRIME };
  const uint64_t moduli[] = {PRIME, PRIME};
  EXPECT_OK(hec_sample_uniform_rns(&seed, N, moduli, 2, words));
  size_t neighbours[CELLS] = {0}, across_rows[CELLS] = {0};
  for (size_t i = 0; i < N; ++i) {
    ++neighbours[words[2 * i] * PRIME + words[2 * i + 1]];
    ++across_rows[words[i] * PRIME + words[N + i]];
  }
  expect_level(neighbours, CELLS);
  expect_level(across_rows, CELLS);
}

// The lags include the cipher's block, the sampler's buffer, and the next draw.
static void test_errors_are_independent(void) {
  EXPECT_OK(hec_sample_gaussian(&seed, N, 64, words));
  EXPECT_OK(hec_sample_gaussian(&seed, N, 64, words + N));
  const size_t lags[] = {1, 2, 8, 512, 4096, N};
  for (size_t lag = 0; lag < COUNT(lags); ++lag) {
    int64_t sum = 0;
    for (size_t i = 0; i < N; ++i) sum += (int64_t)(words[i] * words[i + lags[lag]]);
    EXPECT(fabs((double)sum) < 5 * 3.19 * 3.19 * sqrt(N));
  }
}

static void test_normal(void) {
  enum { CELLS = 256 };
  static double values[N];
  hec_seed same = seed;
  EXPECT_OK(hec_sample_normal(&seed, N, values));
  EXPECT_OK(hec_sample_uniform(&same, 2 * (size_t)N, 64, words));
  size_t counts[CELLS] = {0}, far = 0;
  for (size_t i = 0; i < N; ++i) {
    ++counts[(size_t)(CELLS * erfc(values[i] / M_SQRT2) / 2)];
    far += fabs(values[i]) > 3.5;
    double u = ldexp((double)(words[2 * i] >> 12) + 0.5, -52);
    double v = ldexp((double)(words[2 * i + 1] >> 12) + 0.5, -52);
    EXPECT(fabs(values[i] - sqrt(-2 * log(u)) * sin(M_PI * (v - 0.5))) < 1e-14);
  }
  expect_level(counts, CELLS);
  expect_frequency(far, erfc(3.5 / M_SQRT2));
}

static void test_seed(void) {
  // The first word of ChaCha20 under an all-zero key and nonce.
  hec_seed zero = {0};
  EXPECT_OK(hec_sample_uniform(&zero, 4096, 64, words));
  EXPECT(words[0] == 0x903df1a0ade0b876);
  EXPECT_OK(hec_sample_uniform(&zero, 4096, 64, words + 4096));
  for (size_t i = 1; i < 8192; ++i) EXPECT(words[i] != words[0]);
}

static void test_fork(void) {
  enum { CHILDREN = 3, DRAWS = CHILDREN + 2, DEGREE = 128 };
  uint64_t (*draws)[DEGREE] =
      mmap(NULL, DRAWS * sizeof *draws, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  EXPECT_OK(hec_sample_ternary(NULL, DEGREE, draws[0]));
  for (int i = 1; i <= CHILDREN; ++i) {
    pid_t child = fork();
    if (child == 0) _exit((int)hec_sample_ternary(NULL, DEGREE, draws[i]));
    expect_child_succeeds(child);
  }
  EXPECT_OK(hec_sample_ternary(NULL, DEGREE, draws[DRAWS - 1]));
  for (int i = 0; i < DRAWS; ++i)
    for (int j = 0; j < i; ++j) EXPECT(memcmp(draws[i], draws[j], sizeof *draws) != 0);
}

int main(void) {
  test_uniform();
  test_residues();
  test_gaussian();
  test_pairs_of_residues();
  test_errors_are_independent();
  test_normal();
  test_seed();
  test_fork();
}
