//! The `man` command: one page for all commands, built from the same definitions as `--help`.

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use yarndiag::Result;

use crate::command_line::subcommands;
use crate::help;
use crate::terminal::print;

const DESCRIPTION: &str = "\
Without a command, yarndiag gives a verdict for each application in its inputs: how it ended, the root cause \
with the log lines that show it, and the fix. Pass everything that you have, since some causes appear only in the \
client's output or in YARN's status. Each input's format is detected from its content. You can also pass a verdict \
that --json or scan wrote, to show it again in any format. Secrets are masked in all output except that of cat and \
split. If a file has the name of a command, write ./ before it.";

const ENVIRONMENT: [(&str, &str); 14] = [
    (
        "YARNDIAG_HISTORY",
        "The default for --history: files or folders of a scan's lines, separated by colons. One that can't be \
         read gives only a warning.",
    ),
    (
        "YARNDIAG_PATTERNS",
        "The default for --patterns: folders, separated by colons. The colons in an hdfs:// or s3:// address \
         don't separate.",
    ),
    (
        "HADOOP_CONF_DIR, YARN_CONF_DIR, HADOOP_HOME, HADOOP_PREFIX, HADOOP_CLASSPATH",
        "Where to find the cluster's configuration, which an application id or an hdfs:// address needs. \
         The default is /etc/hadoop/conf.",
    ),
    (
        "PATH",
        "Where to find Hadoop's yarn command, which is run for what yarndiag can't read of an id itself.",
    ),
    ("HADOOP_USER_NAME", "The user name for a cluster without Kerberos. The default is your login name."),
    ("HADOOP_TOKEN_FILE_LOCATION", "The file of HDFS delegation tokens, when yarndiag runs in a container."),
    (
        "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN",
        "The keys for an s3:// address. For a public bucket, set AWS_SKIP_SIGNATURE=true.",
    ),
    ("AWS_ENDPOINT_URL, AWS_REGION", "The S3 endpoint and region."),
    ("GOOGLE_APPLICATION_CREDENTIALS, CLOUDSDK_AUTH_ACCESS_TOKEN", "The credentials for a gs:// address."),
    (
        "AZURE_STORAGE_CONNECTION_STRING, AZURE_STORAGE_KEY, AZURE_STORAGE_SAS_TOKEN",
        "The credentials for an abfs:// or wasb:// address.",
    ),
    (
        "SSL_CERT_FILE",
        "A file of CA certificates to trust instead of the system's, beside the cluster's truststore.",
    ),
    (
        "TMPDIR",
        "The folder for temporary copies of pipes, of archives that can't be read in one pass, and for --follow.",
    ),
    ("COLUMNS", "The line width when the output is not a terminal. The default is 100."),
    ("NO_COLOR", "Turns colour off."),
];

/// `root` is the definition of the whole command line.
pub fn run(root: &Command) -> Result<()> {
    let mut page = Vec::new();
    let man = Man::new(root.clone().long_about(DESCRIPTION));
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    let synopsis =
        [[bold("yarndiag"), roman(" [OPTIONS] [INPUT]...")], [bold("yarndiag"), roman(" COMMAND ...")]];
    let [explain, other] = synopsis;
    Roff::new()
        .control("SH", ["SYNOPSIS"])
        .text(explain)
        .control("br", [])
        .text(other)
        .to_writer(&mut page)?;
    man.render_description_section(&mut page)?;
    Roff::new().control("SH", ["OPTIONS"]).to_writer(&mut page)?;
    page.extend(without_headings(|out| man.render_options_section(out))?);

    Roff::new().control("SH", ["COMMANDS"]).to_writer(&mut page)?;
    for (name, command) in subcommands(root.get_name(), root) {
        if !command.has_subcommands() {
            describe(&name, command, &mut page)?;
        }
    }
    examples(Roff::new().control("SH", ["EXAMPLES"]), help::EXAMPLES).to_writer(&mut page)?;
    terms("EXIT STATUS", &help::EXIT_CODES).to_writer(&mut page)?;
    terms("ENVIRONMENT", &ENVIRONMENT).to_writer(&mut page)?;
    print(page)
}

fn describe(name: &str, command: &Command, page: &mut Vec<u8>) -> Result<()> {
    let command = command.clone().bin_name(name).disable_help_flag(true);
    let usage = command.clone().render_usage().to_string();
    let about = format!("{}.", command.get_about().unwrap_or_default());
    Roff::new().control("SS", [usage.trim_start_matches("Usage: ")]).text([roman(about)]).to_writer(page)?;
    let footer = command.get_after_help().unwrap_or_default().to_string();
    examples(&mut Roff::new(), &footer).to_writer(page)?;
    page.extend(without_headings(|out| Man::new(command).render_options_section(out))?);
    Ok(())
}

/// Drops the section headings that clap_mangen adds, since its parts become subsections here.
fn without_headings(render: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> Result<Vec<u8>> {
    let mut part = Vec::new();
    render(&mut part)?;
    let lines = part.split_inclusive(|&byte| byte == b'\n');
    Ok(lines.filter(|line| !line.starts_with(b".SH")).flatten().copied().collect())
}

/// Adds the examples of a help text, without the heading on its first line.
fn examples<'a>(roff: &'a mut Roff, text: &str) -> &'a Roff {
    if !text.is_empty() {
        roff.control("sp", []).control("nf", []);
        text.lines().skip(1).fold(&mut *roff, |roff, line| roff.text([roman(line.trim())])).control("fi", []);
    }
    roff
}

fn terms(heading: &str, terms: &[(&str, &str)]) -> Roff {
    let mut roff = Roff::new();
    roff.control("SH", [heading]);
    for (term, meaning) in terms {
        roff.control("TP", []).text([bold(*term)]).text([roman(*meaning)]);
    }
    roff
}
