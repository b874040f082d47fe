// Encrypts rows of numbers, and decrypts them.
//
// A block is as many rows as one ciphertext holds, and each of them has a lane. Slot
// `place * lanes + lane` holds number `place` of that lane's vector, so a rotation by `lanes` slots
// turns every vector by one. A vector repeats at its period, the next power of two, with zeros
// between. BFV has a second half of slots, with as many lanes again.
#include "core/memory.h"
#include "keys/app_state.h"
#include "keys/verdict.h"

#include <math.h>
#include <string.h>

// One vector of one block. Lanes past the last row repeat the rows before it, since made-up
// numbers could take the program out of range.
typedef struct window {
  size_t first_row, rows, columns, first_column, size, period, lanes;
} window;

static window window_of(const hec_app *app, const hec_object *ciphertext, size_t part) {
  size_t vector = part % ciphertext->label_count, most = hec_block_rows(app, ciphertext->slots);
  window view = {.first_row = part / ciphertext->label_count * most,
                 .columns = hec_object_columns(ciphertext),
                 .size = ciphertext->labels[vector],
                 .period = 1,
                 .lanes = app->degree / 2 / ciphertext->slots};
  size_t left = ciphertext->rows - view.first_row;
  view.rows = left < most ? left : most;
  for (size_t i = 0; i < vector; ++i) view.first_column += ciphertext->labels[i];
  while (view.period < view.size) view.period *= 2;
  return view;
}

static size_t slot_of(const hec_app *app, const window *view, size_t lane, size_t place) {
  size_t half = lane >= view->lanes;
  return half * (app->degree / 2 - view->lanes) + place * view->lanes + lane;
}

static size_t value_of(const window *view, size_t row, size_t place) {
  return (view->first_row + row) * view->columns + view->first_column + place;
}

// Room for one plaintext, which is wiped afterwards. The slots are N / 2 complex numbers or N
// words.
typedef struct scratch {
  size_t bytes;
  uint64_t *slots, *small, *plaintext;
} scratch;

static hec_status open_scratch(const hec_app *app, size_t plaintext_bytes, scratch *room) {
  enum { SMALL_ELEMENTS = 3 };
  room->bytes = (1 + SMALL_ELEMENTS) * app->degree * sizeof(uint64_t) + plaintext_bytes;
  room->slots = hec_take(room->bytes);
  if (!room->slots) return hec_report(HEC_ERROR_OUT_OF_MEMORY);
  room->small = room->slots + app->degree;
  room->plaintext = room->small + SMALL_ELEMENTS * app->degree;
  return HEC_OK;
}

// With no branch, unlike `rint`. From 2^52 on, where all are whole, it may be off by a unit.
static double nearest_whole(double value) { return copysign(fabs(value) + 0x1p52 - 0x1p52, value); }

static bool fits(const hec_app *app, double value) {
  bool is_small = fabs(value) <= app->limit, is_large = fabs(value) >= 0x1p52;
  bool is_whole = fabs(value - nearest_whole(value)) <= 0, may_be_real = !app->t;
  return is_small & (may_be_real | is_large | is_whole);
}

static hec_status check_values(const hec_app *app, const double *values, size_t rows,
                               size_t columns) {
  for (size_t i = 0; i < rows * columns; ++i) {
    if (hec_verdict(fits(app, values[i]))) continue;
    // The number itself is private.
    size_t row = i / columns + 1, column = i % columns + 1;
    if (!isfinite(values[i]))
      return hec_refuse(HEC_ERROR_NOT_FINITE, "row %zu, column %zu is NaN or infinite", row,
                        column);
    if (fabs(values[i]) <= app->limit)
      return hec_refuse(HEC_ERROR_INVALID_ARGUMENT,
                        "row %zu, column %zu is no integer, and BFV needs those", row, column);
    return hec_refuse(HEC_ERROR_VALUE_TOO_LARGE,
                      "row %zu, column %zu is over %.15g in magnitude; raise the program's %s", row,
                      column, app->limit, app->t ? "precision" : "max_value");
  }
  return HEC_OK;
}

static hec_status encode(const hec_app *app, const window *view, const double *values,
                         const scratch *room) {
  hec_complex *reals = (hec_complex *)room->slots;
  for (size_t place = 0; place < app->slots; ++place) {
    size_t number = place & (view->period - 1), lanes = hec_block_rows(app, app->slots);
    for (size_t lane = 0, row = 0; lane < lanes; ++lane, row = row + 1 < view->rows ? row + 1 : 0) {
      double value = number < view->size ? values[value_of(view, row, number)] : 0;
      size_t slot = slot_of(app, view, lane, place);
      if (app->t) {
        uint64_t word = (uint64_t)(int64_t)value;
        room->slots[slot] = word + (app->t & -(word >> 63));
      } else {
        reals[slot] = (hec_complex){value, 0};
      }
    }
  }
  return hec_report(
      app->t ? hec_encode_integers(app->encoder, room->slots, app->degree, app->t, room->plaintext)
             : hec_encode(app->encoder, reals, app->degree / 2, app->input_scale, app->encoded_bits,
                          room->plaintext));
}

static hec_status encrypt_parts(hec_app *app, const double *values, hec_seed *seed,
                                const scratch *room, hec_object *ciphertext) {
  uint64_t *mask = room->small, *errors = mask + app->degree;
  for (size_t part = 0; part < ciphertext->part_count; ++part) {
    HEC_TRY(hec_app_advance(app, part, ciphertext->part_count));
    window view = window_of(app, ciphertext, part);
    HEC_TRY(encode(app, &view, values, room));
    HEC_TRY(hec_report(hec_sample_ternary(seed, app->degree, mask)));
    HEC_TRY(hec_report(hec_sample_gaussian(seed, 2 * app->degree, HEC_NOISE_BITS, errors)));
    HEC_TRY(hec_app_call(app, app->encrypt,
                         (const void *[]){hec_part(ciphertext, part), room->plaintext, mask, errors,
                                          errors + app->degree, app->encrypting.keys[0]}));
  }
  return HEC_OK;
}

hec_status hec_app_encrypt(hec_app *app, const hec_object *public_key, size_t input,
                           const double *values, size_t rows, hec_seed *seed,
                           hec_object **ciphertext) {
  if (ciphertext) *ciphertext = NULL;
  if (!app || !values || !ciphertext) return hec_report(HEC_ERROR_NULL_POINTER);
  if (input >= hec_app_inputs(app) || rows == 0)
    return hec_refuse(HEC_ERROR_INVALID_ARGUMENT, rows ? "no such input" : "there are no rows");
  HEC_TRY(hec_app_check(app, public_key, HEC_PUBLIC_KEY, NULL));
  HEC_TRY(check_values(app, values, rows, hec_app_input_columns(app, input)));
  HEC_TRY(hec_app_use_public_key(app, public_key));

  hec_object *made = NULL;
  HEC_TRY(hec_app_ciphertext(app, public_key, rows, app->input_counts.items[input],
                             app->encrypt->parameters[0].bytes, app->input_scale, &made));
  for (size_t i = 0; i < made->label_count; ++i) made->labels[i] = app->input_sizes.items[input];
  scratch room = {0};
  hec_status status = open_scratch(app, app->encrypt->parameters[1].bytes, &room);
  if (status == HEC_OK) status = encrypt_parts(app, values, seed, &room, made);
  hec_give_back(room.slots, room.bytes, true);
  if (status == HEC_OK)
    *ciphertext = made;
  else
    hec_object_destroy(made);
  return status;
}

// Noise that has passed half the distance between plaintexts looks uniform, so some of it lies
// beyond a quarter.
static hec_status decode_integers(const hec_app *app, const window *view, const scratch *room,
                                  double *values) {
  enum { WHOLE = 1 << HEC_NOISE_BITS };
  uint64_t beyond = 0;
  for (size_t i = 0; i < app->degree; ++i) beyond |= (room->small[i] + WHOLE / 4) & WHOLE / 2;
  if (hec_verdict(beyond))
    return hec_refuse(HEC_ERROR_NOISE, "the noise budget is exhausted, so the result is lost; "
                                       "raise the program's depth");
  HEC_TRY(hec_report(hec_decode_integers(app->encoder, room->plaintext, room->slots, app->degree)));
  for (size_t row = 0; row < view->rows; ++row)
    for (size_t place = 0; place < view->size; ++place) {
      uint64_t word = room->slots[slot_of(app, view, row, place)];
      values[value_of(view, row, place)] =
          (double)(int64_t)(word - (app->t & -((app->t / 2 - word) >> 63)));
    }
  return HEC_OK;
}

// The numbers are real, so the imaginary parts are a sample of the error. A coefficient that has
// wrapped around the modulus adds far more than the limit to every slot.
static hec_status decode_reals(const hec_app *app, const window *view, const scratch *room,
                               double scale, double *values, double *error) {
  hec_complex *slots = (hec_complex *)room->slots;
  HEC_TRY(hec_report(
      hec_decode(app->encoder, room->plaintext, app->decoded_bits, scale, slots, app->degree / 2)));
  double largest = 0, noise = *error;
  for (size_t slot = 0; slot < app->degree / 2; ++slot)
    noise = fabs(slots[slot].im) > noise ? fabs(slots[slot].im) : noise;
  for (size_t row = 0; row < view->rows; ++row)
    for (size_t place = 0; place < view->size; ++place) {
      double value = values[value_of(view, row, place)] = slots[slot_of(app, view, row, place)].re;
      largest = fabs(value) > largest ? fabs(value) : largest;
    }
  *error = noise;
  // A result may lie at the limit, and its error beyond.
  if (hec_verdict(largest <= 2 * app->limit) && hec_verdict(noise <= app->limit)) return HEC_OK;
  return hec_refuse(HEC_ERROR_VALUE_TOO_LARGE,
                    "a result is over %.15g in magnitude, so it is lost; raise the program's "
                    "max_value",
                    app->limit);
}

static hec_status decrypt_parts(hec_app *app, const hec_function *function,
                                const hec_object *secret, const hec_object *ciphertext,
                                const scratch *room, double *values, double *error) {
  for (size_t part = 0; part < ciphertext->part_count; ++part) {
    HEC_TRY(hec_app_advance(app, part, ciphertext->part_count));
    window view = window_of(app, ciphertext, part);
    const void *c = hec_part(ciphertext, part), *s = hec_part(secret, 0);
    if (app->t) {
      HEC_TRY(hec_app_call(app, function, (const void *[]){room->plaintext, room->small, c, s}));
      HEC_TRY(decode_integers(app, &view, room, values));
    } else {
      HEC_TRY(hec_app_call(app, function, (const void *[]){room->plaintext, c, s}));
      HEC_TRY(decode_reals(app, &view, room, ciphertext->scale, values, error));
    }
  }
  return HEC_OK;
}

// Rounding the sum hides how floating point arrived at it.
static hec_status flood(const hec_app *app, int precision, double error, const scratch *room,
                        double *values, size_t count) {
  enum { KEPT_BITS = 8 };
  const double deviation = ldexp(1, -precision), step = ldexp(deviation, -KEPT_BITS);
  if (hec_verdict(error > ldexp(deviation, -HEC_FLOODING_BITS))) {
    int most = -ilogb(error) - 1 - HEC_FLOODING_BITS;
    return hec_refuse(HEC_ERROR_NOISE,
                      "flooding must be 2^%d times the ciphertext's error, which leaves a "
                      "precision of %d bits, not %d; ask for less, or raise the program's by %d",
                      HEC_FLOODING_BITS, most, precision, precision - most);
  }
  double *normal = (double *)room->small;
  for (size_t i = 0; i < count; ++i) {
    if (i % app->degree == 0) HEC_TRY(hec_report(hec_sample_normal(NULL, app->degree, normal)));
    values[i] = nearest_whole((values[i] + deviation * normal[i % app->degree]) / step) * step;
  }
  return HEC_OK;
}

static hec_status decrypt(hec_app *app, const hec_object *secret, const hec_object *ciphertext,
                          const int *precision, double *values) {
  if (!app || !values) return hec_report(HEC_ERROR_NULL_POINTER);
  HEC_TRY(hec_app_check_secret(app, secret));
  HEC_TRY(hec_app_check(app, ciphertext, HEC_CIPHERTEXT, secret));
  HEC_TRY(hec_app_check_ciphertext(app, ciphertext));
  size_t operand = app->t ? 2 : 1, count = ciphertext->rows * hec_object_columns(ciphertext);
  const hec_function *function = app->decrypt;
  if (function->parameters[operand].bytes != ciphertext->part_bytes) function = app->decrypt_input;
  if (function->parameters[operand].bytes != ciphertext->part_bytes)
    return hec_refuse(HEC_ERROR_DAMAGED_FILE, "the ciphertext was altered: its sizes disagree");

  scratch room = {0};
  double error = 0;
  HEC_TRY(open_scratch(app, function->parameters[0].bytes, &room));
  hec_status status = decrypt_parts(app, function, secret, ciphertext, &room, values, &error);
  if (status == HEC_OK && precision) status = flood(app, *precision, error, &room, values, count);
  hec_give_back(room.slots, room.bytes, true);
  if (status != HEC_OK) hec_wipe(values, count * sizeof(double));
  return status;
}

hec_status hec_app_decrypt(hec_app *app, const hec_object *secret, const hec_object *ciphertext,
                           double *values) {
  return decrypt(app, secret, ciphertext, NULL, values);
}

hec_status hec_app_decrypt_flooded(hec_app *app, const hec_object *secret,
                                   const hec_object *ciphertext, int precision, double *values) {
  enum { MOST_PRECISION = 256 };
  if (app && app->t)
    return hec_refuse(HEC_ERROR_INVALID_ARGUMENT, "BFV's results are exact, and need no flooding");
  if (precision < -MOST_PRECISION || precision > MOST_PRECISION)
    return hec_refuse(HEC_ERROR_INVALID_ARGUMENT, "a precision of %d bits is out of range",
                      precision);
  return decrypt(app, secret, ciphertext, &precision, values);
}
