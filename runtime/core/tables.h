// Builds the tables that are too large to print. Each builder fills rows of `row_words` words of
// `word_bits` bits from `count` words of data. The table starts out zero.
#ifndef HEC_CORE_TABLES_H
#define HEC_CORE_TABLES_H

#include "core/program.h"

#ifdef __cplusplus
extern "C" {
#endif

// The data itself.
void hec_table_words(hec_context *context, void *table, const uint64_t *data, int64_t count,
                     int64_t row_words, int64_t word_bits);

// The next two are matrices, stored as [group of `height` rows][column][row in the group].

// A row for each modulus: 2^(k * limb_bits + shift) in column k. `row_words` is a group's size.
void hec_table_powers(hec_context *context, void *table, const uint64_t *moduli, int64_t count,
                      int64_t row_words, int64_t word_bits, int64_t limb_bits, int64_t shift,
                      int64_t height);

// For primes whose product is P, row k holds limb k of each P / p and of -P. `row_words` is the
// size of it all.
void hec_table_cofactors(hec_context *context, void *table, const uint64_t *primes, int64_t count,
                         int64_t row_words, int64_t word_bits, int64_t limb_bits, int64_t height);

// Moves the rows of a matrix of 64-bit words apart, and puts after each the sum of row[2k] *
// row[2k + 1]: its low `width` bits, then the rest.
void hec_table_pair_terms(hec_context *context, void *table, int64_t rows, int64_t terms,
                          int64_t width);

// For each pair of a prime and its root: entry i is root^bitreverse(i), and its companion is
// floor(entry * 2^width / prime). The entries form a tree, in which i is above 2i and 2i + 1. A row
// starts with its top, and ends with the subtree of each block. In a subtree the lowest
// `last_stages` levels have companions only, as [vector][twiddle][lane]. All other entries are
// followed by their companions.
void hec_table_twiddles(hec_context *context, void *table, const uint64_t *data, int64_t count,
                        int64_t row_words, int64_t word_bits, int64_t index_bits, int64_t width,
                        int64_t last_stages, int64_t lanes, int64_t block_bits);

// The twiddles of any plan. A row of data is a prime, a root, the word that stands for 1, and the
// two words that open the row. `recipe` counts the sections and then lists them. Each is its first
// word, whether its entries are halved, its number of address bits, and a pair (t, f) for entry 0
// and for each bit. An entry is root^(T * F), where T and F are the sums over its pairs. Unless
// `width` is 0, a section's companions follow it.
void hec_table_factors(hec_context *context, void *table, const uint64_t *data, int64_t count,
                       int64_t row_words, int64_t word_bits, int64_t index_bits, int64_t width,
                       const uint64_t *recipe);

// Makes doubles of rows of `words` words, after each of which `skipped` words stay as they are.
void hec_table_float_words(hec_context *context, void *table, int64_t rows, int64_t words,
                           int64_t skipped);

// Replaces each 52-bit companion by its factor, as a double from -p / 2 to p / 2. The data of each
// row starts with its p.
void hec_table_float_factors(hec_context *context, void *table, const uint64_t *data, int64_t rows,
                             int64_t row_words, int64_t row_data);

// Fails the call unless the exponent of an automorphism is odd.
void hec_require_odd(hec_context *context, const uint64_t *exponent);

// For a result that is an operand, or another result.
void hec_copy(hec_context *context, void *to, const void *from, int64_t bytes);

#ifdef __cplusplus
}
#endif

#endif
