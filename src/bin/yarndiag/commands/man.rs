//! The `man` command: one page for all commands, from the definitions that `--help` is made of.

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use yarndiag::Result;

use crate::args::{self, Cli};
use crate::help;
use crate::terminal::print;

const DESCRIPTION: &str = "\
Without a command, yarndiag gives a verdict for each application in its inputs: how it ended, the root cause \
with the lines that show it, and the fix. Give all that you have, since some causes are only in the client's \
output or in YARN's status. An input's format is told from its content. A verdict that --json or scan stored \
is an input too, and is shown again in any format. Secrets are masked in every output but that of cat and split. \
Write ./ before a file that has a command's name.";

const ENVIRONMENT: [(&str, &str); 9] = [
    (
        "HADOOP_CONF_DIR, YARN_CONF_DIR, HADOOP_HOME",
        "Where the cluster's configuration is, for an id or an hdfs:// address. Otherwise /etc/hadoop/conf.",
    ),
    ("HADOOP_USER_NAME", "Who you are to a cluster without Kerberos. Otherwise yourself."),
    ("HADOOP_TOKEN_FILE_LOCATION", "The delegation tokens for HDFS, in a container."),
    (
        "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN",
        "The keys for an s3:// address. For a public bucket, set AWS_SKIP_SIGNATURE=true.",
    ),
    ("AWS_ENDPOINT_URL, AWS_REGION", "Where S3 is."),
    ("SSL_CERT_FILE", "The authorities to trust in place of the system's."),
    ("TMPDIR", "Where a pipe or an archive is copied that can't be read in one pass."),
    ("COLUMNS", "The width of text that does not go to a terminal. Otherwise 100."),
    ("NO_COLOR", "Turns colour off."),
];

pub fn run() -> Result<()> {
    let (root, mut page) = (Cli::command(), Vec::new());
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
    for (name, command) in args::below(root.get_name(), &root) {
        if !command.has_subcommands() {
            describe(&name, command, &mut page)?;
        }
    }
    examples(Roff::new().control("SH", ["EXAMPLES"]), help::EXAMPLES).to_writer(&mut page)?;
    terms("EXIT STATUS", &help::EXIT_STATUS).to_writer(&mut page)?;
    terms("ENVIRONMENT", &ENVIRONMENT).to_writer(&mut page)?;
    print(page)
}

fn describe(name: &str, command: &Command, page: &mut Vec<u8>) -> Result<()> {
    let command = command.clone().bin_name(name).disable_help_flag(true);
    let usage = command.clone().render_usage().to_string();
    let about = format!("{}.", command.get_about().unwrap_or_default());
    Roff::new().control("SS", [usage.trim_start_matches("Usage: ")]).text([roman(about)]).to_writer(page)?;
    let own = command.get_after_help().unwrap_or_default().to_string();
    examples(&mut Roff::new(), &own).to_writer(page)?;
    page.extend(without_headings(|out| Man::new(command).render_options_section(out))?);
    Ok(())
}

/// clap_mangen heads its parts as the sections of a page of their own.
fn without_headings(render: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> Result<Vec<u8>> {
    let mut part = Vec::new();
    render(&mut part)?;
    let lines = part.split_inclusive(|&byte| byte == b'\n');
    Ok(lines.filter(|line| !line.starts_with(b".SH")).flatten().copied().collect())
}

/// `text` is as in help, below its heading.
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
