// Times SEAL and HEXL. ../../peers.py describes the arguments and the output.
#include <hexl/hexl.hpp>
#include <seal/seal.h>

#include <chrono>
#include <functional>
#include <iostream>
#include <map>
#include <random>
#include <sstream>

namespace {

using Primes = std::vector<uint64_t>;
using Words = intel::hexl::AlignedVector64<uint64_t>;

struct Request {
  size_t degree;
  Primes primes, special;
  uint64_t plainModulus;
  double seconds;
};

Primes parsePrimes(const std::string &text) {
  Primes primes;
  std::istringstream stream(text);
  for (std::string prime; std::getline(stream, prime, ',');) primes.push_back(std::stoull(prime));
  return primes;
}

double leastTime(const Request &request, const std::function<void()> &call) {
  using Clock = std::chrono::steady_clock;
  auto since = [](Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  call();
  double least = INFINITY;
  int group = 1, samples = 0;
  for (auto start = Clock::now(); samples < 3 || since(start) < request.seconds;) {
    auto before = Clock::now();
    for (int i = 0; i < group; ++i) call();
    double elapsed = since(before);
    if (elapsed < 50e-6) {
      group *= 2;
      continue;
    }
    least = std::min(least, elapsed / group);
    ++samples;
  }
  return least;
}

Words randomRow(size_t degree, uint64_t prime) {
  std::mt19937_64 random(prime);
  Words row(degree);
  for (uint64_t &word : row) word = random() % prime;
  return row;
}

template <bool IsForward> double timeTransform(const Request &request) {
  intel::hexl::NTT ntt(request.degree, request.primes[0]);
  Words row = randomRow(request.degree, request.primes[0]);
  return leastTime(request, [&] {
    if (IsForward)
      ntt.ComputeForward(row.data(), row.data(), 1, 1);
    else
      ntt.ComputeInverse(row.data(), row.data(), 1, 1);
  });
}

double timeProduct(const Request &request) {
  struct Residue {
    intel::hexl::NTT ntt;
    Words a, b, product;
  };
  size_t degree = request.degree;
  std::vector<Residue> residues;
  for (uint64_t prime : request.primes)
    residues.push_back(
        {{degree, prime}, randomRow(degree, prime), randomRow(degree, prime), Words(degree)});
  Words scratch(degree);
  return leastTime(request, [&] {
    for (auto &[ntt, a, b, product] : residues) {
      // The factors stay below 4q, which saves a reduction.
      ntt.ComputeForward(product.data(), a.data(), 1, 4);
      ntt.ComputeForward(scratch.data(), b.data(), 1, 4);
      intel::hexl::EltwiseMultMod(product.data(), product.data(), scratch.data(), degree,
                                  ntt.GetModulus(), 4);
      ntt.ComputeInverse(product.data(), product.data(), 1, 1);
    }
  });
}

seal::SEALContext makeContext(const Request &request, seal::scheme_type scheme) {
  if (request.special.size() != 1) throw std::invalid_argument("SEAL takes one special prime");
  std::vector<seal::Modulus> moduli(request.primes.begin(), request.primes.end());
  moduli.emplace_back(request.special[0]);
  seal::EncryptionParameters parameters(scheme);
  parameters.set_poly_modulus_degree(request.degree);
  parameters.set_coeff_modulus(moduli);
  if (scheme == seal::scheme_type::bfv) parameters.set_plain_modulus(request.plainModulus);
  return {parameters, /*expand_mod_chain=*/true, seal::sec_level_type::none};
}

/// Fresh operands, and room for a result.
struct Session {
  Session(const Request &request, seal::scheme_type scheme)
      : isCkks(scheme == seal::scheme_type::ckks), context(makeContext(request, scheme)),
        keys(context), evaluator(context) {
    seal::Encryptor encryptor(context, keys.secret_key());
    encryptor.encrypt_zero_symmetric(a);
    encryptor.encrypt_zero_symmetric(b);
    if (isCkks) {
      seal::CKKSEncoder(context).encode(std::vector<double>{1e7, 2e7}, a.scale(), plain);
    } else {
      plain.resize(request.degree);
      std::copy_n(randomRow(request.degree, request.plainModulus).begin(), request.degree,
                  plain.data());
    }
  }

  bool isCkks;
  seal::SEALContext context;
  seal::KeyGenerator keys;
  seal::Evaluator evaluator;
  seal::Ciphertext a, b, result;
  seal::Plaintext plain;
};

/// Where SEAL works in place, it is spared the copy that its other form would make.
double timeEvaluator(const Request &request, seal::scheme_type scheme, const std::string &name) {
  Session session(request, scheme);
  auto &[isCkks, context, keys, evaluator, a, b, result, plain] = session;
  seal::RelinKeys relinearization;
  seal::GaloisKeys galois;
  const std::vector<uint32_t> elements = {3, static_cast<uint32_t>(2 * request.degree - 1)};
  if (name == "mul" || name == "relinearize") keys.create_relin_keys(relinearization);
  if (name == "rotate" || name == "conjugate")
    keys.create_galois_keys(std::vector{elements[name == "conjugate"]}, galois);
  if (name == "relinearize") evaluator.multiply_inplace(a, b);
  const std::map<std::string, std::function<void()>> calls = {
      {"add", [&] { evaluator.add_inplace(a, b); }},
      {"sub", [&] { evaluator.sub_inplace(a, b); }},
      {"negate", [&] { evaluator.negate_inplace(a); }},
      {"add_plain", [&] { evaluator.add_plain_inplace(a, plain); }},
      {"mul_plain", [&] { evaluator.multiply_plain_inplace(a, plain); }},
      {"tensor", [&] { evaluator.multiply(a, b, result); }},
      {"relinearize", [&] { evaluator.relinearize(a, relinearization, result); }},
      {"rescale", [&] { evaluator.rescale_to_next(a, result); }},
      {"mod_switch", [&] { evaluator.mod_switch_to_next(a, result); }},
      {"rotate", [&] { evaluator.apply_galois_inplace(a, elements[0], galois); }},
      {"conjugate", [&] { evaluator.apply_galois_inplace(a, elements[1], galois); }},
      {"mul", [&] {
         evaluator.multiply(a, b, result);
         evaluator.relinearize_inplace(result, relinearization);
         if (isCkks) evaluator.rescale_to_next_inplace(result);
       }}};
  return leastTime(request, calls.at(name));
}

/// The keys are the secret and the public one, and those for a product and for one rotation.
template <typename Encoder, typename Slot>
double timeClient(const Request &request, seal::scheme_type scheme, const std::string &name) {
  const seal::SEALContext context = makeContext(request, scheme);
  seal::KeyGenerator keys(context);
  seal::PublicKey publicKey;
  keys.create_public_key(publicKey);
  seal::Encryptor encryptor(context, publicKey);
  seal::Decryptor decryptor(context, keys.secret_key());
  Encoder encoder(context);
  const Words words = randomRow(encoder.slot_count(), 3);
  std::vector<Slot> values(words.begin(), words.end());
  seal::Plaintext plain;
  seal::Ciphertext ciphertext;
  auto encode = [&] {
    if constexpr (std::is_integral_v<Slot>)
      encoder.encode(values, plain);
    else
      encoder.encode(values, 0x1p40, plain);
  };
  auto encrypt = [&] { encryptor.encrypt(plain, ciphertext); };
  auto decrypt = [&] { decryptor.decrypt(ciphertext, plain); };
  auto decode = [&] { encoder.decode(plain, values); };
  encode();
  encrypt();
  seal::RelinKeys relinearization;
  seal::GaloisKeys galois;
  const std::map<std::string, std::function<void()>> calls = {
      {"encode", encode},
      {"decrypt", decrypt},
      {"decode", decode},
      {"encrypt", encrypt},
      {"decrypt+decode", [&] { decrypt(), decode(); }},
      {"keygen", [&] {
         seal::KeyGenerator fresh(context);
         fresh.create_public_key(publicKey);
         fresh.create_relin_keys(relinearization);
         fresh.create_galois_keys(std::vector{1}, galois);
       }}};
  return leastTime(request, calls.at(name));
}

double timeScheme(const Request &request, seal::scheme_type scheme, const std::string &name) {
  const std::string prefix = "client_";
  if (!name.starts_with(prefix)) return timeEvaluator(request, scheme, name);
  return (scheme == seal::scheme_type::ckks
              ? timeClient<seal::CKKSEncoder, double>
              : timeClient<seal::BatchEncoder, int64_t>)(request, scheme,
                                                         name.substr(prefix.size()));
}

} // namespace

int main(int, char **argv) {
  const std::map<std::string, double (*)(const Request &)> operations = {
      {"forward", timeTransform<true>},
      {"inverse", timeTransform<false>},
      {"polymul", timeProduct}};
  const std::map<std::string, seal::scheme_type> schemes = {{"bfv", seal::scheme_type::bfv},
                                                            {"ckks", seal::scheme_type::ckks}};
  Request request{std::stoull(argv[2]), parsePrimes(argv[3]), parsePrimes(argv[4]),
                  std::stoull(argv[5]), std::stod(argv[7])};
  const std::string name = argv[1];
  const size_t cut = name.find('_');
  std::cout << (operations.contains(name)
                    ? operations.at(name)(request)
                    : timeScheme(request, schemes.at(name.substr(0, cut)), name.substr(cut + 1)))
            << "\n";
}
