//! A binomial test, which tells whether a count is too high to be chance.

/// The accepted probability that a table flags any row by chance alone, however many rows are tested.
const FALSE_ALARM_RATE: f64 = 0.01;

/// Whether `hits` in `trials` are too many for chance, if each trial hits with the probability `rate`.
///
/// `tests` is how many such tests the table makes. The threshold is divided by it (the Bonferroni correction).
pub(super) fn is_significant(hits: usize, trials: usize, rate: f64, tests: usize) -> bool {
    // The trials may have different rates, of which `rate` is the mean. The binomial tail is then still an
    // upper bound, but only for counts that are at least one above the expected count.
    hits as f64 >= trials as f64 * rate + 1.0 && tail(hits, trials, rate) * (tests as f64) < FALSE_ALARM_RATE
}

/// The binomial probability of `hits` or more. `hits` must be above the expected count.
fn tail(hits: usize, trials: usize, rate: f64) -> f64 {
    let ln_choices: f64 = (0..hits).map(|taken| ((trials - taken) as f64 / (taken + 1) as f64).ln()).sum();
    let exactly = (ln_choices + hits as f64 * rate.ln() + (trials - hits) as f64 * (-rate).ln_1p()).exp();
    let terms = (hits..trials).scan(exactly, |term, hits| {
        *term *= (trials - hits) as f64 / (hits + 1) as f64 * rate / (1.0 - rate);
        Some(*term)
    });
    exactly + terms.take_while(|term| *term > exactly * f64::EPSILON).sum::<f64>()
}

/// Rounds an expected count to the one decimal with which a report gives it.
pub(super) fn round_expected(expected: f64) -> f64 {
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
        assert!(is_significant(3, 3, 0.1, 9));
        assert!(!is_significant(3, 3, 0.1, 11));
        assert!(!is_significant(500, 500, 1.0, 1));
    }
}
