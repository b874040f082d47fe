"""The kernel of examples/seal gives SEAL's own words."""

import numpy as np
import tenseal.sealapi as seal
from harness import EXAMPLES

import hec

N, BITS = 64, [50, 40, 40, 40, 50]


def words(ciphertext):
    shape = (ciphertext.size(), ciphertext.coeff_modulus_size(), N)
    return np.array([ciphertext[i] for i in range(np.prod(shape))], np.uint64).reshape(shape)


def test_a_chain_of_products():
    parameters = seal.EncryptionParameters(seal.SCHEME_TYPE.CKKS)
    parameters.set_poly_modulus_degree(N)
    parameters.set_coeff_modulus(seal.CoeffModulus.Create(N, BITS))
    context = seal.SEALContext(parameters, True, seal.SEC_LEVEL_TYPE.NONE)
    generator, relin_keys = seal.KeyGenerator(context), seal.RelinKeys()
    generator.create_relin_keys(relin_keys)
    encryptor, evaluator = seal.Encryptor(context, generator.secret_key()), seal.Evaluator(context)

    def encrypt(value):
        plain, ciphertext = seal.Plaintext(), seal.Ciphertext()
        seal.CKKSEncoder(context).encode([value] * (N // 2), 2.0**40, plain)
        encryptor.encrypt_symmetric(plain, ciphertext)
        return ciphertext

    module = hec.compile(
        EXAMPLES / "seal" / "seal_ckks.he", params={"N": N, "bits": BITS}, target="c"
    )
    mul = module.mul.bind(relin=[words(part.data()) for part in relin_keys.key(2)])
    x, y = encrypt(1.5), encrypt(-0.75)
    for count in range(len(BITS) - 1, 1, -1):
        product = mul[count](words(x), words(y))
        evaluator.multiply_inplace(x, y)
        evaluator.relinearize_inplace(x, relin_keys)
        evaluator.rescale_to_next_inplace(x)
        evaluator.mod_switch_to_next_inplace(y)
        assert np.array_equal([half.numpy() for half in product], words(x))
