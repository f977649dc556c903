//! The mock as the command of `tune --objective`. It prints a function of its arguments `x` and `y`.

use std::{env, fs, process, thread};

use crate::faults::{copy_of_self, hang};
use crate::log::Log;
use crate::script::{Script, process_noise};

pub fn evaluate(script: &Script, function: &str) {
    // The log gets a line for each call, so its length is the number of this one.
    let call = script.text("log").map_or(0, |path| {
        Log::open(path).add_line(&Vec::from_iter(env::args().skip(1)).join("|"));
        fs::read_to_string(path).unwrap().lines().count()
    });
    let [x, y] = ["x", "y"].map(|name| script.text(name).map_or(0.0, |value| value.parse::<f64>().unwrap()));
    thread::sleep(script.millis("delays"));
    match (script.text("fault"), call) {
        (Some("from-call-6"), 6) => fail("-99", "<no luck>"),
        (Some("from-call-6"), 7) => return println!("nan"),
        (Some("from-call-6"), 8) => return,
        (Some("from-call-6"), 9) => copy_of_self().spawn().map(|_| hang()).unwrap(),
        (Some("hang-after-call-70"), 71..) if script.holds_while() => hang(),
        (Some("unless-x-is-5"), _) if x != 5.0 => fail("", "out of range"),
        _ => {}
    }
    let value = match function {
        "constant" => 1.5,
        "noise" => process_noise() as f64,
        "parabola" => (x - 3.0).powi(2),
        "bowl" => (x - 3.0).powi(2) + (y + 0.002).powi(2) * 1e6,
        "noisy-hill" => 5.0 - (x - 3.0).powi(2) + ((call * call) as f64).sin(),
        "two-peaks" => (-(x - 2.0).powi(2)).exp() + 2.0 * (-(x - 8.0).powi(2)).exp(),
        unknown => panic!("the mock knows no objective `{unknown}`"),
    };
    println!("working\n{value}");
}

fn fail(stdout: &str, stderr: &str) -> ! {
    println!("{stdout}");
    eprintln!("{stderr}");
    process::exit(3)
}
