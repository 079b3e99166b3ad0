//! Tells an excess from chance.

/// How often a table may name something by chance alone, however many rows were tested for it.
const FALSE_ALARMS: f64 = 0.01;

/// Whether `hits` of `trials` is too many for a `rate`, where this is one of so many `tests`.
pub(super) fn is_beyond(hits: usize, trials: usize, rate: f64, tests: usize) -> bool {
    // Where the rate differs between trials, the binomial tail at their mean is an upper bound
    // from one above the mean on.
    hits as f64 >= trials as f64 * rate + 1.0 && tail(hits, trials, rate) * (tests as f64) < FALSE_ALARMS
}

/// The binomial probability of `hits` or more, for `hits` above the mean.
fn tail(hits: usize, trials: usize, rate: f64) -> f64 {
    let ways: f64 = (0..hits).map(|taken| ((trials - taken) as f64 / (taken + 1) as f64).ln()).sum();
    let exactly = (ways + hits as f64 * rate.ln() + (trials - hits) as f64 * (-rate).ln_1p()).exp();
    let terms = (hits..trials).scan(exactly, |term, hits| {
        *term *= (trials - hits) as f64 / (hits + 1) as f64 * rate / (1.0 - rate);
        Some(*term)
    });
    exactly + terms.take_while(|term| *term > exactly * f64::EPSILON).sum::<f64>()
}

/// To one decimal, as an expected count is given.
pub(super) fn rounded(expected: f64) -> f64 {
    (expected * 10.0).round() / 10.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_equal_exact_sums() {
        for (hits, trials, rate, exact) in [
            (8, 10, 0.5, 56.0 / 1024.0),
            (3, 3, 0.1, 0.001),
            (1, 20, 0.01, 1.0 - 0.99_f64.powi(20)),
            (50_001, 100_001, 0.5, 0.5),
        ] {
            assert!((tail(hits, trials, rate) / exact - 1.0).abs() < 1e-6, "{hits} of {trials}");
        }
    }

    #[test]
    fn more_tests_raise_the_bar() {
        assert!(is_beyond(3, 3, 0.1, 9));
        assert!(!is_beyond(3, 3, 0.1, 11));
        assert!(!is_beyond(500, 500, 1.0, 1));
    }
}
