//! Tests of what is masked and what must stay readable.

use super::*;

fn mask(text: &str) -> String {
    let lines: Vec<_> = text.split('\n').map(str::as_bytes).collect();
    let masked = masked_lines(&lines).join("\n");
    assert_eq!(mask_secrets(&masked), masked, "masking again changes nothing");
    masked
}

/// Random Base64 of this length, as in a key.
fn random(length: usize, seed: u8) -> String {
    use base64::Engine;
    use sha2::Digest;
    let bytes: Vec<u8> =
        (0..=u8::MAX).flat_map(|nth| sha2::Sha256::digest([seed, nth])).take(length).collect();
    base64::prelude::BASE64_STANDARD.encode(bytes)[..length].to_owned()
}

/// Texts that each show a value to be a secret. Every such value contains `hunter2`.
const MARKED: &[&str] = &[
    "jdbc:mysql://db:3306/shop?user=etl&password=hunter2&ssl=true",
    "jdbc:mysql://db:3306/shop?password=a&hunter2",
    "{&quot;password&quot;:&quot;my hunter2&quot;}",
    "&#x27;password&#x27; = &#x27;hunter2&#x27;",
    "&lt;name&gt;db.password&lt;/name&gt;&lt;value&gt;hunter2&lt;/value&gt;",
    "jdbc:sqlserver://db;UID=etl;PWD=hunter2;",
    "jdbc:oracle:thin:etl/hunter2@db:1521/shop",
    "mongodb://etl:p@ss/hunter2@db:27017/shop",
    "redis://:hunter2@cache",
    "ftp://etl:42hunter2@files",
    r#"PlainLoginModule required username="etl" password="my hunter2";"#,
    r#"required username=\"etl\" password=\"my hunter2\";"#,
    r#"{"client_secret": "a \" hunter2"}"#,
    "'password' = 'it''s hunter2',",
    "'properties.ssl.key.password'='hunter2",
    "export AWS_SECRET_ACCESS_KEY=\"hunter2\"",
    "export DB_PASS=hunter2",
    "-Dfs.s3a.secret.key=hunter2 -Dx=1",
    "fs.azure.account.key.shop.dfs.core.windows.net=hunter2",
    "Loading configuration property: s3.access-key, hunter2",
    "Map(user -> etl, password -> hunter2)",
    "(spark.db.password,hunter2)",
    "sqoop import --password hunter2 --table t",
    "args [--db-password, hunter2]",
    "$internal.application.program-args, --day;1;--db-password;hunter2",
    "mysql -h db -u etl -phunter2 shop",
    "CREATE USER etl IDENTIFIED BY 'hunter2'",
    "<name>db.password</name> <value>hunter2</value>",
    "Authorization: Basic hunter2==",
    "https://s.example.com/o?sv=1&sig=hunter2",
    "webhdfs/v1/a?op=OPEN&delegation=hunter2",
    "accessToken: hunter2",
    "-----BEGIN RSA PRIVATE KEY-----\\nhunter2\\n-----END RSA PRIVATE KEY-----",
    "bad jwt eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.hunter2",
    "jdbc:sqlserver://db;user=etl;password={my; hunter2};encrypt=true",
    "jdbc:sqlserver://db;user=etl;password=my hunter2;encrypt=true",
    "jdbc:db2://db:50000/shop:user=etl;password=hunter2;",
    "jdbc:teradata://db/USER=etl,PASSWORD=hunter2",
    "jdbc:hive2://hs:10000/;ssl=true;trustStorePassword=hunter2",
    r#"jdbc:oracle:thin:etl/"my hunter2"@db"#,
    "hdfs://nn:8020/in,mysql://etl:hunter2@db",
    "amqps://etl@corp.example:hunter2@broker",
    "url=jdbc%3Amysql%3A%2F%2Fdb%3Fpassword%3Dhunter2",
    "next=ftp%253A%252F%252Fetl%253Ahunter2%2540files",
    r#"{"url":"ftp:\/\/etl:hunter2@files"}"#,
    r#"{"url":"db?password\u003dhunter2"}"#,
    r#""{\\\"password\\\":\\\"my hunter2\\\"}""#,
    "\x1b[1mpassword\x1b[0m=\x1b[31mhunter2",
    "password: “my hunter2”",
    "连接失败，密码：hunter2",
    "{user=etl, password=my hunter2, ssl=true}",
    "Map(password -> my hunter2)",
    "db.password = my hunter2",
    "Loading configuration property: db.password, my hunter2",
    "java '-Ddb.password=my hunter2' Main",
    r"java -Ddb.password='\''my hunter2'\'' Main",
    "ApplicationMaster --arg '--password' --arg 'my hunter2'",
    "Command '['sqoop', '--password', 'my hunter2']' failed",
    r#"    .option("password", "my hunter2")"#,
    r#"    source.setPassword("hunter2")"#,
    r#"{"key":"s3.secret-key","value":"hunter2"}"#,
    r#"<property name="db.password" value="hunter2"/>"#,
    "<password>hunter2</password>",
    "Could not parse value 'hunter2' for key 'db.password'.",
    "Invalid value hunter2 for configuration ssl.key.password: no",
    "login as etl with password hunter2 failed",
    "keytool -storepass hunter2",
    "export PGPASSWORD='my hunter2'",
    "export MYSQL_PWD=hunter2",
    "fs.oss.accessKeySecret=hunter2",
    "fs.cosn.userinfo.secretKey: hunter2",
    "fs.azure.sas.in.shop.blob.core.windows.net=hunter2",
    "AccountName=shop;AccountKey=hunter2==;EndpointSuffix=core.windows.net",
    "Endpoint=sb://bus/;SharedAccessKeyName=send;SharedAccessKey=hunter2",
    r#""private_key_id": "hunter2""#,
    "basic.auth.user.info = etl:hunter2",
    "https://b.s3.example.com/o?X-Amz-Security-Token=hunter2&X-Amz-Signature=hunter2",
    "https://oapi.dingtalk.com/robot/send?access_token=hunter2&sign=hunter2",
    "https://hooks.slack.com/services/T0000/B0000/hunter2",
    "https://open.feishu.cn/open-apis/bot/v2/hook/0000-0000-hunter2",
    "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=0000-0000-hunter2",
    "Cookie: theme=dark; session=hunter2",
    r#"Set-Cookie: hadoop.auth="u=etl&s=hunter2"; Path=/"#,
    "headers={'Authorization': 'Splunk hunter2'}",
    "curl --location-trusted -u etl:hunter2 -T rows.csv",
    "beeline -u jdbc:hive2://hs -n etl -p 'my hunter2'",
    "mysql --password=hunter2 -h db -phunter2",
    "sshpass -p hunter2 scp a b",
    "redis-cli -h cache -a hunter2",
    "sqlplus -s etl/hunter2@shop",
    "hadoop credential create db -value hunter2",
    "Invalid token: hunter2",
    "For input string: \"hunter2\" in db?password=hunter2",
    "'password' =\n  'my hunter2',",
    "password =\nhunter2",
    "  password:\n    my hunter2\n  user: etl",
    "password: |\n  one\n  hunter2\nuser: etl",
    "- name: DB_PASSWORD\n  value: hunter2",
    "PlainLoginModule required\n  username=\"etl\"\n  password=\"my hunter2\";",
    "<name>db.password</name>\n  <value>\n    hunter2\n  </value>",
    "sqoop import --password \\\n  hunter2",
    "-----BEGIN PRIVATE KEY-----\nhunter2==",
    "hunter2==\n-----END PRIVATE KEY-----",
    "-Dpassword.mysql=hunter2 DB_PASSWORD_RO=hunter2 passwordMysql=hunter2 passwordmysql=hunter2",
    "fs.azure.account.oauth2.client.secret.logfiles.dfs.core.windows.net=hunter2",
    "Oss(ak=x, sk=hunter2x) psw=hunter2 --redisAuth hunter2 KAFKA_KEY=hunter2x",
    "密码是 hunter2 密码为hunter2，登录口令：hunter2",
    r#"val dbPassword: String = "hunter2""#,
    "the token 'myhunter2' has expired",
    r#"pymysql.connect("db", "etl", "hunter2", "shop")"#,
    r#"aes_decrypt(col, 'Xhunter2x')"#,
    "printf '%s' 'my hunter2' | sudo -S id",
    "kinit etl <<< hunter2",
    "docker login -p hunter2 registry",
    "openssl rsa -passin pass:hunter2",
    "Command '['mysql', '-h', 'db', '-phunter2']' failed",
    "sqlplus etl/p@hunter2@shop",
    r#"cx_Oracle.connect("etl", "hunter2", "ora:1521/shop")"#,
    "ghp_hunter2hunter2hunter2 hvs.hunter2hunter2hunter sk-or-hunter2hunter2hunter2hunter2hunter2hunter2",
    "user/password = etl/hunter2",
    r#"new SecretKeySpec("hunter2".getBytes(), "AES"), jwt.decode(text, "hunter2")"#,
    "SET PASSWORD = PASSWORD('hunter2')",
    r#"<s:Password Type="text">hunter2</s:Password>"#,
    "sqlldr userid=etl/hunter2 control=rows.ctl",
    "expdp etl/hunter2 schemas=shop",
    "impdp etl/hunter2 full=y",
    "rman target sys/hunter2",
    "mariadb -h db -phunter2",
    "mongosh -p hunter2",
    "sqlline.py -p hunter2",
    "cqlsh -p hunter2",
    "7za x -phunter2 rows.7z",
    "loader -u etl -p hunter2",
    "['loader', '-u', 'etl', '-p', 'hunter2']",
    r#"["loader", "-u", "etl", "-p", "hunter2"]"#,
    "[loader, -u, etl, -p, hunter2]",
    "redis-cli -h cache AUTH hunter2",
    "sqlcmd -S db -P hunter2",
    "bcp shop.t in rows -P hunter2",
    "isql -P hunter2",
    "osql -P hunter2",
    "tsql -P hunter2",
    "unzip -P hunter2 rows.zip",
    "mosquitto_pub -P hunter2",
    "ldapsearch -w hunter2",
    "gsql -W hunter2",
    "ossutil ls -k hunter2",
    "obsutil config -k=hunter2",
    "curl --user etl:hunter2 files",
    "curl --proxy-user=etl:hunter2 files",
    "lftp -u etl,hunter2 files",
    "smbclient //files/in -U etl%hunter2",
    "echo hunter2 | kpasswd",
    "echo hunter2 | docker login --password-stdin",
    "db2 connect to shop user etl using hunter2",
    "cannot add digest:etl:hunter2",
    "zookeeper addauth digest etl:hunter2",
    "refused Bearer hunter2hunter2",
    "https://api.telegram.org/bot1234567890:hunter2/send",
    "https://maps.example.com/find?key=hunter2hunter2hunter2",
    "https://maps.example.com/find?q=1&key=hunter2hunter2hunter2",
    "https://run.example.com/load?code=hunter2hunter2hunter2",
    "https://run.example.com/load?q=1&code=hunter2hunter2hunter2",
    "https://run.example.com/load?q=1&amp;code=hunter2hunter2hunter2",
    "https://s.example.com/o?sv=1&amp;sig=hunter2",
    r"https://s.example.com/o?sv=1\u0026sig\u003dhunter2",
    "http://shop/cart;jsessionid=hunter2",
    "userinfo=etl:hunter2",
    "USER_INFO=etl:hunter2",
    "user-info: etl:hunter2",
    "signature=hunter2",
    "apikeyvalue=hunter2",
    "apiKey：hunter2",
    "mima=hunter2",
    "creds=Xhunter2x",
    "密碼：hunter2",
    "密钥：hunter2",
    "秘钥：hunter2",
    "私钥：hunter2",
    "令牌：hunter2",
    r#"getConnection(URL, "etl", "hunter2", 1)"#,
    r#"getConnection(url(),"etl","hunter2",tries)"#,
    r#"ks.load(in, "hunter2".toCharArray())"#,
    r#"jwt.decode(text, "hunter2", algorithms=names)"#,
    r#"new BasicAWSCredentials(id, "hunter2")"#,
    r#"Credentials.basic("etl", "hunter2")"#,
    "smtp.login('etl', 'hunter2')",
    "ldap.simple_bind_s(name, 'hunter2')",
    "FTP(host, 'etl', 'Xhunter2x')",
    "new OSSClient(address, id, \"Xhunter2x\")",
    "spark.read.jdbc(url, 'Xhunter2x')",
    "mysql('db:3306', 'shop', 't', 'etl', 'hunter2')",
    "postgresql('db:5432', 'shop', 't', 'etl', 'hunter2')",
    "remote('db:9000', 'shop', 't', 'etl', 'hunter2')",
];

#[test]
fn secrets_are_masked() {
    for line in MARKED {
        assert!(!mask(line).contains("hunter2"), "{}", mask(line));
    }
    assert_eq!(
        mask("login etl password huntress, and the password expired"),
        "login etl password ******, and the password expired"
    );
    assert_eq!(mask("key AKIAABCDEFGHIJKLMNOP is unknown"), "key ****** is unknown");
    assert_eq!(mask("'password' = 'x', 'user' = 'etl'"), "'password' = '******', 'user' = 'etl'");
}

/// The sweep searches only some lines of a log. If it missed a secret, a verdict would print that value
/// wherever it appears without its key.
#[test]
fn the_sweep_learns_what_the_full_search_learns() {
    let is_missed = |text: &&&str| {
        let log = format!("03:00:00 INFO One\n{text}\n03:00:01 INFO Two\n");
        let (swept, mut searched) = (Sweep::default().secrets_in(log.as_bytes()), KnownSecrets::default());
        searched.learn(log.as_bytes());
        marked(log.as_bytes()).into_iter().any(|secret| {
            let [with_swept, with_searched] = [&swept, &searched].map(|known| {
                let mut echo = format!("cannot read '{}'", &log[secret.clone()]);
                super::mask(&mut echo, &[known]);
                echo
            });
            with_swept != with_searched
        })
    };
    assert_eq!(MARKED.iter().filter(is_missed).collect::<Vec<_>>(), Vec::<&&str>::new());
}

#[test]
fn the_sweep_finds_a_call_whose_last_argument_is_long() {
    let log = format!("One\nsmtp.login('etl', 'hunter2x', '{}')\n", "a b ".repeat(150));
    let mut echo = "hunter2x was refused".to_owned();
    super::mask(&mut echo, &[&Sweep::default().secrets_in(log.as_bytes())]);
    assert_eq!(echo, "****** was refused");
}

/// A new rule must have an example in `MARKED`, so that the sweep is tested with it.
#[test]
fn every_trigger_has_an_example() {
    let words = rules::context_triggers().chain(key::TRIGGERS).chain(calls::TRIGGERS);
    let is_missing = |word: &&&str| !MARKED.iter().any(|text| text.to_lowercase().contains(**word));
    assert_eq!(words.filter(is_missing).collect::<Vec<_>>(), Vec::<&&str>::new());
}

#[test]
fn what_explains_a_failure_stays() {
    for line in [
        "GSSException: No valid credentials provided (Mechanism level: Failed to find any Kerberos tgt)",
        "SecretManager$InvalidToken): token (token for etl: HDFS_DELEGATION_TOKEN owner=etl) is expired",
        "Access denied for user 'etl'@'gateway' (using password: YES)",
        "pekko.tcp://flink@worker1:36885/user/rpc/taskmanager_0",
        "File does not exist: hdfs://nn:8020/user/etl@EXAMPLE.COM/in",
        "Client cannot authenticate via:[TOKEN, KERBEROS]",
        "Topic authorization failed for topics [orders]",
        "Failed to renew token: Kind: HDFS_DELEGATION_TOKEN",
        "unexpected token: FROM",
        "line 32: $PWD:$PWD/__spark_conf__:/usr/hdp/${hdp.version}/lib: bad substitution",
        "Failed to get token: java.io.IOException: Connection refused",
        "Unable to load credentials: Connection refused",
        "InvalidAccessKeyId: The AWS Access Key Id you provided does not exist",
        "ExpiredToken: The provided token has expired",
        "No match found for function signature: TO_DATE(<NUMERIC>)",
        "Unrecognized token 'abc123': was expecting (JSON String, Number)",
        "Invalid token: appattempt_1700000000000_0007_000001",
        "FATAL: password authentication failed for user \"etl\"",
        "Keystore was tampered with, or password was incorrect",
        "cat: /etc/db.password: No such file or directory",
        "sqoop import --password-file /user/etl/db.password --table t",
        "Missing required options are: password, url",
        "KeyError: 'password'",
        "\tssl.key.password = null\n\tsasl.jaas.config = [hidden]\n\tssl.keystore.password = [hidden]",
        "(spark.db.password,*********(redacted))",
        "'password' = '${db_password}', password=$DB_PASSWORD",
        "password=\nuser=etl",
        "Wrong password:\n\tat com.acme.Db.open(Db.java:3)",
        "hadoop.security.authorization=true",
        "fs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "\t client token: N/A",
        "Priority: 0, Token: Token { kind: ContainerToken, service: 10.0.0.1:8041 }",
        "cliSessionOption=false, pwd=/srv/yarn/local",
        "    connect(password, timeout)",
        "usage: job --password <password> --user <user>",
        "flink run -C mysql-connector.jar -p 4",
        "The key must start with -----BEGIN PRIVATE KEY----- and be PKCS#8",
        "NoClassDefFoundError: org/apache/flink/streaming/connectors/kafka/FlinkKafkaConsumer011",
        "NoClassDefFoundError: com/amazonaws/services/s3/model/S3ObjectInputStreamV2IOException",
        "Duplicate key: 17 in abfss://in@shop.dfs.core.windows.net/a",
        "Session 0x1000a3 closed, sessionid = 0x1000a3",
        "hdfs://nn:8020/user/hive/warehouse/RAW/SHOP/RETURNS/WEEKLY/COMPLETE/20250105/data is gone",
        "[id: INT, password: STRING, token: VARCHAR(20)] |-- password: string (nullable = true)",
        "Unexpected token: abc123x, and token: LEFT_PAREN2",
        "Failed to decrypt the password: Given final block not properly padded",
        "token.lifetime=86400000 password.encoder.class=Foo1Bar2 secret_name=shop/db1 tokenizer=ik_max_2",
        "sasl.token.mechanism.x=SCRAM-SHA-256 hive.server2.auth=KERBEROS",
        "PasswordCheckException: weak at com.acme.PasswordUtil.check(PasswordUtil.java:12)",
        "connect(user=args.user, password=args.password, token=get_token())",
        "[LeaseRenewer:etl@nn1:8020] HDFS_DELEGATION_TOKEN owner=etl@EXAMPLE.COM for hive/nn1@EXAMPLE.COM",
        "db.secret -> /srv/yarn/local/filecache/12/db.secret",
        "checksum: n4bQgYhMfWWaL+qgxVrQFaO/TxsrC4Is0V1sFbDwCgg=",
        "mysql -u etl -P 3306 shop; mkdir -p /tmp/a",
        "密码错误：Connection refused",
        "SecretId=shop/db is not known",
        "masterKeyId=1204, eos_token='</s>', pass=0.5, 密钥长度：1024",
        "usage: job [--password PASSWORD], ON a.token = b.token",
    ] {
        assert_eq!(mask(line), line);
    }
}

#[test]
fn a_part_inside_a_secret_is_masked() {
    assert_eq!(masked(b"a password=hunter2 x", 13..20), "****** x");
}

#[test]
fn what_surrounds_a_secret_stays() {
    for line in [
        "jdbc:mysql://db/shop?password=§&useSSL=false failed: timeout",
        "jdbc:sqlserver://db;password=§;encrypt=true",
        "{password=§, user=etl}",
        r#"required password=\"§\" user=\"etl\";"#,
        "args --day;1;--password;§;--table;t",
        "Login (password=§) was refused",
        "cannot parse [\"db?password=§\": no",
        "密码是§，请检查",
        "password: |\n  §\nuser: etl",
        "<name>db.password</name>\n<value>§</value>\n<name>db.user</name>\n<value>etl</value>",
    ] {
        assert_eq!(mask(&line.replace('§', "hunter2")), line.replace('§', MASK));
    }
}

#[test]
fn a_password_that_is_a_word_is_not_given_away_by_its_echo() {
    assert_eq!(mask("hadoop cannot log in, password=hadoop"), "hadoop cannot log in, password=******");
}

#[test]
fn an_echo_is_masked_whatever_the_secret_is_made_of() {
    let echo = |secret: &str, text: &str| {
        let mut text = text.replace('§', secret);
        super::mask(&mut text, &[&Sweep::default().secrets_in(format!("with password={secret}").as_bytes())]);
        text
    };
    for secret in ["correcthorse", "83920174", "p@ss-W0rd!", &"long1".repeat(60)] {
        assert_eq!(echo(secret, "§ is not x§"), format!("****** is not x{secret}"));
    }
    assert_eq!(echo("p%40ssW0rd", "p@ssW0rd or \\np\\u0040ssW0rd"), "****** or \\n******");
    assert_eq!(echo("hunter2x", "of this: hunte… then"), "of this: ******… then");
    assert_ne!(Sweep::default().secrets_in(b"sk=hunter2x"), KnownSecrets::default());
    assert_eq!(echo("8020", "'§' at nn:§"), "'******' at nn:8020");
}

#[test]
fn past_the_limit_whatever_looks_like_a_secret_is_an_echo() {
    let mut known = KnownSecrets::default();
    (0..=100_000).for_each(|number| known.add(format!("a{number}a{number}").as_bytes()));
    let mut text = "Zebra7Stripe was refused by db1.example.com".to_owned();
    super::mask(&mut text, &[&known]);
    assert_eq!(text, "****** was refused by db1.example.com");
}

#[test]
fn random_keys_are_masked_without_a_name() {
    let missed = (0..=u8::MAX)
        .filter(|&seed| mask(&format!("request with {}", random(40, seed))) != format!("request with {MASK}"))
        .count();
    assert!(missed <= 5, "{missed} of 256");
}

#[test]
fn a_private_key_is_masked_whichever_of_its_lines_are_seen() {
    for seed in 0..40 {
        let body: Vec<_> = (0..5).map(|nth| random(if nth < 4 { 64 } else { 20 }, seed * 5 + nth)).collect();
        let whole = format!("-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----", body.join("\n"));
        for text in [body.join("\n"), whole.replace('\n', "\\n"), whole.replace('\n', " "), whole] {
            let masked = mask(&format!("{text}\n\tat com.acme.Keys.load(Keys.java:3)"));
            assert!(body.iter().all(|line| !masked.contains(&line[4..16])), "{masked}");
            assert!(masked.ends_with("\n\tat com.acme.Keys.load(Keys.java:3)"), "{masked}");
        }
    }
}

#[test]
fn the_texts_of_built_in_patterns_are_not_masked() {
    for pattern in crate::Library::built_in().patterns() {
        for text in pattern.templates().flat_map(|text| text.translations.into_values().chain([text.english]))
        {
            assert_eq!(mask(text), text);
        }
    }
}

proptest::proptest! {
    #[test]
    fn any_text_keeps_its_lines(
        text in r#"(password|token|--pwd|[ =:,;'"\\\n|<>(){}&%é“]|</name>|<value>|://|@|%3D|a1|\x1b\[m|value | for key ){0,14}"#
    ) {
        let lines: Vec<_> = text.split('\n').map(str::as_bytes).collect();
        proptest::prop_assert_eq!(masked_lines(&lines).len(), lines.len());
    }
}
