//! The index and the reports in a real browser, on a phone's screen and a wide one, in light and in dark.

use serde_json::json;

use super::web::Site;
use super::{endless_match, killed_run, passing_test, start_until};
use crate::browser::Browser;
use crate::harness::{SHORT_GAMES, Sandbox, mock, wait_until};

const NAME: &str = "<img src=x onerror=alert(1)><b>&amp;</table>";
const NOTE: &str =
    "</p><script>document.title=1</script><h1 id=\"x\">A_note_with_a_very_long_word_that_no_phone_can_show_on_one_line";
/// Returns the elements that reach beyond the screen, unless they are in a table that scrolls.
const TOO_WIDE: &str = "[...document.querySelectorAll('body *:not(.scroll *, svg *)')]
    .filter(it => it.getBoundingClientRect().right > screen.width).map(it => it.outerHTML)";

#[test]
fn the_pages_fit_the_screen_follow_its_colours_and_keep_markup_as_text() {
    let Some(mut browser) = Browser::start() else { return };
    let sandbox = Sandbox::new();
    let marked_up =
        format!("--engine cmd=./mock 'name={NAME}' args=delays=1 {} --note '{NOTE}'", mock("old", "skill=90"));
    sandbox.summary(&format!("{} --note 'LMR by history' --out runs/passed", passing_test()));
    sandbox
        .run(&format!("sprt {} ./mock {SHORT_GAMES} --bounds 0,150 --out runs/failed", mock("weak", "skill=10")))
        .exits(3);
    sandbox.summary(&format!("tune {} --param P {SHORT_GAMES} --games 60 --out runs/tune", mock("a", "best-p=90")));
    killed_run(&sandbox, "runs/killed");
    sandbox.write("runs/<i>damaged/journal.jsonl", "nonsense\n");
    let _playing = start_until(
        &sandbox,
        &format!("match {marked_up} {SHORT_GAMES} --games 99998 --queue"),
        "runs/live",
        "running",
    );
    let _waiting = start_until(&sandbox, &endless_match("--queue"), "runs/waiting", "waiting");
    wait_until("it has a result", || sandbox.summary_key("runs/live", "games").as_u64() > Some(10));
    let site = Site::start(&sandbox, "runs --listen 0");

    browser.open(&site.url);
    let report = browser.text_of("document.querySelectorAll('a.what')[1].href");
    for (width, scheme) in [(390, "light"), (390, "dark"), (1280, "light"), (1280, "dark")] {
        browser.set_screen(width, scheme);
        for (name, url) in [("index", &site.url), ("report", &report)] {
            browser.open(url);
            browser.screenshot(&format!("{name}-{width}-{scheme}"));
            let text = browser.text_of("document.body.innerText");
            assert!([NAME, NOTE, " left", "games.pgn"].iter().all(|it| text.contains(it)), "{text}");
            assert_eq!(browser.evaluate("document.querySelectorAll('script, img, i, #x').length"), 0);
            assert_eq!(browser.evaluate(TOO_WIDE), json!([]), "{name} at {width}");
            let red = browser.evaluate("parseInt(getComputedStyle(document.body).backgroundColor.slice(4))");
            assert_eq!(red.as_u64() > Some(127), scheme == "light");
        }
    }
    assert!(browser.requests.iter().all(|url| [&site.url, &report].contains(&url)), "{:?}", browser.requests);

    let links = browser.evaluate("[...document.links].map(link => link.pathname.slice(1))");
    assert!(links.as_array().unwrap().len() == 5, "{links}");
    assert!(links.as_array().unwrap().iter().all(|link| site.get(link.as_str().unwrap()).status == 200), "{links}");
    browser.open(&site.url);
    let games = "document.querySelectorAll('[data-label=Games]')[1].innerText";
    let before = browser.text_of(games);
    wait_until("the index has reloaded itself", || browser.text_of(games) != before);
}
