//! Runs Hadoop's own writer and reader of TFiles, with jars from Maven Central.

#[path = "../../tests/conformance/maven.rs"]
mod maven;

use std::path::Path;

use yarndiag::{Input, extract};

use crate::Result;
use crate::dump::{APPLICATION, NODES};
use crate::measure::TimedCommand;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/hadoop/Aggregated.java");
const BUILD_FOLDER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/hadoop");

pub fn build() -> Result<()> {
    maven::compile("hadoop", "3.3.6", &[SOURCE.into()], BUILD_FOLDER.as_ref())?;
    Ok(())
}

fn java(arguments: &[&str]) -> TimedCommand {
    TimedCommand::new(
        &[&["java", &maven::class_path(BUILD_FOLDER.as_ref()), "Aggregated"], arguments].concat(),
    )
}

/// Stores the logs of a dump in the folder `out`, as the NodeManagers would have.
pub fn aggregate(dump: &Path, codec: &str, out: &Path) -> Result<()> {
    let local = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let application = local.path().join(format!("application_{APPLICATION}"));
    extract::split(Input::from_path(dump)?, &application)?;
    std::fs::create_dir(out)?;
    java(&["write", codec]).arg(&application).arg(out).arg(NODES.to_string()).output()?;
    TimedCommand::new(&["sync"]).output()?;
    Ok(())
}

/// The command that prints the TFiles in `folder`, as `yarn logs` would.
pub fn print_command(folder: &Path) -> TimedCommand {
    java(&["print"]).arg(folder)
}
