// Random ring elements, from the runtime's samplers.
#include "frontends/python/native/Sampler.h"

#include "frontends/python/native/Coefficients.h"
#include "frontends/python/native/Integers.h"
#include "frontends/python/native/Poly.h"

#include "keys/sample.h"

#include "llvm/Support/SHA256.h"

using namespace pybind11::literals;

namespace hec::python {
namespace {

class Sampler {
public:
  explicit Sampler(py::handle number) {
    if (number.is_none()) return;
    auto digest = llvm::SHA256::hash(llvm::arrayRefFromStringRef(toBigInt(number).get_str()));
    llvm::copy(digest, seed.emplace().bytes);
  }

  Poly uniform(RingHandle handle) {
    const Ring &ring = *handle.ring;
    Poly poly({&ring});
    auto *words = reinterpret_cast<uint64_t *>(poly.words.data);
    if (ring.hasRows) {
      auto moduli = llvm::map_to_vector(ring.largest, [](uint64_t largest) { return largest + 1; });
      check(hec_sample_uniform_rns(source(), ring.degree, moduli.data(), ring.width, words));
    } else if (isPowerOfTwo(ring.modulus)) {
      check(hec_sample_uniform(source(), ring.degree, bitLength(ring.modulus) - 1, words));
    } else {
      // With two more limbs, the remainder is within 2^-128 of uniform.
      size_t limbs = ring.width + 2;
      std::vector<uint64_t> wide(ring.degree * limbs);
      check(hec_sample_uniform(source(), ring.degree, limbs * GMP_NUMB_BITS, wide.data()));
      storeCoefficients(poly.format, poly.words.data, [&](size_t index, BigInt &result) {
        mpz_import(result.get_mpz_t(), limbs, -1, sizeof(uint64_t), 0, 0, &wide[index * limbs]);
      });
    }
    return poly;
  }

  Poly ternary(RingHandle handle) {
    const Ring &ring = *handle.ring;
    if (ring.modulus != 3)
      raise(PyExc_ValueError, "ternary values lie in Ring(N, 3), not in {0}; {1}", spell(ring),
            kEmbed);
    Poly poly = Poly::secret({&ring});
    check(hec_sample_ternary(source(), ring.degree, reinterpret_cast<uint64_t *>(poly.words.data)));
    return poly;
  }

  Poly gaussian(RingHandle handle) {
    const Ring &ring = *handle.ring;
    Poly poly = Poly::secret({&ring});
    hec_status status = HEC_ERROR_INVALID_ARGUMENT;
    if (isPowerOfTwo(ring.modulus))
      status = hec_sample_gaussian(source(), ring.degree, bitLength(ring.modulus) - 1,
                                   reinterpret_cast<uint64_t *>(poly.words.data));
    if (status == HEC_ERROR_INVALID_ARGUMENT)
      raise(PyExc_ValueError, "errors lie in Ring(N, 2**k) for k from 6 to 64, not in {0}; {1}",
            spell(ring), kEmbed);
    check(status);
    return poly;
  }

  bool isSeeded() const { return seed.has_value(); }

private:
  static constexpr const char *kEmbed = "a kernel takes them into R with R(hec.centered(x))";

  static void check(hec_status status) {
    if (status != HEC_OK) raiseText(PyExc_OSError, hec_status_message(status));
  }

  hec_seed *source() { return seed ? &*seed : nullptr; }

  std::optional<hec_seed> seed;
};

} // namespace

void defineSampler(py::module_ &module) {
  py::class_<Sampler> type(module, "Sampler", py::is_final(), R"(Draws random ring elements.

With no seed, each draw is keyed by the operating system, so threads and forked processes never
repeat each other. An integer seed repeats its draws, which suits tests and public values only.)");
  type.attr("__module__") = "hec";
  type.def(py::init<py::handle>(), "seed"_a = py::none())
      .def("uniform", &Sampler::uniform, "ring"_a, "A uniform element of any ring.")
      .def("ternary", &Sampler::ternary, "ring"_a,
           "A uniform element of Ring(N, 3), whose centered coefficients are -1, 0 or 1.")
      .def("gaussian", &Sampler::gaussian, "ring"_a,
           "A discrete Gaussian of deviation 3.19, in a ring such as Ring(N, 256).")
      .def("__reduce__",
           [](const Sampler &self) {
             if (self.isSeeded())
               raise(PyExc_TypeError, "a copy of a seeded Sampler would repeat its draws");
             return py::make_tuple(py::type::of<Sampler>(), py::tuple());
           })
      .def("__repr__", [](const Sampler &self) {
        return self.isSeeded() ? "<hec.Sampler, seeded>" : "hec.Sampler()";
      });
}

} // namespace hec::python
