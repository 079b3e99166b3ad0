//! The report's HTML page, in a real browser.

use serde_json::{Value, json};

use super::driver::Browser;
use crate::report::fixtures::{HOSTILE, JsonLine, failed, filled_with, printed, succeeded};

const ENTER: &str = "\u{e007}";
const BACKSPACE: &str = "\u{e003}";

fn showing(scan: &[JsonLine]) -> Browser {
    Browser::showing(&printed(&["--format", "html"], scan))
}

/// Three years, in which each of four causes has a day of its own.
fn years() -> Vec<JsonLine> {
    let causes = [
        ("heap", 100, 40, "etl"),
        ("class", 20, 400, "ads"),
        ("quota", 9, 1000, "ads"),
        ("disk", 3, 200, "etl"),
    ];
    let failures = causes.into_iter().flat_map(|(cause, count, day, user)| {
        (0..count).map(move |number| failed(day * 1000 + number, day, cause).with("/application/user", user))
    });
    failures.chain((0..110).map(|number| succeeded(number, number * 10))).collect()
}

fn numbers(values: Value) -> Vec<f64> {
    serde_json::from_value(values).unwrap()
}

#[test]
#[ignore = "needs Chromium"]
fn the_table_sorts_and_filters() {
    let browser = showing(&years());
    let counts = || browser.each("#causes tbody tr", "Number(it.cells[0].textContent)");
    let header = |column: usize| format!("#causes th:nth-child({column}) button");
    assert_eq!(counts(), json!([100, 20, 9, 3]));

    browser.click(&header(2));
    assert_eq!(counts(), json!([20, 3, 100, 9]));
    browser.press(&header(6), ENTER);
    assert_eq!(counts(), json!([100, 3, 20, 9]));
    browser.click(&header(1));
    browser.click(&header(1));
    assert_eq!(counts(), json!([3, 9, 20, 100]));
    assert_eq!(
        browser.each("#causes [aria-sort]", "[it.textContent, it.ariaSort]"),
        json!([["Count", "ascending"]])
    );

    browser.press("#causes input", "ADS");
    assert_eq!(
        (counts(), browser.each("#causes output", "it.value")),
        (json!([9, 20]), json!(["2 of 4 rows"]))
    );
    browser.click(&header(1));
    assert_eq!(counts(), json!([20, 9]));
    browser.press("#causes input", " quota");
    assert_eq!(counts(), json!([9]));
    browser.press("#causes input", &BACKSPACE.repeat(9));
    assert_eq!(counts(), json!([100, 20, 9, 3]));
    assert_eq!(browser.console(), json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_script_uses_the_words_of_the_pages_language() {
    let browser = Browser::showing(&printed(&["--format", "html", "--lang", "zh"], &years()));
    browser.press("#causes input", "ads");
    assert_eq!(browser.each("#causes output", "it.value"), json!(["显示 2 行，共 4 行"]));
    assert_eq!(browser.console(), json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_filter_finds_a_user_whom_the_cell_has_no_room_for() {
    let by = |(number, user)| failed(200 + number, 0, "disk").with("/application/user", user);
    let browser = showing(&[years(), ["bi", "ml", "web"].into_iter().enumerate().map(by).collect()].concat());
    browser.press("#causes input", "web");
    assert_eq!(browser.each("#causes tbody tr", "it.cells[3].textContent"), json!(["4 (etl, bi, ml, …)"]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_charts_show_the_counts_in_light_and_dark() {
    let browser = showing(&years());
    assert_eq!(
        browser.each("figcaption", "it.textContent"),
        json!(["Failures by cause, per month", "Failures by owner, per month", "Applications, per month"])
    );
    let bars = |expression| browser.each("figure:first-of-type rect", expression);
    assert_eq!(
        bars("it.textContent"),
        json!([
            "2025-02: 100 × Title of heap",
            "2025-07: 3 × Title of disk",
            "2026-02: 20 × Title of class",
            "2027-09: 9 × Title of quota"
        ])
    );
    let heights = numbers(bars("it.getBoundingClientRect().height"));
    let shares: Vec<_> = heights.iter().map(|height| (100.0 * height / heights[0]).round()).collect();
    assert!(heights[0] > 100.0 && numbers(bars("it.getBoundingClientRect().left")).is_sorted());
    assert_eq!(shares, [100.0, 3.0, 20.0, 9.0]);
    let edges = browser.each("figure:first-of-type .date", "it.getBoundingClientRect()");
    let edges =
        edges.as_array().unwrap().iter().flat_map(|label| [label["left"].as_f64(), label["right"].as_f64()]);
    assert!(edges.is_sorted(), "dates overlap");

    browser.click("figure:first-of-type summary");
    assert_eq!(
        numbers(browser.each("figure td.number", "Number(it.textContent)")).iter().sum::<f64>(),
        132.0
    );

    for (scheme, is_dark) in [("light", false), ("dark", true)] {
        browser.prefer(scheme);
        let green = |property| {
            numbers(browser.each("body", &format!("Number(getComputedStyle(it).{property}.split(',')[1])")))
                [0]
        };
        let (text, ground) = (green("color"), green("backgroundColor"));
        assert!((text - ground).abs() > 180.0 && (text > ground) == is_dark, "{scheme}: {text} on {ground}");
        let key = browser.each("figure:first-of-type .legend span", "getComputedStyle(it).backgroundColor");
        assert_eq!(bars("getComputedStyle(it).fill"), json!([key[0], key[3], key[1], key[2]]));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn log_text_stays_text_and_nothing_is_fetched() {
    let browser = showing(&[years(), filled_with(HOSTILE), vec![failed(200, 0, HOSTILE)]].concat());
    browser.click("#causes th button");
    browser.click("#no-pattern summary");
    browser.press("#causes input", "<img src=x");
    let shown = browser.each("#causes samp", "it.textContent");
    assert_eq!(shown[0], HOSTILE.replace('\u{1b}', "\\u{1b}").replace('\u{202e}', "\\u{202e}"));
    assert_eq!(
        browser.value(
            "[window.ran, document.scripts.length, document.querySelectorAll('[src], [onerror]').length, \
             performance.getEntriesByType('resource').length]"
        ),
        json!([null, 1, 0, 0])
    );
    assert_eq!(browser.console(), json!([]));

    // Even a script that did get into the page would be stopped by its policy.
    browser.value(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))",
    );
    assert_eq!(browser.value("window.ran"), Value::Null);
    assert!(browser.console().to_string().contains("Content Security Policy"));
}
