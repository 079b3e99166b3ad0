//! Runs the recipe that turns a drafted pattern into one of a team's own.

mod slow {
    use std::fs;

    use crate::cluster::gateway::Gateway;
    use crate::recipes::blocks;

    #[test]
    #[ignore = "slow"]
    fn a_draft_becomes_a_teams_own_pattern() {
        let (commands, pattern) = (blocks("own patterns", "sh"), blocks("own patterns", "toml")[0]);
        let gateway = Gateway::new(&[]);
        let failure = "Exception in thread \"main\" com.acme.LedgerException: ledger apac is closed\n";
        fs::write(gateway.path("failed.log"), failure).unwrap();
        let prints = |script: &str, status: i32, words: &str| {
            let (ended, out) = gateway.shell(script);
            assert!(ended == status && out.contains(words), "{ended}: {out}");
        };
        let edit = |text: &str| fs::write(gateway.path("team-patterns/orders.toml"), text).unwrap();
        let in_chinese = format!("{} --lang zh", commands[1].trim_end());

        prints(
            &format!("yarndiag --json failed.log > verdicts.jsonl\n{}{}", commands[0], commands[1]),
            0,
            "[draft.",
        );
        edit(pattern);
        prints(commands[1], 0, "Rerun once apac is open.");
        for words in ["账本 apac 已关闭", "财务每晚", "等 apac 重新开放"] {
            prints(&in_chinese, 0, words);
        }
        edit(&pattern.replace("\nzh.", "\n# zh."));
        prints(&in_chinese, 0, "Rerun once apac is open.");
        edit(&pattern.replace("is unknown", "is closed"));
        prints(commands[1], 1, "orders.ledger-closed");
    }
}
