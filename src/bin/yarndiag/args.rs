//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use yarndiag::ids::{ApplicationId, ContainerId};

const EXAMPLES: &str = "\
Examples:
  yarndiag application_1700000000000_0007
  yarn logs -applicationId application_1700000000000_0007 | yarndiag
  yarndiag dump.txt.gz client.log status.txt
  yarndiag bundle.zip resourcemanager.log --app application_1700000000000_0007
  yarndiag dump.txt --baseline yesterday.txt --jars orders.jar \"$FLINK_HOME\"/lib
  yarndiag --json hdfs:///tmp/logs/etl/logs/application_1700000000000_0007
  yarndiag scan s3://emr-logs/ --out verdicts.jsonl && yarndiag report verdicts.jsonl

Exit status: 0 when the input was analysed, 2 for wrong usage or input that can't be read.";

/// Reads the logs of a Hadoop YARN application and says why it failed.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub inputs: Inputs,
    /// The form of the output; csv and html are for `report`
    #[arg(long, global = true, value_enum, default_value = "text", conflicts_with = "json")]
    format: Format,
    /// Short for --format json
    #[arg(long, global = true)]
    json: bool,
    /// Add every finding, the harmless ones too, and the containers; twice, whole traces
    #[arg(short, long, action = clap::ArgAction::Count)]
    pub verbose: u8,
    /// The language of the explanations and fixes
    #[arg(long, value_enum, default_value = "en")]
    pub lang: Lang,
    /// Also replace users, hosts, addresses and paths with stand-ins, for a public issue
    #[arg(long)]
    pub anonymize: bool,
    /// Exit with 1 if an application failed
    #[arg(long)]
    pub exit_code: bool,
    /// Say which of these jars, or of the jars in these folders, hold the class that the cause is about
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub jars: Vec<PathBuf>,
    /// Say what differs from the logs of a good run
    #[arg(long, value_name = "GOOD_RUN")]
    pub baseline: Vec<PathBuf>,
    /// Read only this application's logs, and its records in a ResourceManager's or NodeManager's log
    #[arg(long, global = true, value_name = "ID")]
    pub app: Option<ApplicationId>,
    /// Add the patterns in the .toml files below DIR
    #[arg(long, global = true, value_name = "DIR")]
    pub patterns: Vec<PathBuf>,
    /// Use at most N threads [default: one for each core, up to 8]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub threads: Option<u16>,
}

#[derive(Args)]
pub struct Inputs {
    /// An application's id, to ask the cluster in HADOOP_CONF_DIR. Or a path, hdfs:// or s3:// address of:
    /// output of `yarn logs`, aggregated files or their folder, a client's output, a status, a saved
    /// page or a paste, also compressed or in an archive. None, or -, is standard input
    #[arg(value_name = "INPUT")]
    pub paths: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Csv,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Lang {
    En,
    Zh,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the containers and their logs
    Ls(Inputs),
    /// Print logs, byte for byte
    Cat {
        #[command(flatten)]
        inputs: Inputs,
        /// Only this container's logs
        #[arg(long, value_name = "ID")]
        container: Option<ContainerId>,
        /// Only logs of this name, such as stderr
        #[arg(long, value_name = "NAME")]
        log_type: Option<String>,
        /// Only the ApplicationMaster's logs, of every attempt
        #[arg(long)]
        am: bool,
    },
    /// Write each log to DIR/<container>/<log type>
    Split {
        #[command(flatten)]
        inputs: Inputs,
        /// The folder to write to
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Write a verdict for every application below some folders, one a line
    Scan(crate::scan::Arguments),
    /// Add up the verdicts of a scan
    Report(crate::report::Arguments),
    /// List, explain or test the patterns
    #[command(subcommand)]
    Patterns(Patterns),
    /// Print the JSON Schema of a verdict
    Schema,
}

#[derive(Subcommand)]
pub enum Patterns {
    /// List every pattern
    List,
    /// Show what a pattern matches, means and advises
    Show { id: String },
    /// Print what every pattern means and advises, as Markdown
    Catalog,
    /// Run every pattern's own lines, with those below DIR
    Test { dir: Option<PathBuf> },
}

impl Cli {
    pub fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }

    pub fn wants_json(&self) -> bool {
        self.format() == Format::Json
    }
}
