//! Measures how often the problems for which yarndiag names a host agree with the faults that Loghub's
//! authors injected.
//!
//! Run it as `cargo bench --bench loghub -- DIR`, where DIR is Loghub's unpacked Hadoop data set
//! (github.com/logpai/loghub). `docs/accuracy.md` has the method.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;

use yarndiag::verdict::{Category, Finding};
use yarndiag::{Input, Library};

fn main() -> Result<(), Box<dyn Error>> {
    let Some(folder) =
        std::env::args().skip(1).find(|argument| !argument.starts_with('-')).map(PathBuf::from)
    else {
        println!("name the folder that holds abnormal_label.txt");
        return Ok(());
    };
    let (library, labels) =
        (Library::built_in(), std::fs::read_to_string(folder.join("abnormal_label.txt"))?);
    let (mut label, mut rows) = ("", BTreeMap::<_, [u32; 4]>::new());
    for line in labels.lines().map(str::trim) {
        label = line.strip_suffix(':').unwrap_or(label);
        let Some(logs) = line.strip_prefix("+ ").map(|id| folder.join(id)).filter(|logs| logs.exists())
        else {
            continue;
        };
        let verdict = yarndiag::explain(Input::from_path(&logs)?, &library)?.remove(0);
        let with_hosts: Vec<_> =
            verdict.other_problems.iter().filter(|problem| !problem.hosts.is_empty()).collect();
        let has = |category| with_hosts.iter().any(|problem: &&Finding| problem.category == category);
        let agrees = match label {
            "Machine down" => has(Category::Node),
            "Network disconnection" => has(Category::Network),
            "Disk full" => has(Category::Storage),
            _ => with_hosts.is_empty(),
        };
        let counts = [true, agrees, !with_hosts.is_empty(), verdict.root_cause.is_some()];
        rows.entry(label).or_default().iter_mut().zip(counts).for_each(|(sum, yes)| *sum += u32::from(yes));
    }
    println!("{:22} runs  agrees  names a host  root cause", "label");
    for (label, [runs, agrees, with_hosts, with_cause]) in rows {
        println!("{label:22} {runs:4}  {agrees:6}  {with_hosts:12}  {with_cause:10}");
    }
    Ok(())
}
