//! The command that shows what surrounds a piece of evidence.

use crate::verdict::{Evidence, Verdict};

/// Its parts, which may each stand on a line of their own. `None` if no command can show that line.
pub(super) fn surroundings(
    _verdict: &Verdict,
    evidence: &Evidence,
    inputs: &[String],
) -> Option<Vec<String>> {
    Some(vec![
        format!("yarndiag cat {}", inputs.join(" ")),
        format!("--container {}", evidence.container.as_ref()?),
        format!("--log-type {}", evidence.log_type.as_ref()?),
        format!("--lines {}-{}", evidence.line.saturating_sub(10).max(1), evidence.line.saturating_add(40)),
    ])
}
