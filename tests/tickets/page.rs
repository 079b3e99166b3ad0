//! Tests a verdict's HTML page by parsing it.

use std::collections::{BTreeMap, HashSet};

use html5gum::{Token, Tokenizer};
use yarndiag::Verdict;
use yarndiag::render::{self, Options};

use super::{WHOLE, in_both_languages, in_chinese, old};
use crate::common::cached::{self, CachedCase};
use crate::common::story::{BUG, job, records};
use crate::common::{container, samples};

struct Element {
    name: String,
    attributes: BTreeMap<String, String>,
    /// Its text, including that of the elements inside it.
    text: String,
    /// The names of its ancestors and itself, each with its classes and id:
    /// `… div.log details div.line.best.`
    path: String,
}

pub struct Parsed(Vec<Element>);

impl Parsed {
    pub fn from_verdicts(verdicts: &[Verdict]) -> Self {
        let page = render::html(verdicts, &Options::default());
        assert!(page.split('\n').all(|line| render::inert(line) == line));
        let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
        let (mut all, mut open) = (Vec::<Element>::new(), Vec::<usize>::new());
        for token in Tokenizer::new(page.as_str()).map(Result::unwrap) {
            match token {
                Token::StartTag(tag) => {
                    let name = text(&tag.name);
                    let attributes: BTreeMap<_, _> =
                        tag.attributes.iter().map(|(key, value)| (text(key), text(value))).collect();
                    let selectors = ["class", "id"].iter().filter_map(|key| attributes.get(*key));
                    let selectors: String = selectors.map(|names| names.replace(' ', ".") + ".").collect();
                    let path =
                        format!("{} {name}.{selectors}", open.last().map_or("", |&nth| &all[nth].path));
                    open.extend((!tag.self_closing && name != "meta" && name != "hr").then_some(all.len()));
                    all.push(Element { name, attributes, text: String::new(), path });
                }
                Token::EndTag(tag) => assert_eq!(all[open.pop().unwrap()].name, text(&tag.name)),
                Token::String(string) => open.iter().for_each(|&nth| all[nth].text += &text(&string)),
                Token::Doctype(_) => {}
                other => panic!("{other:?}"),
            }
        }
        assert!(open.is_empty());
        Self(all)
    }

    /// The elements that match the last of `parts`, and whose path contains all of them.
    fn all(&self, parts: &[&str]) -> Vec<&Element> {
        let last = parts[parts.len() - 1];
        let fits = |element: &&Element| {
            parts.iter().all(|part| element.path.contains(part))
                && element.path.rsplit(' ').next().unwrap().contains(last)
        };
        self.0.iter().filter(fits).collect()
    }

    fn texts(&self, parts: &[&str]) -> Vec<&str> {
        self.all(parts).iter().map(|element| element.text.trim()).collect()
    }

    fn values(&self, key: &str) -> Vec<&str> {
        self.0.iter().filter_map(|element| Some(element.attributes.get(key)?.as_str())).collect()
    }

    fn target(&self, link: &Element) -> &Element {
        let id = link.attributes["href"].strip_prefix('#');
        self.0
            .iter()
            .find(|element| element.attributes.get("id").map(String::as_str) == id)
            .expect("a target")
    }

    /// Asserts that the page loads nothing from outside, that each link has a target, and that every mark
    /// lies within the chart.
    #[track_caller]
    pub fn is_sound(&self) {
        let ids = self.values("id");
        let distinct: HashSet<_> = ids.iter().map(|id| format!("#{id}")).collect();
        assert_eq!(distinct.len(), ids.len());
        assert_eq!(self.values("href").into_iter().find(|link| !distinct.contains(*link)), None);
        assert!(self.values("src").is_empty() && self.all(&["script."]).is_empty());
        for place in ["x", "x1", "x2", "cx"].into_iter().flat_map(|key| self.values(key)) {
            assert!((0.0..=100.0).contains(&place.trim_end_matches('%').parse::<f64>().unwrap()), "{place}");
        }
        assert!(self.all(&[".log. details.", ".evidence."]).is_empty(), "evidence is folded");
    }

    /// The place of each of the chart's marks, in percent, by its kind.
    fn spots(&self) -> BTreeMap<&str, f64> {
        let spot = |element: &Element| element.attributes["cx"].trim_end_matches('%').parse().unwrap();
        let kinds = self.all(&["svg.", "a."]).into_iter().map(|link| link.attributes["class"].as_str());
        kinds.zip(self.all(&["circle."]).into_iter().map(spot)).collect()
    }
}

fn check_pages(cases: &[&CachedCase]) {
    for verdict in &in_both_languages(cases) {
        let page = Parsed::from_verdicts(std::slice::from_ref(verdict));
        page.is_sound();
        let cause = verdict.root_cause.as_ref();
        assert_eq!(page.texts(&["h1."]), [cause.map_or(&verdict.summary, |cause| &cause.title)]);
        if let Some(cause) = cause {
            let fixes = page.texts(&[".answer.", ".fix.", "li."]);
            let is_shown = |fix: &yarndiag::verdict::Fix| {
                let [text, risk] =
                    [&fix.text, fix.risk.as_deref().unwrap_or("")].map(|text| text.replace('`', ""));
                fixes
                    .iter()
                    .map(|shown| shown.replace('`', ""))
                    .any(|shown| shown.starts_with(&text) && shown.ends_with(&risk))
            };
            assert!(cause.fixes.iter().all(is_shown), "{fixes:?}");
            assert!(!page.all(&[".answer.", ".best."]).is_empty());
        }
    }
}

#[test]
fn a_sample_of_cases_give_sound_pages_that_start_with_their_answers() {
    check_pages(&cached::sample());
}

#[test]
fn each_container_has_a_lane_whose_marks_lead_to_their_findings() {
    let page = Parsed::from_verdicts(std::slice::from_ref(&WHOLE));
    assert_eq!(
        page.texts(&[".owner."]),
        ["JobManager …_01_000001 worker1.example.com", "TaskManager …_01_000002 worker1.example.com"]
    );
    let lives =
        page.all(&["line.life."]).into_iter().map(|life| ["x1", "x2"].map(|end| &life.attributes[end]));
    assert_eq!(lives.collect::<Vec<_>>(), [["0%", "98.39%"], ["16.13%", "100%"]]);
    let spots = [("cause", 96.77), ("consequence", 98.39), ("problem", 32.26), ("restarts", 32.26)];
    assert_eq!(page.spots(), spots.into());
    for (kind, line) in [
        ("a.cause.", "no rate for XTS"),
        ("a.problem.", "Connection refused"),
        ("a.restarts.", "to RESTARTING"),
        ("a.consequence.", "to FAILED"),
    ] {
        assert!(page.target(page.all(&["svg.", kind])[0]).text.contains(line), "{kind}");
    }
}

#[test]
fn without_a_cause_the_first_symptom_leads_to_the_evidence() {
    let failed = job("FAILING", "FAILED");
    let page = Parsed::from_verdicts(&[samples::pasted(&records(&[(0, "INFO Starting"), (9, &failed)]))]);
    assert!(page.target(page.all(&["svg.", "a.symptom."])[0]).path.contains(".passage."));
}

#[test]
fn a_long_quiet_stretch_is_cut_short() {
    let page = Parsed::from_verdicts(&[samples::whole(20 * 3600)]);
    let spots = page.spots();
    assert!(spots["consequence"] - spots["cause"] > 2.0 && spots["problem"] > 25.0, "{spots:?}");
    assert!(page.texts(&["figcaption.", "span."]).contains(&"20 h left out"));
    assert!(Parsed::from_verdicts(std::slice::from_ref(&WHOLE)).all(&[".cut."]).is_empty());
}

#[test]
fn of_thousands_of_containers_the_master_and_the_one_with_the_cause_are_drawn() {
    let page = Parsed::from_verdicts(&[samples::crowded(3000)]);
    let owners = page.texts(&[".owner.", "span."]);
    assert_eq!((owners.len(), owners[0], owners[19]), (20, "…_01_000001", "…_01_003000"));
    assert!(page.texts(&["figcaption.", "span."]).contains(&"Containers not drawn: 2980"));
    assert!(page.texts(&["details.section."]).iter().any(|list| list.contains(&container(1, 2999))));
}

#[test]
fn marks_without_a_time_stand_in_their_lanes() {
    let timeless = samples::changed(&WHOLE, &|key, value| {
        if key.ends_with("time") {
            value.take();
        }
    });
    let page = Parsed::from_verdicts(&[timeless]);
    page.is_sound();
    assert_eq!((page.all(&["svg."]).len(), page.texts(&[".untimed."])), (0, vec!["!123", "!"]));
}

#[test]
fn a_paste_has_a_lane_if_it_has_times() {
    let thrown = format!("Exception in thread \"main\" {BUG}\n");
    assert!(Parsed::from_verdicts(&[samples::pasted(&thrown)]).all(&[".chart."]).is_empty());
    let page = Parsed::from_verdicts(&[samples::pasted(&records(&[
        (0, "INFO Starting"),
        (9, &format!("ERROR Fatal\n{BUG}")),
    ]))]);
    assert_eq!((page.texts(&[".owner.", "span."]), page.spots()), (vec!["input"], [("cause", 100.0)].into()));
}

#[test]
fn a_verdict_from_before_timelines_has_marks_for_its_findings() {
    let (verdict, page) = (old(), Parsed::from_verdicts(&[old()]));
    assert_eq!(page.all(&["svg.", "a.cause."]).len(), 1);
    let first = page.all(&["svg.", "a.consequence."])[0];
    assert!(page.target(first).text.contains(&*verdict.consequences[0].title));
}

#[test]
fn frames_are_folded_but_those_nearest_to_the_exception() {
    let open_and_folded = |verdict: Verdict| {
        let page = Parsed::from_verdicts(&[verdict]);
        let lines = page.all(&[".passage.", ".line."]);
        let (folded, open): (Vec<_>, Vec<_>) = lines.iter().partition(|line| line.path.contains("details"));
        [open, folded].map(|lines: Vec<&&Element>| lines.iter().map(|line| &*line.text).collect::<String>())
    };
    let [open, folded] = open_and_folded(WHOLE.clone());
    assert!(
        ["Starting", "Rates.java:58", "java:2)", "Freeing"].iter().all(|text| open.contains(text)),
        "{open}"
    );
    assert_eq!(folded.matches("Chain.java").count(), 17);

    let frames: String =
        (1..9).map(|line| format!("  File \"job.py\", line {line}, in run\n    step{line}()\n")).collect();
    let [open, folded] = open_and_folded(samples::pasted(&format!(
        "Traceback (most recent call last):\n{frames}KeyError: 'XTS'\n"
    )));
    assert!(open.contains("step8") && open.contains("KeyError") && folded.contains("step2"), "{open}");
}

#[test]
fn several_verdicts_make_one_page_each_in_its_language() {
    let page = Parsed::from_verdicts(&[in_chinese(&WHOLE), old(), WHOLE.clone()]);
    page.is_sound();
    assert_eq!(page.values("lang"), ["zh", "zh", "en", "en"]);
    let sheets = page.all(&["nav.", "a."]).into_iter().map(|link| page.target(link).text.contains("时间线"));
    assert_eq!(sheets.collect::<Vec<_>>(), [true, false, false]);
    Parsed::from_verdicts(&[]).is_sound();
}

#[test]
fn log_text_adds_no_element() {
    let hostile = "</title></style></svg>\"'><img src=x onerror=y><!-- &lt; \u{1b}[2J\u{202e}\r\n";
    let [page, plain] =
        [hostile, "plain"].map(|text| Parsed::from_verdicts(&[samples::filled_with(&WHOLE, text)]));
    let shape = |page: &Parsed| {
        let elements = page.0.iter().filter(|element| element.name != "code");
        elements.map(|element| (element.path.clone(), element.attributes.len())).collect::<Vec<_>>()
    };
    assert_eq!(shape(&page), shape(&plain));
    assert_eq!(page.texts(&[".answer.", ".best."])[0], render::inert(hostile));
}

mod slow {
    #[test]
    #[ignore = "slow"]
    fn every_case_gives_a_sound_page_that_starts_with_its_answer() {
        super::check_pages(&super::cached::all());
    }
}
