//! Guesses from the English words of a message that no pattern knows.
//!
//! Jobs word their own errors freely, so the rules use each of these guesses only together with other
//! evidence. The word lists are separated by spaces.

use std::collections::BTreeSet;

use crate::pattern::packages::STARTUP_NOTICES;

/// Words for a piece of work.
const WORK: &str = "application app attempt batch etl execution flow job load main pipeline process processing \
    program query retry retries run script stage step task tries workflow";
/// Words that say that something failed.
const FAILURE: &str = "abort aborted aborting crashed error fail failed failing failure fatal gave giving exhausted incomplete \
    unsuccessful unsuccessfully";
/// Words that add nothing to "it failed".
const FILLER: &str = "a above after all an and are as at be been but by check code complete completed could \
    daily detail did down due during earlier end ended exception exit exiting finish finished for from \
    giving had has have hourly in is it its least log look mapreduce more nightly not occurred of on one \
    or out please previous see shutting some spark flink status stopping terminating that the there \
    this to unexpected up was were while will with";
/// Words that say that something is missing or never arrived.
const ABSENCE: &str = "absent available cannot dry exist full key missing no not nothing old outdated unable unknown unresolved";
/// Words in the names of threads and loggers that do none of a job's work.
const HOUSEKEEPING: &str = "cleaner cleanup gauge heartbeat housekeeper janitor jetty metric monitor prometheus \
    qtp reporter rest servlet statsd telemetry hook";
/// Phrases that say that the program continues after an error.
const HANDLED: &[&str] = &[
    "assuming",
    "dlq",
    "required=false",
    "best effort",
    "carrying on",
    "continuing",
    "dead-letter",
    "dead letter",
    "dropped",
    "dropping",
    "fall back",
    "fallback",
    "falling back",
    "going on",
    "ignored",
    "ignoring",
    "keeping",
    "non-fatal",
    "optional",
    "skipped",
    "skipping",
    "; using ",
];
const RETRYING: [&str; 5] = ["retrying", "will retry", "trying again", "try again", "retry in"];
/// Words that say that a value or a helper is not in the state that it should have reached.
const UNREADY: &str = "closed dead empty expired initialised initialized loaded never none null pending ready stale \
    stalled still stopped timed timeout unavailable uninitialized waited waiting";
/// Words for sending metrics or heartbeats.
const REPORTING: &str =
    "emit flush heartbeat publish push pushing refresh report reporting scrape send sending";
/// Words for what a program does on its way out.
const TIDYING: &str = "alert audit clean cleaning cleanup close closing delete deleting notification notify \
    release releasing remove removing rollback temporary unlock";
/// Words for putting files in place.
const DELIVERING: &str = "copied copy download downloaded downloading extract extracted staged staging unpack \
    unpacked upload uploaded";
/// Words that tell a printed error from a printed result.
const TROUBLE: &str = "abort aborted aborting cannot can couldn denied error exception fail failed failure fatal full \
    illegal invalid killed missing no not refused unable unexpected unknown unrecognized";

/// A generic message names at most this many things, such as the job and the step.
const GENERIC_NAMES: usize = 2;
/// The shortest word that counts as a shared name. Shorter words are often shared by chance.
const NAME_LETTERS: usize = 4;

/// Splits a text, or a name such as `RateLoader`, into words: in lower case, in the singular, and without
/// ids.
fn words(text: &str) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    let is_path =
        |token: &&str| token.contains('/') && !token.contains(' ') && token.matches('/').count() > 1;
    for token in text.split_whitespace() {
        // Only the last part of a path is a name.
        let token = if is_path(&token) { token.rsplit('/').next().unwrap_or(token) } else { token };
        for run in token.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.contains(char::is_numeric)) {
            let mut word = String::new();
            for (letter, next) in run.chars().zip(run.chars().skip(1).map(Some).chain([None])) {
                word.extend(letter.to_lowercase());
                if next.is_none_or(|next| letter.is_lowercase() && next.is_uppercase()) {
                    let is_plural = word.len() > NAME_LETTERS - 1 && word.ends_with('s') && !is_listed(&word);
                    word.truncate(word.len() - usize::from(is_plural));
                    words.extend(Some(std::mem::take(&mut word)).filter(|word| word.len() > 1));
                }
            }
        }
    }
    words
}

fn is_in(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed == word.as_bytes())
}

/// Whether any message about a failure may have this word.
fn is_listed(word: &str) -> bool {
    [WORK, FAILURE, FILLER].iter().any(|list| is_in(list, word))
}

fn has_any(list: &str, text: &str) -> bool {
    words(text).iter().any(|word| is_in(list, word))
}

/// Returns the words that name something, such as a step, a table or a class.
fn names(text: &str) -> BTreeSet<String> {
    words(text).into_iter().filter(|word| !is_listed(word)).collect()
}

/// Whether two texts name the same thing.
pub fn share_a_name(one: &str, other: &str) -> bool {
    let is_specific = |word: &String| {
        word.len() >= NAME_LETTERS && !is_in(ABSENCE, word) && !is_in(UNREADY, word) && word != "thread"
    };
    names(one).intersection(&names(other)).any(is_specific)
}

/// Whether the message says that some work failed, as "Step enrich failed" does.
pub fn says_work_failed(message: &str) -> bool {
    let has_failed = has_any(FAILURE, message)
        || ["not complete", "not finish", "not succe"].iter().any(|phrase| message.contains(phrase));
    has_failed && has_any(WORK, message)
}

/// Whether the message says that some work failed without saying why, as "Pipeline nightly-orders failed"
/// does. Names that the message `earlier` also has add no information, and are not counted.
pub fn is_generic(message: &str, earlier: &str) -> bool {
    says_work_failed(message) && names(message).difference(&names(earlier)).count() <= GENERIC_NAMES
}

/// Whether the message says that something is missing or late, which may be the result of an earlier fault.
pub fn speaks_of_absence(message: &str) -> bool {
    has_any(ABSENCE, message) || speaks_of_unreadiness(message)
}

pub fn names_housekeeping(names: &str) -> bool {
    has_any(HOUSEKEEPING, names)
}

/// Whether the message is about housekeeping and nothing else, as "Could not push metrics" is.
pub fn is_chore(message: &str) -> bool {
    let is_of_chore = |name: &String| is_in(HOUSEKEEPING, name) || is_in(REPORTING, name);
    names_housekeeping(message) && speaks_of_reporting(message) && names(message).iter().all(is_of_chore)
}

/// Whether the message says that the program continues without the part that failed.
pub fn says_handled(message: &str) -> bool {
    let message = message.to_lowercase().replace(", using ", "; using ");
    HANDLED.iter().any(|phrase| message.contains(phrase))
        && !has_any("abort aborting exiting fatal", &message.replace("non-fatal", ""))
}

pub fn says_retrying(message: &str) -> bool {
    let message = message.to_lowercase();
    RETRYING.iter().any(|phrase| message.contains(phrase))
}

/// Whether the message is about what a program does on its way out, such as closing files or sending an
/// alert.
pub fn speaks_of_tidying(message: &str) -> bool {
    has_any(TIDYING, message)
}

/// Whether the message is about putting files in place.
pub fn speaks_of_delivering(message: &str) -> bool {
    has_any(DELIVERING, message)
}

/// Whether a method of this name is called when a task ends, whether or not it failed.
pub fn names_closing(method: &str) -> bool {
    is_in("cleanup close dispose stop teardown", method)
}

/// Whether the message says that something was tried several times.
pub fn speaks_of_tries(message: &str) -> bool {
    has_any("attempt retries retry tries", message)
}

pub fn speaks_of_reporting(message: &str) -> bool {
    has_any(REPORTING, message)
}

/// Whether the message is about a value that was never set, or a helper that has stopped working.
pub fn speaks_of_unreadiness(message: &str) -> bool {
    has_any(UNREADY, message)
}

/// Whether the message says that workers or slots are missing.
pub fn speaks_of_workers(message: &str) -> bool {
    has_any("executor manager slot worker", message) && speaks_of_absence(message)
}

/// Whether a printed line is one that a JVM, a logging library or an engine prints at every start.
pub fn is_notice(line: &str) -> bool {
    STARTUP_NOTICES.iter().any(|start| line.starts_with(start))
}

/// Whether a printed line reads like an error message, and not like a result.
pub fn sounds_like_trouble(line: &str) -> bool {
    has_any(TROUBLE, line) && !is_notice(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_generic_message_says_only_that_work_failed() {
        for message in [
            "pipeline failed",
            "Nightly load finished with errors, see the log above",
            "2 of 5 steps failed: [enrichOrders]",
            "The MapReduce job failed: Task failed task_1700000000000_0007_r_000001",
        ] {
            assert!(is_generic(message, ""), "{message}");
        }
        for message in ["Batch check failed: 12 rows lack a customer id", "no rate for XTS", "login failed"] {
            assert!(!is_generic(message, ""), "{message}");
        }
        assert!(is_generic("Job rates failed in step join-daily-fees", "Step join-daily-fees threw"));
    }

    #[test]
    fn names_are_shared_across_spellings() {
        assert!(share_a_name("load-accounts", "The table `account` cannot be found"));
        assert!(share_a_name("RateCache", "no rates were loaded"));
        assert!(!share_a_name("load-thread-1", "Thread load failed"));
    }
}
