//! Times poulpy's CKKS multiplication and rotation. It has limbs in place of primes, so it takes the
//! primes' total length and the number of digits.

use peer::Request;
use poulpy_ckks::api::*;
use poulpy_ckks::layouts::{CKKSCiphertextAlloc, CKKSPlaintextAlloc};
use poulpy_ckks::{GLWEPlaintextMeta, Scale, SetCKKSInfos, SlotsKind};
use poulpy_core::api::*;
use poulpy_core::layouts::{
    GLWEAutomorphismKeyAlloc, GLWEAutomorphismKeyLayout, GLWELayout, GLWESecretAlloc,
    GLWETensorKeyAlloc, GLWETensorKeyLayout, Rank,
};
use poulpy_hal::api::{ScratchOwnedAlloc, ScratchOwnedBorrow};
use poulpy_hal::layouts::{GaloisElement, Module, ScratchOwned};
use poulpy_hal::source::Source;

#[cfg(feature = "poulpy-avx2")]
use poulpy_cpu_avx::NTT4x30Avx as Backend;
#[cfg(feature = "poulpy-ifma")]
use poulpy_cpu_avx512::NTT3x42Ifma as Backend;
#[cfg(all(feature = "poulpy-avx512", not(feature = "poulpy-ifma")))]
use poulpy_cpu_avx512::NTT4x30Avx512 as Backend;

const LIMB_BITS: usize = 52;
const SCALE_BITS: usize = 40;

fn main() {
    let request = Request::parse();
    let (degree, slots) = (request.degree, request.degree / 2);
    let bits: usize = request.primes.iter().map(|p| p.ilog2() as usize + 1).sum();
    let digits = request.primes.len().div_ceil(request.special.len());
    // Digits of whole limbs are its fast path.
    let digit_bits = bits.div_ceil(digits).next_multiple_of(LIMB_BITS);
    let (n, base2k, rank) = (degree.into(), LIMB_BITS.into(), Rank(1));
    let layout = GLWELayout { n, base2k, rank, k: bits.into() };
    let (dnum, k_digit) = (digits.into(), digit_bits.into());
    let k_aux = (digit_bits + degree.ilog2() as usize).into();
    let key_layout = GLWETensorKeyLayout { n, base2k, rank, dnum, k_digit, k_aux };
    let rotation_layout = GLWEAutomorphismKeyLayout { n, base2k, rank, dnum, k_digit, k_aux };

    let module = Module::<Backend>::new(degree as u64);
    let [mut a, mut b, mut result] =
        [(); 3].map(|_| module.ckks_ciphertext_alloc(base2k, layout.k));
    let mut plain = module.ckks_plaintext_alloc_from_slots(slots, base2k, (SCALE_BITS + 10).into());
    plain.set_meta(GLWEPlaintextMeta {
        scale: Scale::Log(SCALE_BITS),
        slots: SlotsKind::Complex,
        log_sparsity: 0,
    });
    let bytes = module.ckks_all_ops_with_atk_tmp_bytes(&a, &plain, &key_layout, &rotation_layout);
    let mut memory = ScratchOwned::<Backend>::alloc(bytes);
    let scratch = &mut memory.borrow();
    let [secrets, errors, masks] = &mut [0, 1, 2].map(|seed| Source::new([seed; 32]));

    let mut raw_secret = module.glwe_secret_alloc_from_infos(&layout);
    module.glwe_secret_fill_ternary_hw(&mut raw_secret, 192, secrets);
    let mut secret = module.glwe_secret_prepared_alloc_from_infos(&layout);
    module.glwe_secret_prepare(&mut secret, &raw_secret);

    let (mut real, mut imaginary) = (vec![0.5f64; slots], vec![0.0; slots]);
    module.ckks_encode_slots_host_into(&mut plain, &real, &imaginary, scratch).unwrap();
    for operand in [&mut a, &mut b] {
        module.ckks_encrypt_sk(operand, &plain, &secret, errors, masks, scratch).unwrap();
    }
    let expected = match request.operation.as_str() {
        "ckks_mul" => {
            let mut raw = module.glwe_tensor_key_alloc_from_infos(&key_layout);
            module.glwe_tensor_key_encrypt_sk(&mut raw, &raw_secret, errors, masks, scratch);
            let mut key = module.glwe_tensor_key_prepared_alloc_from_infos(&key_layout);
            module.glwe_tensor_key_prepare(&mut key, &raw, scratch);
            request.print_least_time(|| {
                module.ckks_mul_into(&mut result, &a, &b, &key, scratch).unwrap()
            });
            0.25
        }
        "ckks_rotate" => {
            let (g, secret) = (module.galois_element(1), &raw_secret);
            let mut raw = module.glwe_automorphism_key_alloc_from_infos(&rotation_layout);
            module.glwe_automorphism_key_encrypt_sk(&mut raw, g, secret, errors, masks, scratch);
            let mut key = module.glwe_automorphism_key_prepared_alloc_from_infos(&rotation_layout);
            module.glwe_automorphism_key_prepare(&mut key, &raw, scratch);
            request.print_least_time(|| {
                module.ckks_rotate_into(1, &mut result, &a, &key, scratch).unwrap()
            });
            0.5
        }
        other => panic!("no operation {other}"),
    };

    // A layout that loses the message would be timed for nothing.
    module.ckks_decrypt(&mut plain, &result, &secret, scratch).unwrap();
    module.ckks_decode_slots_host_into(&plain, &mut real, &mut imaginary, scratch).unwrap();
    assert!(real.iter().all(|slot| (slot - expected).abs() < 1e-4), "the result is wrong");
}
