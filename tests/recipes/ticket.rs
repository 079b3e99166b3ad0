//! Runs `examples/ticket.rs`. The test is slow because it calls cargo, which may have to build the example.

mod slow {
    use std::process::Command;
    use std::{env, fs};

    use crate::cluster::gateway::{HEAP, ID};
    use crate::common::example;
    use crate::recipes::cluster;

    #[test]
    #[ignore = "slow"]
    fn the_example_writes_one_ticket_for_each_fault() {
        let gateway = cluster("FAILED", HEAP);
        let run = || {
            let mut cargo = Command::new(env!("CARGO"));
            // Build scripts watch the variables that cargo sets for a test, and would all run again if they
            // saw them.
            let is_set = |name: &String| {
                ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"].iter().any(|it| name.starts_with(it))
            };
            for name in env::vars().map(|(name, _)| name).filter(is_set) {
                cargo.env_remove(name);
            }
            cargo.args(["run", "--quiet", "--locked", "--example", "ticket", "--"]);
            cargo.args([gateway.path("tickets"), example("yarn-logs.txt"), ID.into()]);
            let output = cargo.env("HADOOP_CONF_DIR", gateway.folder.path()).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8(output.stdout).unwrap()
        };

        let out = run();
        assert_eq!(out.matches("for the job's owner").count(), 2, "{out}");
        let fingerprint = gateway.verdict().root_cause.unwrap().fingerprint;
        let ticket = fs::read_to_string(gateway.path(&format!("tickets/{fingerprint}.md"))).unwrap();
        assert!(ticket.contains(ID) && ticket.contains("Java heap space"), "{ticket}");

        let out = run();
        assert_eq!(out.matches("known already").count(), 2, "{out}");
        assert_eq!(fs::read_dir(gateway.path("tickets")).unwrap().count(), 2);
    }
}
