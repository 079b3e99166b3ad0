//! Tests a verdict's HTML page in a browser.

use serde_json::json;
use yarndiag::Verdict;
use yarndiag::render::{self, Options};
use yarndiag::verdict::Language;

use super::driver::Browser;
use crate::common::case::Case;
use crate::common::{LIBRARY, samples};
use crate::report::fixtures::HOSTILE;

const UNFOLD: &str = "document.querySelectorAll('details').forEach(it => it.open = true)";

/// The contrast of an element's own text with what lies behind it, as WCAG defines it.
const CONTRAST: &str = "(() => {
    const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(part => part / 255)
        .map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
        .reduce((sum, part, nth) => sum + part * [0.2126, 0.7152, 0.0722][nth], 0.05);
    const behind = it => getComputedStyle(it).backgroundColor.startsWith('rgba')
        ? behind(it.parentElement) : getComputedStyle(it).backgroundColor;
    const disc = it.matches('circle + text') && getComputedStyle(it.previousElementSibling).fill;
    const inks = it.matches('.line') ? [getComputedStyle(it, '::before').color] : [];
    inks.push(getComputedStyle(it)[it.matches('text') ? 'fill' : 'color']);
    const ground = light(disc || behind(it));
    return Math.min(...inks.map(light).map(ink => Math.max(ink / ground, ground / ink)));
})()";

fn page(verdicts: &[Verdict]) -> String {
    render::html(verdicts, &Options::default())
}

#[test]
#[ignore = "needs Chromium"]
fn the_cause_its_evidence_and_the_fix_are_on_the_first_screen() {
    let browser = Browser::showing(&page(&[Case::all("example")[0].verdict()]));
    for (width, height) in [(1280, 720), (360, 780)] {
        browser.resize(width, height);
        let seen =
            browser.each("h1, .answer .best, .fix li", "it.getBoundingClientRect().top + 20 < innerHeight");
        assert_eq!(seen, json!([true, true, true]), "{width}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn nothing_sticks_out_on_a_phone() {
    let whole = samples::whole(20 * 3600);
    let mut chinese = whole.clone();
    chinese.translate(Language::Chinese, &LIBRARY);
    let long = samples::filled_with(&whole, &"W".repeat(300));
    let cases = Case::all("modelled").into_iter().map(|case| case.verdict());
    let verdicts: Vec<_> = cases.chain([whole, chinese, long, samples::crowded(100)]).collect();
    let browser = Browser::showing(&page(&verdicts));
    browser.value(UNFOLD);
    for width in [360, 720, 860] {
        browser.resize(width, 740);
        let edges = "document.documentElement.scrollWidth - document.documentElement.clientWidth";
        assert_eq!(browser.value(edges), 0, "{width}");
        let are_apart = "[...it.querySelectorAll('g')].map(tick => tick.getBoundingClientRect())
            .filter(box => box.width).every((box, nth, all) => !nth || all[nth - 1].right < box.left)";
        assert!(browser.each(".axis", are_apart).as_array().unwrap().iter().all(|apart| apart == true));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn all_text_has_contrast_in_light_and_dark() {
    let cases = Case::all("modelled").into_iter().map(|case| case.verdict());
    let browser = Browser::showing(&page(&cases.chain([samples::whole(60)]).collect::<Vec<_>>()));
    browser.value(UNFOLD);
    let mut grounds = Vec::new();
    for scheme in ["light", "dark"] {
        browser.prefer(scheme);
        let has_text = "[...it.childNodes].some(node => node.nodeValue?.trim())";
        let texts =
            browser.each("body *:not(title)", &format!("{has_text} ? [{CONTRAST}, it.outerHTML] : null"));
        let texts: Vec<Option<(f64, String)>> = serde_json::from_value(texts).unwrap();
        let least = texts.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        assert!(least.0 >= 4.5, "{scheme}: {least:?}");
        grounds.push(browser.value("getComputedStyle(document.body).backgroundColor"));
    }
    assert_ne!(grounds[0], grounds[1]);
}

#[test]
#[ignore = "needs Chromium"]
fn folds_open_and_lines_are_copied_without_their_numbers() {
    let verdict = samples::whole(60);
    let passage = verdict.passage(&verdict.root_cause.as_ref().unwrap().evidence[0]).unwrap().lines.clone();
    let browser = Browser::showing(&page(&[verdict]));
    let numbers = || browser.each(".passage .line", "getComputedStyle(it, '::before').content");
    assert_eq!((numbers().as_array().unwrap().len(), &numbers()[1]), (passage.len() - 17, &json!("\"2\"")));
    browser.click(".passage summary");
    let copied =
        browser.each(".passage .log", "(getSelection().selectAllChildren(it), getSelection().toString())");
    assert_eq!(copied[0].as_str().unwrap().trim_end(), passage.join("\n").replace('\t', "    "));

    assert_eq!(browser.each(".section li", "1"), json!([]));
    browser.click(".section > summary");
    assert_eq!(browser.each(".section li", "it.textContent.includes('native')"), json!([true]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_mark_leads_to_its_lines_even_if_they_are_folded() {
    let browser = Browser::showing(&page(&[samples::whole(60)]));
    for (kind, line) in [("consequence", "to FAILED"), ("problem", "Connection refused"), ("cause", "XTS")] {
        browser.click(&format!("svg .{kind} text"));
        let is_seen =
            format!("it.textContent.includes('{line}') && it.getBoundingClientRect().top < innerHeight");
        assert_eq!(browser.each(":target .best", &is_seen), json!([true]), "{kind}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn log_text_stays_text_and_nothing_is_fetched() {
    let browser = Browser::showing(&page(&[samples::filled_with(&samples::whole(60), HOSTILE)]));
    browser.value(UNFOLD);
    let shown = render::inert(HOSTILE);
    assert_eq!(browser.each("h1, .answer > .log .best", "it.textContent"), json!([shown, shown]));
    assert_eq!(browser.value("document.title"), format!("yarndiag: {shown}"));
    assert_eq!(
        browser.value(
            "[window.ran, document.querySelectorAll('script, [src], [onerror]').length, \
             performance.getEntriesByType('resource').length]"
        ),
        json!([null, 0, 0])
    );
    assert_eq!(browser.console(), json!([]));
}
