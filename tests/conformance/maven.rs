//! Builds Java against a release of Hadoop or Flink from Maven Central. The speed benchmark uses it too.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, io};

const POMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance/java");
const OPTIONS: &str = "class-path";

/// Runs a Java program to its end. If it fails, the error holds what it said.
pub fn run(command: &mut Command) -> io::Result<()> {
    let name = command.get_program().display().to_string();
    // None of the programs runs long enough to benefit from the optimising compiler.
    let options = env::var("JAVA_TOOL_OPTIONS").unwrap_or_default();
    command.env("JAVA_TOOL_OPTIONS", options + " -XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    let output = command.output().map_err(|error| io::Error::other(format!("{name}: {error}")))?;
    if output.status.success() {
        return Ok(());
    }
    let said = [output.stdout, output.stderr].concat();
    Err(io::Error::other(format!("{name}: {}: {}", output.status, String::from_utf8_lossy(&said))))
}

/// The argument with which `java` finds what was compiled into `folder`.
pub fn class_path(folder: &Path) -> String {
    format!("@{}", folder.join(OPTIONS).display())
}

/// Fetches the jars of a release of `hadoop` or `flink`, and compiles `sources` against them into `folder`.
pub fn compile(product: &str, release: &str, sources: &[PathBuf], folder: &Path) -> io::Result<()> {
    // Two Mavens that download the same file can spoil it.
    static MAVEN: Mutex<()> = Mutex::new(());
    let list = folder.join("jars");
    let turn = MAVEN.lock();
    run(Command::new("mvn")
        .args(["-q", "-B", "-f", &format!("{POMS}/{product}.xml"), "dependency:build-classpath"])
        .arg(format!("-D{product}.version={release}"))
        .arg(format!("-Dmdep.outputFile={}", list.display())))?;
    drop(turn);
    let jars = std::fs::read_to_string(list)?;
    std::fs::write(folder.join(OPTIONS), format!("-cp \"{}:{jars}\"", folder.display()))?;
    run(Command::new("javac").arg(class_path(folder)).args(["-proc:none", "-d"]).arg(folder).args(sources))
}
