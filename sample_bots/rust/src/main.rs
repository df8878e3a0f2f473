//! A Referee bot. Start from choose(), at the end. referee.rs says what a Turn holds.
mod referee;

use referee::Turn;

fn pile_size(turn: &Turn, seat: usize, number: usize) -> i32 {
    let front = turn.view["seats"][seat]["front"].as_array().unwrap();
    let pile = front.iter().find(|pile| pile["pile"] == number).unwrap();
    pile["cards"].as_array().unwrap().len() as i32
}

/// How good a move such as "attack 0 1 3 7+5" looks.
fn advantage(turn: &Turn, attack: &str) -> i32 {
    let numbers: Vec<usize> = attack.split(' ').filter_map(|word| word.parse().ok()).collect();
    let (pile, enemy, target) = (numbers[0], numbers[1], numbers[2]);
    pile_size(turn, turn.seat, pile) - pile_size(turn, enemy, target) + attack.contains('+') as i32
}

/// Battle: attack where we have the most cards to spare, and add two together if we may.
fn best_attack(turn: &Turn) -> Option<String> {
    let attacks = turn.legal.iter().filter(|each| each.starts_with("attack"));
    // Of equally good attacks, `rev` makes it take the first.
    attacks.rev().max_by_key(|attack| advantage(turn, attack)).cloned()
}

/// Durak: play the weakest card that we may. The hand is listed weakest first.
fn weakest_card(turn: &Turn) -> Option<String> {
    for card in turn.view["hand"].as_array()? {
        for each in &turn.legal {
            // A move looks like "beat 9S".
            if each.ends_with(card.as_str()?) {
                return Some(each.clone());
            }
        }
    }
    None
}

/// Return one of turn.legal. What you print with eprintln! goes to your log.
fn choose(turn: &mut Turn) -> String {
    let chosen = match turn.game.as_str() {
        "battle" => best_attack(turn),
        "durak" => weakest_card(turn),
        _ => None,
    };
    chosen.unwrap_or_else(|| turn.legal[turn.random.below(turn.legal.len())].clone())
}

fn main() -> serde_json::Result<()> {
    referee::run(choose)
}
