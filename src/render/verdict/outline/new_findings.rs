//! Builds the rows for the findings that have just appeared in a running application.

use super::{OutlineWriter, Row};
use crate::message::message;
use crate::privacy::Masked;
use crate::render::verdict::Options;
use crate::text::words::shortened;
use crate::verdict::{Finding, Verdict};

/// Each finding comes with whether it is the cause.
pub(in crate::render::verdict) fn finding_rows<'v>(
    verdict: &'v Masked<Verdict>,
    options: &Options,
    findings: &[(&'v Finding, bool)],
) -> Vec<Row<'v>> {
    let writer = OutlineWriter::new(verdict, options);
    let row = |&(finding, is_cause): &(&'v Finding, bool)| {
        let label = writer.say(if is_cause { message!(label_cause_so_far) } else { message!(label_problem) });
        let best = finding.evidence.first();
        let time = best.and_then(|best| best.time.as_deref()?.get(11..19));
        let row = writer.row(&(label + &finding.title), Vec::new(), &finding.evidence);
        let line = best.filter(|_| row.quote.is_none()).map(|best| shortened(best.text.trim()));
        Row { lead: time.unwrap_or_default().into(), cited_line: line, ..row }
    };
    findings.iter().map(row).collect()
}
