//! A minimal WebDriver client, to drive a headless Chromium.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use reqwest::{Client, Method};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

/// The key under which WebDriver returns an element's id.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --window-size=1280,900";

pub struct Browser {
    driver: Child,
    /// The driver's address at first, and the session's address once there is a session.
    address: String,
    client: Client,
    runtime: Runtime,
    folder: TempDir,
}

fn on_path(names: &[&str]) -> PathBuf {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let mut paths = names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    paths.find(|path| path.is_file()).unwrap_or_else(|| panic!("install {} and put it on PATH", names[0]))
}

impl Browser {
    /// A new browser that shows this page.
    pub fn showing(page: &str) -> Self {
        let chromium = on_path(&["chromium", "chromium-browser", "google-chrome"]);
        #[expect(deprecated, reason = "reqwest wants a provider even for plain HTTP")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder().no_proxy().timeout(Duration::from_secs(120)).build().unwrap();
        let (runtime, folder) = (Runtime::new().unwrap(), tempfile::tempdir().unwrap());
        let driver =
            Command::new(on_path(&["chromedriver"])).arg("--port=0").stdout(Stdio::piped()).spawn().unwrap();
        let mut browser = Self { driver, address: String::new(), client, runtime, folder };

        let mut said = BufReader::new(browser.driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = said.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', "")));
        thread::spawn(move || said.count());
        browser.address = format!("http://127.0.0.1:{}/session", port.expect("chromedriver did not start"));

        let folder = browser.folder.path().to_owned();
        let mut flags: Vec<_> = FLAGS.split_whitespace().map(String::from).collect();
        flags.push(format!("--user-data-dir={}", folder.join("profile").display()));
        // Chromium's sandbox refuses to run as root. The owner of a new folder shows which user this is.
        flags.extend((folder.metadata().unwrap().uid() == 0).then(|| "--no-sandbox".into()));
        let wishes = json!({"goog:chromeOptions": {"binary": chromium, "args": flags}, "goog:loggingPrefs": {"browser": "ALL"}});
        let session = browser.post("", json!({"capabilities": {"alwaysMatch": wishes}}));
        browser.address += &format!("/{}", session["sessionId"].as_str().unwrap());

        let path = folder.join("page.html");
        fs::write(&path, page).unwrap();
        browser.post("/url", json!({"url": format!("file://{}", path.display())}));
        browser
    }

    fn call(&self, method: Method, path: &str, body: &Value) -> reqwest::Result<(bool, String)> {
        self.runtime.block_on(async {
            let request = self.client.request(method, format!("{}{path}", self.address));
            let reply = request.body(body.to_string()).send().await?;
            Ok((reply.status().is_success(), reply.text().await?))
        })
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let (succeeded, reply) = self.call(Method::POST, path, &body).unwrap();
        assert!(succeeded, "{path} {body}: {reply}");
        serde_json::from_str::<Value>(&reply).unwrap()["value"].take()
    }

    fn act(&self, selector: &str, action: &str, body: Value) {
        let element = self.post("/element", json!({"using": "css selector", "value": selector}));
        self.post(&format!("/element/{}/{action}", element[ELEMENT].as_str().unwrap()), body);
    }

    pub fn click(&self, selector: &str) {
        self.act(selector, "click", json!({}));
    }

    pub fn press(&self, selector: &str, keys: &str) {
        self.act(selector, "value", json!({"text": keys}));
    }

    pub fn value(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    /// The value of an expression in `it` for each visible element that the selector finds.
    pub fn each(&self, selector: &str, expression: &str) -> Value {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        self.value(&format!("{all}.filter(it => it.checkVisibility()).map(it => {expression})"))
    }

    pub fn prefer(&self, scheme: &str) {
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        self.emulate("setEmulatedMedia", features);
    }

    pub fn resize(&self, width: u32, height: u32) {
        let screen = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.emulate("setDeviceMetricsOverride", screen);
    }

    fn emulate(&self, command: &str, parameters: Value) {
        self.post("/goog/cdp/execute", json!({"cmd": format!("Emulation.{command}"), "params": parameters}));
    }

    /// The console's messages since the last call: errors, and whatever the page's policy blocked.
    pub fn console(&self) -> Value {
        self.post("/se/log", json!({"type": "browser"}))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Ending the session closes Chromium. A panic here would hide the test's failure.
        self.call(Method::DELETE, "", &json!({})).ok();
        self.driver.kill().and_then(|()| self.driver.wait()).ok();
    }
}
