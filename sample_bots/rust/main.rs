// A Referee bot that plays any game at random. Start from choose().
// Each message is one line of JSON. This finds what it needs in it by searching.
use std::io::{stdin, BufRead};

/// The text after a key and its colon.
fn after<'a>(text: &'a str, key: &str) -> &'a str {
    let (_, rest) = text.split_once(&format!("\"{key}\"")).unwrap_or(("", ""));
    rest.trim_start_matches([':', ' '])
}

/// `_view` starts with the position, as JSON.
fn choose<'a>(_view: &str, legal: &[&'a str], random: &mut u64) -> &'a str {
    *random = random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    legal[(*random >> 33) as usize % legal.len()]
}

fn main() {
    let mut random = 0;
    for line in stdin().lock().lines().map(Result::unwrap) {
        match after(&line, "type").split('"').nth(1) {
            Some("hello") => println!("{{\"ready\": true}}"),
            Some("start") => {
                let mut numbers = after(&line, "seed").split(|c: char| !c.is_ascii_digit());
                random = numbers.next().unwrap().parse().unwrap();
            }
            Some("turn") => {
                let list = after(&line, "legal").split(']').next().unwrap();
                let legal: Vec<&str> = list.split('"').skip(1).step_by(2).collect();
                println!("{{\"move\": \"{}\"}}", choose(after(&line, "view"), &legal, &mut random));
            }
            _ => {}
        }
    }
}
