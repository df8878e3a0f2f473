from playwright.sync_api import expect

from tests.support.coaching import games_against_greedy, save
from tests.support.flawed import always


def test_a_habits_example_opens_in_the_viewer_above_its_chart(referee, tmp_path, visit):
    records = games_against_greedy("battle", always("end", 0.6), 100)
    for record in records:
        record.seats = [name.replace("ours", "<b>") for name in record.seats]
    save(records, tmp_path / "games.jsonl")
    flags = ("--bot", "<b>", "--playouts", 3000, "--html", "out.html")
    example = referee.json("analyse", "games.jsonl", *flags)["habits"][0]["examples"][0]
    watcher = visit(f"file://{tmp_path}")
    page = watcher.page
    page.goto(f"file://{tmp_path}/out.html")
    watcher.sees("<b> in 100 games of battle.")
    page.get_by_role("link", name=f"Game {example['game']}, move {example['move']},").first.click()
    watcher.sees("The next move of <b> is costly")
    expect(page.get_by_label("Move", exact=True)).to_have_value(str(example["move"] - 1))
    page.keyboard.press("End")
    expect(page.get_by_role("region", name="Chance of winning")).to_contain_text("100%")
    watcher.inspect("lessons")
