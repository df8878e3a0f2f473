//! Talks to the referee, one JSON message a line. You need not change this file.
#![allow(dead_code)] // a bot need not read all of a Turn

use serde_json::{from_value, json, Value};
use std::io::{stdin, BufRead};

/// One decision.
#[derive(Default)]
pub struct Turn {
    /// Such as "battle".
    pub game: String,
    pub options: Value,
    /// Those from the command line: `turn.parameters["depth"].as_u64().unwrap_or(3)`.
    pub parameters: Value,
    /// Yours, from 0.
    pub seat: usize,
    pub players: usize,
    /// The seats that win or lose together.
    pub teams: Vec<Vec<usize>>,
    /// The position as you see it. The game's rules list its keys.
    pub view: Value,
    /// What was announced since your last turn.
    pub events: Vec<Value>,
    /// The moves to choose from.
    pub legal: Vec<String>,
    pub clock: Clock,
    /// Seeded for each game, so a match can be repeated.
    pub random: Random,
    /// Set it to see a short text beside this move in the replay.
    pub note: Option<String>,
}

#[derive(Default)]
pub struct Clock {
    /// This move's allowance.
    pub move_ms: f64,
    /// What is left of the game's reserve, which pays for time over the allowance.
    pub reserve_ms: f64,
}

#[derive(Default)]
pub struct Random(u64);

impl Random {
    /// A number from 0 up to, but not including, `limit`.
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }
}

/// Plays until the match is over.
pub fn run(mut choose: impl FnMut(&mut Turn) -> String) -> serde_json::Result<()> {
    let mut turn = Turn::default();
    for line in stdin().lock().lines().map_while(Result::ok) {
        let mut message: Value = serde_json::from_str(&line)?;
        match message["type"].as_str() {
            Some("hello") => {
                turn.game = from_value(message["game"].take())?;
                turn.options = message["options"].take();
                turn.parameters = message["parameters"].take();
                println!("{}", json!({"ready": true}));
            }
            Some("start") => {
                turn.seat = from_value(message["seat"].take())?;
                turn.players = from_value(message["players"].take())?;
                turn.teams = match message["teams"].take() {
                    Value::Null => (0..turn.players).map(|seat| vec![seat]).collect(),
                    teams => from_value(teams)?,
                };
                turn.random = Random(from_value(message["seed"].take())?);
            }
            Some("turn") => {
                turn.view = message["view"].take();
                turn.events = from_value(message["events"].take())?;
                turn.legal = from_value(message["legal"].take())?;
                turn.clock.move_ms = from_value(message["clock"]["move_ms"].take())?;
                turn.clock.reserve_ms = from_value(message["clock"]["reserve_ms"].take())?;
                let chosen = choose(&mut turn);
                println!("{}", json!({"move": chosen, "note": turn.note.take()}));
            }
            _ => {}
        }
    }
    Ok(())
}
