//! The tools: what each is for, and how a call is answered.

use std::io::Write;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use yarndiag::extract::{self, Found, Search};
use yarndiag::render::{self, LineWriter, Verbosity};
use yarndiag::{Baseline, Error, Extras, Input, Library, Result};

use super::arguments::{Common, Errors, Explain, Grep, Lines, Merge, Profile};
use super::reply::Reply;
use super::sources::Sources;

/// Wide enough that few lines are wrapped.
const WIDTH: usize = 400;
/// How much of a long line `grep` gives. `lines` gives more of it.
const LONGEST_MATCH: usize = 500;

pub fn list() -> Vec<Tool> {
    fn tool<Arguments: JsonSchema + 'static>(name: &'static str, description: &'static str) -> Tool {
        let tool = Tool::new(name, description, JsonObject::new()).with_input_schema::<Arguments>();
        tool.with_annotations(ToolAnnotations::new().read_only(true))
    }
    vec![
        tool::<Explain>(
            "explain",
            "Says how a YARN application (Flink, Spark, MapReduce, Tez) ended and why: the line that shows the cause, \
             what it means and the fix, or else where to look. Start here.",
        ),
        tool::<Errors>(
            "errors",
            "Lists every distinct exception and ERROR in the order in which they began, with count, containers and times.",
        ),
        tool::<Grep>(
            "grep",
            "Searches the logs of all containers. Each line is given as container/log:number:text.",
        ),
        tool::<Merge>(
            "merge",
            "Gives the records of all containers in time order, such as those of the 30 s before the cause.",
        ),
        tool::<Profile>(
            "profile",
            "Says where a slow or hung application's time went: waits, stages, skew, hosts and GC.",
        ),
        tool::<Lines>(
            "lines",
            "Gives a range of lines of a log, such as those around a line that another tool named. Give its container \
             and log_type.",
        ),
    ]
}

pub struct Tools<'a> {
    pub library: &'a Library,
    /// It has the history. A call may set the other fields, and then resets them.
    pub extras: Extras,
    pub sources: Sources<'a>,
}

impl Tools<'_> {
    /// Returns the text of the reply.
    pub fn call(&mut self, name: &str, arguments: JsonObject) -> Result<String> {
        let tools = list();
        let tool = tools.iter().find(|tool| tool.name == name);
        let tool = tool.ok_or_else(|| Error::NotFound(format!("there is no tool {name}")))?;
        // A misspelt filter would otherwise be ignored, and the answer taken for a filtered one.
        let known = tool.input_schema.get("properties").and_then(|names| names.as_object());
        if let Some((unknown, known)) =
            known.and_then(|known| Some((arguments.keys().find(|name| !known.contains_key(*name))?, known)))
        {
            let known = known.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            return Err(Error::Refused(format!("{name} takes no {unknown}; it takes {known}")));
        }
        match name {
            "explain" => self.explain(&parse(arguments)?),
            "errors" => self.errors(&parse(arguments)?),
            "grep" => self.grep(&parse(arguments)?),
            "merge" => self.merge(&parse(arguments)?),
            "profile" => self.profile(&parse(arguments)?),
            _ => self.lines(&parse(arguments)?),
        }
    }

    fn explain(&mut self, Explain { common, verbose, why, baseline }: &Explain) -> Result<String> {
        let inputs = self.open(common, true)?;
        (self.extras.baseline, self.extras.reasoning) = (self.baseline(baseline)?, *why);
        let answer = yarndiag::answer(inputs, self.library, &self.extras);
        (self.extras.baseline, self.extras.reasoning) = (None, false);
        let answer = answer?;
        let text = render::text(&answer.verdicts, &options(common, *verbose));
        let heading = "The verdict. To see the lines around one that it names, call the tool `lines`.";
        text_reply(common, &answer.warnings, &text, heading)
    }

    fn profile(&mut self, Profile { common, baseline }: &Profile) -> Result<String> {
        let baseline = self.baseline(baseline)?;
        let profiles = yarndiag::profile(self.open(common, true)?, self.library, baseline.as_ref())?;
        text_reply(
            common,
            &[],
            &render::profile_text(&profiles, &options(common, false)),
            "Where the time went.",
        )
    }

    fn errors(&mut self, Errors { common, logs }: &Errors) -> Result<String> {
        let inputs = self.open(common, self.extras.history.is_some())?;
        let (errors, warnings) =
            extract::errors(inputs, self.library, &logs.selection()?, self.extras.history.as_ref())?;
        text_reply(common, &warnings, &render::errors(&errors, WIDTH), "The errors, the earliest first.")
    }

    fn grep(&mut self, arguments: &Grep) -> Result<String> {
        let Grep { common, pattern, count, .. } = arguments;
        let context = if *count { 0 } else { arguments.context.into() };
        let search = Search {
            pattern: pattern.clone(),
            ignores_case: arguments.ignore_case,
            is_fixed: arguments.fixed,
            is_inverted: arguments.invert,
            before: context,
            after: context,
            whole_records: arguments.records && !count,
            only_counts: *count,
            masks_first: true,
            longest_line: Some(LONGEST_MATCH),
            ..Search::default()
        };
        let found =
            extract::grep(self.open(common, false)?, self.library, &arguments.logs.selection()?, &search)?;
        let heading =
            format!("Matching lines: {}. Logs that have any: {}.", total(&found), found.counts.len());
        let (mut reply, mut writer) = (Reply::new(common.paging, &found.warnings), line_writer(&found));
        writer.separators = search.has_context();
        match count {
            true => found
                .counts
                .iter()
                .try_for_each(|(log, count)| writer.count(log, Some(*count), &mut reply))?,
            false => found.each(|line| writer.text(line, &mut reply))?,
        }
        Ok(reply.finish(&heading))
    }

    fn merge(&mut self, arguments: &Merge) -> Result<String> {
        let (filter, selection) = (arguments.filter()?, arguments.logs.selection()?);
        let inputs = self.open(&arguments.common, filter.needs_cause())?;
        let found = extract::merge(inputs, self.library, &selection, &filter, &self.extras)?;
        let heading = format!("Records: {}, the earliest first.", total(&found));
        lines_reply(&arguments.common, found, &heading)
    }

    fn lines(&mut self, arguments: &Lines) -> Result<String> {
        let (inputs, every_line) = (self.open(&arguments.common, false)?, Search::default());
        let found = extract::grep(inputs, self.library, &arguments.selection()?, &every_line)?;
        let heading = format!("Lines: {}.", total(&found));
        lines_reply(&arguments.common, found, &heading)
    }

    fn open(&mut self, common: &Common, with_report: bool) -> Result<Vec<Input>> {
        if common.inputs.is_empty() {
            return Err(Error::Refused("inputs: give at least one id, path or address".into()));
        }
        let (app, mut inputs) = (common.app()?, Vec::new());
        for name in &common.inputs {
            inputs.extend(self.sources.open(name, with_report, common.refresh)?);
        }
        if inputs.is_empty() {
            return Err(Error::NotFound(
                "the cluster has no logs of the application; `explain` shows its state".into(),
            ));
        }
        Ok(inputs.into_iter().map(|input| app.into_iter().fold(input, Input::only)).collect())
    }

    fn baseline(&mut self, names: &[String]) -> Result<Option<Baseline>> {
        let inputs: Vec<_> =
            names.iter().map(|name| self.sources.open(name, true, false)).collect::<Result<_>>()?;
        let read = || yarndiag::baseline(inputs.into_iter().flatten().collect(), self.library);
        (!names.is_empty()).then(read).transpose()
    }
}

fn parse<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    serde_json::from_value(arguments.into())
        .map_err(|error| Error::Refused(format!("wrong arguments: {error}")))
}

fn options(common: &Common, is_verbose: bool) -> render::Options {
    let mut options = render::Options::default();
    (options.width, options.height) = (WIDTH, usize::MAX);
    options.verbosity = if is_verbose { Verbosity::Findings } else { Verbosity::Brief };
    options.inputs = common.inputs.iter().map(|name| yarndiag::mask_secrets(name)).collect();
    options
}

/// `text` may have colours.
fn text_reply(common: &Common, warnings: &[String], text: &str, heading: &str) -> Result<String> {
    let mut reply = Reply::new(common.paging, warnings);
    write!(reply, "{}", anstream::adapter::strip_str(text))?;
    Ok(reply.finish(heading))
}

fn lines_reply(common: &Common, found: Found, heading: &str) -> Result<String> {
    let (mut reply, mut writer) = (Reply::new(common.paging, &found.warnings), line_writer(&found));
    found.each(|line| writer.text(line, &mut reply))?;
    Ok(reply.finish(heading))
}

fn line_writer(found: &Found) -> LineWriter {
    let mut writer = LineWriter::default();
    writer.short_ids = found.is_of_one_application();
    writer
}

fn total(found: &Found) -> u64 {
    found.counts.iter().map(|(_, count)| count).sum()
}
