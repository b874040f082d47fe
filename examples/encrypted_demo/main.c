// Runs ../encrypted.he from C. The client and the server share only files, in the working folder.
#include "encrypted.h"
#include "keys/application.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 2, COLUMNS = 4 };

static void check(hec_status status) {
  if (status == HEC_OK) return;
  (void)fprintf(stderr, "%s\n",
                *hec_error_detail() ? hec_error_detail() : hec_status_message(status));
  exit(1);
}

static void send(hec_object *object, const char *path) {
  check(hec_object_save(object, path));
  hec_object_destroy(object);
}

static hec_object *receive(const char *path) {
  hec_object *object = NULL;
  check(hec_object_load(path, &object));
  return object;
}

static void serve(hec_app *app) {
  hec_object *keys = receive("evaluation.key"), *x = receive("x.ct"), *y = receive("y.ct"), *result;
  check(hec_app_run(app, keys, (const hec_object *[]){x, y}, &result));
  send(result, "result.ct");
  hec_object_destroy(x);
  hec_object_destroy(y);
  hec_object_destroy(keys);
}

int main(void) {
  const double x[ROWS][COLUMNS] = {{1, 2, 3, 4}, {-0.5, 0, 0.5, 10}};
  const double y[ROWS][COLUMNS] = {{5, 6, 7, 8}, {2, 4, -6, 0.1}};
  hec_context *context;
  hec_app *app;
  check(encrypted_create(0, &context));
  check(hec_app_create(context, &app));

  hec_keys keys;
  hec_object *ciphertext;
  check(hec_app_keygen(app, NULL, &keys));
  check(hec_app_encrypt(app, keys.public_key, 0, (const double *)x, ROWS, NULL, &ciphertext));
  send(ciphertext, "x.ct");
  check(hec_app_encrypt(app, keys.public_key, 1, (const double *)y, ROWS, NULL, &ciphertext));
  send(ciphertext, "y.ct");
  send(keys.evaluation, "evaluation.key");

  serve(app);

  double found[ROWS][COLUMNS], error = 0;
  ciphertext = receive("result.ct");
  check(hec_app_decrypt(app, keys.secret, ciphertext, (double *)found));
  for (int i = 0; i < ROWS; ++i)
    for (int j = 0; j < COLUMNS; ++j)
      error = fmax(error, fabs(found[i][j] - (x[i][j] * y[i][j] + x[i][(j + 1) % COLUMNS])));
  printf("%s\nlargest error: %.1e\n", hec_app_parameters(app), error);

  hec_object_destroy(ciphertext);
  hec_object_destroy(keys.public_key);
  hec_object_destroy(keys.secret);
  hec_app_destroy(app);
  encrypted_destroy(context);
  return error < 1e-4 ? 0 : 1;
}
