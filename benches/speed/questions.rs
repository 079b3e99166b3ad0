//! Times `grep`, `errors` and `merge`.

use std::path::Path;

use crate::lines::{self, MISSING_CLASS};
use crate::measure::{TimedCommand, median_seconds};
use crate::table::Goal::{self, AtMost, Faster};
use crate::table::print_row;
use crate::{GB, MAX_MIB, Result, diagnosis, dump, hadoop, synthetic, write_wide};

const PATTERN: &str = "ERROR|Exception|Caused by";

fn yarndiag(words: &[&str], input: &Path) -> TimedCommand {
    TimedCommand::new(&[&[env!("CARGO_BIN_EXE_yarndiag"), "--threads", "2"], words].concat()).arg(input)
}

/// Prints one row. It fails unless the command prints `expected`, so that a fast but wrong run can't count.
fn compare(
    label: &str,
    command: &TimedCommand,
    peer: (&str, &TimedCommand),
    goal: Goal,
    expected: &str,
) -> Result<()> {
    let (peak_mib, printed) = command.peak_memory()?;
    if !String::from_utf8(printed)?.contains(expected) {
        return Err(format!("{label}: the output lacks {expected}").into());
    }
    let [ours, theirs] = median_seconds([command, peer.1])?;
    print_row(label, ours, (peer.0, theirs), goal, (peak_mib, MAX_MIB));
    Ok(())
}

pub fn on_dumps(path: &Path) -> Result<()> {
    for (name, containers) in [("250 containers", 250), ("10,000 containers", 10_000)] {
        synthetic::workers(path, containers, lines::routine, GB)?;
        let (counting, printing) =
            (TimedCommand::ripgrep().arg(path), TimedCommand::new(&["rg", "-n", PATTERN]).arg(path));
        for (words, peer, goal, expected) in [
            (&["grep", PATTERN][..], ("`rg -n`", &printing), 1.2, MISSING_CLASS),
            (&["grep", "-c", PATTERN], ("`rg`", &counting), 1.2, "jobmanager.log:"),
            (&["errors", "--json"], ("a verdict", &diagnosis(path)), 1.0, MISSING_CLASS),
            (&["merge", "--before-cause", "30s"], ("`rg`", &counting), 3.0, MISSING_CLASS),
            (
                &["merge", "--since", "02:30:00", "--until", "02:30:29"],
                ("`rg`", &counting),
                3.0,
                " 02:30:29,",
            ),
        ] {
            let shown: Vec<_> =
                words.iter().copied().filter(|word| ![PATTERN, "--json"].contains(word)).collect();
            compare(
                &format!("`{}`, {name}", shown.join(" ")),
                &yarndiag(words, path),
                peer,
                AtMost(goal),
                expected,
            )?;
        }
    }
    Ok(())
}

pub fn on_tfiles(path: &Path) -> Result<()> {
    hadoop::build()?;
    write_wide(path, GB)?;
    for codec in ["none", "gz"] {
        let folder = path.with_file_name(codec);
        hadoop::aggregate(path, codec, &folder)?;
        // GNU grep stops at the first match if it writes to /dev/null.
        let peer = hadoop::print_command(&folder).piped_into(&format!("grep -aE '{PATTERN}' | cat"));
        let label = format!("`grep`, {} TFiles, `{codec}`", dump::NODES);
        compare(
            &label,
            &yarndiag(&["grep", PATTERN], &folder),
            ("Hadoop and grep", &peer),
            Faster(5.0),
            MISSING_CLASS,
        )?;
    }
    Ok(())
}
