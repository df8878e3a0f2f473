import pytest

from tests.support.campus import running_campus
from tests.support.classroom import Classroom
from tests.support.serving import serving


@pytest.fixture
def scene(tmp_path):
    with running_campus() as campus:
        room = Classroom(tmp_path, settings=campus.settings, title="Cards 101", is_public=False)
        with serving(room.app) as url:
            yield campus, room, url


def test_a_student_follows_the_class_link_through_the_campus_and_back(scene, visit):
    campus, room, url = scene
    campus.list_in(room, email="ada@example.edu")
    student = visit(url)
    student.page.goto("/contests/class/matches")
    campus.open_in(student)
    student.click("Deny")
    student.sees("was cancelled")
    student.inspect("campus-login")

    campus.log_in(student, "s1", email="Ada@example.edu")
    student.inspect("campus-name")
    student.fill({"User name": "ada"})
    student.click("Make the account")
    student.sees("You are now in Cards 101")
    assert student.page.url == f"{url}/contests/class/matches"
    student.click("Account")
    student.click("Make a token")
    student.sees("rfr_")
    student.inspect("campus-account")


def test_a_password_account_is_linked_on_the_way_in(scene, visit):
    campus, room, url = scene
    campus.list_in(room, email="teacher@example.edu")
    room.student("ada")
    room.log_in("ada").does(campus.list_in(room, real_name="Ada L", email="ada@example.edu"))
    room.upload("ada")
    teacher = visit(url)
    teacher.page.goto("/login")
    campus.log_in(teacher, "t1", email="teacher@example.edu")
    teacher.click("Log in with its password")
    teacher.log_in("teacher")
    teacher.click("Link them")
    teacher.click("Log out")
    teacher.click("Log in")
    campus.log_in(teacher, "t1", email="teacher@example.edu")
    teacher.page.goto("/organise/people")
    teacher.sees("teacher@example.edu")
    teacher.click("Suspend")
    teacher.sees("ada is suspended")
    teacher.inspect("people")
    teacher.click("Erase")
    teacher.inspect("erase")
    teacher.fill({"Their user name": "ada"})
    teacher.click("Erase for good")
    teacher.sees("Their data is erased")
