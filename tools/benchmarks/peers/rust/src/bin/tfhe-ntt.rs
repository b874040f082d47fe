//! Times tfhe-ntt.

use peer::Request;

/// The plans for the two word sizes share their methods' names, but no trait.
macro_rules! time_on {
    ($request:expr, $module:ident, $word:ty) => {{
        let request = $request;
        let plan =
            |prime| tfhe_ntt::$module::Plan::try_new(request.degree, prime as $word).unwrap();
        // Rows start on cache lines, as hec's and HEXL's do.
        let row = |prime: u64| -> &mut [$word] {
            let scrambled = |i: u64| (i.wrapping_mul(0x9e3779b97f4a7c15) % prime) as $word;
            let words = Vec::from_iter((0..request.degree as u64 + 16).map(scrambled)).leak();
            let start = words.as_ptr().align_offset(64);
            &mut words[start..start + request.degree]
        };
        let (first, words) = (plan(request.primes[0]), row(request.primes[0]));
        match request.operation.as_str() {
            "forward" => request.print_least_time(|| first.fwd(words)),
            "inverse" => request.print_least_time(|| {
                first.inv(words);
                first.normalize(words);
            }),
            "polymul" => {
                let mut residues = Vec::from_iter(
                    request.primes.iter().map(|&p| (plan(p), row(p), row(p), row(p))),
                );
                request.print_least_time(|| {
                    for (plan, a, b, product) in &mut residues {
                        product.copy_from_slice(a);
                        plan.fwd(product);
                        words.copy_from_slice(b);
                        plan.fwd(words);
                        plan.mul_assign_normalize(product, words);
                        plan.inv(product);
                    }
                })
            }
            other => panic!("no operation {other}"),
        }
    }};
}

fn main() {
    let request = Request::parse();
    match request.word {
        32 => time_on!(&request, prime32, u32),
        _ => time_on!(&request, prime64, u64),
    }
}
