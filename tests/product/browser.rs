//! A real Chromium without a window, driven through its DevTools pipe.

use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Write, pipe};
use std::path::Path;
use std::process::Stdio;

use rustix::process::geteuid;
use serde_json::{Value, json};

use crate::harness::{Running, Sandbox, installed, wait_until};

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --hide-scrollbars --remote-debugging-pipe";

pub struct Browser {
    commands: PipeWriter,
    messages: BufReader<PipeReader>,
    session: Option<Value>,
    last_id: u64,
    /// What the console has shown, which includes whatever the page's policy has blocked.
    console: Vec<String>,
    /// The URL of each request that the pages have made.
    pub requests: Vec<String>,
    process: Option<Running>,
    _profile: Sandbox,
}

impl Browser {
    /// Returns `None`, and so skips the test, if Chromium is not installed.
    pub fn start() -> Option<Self> {
        let (chromium, profile) = (installed("chromium")?, Sandbox::new());
        let ((its_input, commands), (messages, its_output)) = (pipe().unwrap(), pipe().unwrap());
        // Chromium reads commands from descriptor 3, and answers on 4.
        let mut command = profile.command("sh", r#"-c 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null' sh"#);
        command.arg(chromium).args(FLAGS.split_whitespace()).args(geteuid().is_root().then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", profile.path("profile").display()));
        let process = Some(Running::of(command.stdin(its_input).stdout(its_output).stderr(Stdio::null())));
        drop(command);
        let (messages, (console, requests)) = (BufReader::new(messages), Default::default());
        let mut browser =
            Self { commands, messages, session: None, last_id: 0, console, requests, process, _profile: profile };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let session =
            browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}))["sessionId"].take();
        browser.session = Some(session);
        browser.call("Log.enable", json!({}));
        browser.call("Network.enable", json!({}));
        Some(browser)
    }

    pub fn set_screen(&mut self, width: u32, colour_scheme: &str) {
        let screen = json!({"width": width, "screenWidth": width, "height": 800, "screenHeight": 800,
             "deviceScaleFactor": 1, "mobile": width < 600});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.call(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": colour_scheme}]}),
        );
    }

    /// Loads a page, and asserts that the console stayed empty.
    #[track_caller]
    pub fn open(&mut self, url: &str) {
        assert_eq!(self.call("Page.navigate", json!({"url": url}))["errorText"], Value::Null, "{url}");
        wait_until("the page has loaded", || self.evaluate("document.readyState") == "complete");
        assert_eq!(self.console, [""; 0]);
    }

    #[track_caller]
    pub fn open_file(&mut self, path: &Path) {
        self.open(&format!("file://{}", path.display()));
    }

    /// A live page may be reloading just then, so the script is repeated until it meets a whole page.
    pub fn evaluate(&mut self, script: &str) -> Value {
        let expression = format!("document.readyState == 'complete' ? [{script}] : null");
        let mut answer = Value::Null;
        wait_until(&format!("`{script}` has a value"), || {
            answer = self.call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}));
            assert_eq!(answer["exceptionDetails"], Value::Null);
            answer["result"]["value"].is_array()
        });
        answer["result"]["value"][0].take()
    }

    pub fn text_of(&mut self, script: &str) -> String {
        self.evaluate(script).as_str().unwrap_or_else(|| panic!("`{script}` gives no text")).to_owned()
    }

    /// Saves a picture of the whole page as `target/tmp/screenshots/NAME.png`, for people to look at.
    pub fn screenshot(&mut self, name: &str) {
        let size = self.evaluate("{width: innerWidth, height: document.documentElement.scrollHeight}");
        let clip = json!({"x": 0, "y": 0, "width": size["width"], "height": size["height"], "scale": 1});
        let picture = self.call("Page.captureScreenshot", json!({"clip": clip, "captureBeyondViewport": true}));
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("screenshots");
        let bytes = data_encoding::BASE64.decode(picture["data"].as_str().unwrap_or_default().as_bytes()).unwrap();
        std::fs::create_dir_all(&folder)
            .and_then(|()| std::fs::write(folder.join(format!("{name}.png")), bytes))
            .unwrap();
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        self.session.iter().for_each(|session| command["sessionId"] = session.clone());
        write!(self.commands, "{command}\0").unwrap();
        loop {
            let mut bytes = Vec::new();
            self.messages.read_until(0, &mut bytes).unwrap();
            let mut message: Value =
                serde_json::from_slice(bytes.strip_suffix(&[0]).expect("Chromium has ended")).unwrap();
            match message["method"].as_str() {
                Some("Log.entryAdded") => self.console.push(message["params"]["entry"].to_string()),
                Some("Network.requestWillBeSent") => {
                    self.requests.extend(message["params"]["request"]["url"].as_str().map(String::from));
                }
                _ if message["id"] == self.last_id => return message["result"].take(),
                _ => {}
            }
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = write!(self.commands, "{}\0", json!({"id": 0, "method": "Browser.close"}));
        self.process.take().map(Running::wait);
    }
}
