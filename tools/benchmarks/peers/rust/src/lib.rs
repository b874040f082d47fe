//! The arguments and the output of a peer, which ../../../peers.py describes.

use std::time::Instant;

pub struct Request {
    pub operation: String,
    pub degree: usize,
    pub primes: Vec<u64>,
    pub special: Vec<u64>,
    pub word: u32,
    seconds: f64,
}

impl Request {
    pub fn parse() -> Self {
        let arguments: Vec<String> = std::env::args().collect();
        let primes = |text: &str| text.split_terminator(',').map(|p| p.parse().unwrap()).collect();
        Self {
            operation: arguments[1].clone(),
            degree: arguments[2].parse().unwrap(),
            primes: primes(&arguments[3]),
            special: primes(&arguments[4]),
            word: arguments[6].parse().unwrap(),
            seconds: arguments[7].parse().unwrap(),
        }
    }

    pub fn print_least_time(&self, mut call: impl FnMut()) {
        call();
        let (mut least, mut group, mut samples) = (f64::INFINITY, 1, 0);
        let start = Instant::now();
        while samples < 3 || start.elapsed().as_secs_f64() < self.seconds {
            let before = Instant::now();
            (0..group).for_each(|_| call());
            let elapsed = before.elapsed().as_secs_f64();
            if elapsed < 50e-6 {
                group *= 2;
                continue;
            }
            least = least.min(elapsed / group as f64);
            samples += 1;
        }
        println!("{least}");
    }
}
