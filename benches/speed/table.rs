//! Prints the figures as Markdown, each row as soon as it is measured.

#[derive(Clone, Copy)]
pub enum Goal {
    /// Our time over the peer's.
    AtMost(f64),
    /// The peer's time over ours.
    Faster(f64),
}

pub fn head(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

pub fn head_of_goals() {
    head(&["work", "yarndiag", "beside", "ratio", "goal", "resident"]);
}

pub fn time(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", seconds * 1000.0) } else { format!("{seconds:.1} s") }
}

/// A figure that misses its goal is bold.
pub fn row(work: &str, ours: f64, (peer, theirs): (&str, f64), goal: Goal, (resident, most_mib): (f64, f64)) {
    let marked = |text: String, is_met| if is_met { text } else { format!("**{text}**") };
    let (ratio, goal) = match goal {
        Goal::AtMost(most) => {
            (marked(format!("{:.2}", ours / theirs), ours <= most * theirs), format!("at most {most}"))
        }
        Goal::Faster(least) => (
            marked(format!("{:.2} times faster", theirs / ours), theirs >= least * ours),
            format!("at least {least}"),
        ),
    };
    let resident = marked(format!("{resident:.0} MiB"), resident <= most_mib);
    println!("| {work} | {} | {peer}, {} | {ratio} | {goal} | {resident} |", time(ours), time(theirs));
}
