#include "compiler/Driver/Application.h"

#include "compiler/Driver/Progress.h"
#include "compiler/Driver/Support.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace hec {
namespace {

/// Starting the thread that reports would slow so few steps of encryption or decryption.
constexpr size_t kQuickSteps = 8;

Object own(hec_object *object) { return object ? Object(object, hec_object_destroy) : nullptr; }

/// The runtime's seed for a number, or null.
std::unique_ptr<hec_seed> seedOf(std::optional<uint64_t> number) {
  if (!number) return nullptr;
  auto seed = std::make_unique<hec_seed>();
  support::endian::write64le(seed->bytes, *number);
  return seed;
}

/// One row may be flat, a column, or a list of its vectors. A lone vector may have any axes.
bool holdsRows(ArrayRef<size_t> shape, size_t vectors, size_t columns) {
  auto isRow = [&](ArrayRef<size_t> axes) {
    return axes.equals({columns}) || axes.equals({vectors, columns / vectors}) ||
           (axes.empty() && columns == 1);
  };
  if (isRow(shape) || shape.equals({columns, 1})) return true;
  if (shape.empty()) return false;
  return isRow(shape.drop_front()) || (vectors == 1 && product_of(shape.drop_front()) == columns);
}

} // namespace

char RuntimeError::ID;

Error RuntimeError::of(hec_status status) {
  return status == HEC_OK ? Error::success() : make_error<RuntimeError>(status);
}

Expected<Object> loadObject(const std::string &path) {
  hec_object *object = nullptr;
  if (Error error = RuntimeError::of(hec_object_load(path.c_str(), &object))) return error;
  return own(object);
}

Expected<Object> readObject(StringRef bytes) {
  hec_object *object = nullptr;
  if (Error error = RuntimeError::of(hec_object_read(bytes.data(), bytes.size(), &object)))
    return error;
  return own(object);
}

Error Keys::save(StringRef folder) const {
  if (std::error_code code = sys::fs::create_directories(folder))
    return makeError("cannot create '{0}': {1}", folder, code.message());
  for (const auto &[key, name] :
       {std::pair(secret, "secret.key"), std::pair(publicKey, "public.key"),
        std::pair(evaluation, "evaluation.key")})
    if (key)
      if (Error error =
              RuntimeError::of(hec_object_save(key.get(), joinPath(folder, name).c_str())))
        return error;
  return Error::success();
}

Expected<Application> Application::create(Context context) {
  Application application(std::move(context));
  hec_app *made = nullptr;
  if (Error error = RuntimeError::of(hec_app_create(application.context.get(), &made)))
    return error;
  application.handle = {made, hec_app_destroy};
  return application;
}

std::vector<std::string> Application::inputs() const {
  std::vector<std::string> names(hec_app_inputs(handle.get()));
  for (auto [index, name] : enumerate(names)) name = hec_app_input_name(handle.get(), index);
  return names;
}

Expected<size_t> Application::findInput(const std::optional<std::string> &name) const {
  const std::vector<std::string> names = inputs();
  if (name && is_contained(names, *name)) return find(names, *name) - names.begin();
  if (name)
    return makeError("the program has no argument '{0}'; it has {1}", *name, join(names, ", "));
  for (size_t input = 1; input < names.size(); ++input)
    if (hec_app_input_columns(handle.get(), input) != hec_app_input_columns(handle.get(), 0))
      return makeError("the program's arguments differ in size, so name one of {0}",
                       join(names, ", "));
  return 0;
}

Error Application::perform(const char *activity, size_t quietSteps,
                           function_ref<hec_status()> work) {
  std::optional<Progress> progress;
  auto step = [&](size_t done, size_t total) {
    if (showsProgress && done == quietSteps) progress.emplace(activity);
    if (progress) progress->set(done, total);
    return goesOn();
  };
  hec_app_set_progress(
      handle.get(),
      [](void *data, size_t done, size_t total) {
        return (*static_cast<decltype(step) *>(data))(done, total);
      },
      &step);
  return RuntimeError::of(work());
}

Expected<Keys> Application::keygen(const Object &secret, bool insecure,
                                   std::optional<uint64_t> seed) {
  const std::unique_ptr<hec_seed> fixed = seedOf(seed);
  const hec_keygen_options options = {insecure, fixed.get(), secret.get()};
  hec_keys keys;
  if (Error error =
          perform("making keys", 0, [&] { return hec_app_keygen(handle.get(), &options, &keys); }))
    return error;
  return Keys{own(keys.secret), own(keys.public_key), own(keys.evaluation)};
}

Expected<Object> Application::encrypt(const Object &key, size_t input, ArrayRef<double> numbers,
                                      ArrayRef<size_t> shape, std::optional<uint64_t> seed) {
  const size_t columns = hec_app_input_columns(handle.get(), input);
  if (numbers.empty() || !holdsRows(shape, hec_app_input_vectors(handle.get(), input), columns))
    return makeError("'{0}' takes rows of {1} numbers, but the data has the shape ({2:$[, ]})",
                     inputs()[input], columns, iterator_range(shape));
  hec_object *made = nullptr;
  if (Error error = perform("encrypting", kQuickSteps, [&] {
        return hec_app_encrypt(handle.get(), key.get(), input, numbers.data(),
                               numbers.size() / columns, seedOf(seed).get(), &made);
      }))
    return error;
  return own(made);
}

Expected<Object> Application::run(const Object &keys, ArrayRef<Object> ciphertexts) {
  if (ciphertexts.size() != inputs().size())
    return makeError("the program takes a ciphertext for each of {0}, and was given {1}",
                     join(inputs(), ", "), ciphertexts.size());
  auto pointers = map_to_vector(
      ciphertexts, [](const Object &each) -> const hec_object * { return each.get(); });
  hec_object *made = nullptr;
  if (Error error = perform("running", 0, [&] {
        return hec_app_run(handle.get(), keys.get(), pointers.data(), &made);
      }))
    return error;
  return own(made);
}

Expected<Numbers> Application::decrypt(const Object &secret, const Object &ciphertext,
                                       std::optional<int> precision) {
  if (Error error = RuntimeError::of(hec_app_check_ciphertext(handle.get(), ciphertext.get())))
    return error;
  const size_t rows = hec_object_rows(ciphertext.get()),
               columns = hec_object_columns(ciphertext.get());
  Numbers numbers{std::vector<double>(rows * columns), {rows, columns}};
  if (Error error = perform("decrypting", kQuickSteps, [&] {
        return precision ? hec_app_decrypt_flooded(handle.get(), secret.get(), ciphertext.get(),
                                                   *precision, numbers.values.data())
                         : hec_app_decrypt(handle.get(), secret.get(), ciphertext.get(),
                                           numbers.values.data());
      }))
    return error;
  return numbers;
}

} // namespace hec
