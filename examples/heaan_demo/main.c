// Encrypts two vectors, multiplies them with the kernel of examples/heaan.he, and decrypts.
#include "heaan.h"
#include "keys/encode.h"
#include "keys/heaan.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DEGREE = 32768, SLOTS = DEGREE / 2, LOG_Q = 400, LOG_SCALE = 40 };

// Encryption's noise is near 2^-20 of a slot at these sizes.
static const double TOLERANCE = 1e-4;

typedef struct ciphertext {
  uint64_t a[HEAAN_MUL_X_A_WORDS], b[HEAAN_MUL_X_B_WORDS];
} ciphertext;

typedef struct scheme {
  hec_context *context;
  hec_encoder *encoder;
  hec_heaan_keys *keys;
  hec_key *public_a, *public_b, *evaluation_a, *evaluation_b;
} scheme;

static void must(hec_status status) {
  if (status == HEC_OK) return;
  fprintf(stderr, "heaan_demo: %s\n", hec_status_message(status));
  exit(EXIT_FAILURE);
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static scheme set_up(void) {
  scheme he;
  must(heaan_create(0, &he.context));
  must(hec_encoder_create(DEGREE, &he.encoder));
  must(hec_heaan_keygen(he.context, "keygen", NULL, LOG_Q, &he.keys));
  must(heaan_prepare_pk_a(he.context, he.keys->public_a, &he.public_a));
  must(heaan_prepare_pk_b(he.context, he.keys->public_b, &he.public_b));
  must(heaan_prepare_evk_a(he.context, he.keys->evaluation_a, &he.evaluation_a));
  must(heaan_prepare_evk_b(he.context, he.keys->evaluation_b, &he.evaluation_b));
  return he;
}

static void tear_down(scheme *he) {
  hec_key_destroy(he->public_a);
  hec_key_destroy(he->public_b);
  hec_key_destroy(he->evaluation_a);
  hec_key_destroy(he->evaluation_b);
  hec_heaan_keys_destroy(he->keys);
  hec_encoder_destroy(he->encoder);
  heaan_destroy(he->context);
}

static void encrypt_slots(const scheme *he, ciphertext *c, const hec_complex *slots) {
  static uint64_t plaintext[HEAAN_ENCRYPT_M_WORDS];
  must(hec_encode(he->encoder, slots, SLOTS, ldexp(1, LOG_SCALE), LOG_Q, plaintext));
  must(hec_heaan_encrypt(he->context, "encrypt", NULL, c->a, c->b, plaintext, he->public_a,
                         he->public_b));
}

static void decrypt_product(const scheme *he, hec_complex *slots, const ciphertext *c) {
  static uint64_t plaintext[HEAAN_DECRYPT_M_WORDS];
  must(heaan_decrypt(he->context, plaintext, c->a, c->b, he->keys->secret));
  must(hec_decode(he->encoder, plaintext, LOG_Q - LOG_SCALE, ldexp(1, LOG_SCALE), slots, SLOTS));
}

// Returns the milliseconds that it took.
static double multiply(const scheme *he, ciphertext *product, const ciphertext *x,
                       const ciphertext *y) {
  double start = milliseconds();
  must(heaan_mul(he->context, product->a, product->b, x->a, x->b, y->a, y->b, he->evaluation_a,
                 he->evaluation_b));
  return milliseconds() - start;
}

int main(void) {
  static hec_complex x[SLOTS], y[SLOTS], product[SLOTS];
  static _Alignas(64) ciphertext encrypted_x, encrypted_y, encrypted_product;
  for (int i = 0; i < SLOTS; ++i) {
    x[i].re = sin(i + 1);
    y[i].re = 1.5 - (double)i / SLOTS;
  }

  scheme he = set_up();
  printf("HEAAN at N = %d, log Q = %d: the %s path, threads: %zu\n", DEGREE, LOG_Q,
         hec_context_variant(he.context)->name, hec_context_threads(he.context));
  encrypt_slots(&he, &encrypted_x, x);
  encrypt_slots(&he, &encrypted_y, y);
  double first = multiply(&he, &encrypted_product, &encrypted_x, &encrypted_y);
  double again = multiply(&he, &encrypted_product, &encrypted_x, &encrypted_y);
  decrypt_product(&he, product, &encrypted_product);
  tear_down(&he);

  double error = 0;
  for (int i = 0; i < SLOTS; ++i)
    error = fmax(error, hypot(product[i].re - x[i].re * y[i].re, product[i].im));
  for (int i = 0; i < 3; ++i)
    printf("  %9.6f * %9.6f decrypts to %9.6f\n", x[i].re, y[i].re, product[i].re);
  printf("largest error over %d slots: %.2e\n", SLOTS, error);
  printf("multiply and rescale: %.1f ms (the first call: %.1f ms)\n", again, first);
  if (error < TOLERANCE) return EXIT_SUCCESS;
  fprintf(stderr, "heaan_demo: the error is above %g\n", TOLERANCE);
  return EXIT_FAILURE;
}
