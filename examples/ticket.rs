//! Writes a ticket for each fault that made applications fail, as `FOLDER/<fingerprint>.md`.
//!
//! `cargo run --example ticket -- FOLDER INPUT…`, where an input is a path or an application's id.

use std::error::Error;
use std::path::Path;
use std::{env, fs, slice};

use yarndiag::verdict::{Outcome, Owner};
use yarndiag::{Extras, Input, Library, render};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (folder, names) = arguments.split_first().ok_or("usage: ticket FOLDER INPUT…")?;
    let mut inputs = Vec::new();
    for name in names {
        inputs.extend(match name.parse() {
            Ok(id) if name.starts_with("application_") => Input::from_cluster(id)?,
            _ => Input::from_path(Path::new(name))?,
        });
    }

    let mut extras = Extras::default();
    extras.passages = true;
    fs::create_dir_all(folder)?;
    for verdict in yarndiag::explain_with(inputs, &Library::built_in(), &extras)? {
        let id = verdict.application.id.as_deref().unwrap_or("an application");
        let (Outcome::Failed, Some(cause)) = (verdict.outcome, &verdict.root_cause) else {
            println!("{id}: no ticket. {}", verdict.summary);
            continue;
        };
        // The same fault has the same fingerprint in every run.
        let ticket = Path::new(folder).join(format!("{}.md", cause.fingerprint));
        if ticket.exists() {
            println!("{id}: known already as {}", ticket.display());
            continue;
        }
        fs::write(&ticket, render::markdown(slice::from_ref(&verdict), &render::Options::default()))?;
        let team = if cause.owner == Some(Owner::Platform) { "the platform team" } else { "the job's owner" };
        println!("{id}: wrote {} for {team}", ticket.display());
    }
    Ok(())
}
