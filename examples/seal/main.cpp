// Multiplies SEAL's ciphertexts with a generated kernel, down all levels, and compares with SEAL.
#include "seal_ckks.h"

#include <seal/seal.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <vector>

namespace {

void check(hec_status status) {
  if (status != HEC_OK) throw std::runtime_error(hec_status_message(status));
}

/// Stands in for an Evaluator's multiply, relinearize and rescale_to_next.
class Multiplier {
public:
  Multiplier(const seal::SEALContext &scheme, const seal::RelinKeys &keys) : scheme(scheme) {
    std::vector<uint64_t> words;
    for (const seal::PublicKey &part : keys.key(2))
      words.insert(words.end(), part.data().dyn_array().cbegin(), part.data().dyn_array().cend());
    if (words.size() != SEAL_CKKS_PREPARE_RELIN_RELIN_WORDS)
      throw std::invalid_argument("the kernel was compiled for other parameters");
    hec_context *made = nullptr;
    check(seal_ckks_create(/*threads=*/0, &made));
    context.reset(made);
    hec_key *prepared = nullptr;
    check(seal_ckks_prepare_relin(made, words.data(), &prepared));
    relin.reset(prepared);
  }

  seal::Ciphertext operator()(const seal::Ciphertext &x, const seal::Ciphertext &y) {
    auto level = scheme.get_context_data(x.parms_id());
    if (!level || !level->next_context_data() || x.parms_id() != y.parms_id() || x.size() != 2 ||
        y.size() != 2)
      throw std::invalid_argument("expected relinearized operands at one level, above the last");
    seal::Ciphertext z;
    z.resize(scheme, level->next_context_data()->parms_id(), 2);
    z.is_ntt_form() = true;
    z.scale() = x.scale() * y.scale() / double(level->parms().coeff_modulus().back().value());
    check(seal_ckks_mul(context.get(), int64_t(x.coeff_modulus_size()), z.data(), x.data(),
                        y.data(), relin.get()));
    return z;
  }

private:
  seal::SEALContext scheme;
  std::unique_ptr<hec_context, void (*)(hec_context *)> context{nullptr, seal_ckks_destroy};
  std::unique_ptr<hec_key, void (*)(hec_key *)> relin{nullptr, hec_key_destroy};
};

} // namespace

int main() {
  seal::EncryptionParameters parameters(seal::scheme_type::ckks);
  parameters.set_poly_modulus_degree(16384);
  parameters.set_coeff_modulus(seal::CoeffModulus::Create(16384, {50, 40, 40, 40, 40, 40, 40, 50}));
  seal::SEALContext scheme(parameters);
  seal::KeyGenerator generator(scheme);
  seal::RelinKeys keys;
  generator.create_relin_keys(keys);
  seal::CKKSEncoder encoder(scheme);
  seal::Evaluator evaluator(scheme);
  Multiplier multiply(scheme, keys);

  seal::Plaintext plain;
  seal::Ciphertext x, expected;
  encoder.encode(1.01, 0x1p40, plain);
  seal::Encryptor(scheme, generator.secret_key()).encrypt_symmetric(plain, x);
  while (x.coeff_modulus_size() > 1) {
    evaluator.multiply(x, x, expected);
    evaluator.relinearize_inplace(expected, keys);
    evaluator.rescale_to_next_inplace(expected);
    x = multiply(x, x);
    if (!std::equal(x.dyn_array().cbegin(), x.dyn_array().cend(), expected.data())) {
      std::puts("the words differ from SEAL's");
      return 1;
    }
  }

  std::vector<double> slots;
  seal::Decryptor(scheme, generator.secret_key()).decrypt(x, plain);
  encoder.decode(plain, slots);
  std::printf("1.01^64 = %.5f, with SEAL's words at every level\n", slots[0]);
}
