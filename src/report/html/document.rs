//! What every page has around its content: the head, the style sheet and the footer.

use maud::{DOCTYPE, Markup, PreEscaped, html};

const STYLE: &str = include_str!("style.css");
/// This policy has the browser ensure that the page loads and runs nothing.
pub const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const RELOAD_SECONDS: u32 = 5;

pub fn document(title: &str, reloads: bool, content: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                @if reloads {
                    meta http-equiv="refresh" content=(RELOAD_SECONDS);
                }
                // Without an icon, a browser asks the server for one.
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                (content)
                footer { "Highlander " (env!("CARGO_PKG_VERSION")) ". Every ± is a 95% interval." }
            }
        }
    };
    page.into_string()
}
