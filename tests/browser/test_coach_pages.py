import shutil

from playwright.sync_api import expect
from sqlalchemy import delete, select

from referee_server.db import Study
from referee_server.tasks import studying
from tests.support import ROOT
from tests.support.local import Local
from tests.support.serving import serving


def test_an_example_opens_marked_and_its_chart_arrives_by_itself(tmp_path, visit, monkeypatch):
    monkeypatch.setattr(studying, "REVIEW_SECONDS", 0.2)
    shutil.copytree(ROOT / "tests/server/released/0005", tmp_path / "data")
    site = Local(tmp_path)
    with site.changing() as db:
        db.execute(delete(Study).filter_by(version_id=None))
        version = db.scalar(select(Study.version_id))
    with serving(site.app) as url:
        owner = visit(url)
        owner.log_in("first", at=f"/versions/{version}")
        owner.click("Analysis")
        owner.sees("judgement of the house bot")
        owner.inspect("analysis")
        owner.click(", move ")
        owner.sees("The next move of first-bot is costly")
        owner.sees("waits for a free worker")
        place = owner.page.locator(".counter").inner_text()
        site.worker.drain()
        expect(owner.page.get_by_role("region", name="Chance of winning")).to_contain_text("%")
        owner.sees("The next move of first-bot is costly")
        expect(owner.page.locator(".counter")).to_have_text(place)
        expect(owner.page.locator("#review")).to_have_count(0)
