//! Parses the names that log4j, logback and Spark give to the older files of a rolled log.

use std::cmp::Reverse;

use crate::source::uncompressed_name;

/// Which rolled log a file belongs to, and its position in that log.
pub(crate) struct Rolling<'a> {
    /// The name before and after the number or the date. It is the same for all files of one log.
    pub family: (&'a str, &'a str),
    /// A key that sorts the oldest file first: the highest number, or the earliest date. It is `None` for the
    /// file that was written last.
    pub age: Option<(Reverse<u32>, &'a str)>,
}

impl<'a> Rolling<'a> {
    /// Understands names such as `taskmanager.log.1`, `syslog.2025-12-31`, `stderr--2025-12-31--03-00` and
    /// `app-2025-12-31.0.log`, also with the suffix of a compression.
    pub fn new(log_type: &'a str) -> Self {
        let log_type = uncompressed_name(log_type).unwrap_or(log_type);
        let without_log = |name: &'a str| name.strip_suffix(".log").map_or((name, ""), |stem| (stem, ".log"));
        let (stem, suffix) = without_log(log_type);
        let base = stem.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
        // Digits that end a word are part of the name, as in `hs_err_pid4711.log`.
        let stamp = stem[base.len()..].trim_start_matches(|c: char| c.is_ascii_digit());
        let base = &stem[..stem.len() - stamp.len()];
        match stamp.trim_start_matches(['.', '-']) {
            "" => Self { family: (stem, suffix), age: None },
            stamp => Self {
                family: if suffix.is_empty() { without_log(base) } else { (base, suffix) },
                age: Some((Reverse(stamp.parse().ok().filter(|_| stamp.len() < 6).unwrap_or(0)), stamp)),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_of_one_log_are_a_family() {
        for (current, rolled) in [
            ("taskmanager.log", "taskmanager.log.10"),
            ("taskmanager.log", "taskmanager.log.1.gz"),
            ("syslog", "syslog.2025-12-31"),
            ("stderr", "stderr--2025-12-31--03-00"),
            ("log4j2.log", "log4j2-2025-12-31.0.log"),
        ] {
            let (current, rolled) = (Rolling::new(current), Rolling::new(rolled));
            assert_eq!(current.family, rolled.family);
            assert!(current.age.is_none() && rolled.age.is_some());
        }
        for name in ["hs_err_pid4711.log", "syslog_dag_1700000000000_0007_1", "prelaunch.err"] {
            assert!(Rolling::new(name).age.is_none(), "{name}");
        }
    }
}
