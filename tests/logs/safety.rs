//! Secrets and control characters in the output of `grep`, `merge` and `errors`.

use crate::common::command::{run, run_in};
use crate::common::{dump, files, log};

const COMMANDS: [&[&str]; 6] = [
    &["grep", "."],
    &["grep", ".", "--json"],
    &["merge"],
    &["merge", "--json"],
    &["errors"],
    &["errors", "--json"],
];

#[test]
fn a_secret_is_masked_though_only_a_later_log_that_was_not_chosen_marks_it() {
    let text = "25/12/31 03:00:01 ERROR Job: For input string: \"Tr0ub4dor3x\" with AKIAIOSFODNN7EXAMPLE\n";
    let logs =
        [log(1, 1, "stderr", text), log(1, 2, "launch_container.sh", "export DB_PASSWORD=\"Tr0ub4dor3x\"\n")];
    for command in COMMANDS {
        let out = run(&[command, &["--log-type", "stderr"]].concat(), dump(&logs)).printed();
        assert!(out.contains("******") && !out.contains("Tr0ub") && !out.contains("IOSFOD"), "{out}");
    }
}

#[test]
fn a_value_is_masked_when_the_line_that_marks_it_is_not_printed() {
    let text = "<name>db.password</name>\n<value>hive</value>\n-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQ\nabcd\n\
                -----END PRIVATE KEY-----\nlast\n";
    let out = run(&["grep", "value|MII|abcd|last"], text).printed();
    assert_eq!(out, "stdin:2:<value>******</value>\nstdin:4:******\nstdin:5:******\nstdin:7:last\n");
}

#[test]
fn what_a_users_pattern_captures_as_a_secret_is_masked() {
    let pattern = "[[pattern]]\nid = 'acme.login'\nrole = 'fact'\nregex = 'Opening vault with (?<password>\\w+)'\n\
                   matches = ['Opening vault with x']\nnear_misses = ['Opening vault']\n";
    let text = "25/12/31 03:00:01 ERROR Job: plainword is wrong\n25/12/31 03:00:02 INFO Job: Opening vault with plainword\n";
    let folder = files::folder_of([("team/a.toml", pattern.as_bytes()), ("job.log", text.as_bytes())]);
    for command in COMMANDS.into_iter().chain([&["merge", "--until", "03:00:01"][..]]) {
        let out = run_in(&folder, &format!("{} job.log --patterns team", command.join(" "))).printed();
        assert!(out.contains("****** is wrong") && !out.contains("plainword"), "{out}");
    }
}

#[test]
fn a_terminal_gets_no_control_character_from_a_log() {
    let text =
        b"25/12/31 03:00:01 \x1b[31mERROR\x1b[0m Job: a\x1b]0;title\x07 b\rc \xc2\x9b2J \xe2\x80\xaex \xff\n";
    for command in COMMANDS {
        let out = run(command, dump(&[log(1, 1, "std\x1b[2Jerr", text.as_slice())])).printed();
        let is_active =
            |character: char| (character.is_control() && character != '\n') || character == '\u{202e}';
        assert!(out.contains("title") && !out.contains(is_active), "{out:?}");
    }
    assert!(run(&["grep", "ERROR Job"], text.as_slice()).printed().contains("03:00:01 ERROR Job"));
}
