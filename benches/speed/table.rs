//! Prints the figures as Markdown, each row as soon as it is measured.

/// The goal for the ratio between the times of yarndiag and of the tool that it is compared with, its peer.
#[derive(Clone, Copy)]
pub enum Goal {
    /// yarndiag takes at most this many times as long as the peer.
    AtMost(f64),
    /// yarndiag is at least this many times as fast as the peer.
    Faster(f64),
}

pub fn print_header(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

pub fn print_comparison_header() {
    print_header(&["input", "yarndiag", "compared with", "ratio", "goal", "peak memory"]);
}

pub fn format_time(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", seconds * 1000.0) } else { format!("{seconds:.1} s") }
}

/// Prints one comparison, with the times in seconds. A figure that misses its goal is bold.
pub fn print_row(
    label: &str,
    ours: f64,
    (peer, theirs): (&str, f64),
    goal: Goal,
    (peak_mib, max_mib): (f64, f64),
) {
    let bold_unless = |text: String, is_met| if is_met { text } else { format!("**{text}**") };
    let (ratio, goal) = match goal {
        Goal::AtMost(most) => {
            (bold_unless(format!("{:.2}", ours / theirs), ours <= most * theirs), format!("at most {most}"))
        }
        Goal::Faster(least) => (
            bold_unless(format!("{:.2} times faster", theirs / ours), theirs >= least * ours),
            format!("at least {least}"),
        ),
    };
    let peak_mib = bold_unless(format!("{peak_mib:.0} MiB"), peak_mib <= max_mib);
    println!(
        "| {label} | {} | {peer}, {} | {ratio} | {goal} | {peak_mib} |",
        format_time(ours),
        format_time(theirs)
    );
}
