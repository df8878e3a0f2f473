import io
import zipfile
from pathlib import Path

import pytest

from referee_server.services.entries.roster_file.reading import Corrections, read_roster
from referee_server.services.refusals import Refused

ROSTERS = Path(__file__).parents[2] / "inputs" / "rosters"
CLEAN = "name,email,team\nPupil Één,one@example.org,Red\nPupil Two,two@example.org,\n"
EXPECTED = [("Pupil Één", "one@example.org", "", "Red"), ("Pupil Two", "two@example.org", "", "")]
ANN = ("Ann Ash", "ann@example.edu")
BO = ("Bo Birch", "bo@example.edu")


def read(content, **corrections):
    if isinstance(content, str):
        is_file = content.endswith((".csv", ".xlsx"))
        content = (ROSTERS / content).read_bytes() if is_file else content.encode()
    return read_roster(content, Corrections(**corrections))


def people(content, **corrections):
    found = read(content, **corrections).people
    assert [each.problem for each in found if each.problem] == []
    return [(each.name, each.email, each.id, each.team) for each in found]


def workbook(**sheets):
    """Each sheet is its cells by their places, as in {"A1": "Name"}."""

    def cell(place, value):
        if isinstance(value, str):
            return f'<row><c r="{place}" t="inlineStr"><is><t>{value}</t></is></c></row>'
        return f'<row><c r="{place}"><v>{value}</v></c></row>'

    listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"
    targets = "".join(
        f'<Relationship Id="{name}" Type="{kind}" Target="worksheets/{name}.xml"/>'
        for name in sheets
    )
    with zipfile.ZipFile(ROSTERS / "excel.xlsx") as sample:
        parts = {name: sample.read(name) for name in sample.namelist()}
    parts["xl/workbook.xml"] = f'<workbook xmlns:r="r"><sheets>{listed}</sheets></workbook>'
    parts["xl/_rels/workbook.xml.rels"] = f"<Relationships>{targets}</Relationships>"
    for name, cells in sheets.items():
        rows = "".join(cell(*each) for each in cells.items())
        parts[f"xl/worksheets/{name}.xml"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as book:
        for name, part in parts.items():
            book.writestr(name, part)
    return saved.getvalue()


EXPORTS = {
    "brightspace.csv": [(*ANN, "101", ""), (*BO, "102", "")],
    "canvas-gradebook.csv": [(*ANN, "S101", ""), (*BO, "S102", "")],
    "canvas-groups.csv": [(*ANN, "S101", "Owls"), (*BO, "S102", "Owls")],
    "canvas-same-name.csv": [(*ANN, "S101", ""), ("Ann Ash", "ann2@example.edu", "S103", "")],
    "classroom-grades.csv": [(*ANN, "", ""), (*BO, "", "")],
    "preferred-name.csv": [(*ANN, "", ""), (*BO, "", "")],
    "moodle-fr.csv": [
        ("Anne Frêne", "anne@example.edu", "", "Hiboux"),
        ("Léo Bouleau", "leo@example.edu", "", "Hiboux"),
    ],
    "excel.xlsx": [(*ANN, "", "")],
}


@pytest.mark.parametrize("name", EXPORTS)
def test_the_exports_of_learning_systems(name):
    assert people(name) == EXPORTS[name]


CANVAS = {
    "canvas_id": "101",
    "canvas_name": "Ash, Ann",
    "sis_user_id": "S101",
    "sis_login_id": "ann@example.edu",
    "section": "CS 1",
}


@pytest.mark.parametrize(
    ("export", "kept"),
    [
        ("canvas-gradebook.csv", CANVAS),
        ("canvas-groups.csv", CANVAS),
        (
            "Estudiante;ID;ID de usuario de SIS;ID de inicio de sesión de SIS;Sección;Tarea (7)\n"
            "  Puntos posibles;;;;;10,00\nAsh, Ann;101;S101;ann@example.edu;CS 1;9\n"
            "prueba, Estudiante de;999;;" + "0a1b2c3d" * 5 + ";CS 1;",
            CANVAS,
        ),
        (
            'Student,ID,Section\n"Ash, Ann",101,CS 1\n"Student, Test",999,CS 1',
            {"canvas_id": "101", "canvas_name": "Ash, Ann", "section": "CS 1"},
        ),
        ("brightspace.csv", {"org_defined_id": "#101", "username": "#aash"}),
        (
            "Code,Utilisateur,Nom,Prénom,Fin de ligne\n#101,#aash,Ash,Ann,#",
            {"org_defined_id": "#101", "username": "#aash"},
        ),
    ],
)
def test_the_cells_that_grade_files_need_are_kept_in_any_language(export, kept):
    first, *others = read(export).people
    assert (first.name, first.identifiers) == ("Ann Ash", kept)
    assert [each.name for each in others] in ([], ["Bo Birch"])


@pytest.mark.parametrize(
    "saved",
    [
        "00101,Ann Ash,ann@example.edu\n00102,Bo Birch,bo@example.edu",
        "Ash, Ann\tann@example.edu\t00101\nBirch, Bo\tbo@example.edu\t00102",
        "Ash,Ann,00101,ann@example.edu\nBirch,Bo,00102,bo@example.edu",
        "Ann Ash <ann@example.edu>;00101\nBo Birch <bo@example.edu>;00102",
        "Kurssi 7\nSukunimi;Etunimi;Opiskelijanumero;Sähköposti;Rooli\n"
        "Ash;Ann;00101;ann@example.edu;Opiskelija\nBirch;Bo;00102;bo@example.edu;Opiskelija",
        "Name;Vorname;Matrikelnummer;E-Mail-Adresse\n"
        "Ash;Ann;00101;ann@example.edu\nBirch;Bo;00102;bo@example.edu\nTotal: 2",
        "ID,Parent email,Learner,Contact,Phone,Student ID\n"
        '1,p@example.org,Ann Ash,ann@example.edu,5550101,="00101"\n'
        '2,q@example.org,Bo Birch,bo@example.edu,5550102,="00102"',
        "First name,Last name,ID number,Institution,Email address,Course total\n"
        "Ann,Ash,00101,Elm,ann@example.edu,-\nBo,Birch,00102,Elm,bo@example.edu,-",
    ],
)
def test_columns_are_told_by_their_cells_too(saved):
    assert people(saved) == [(*ANN, "00101", ""), (*BO, "00102", "")]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", ";").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\r").encode("mac_roman"),
        f"```csv\n{CLEAN}```\n".encode(),
        f"sep=,\nClass 9b, autumn,,\n,,\n{CLEAN},,\n\n".encode(),
        f"{CLEAN}# left in May\n{CLEAN}".encode(),
        CLEAN.replace("name,email,team", '"Full Name" , E-Mail Address,GROUP').encode(),
        "ID,Surname,First name,Email address,Groups\n"
        "1,Één,Pupil,one@example.org,Red\n2,Two,Pupil,two@example.org".encode(),
    ],
)
def test_a_roster_as_spreadsheets_save_it(saved):
    assert people(saved) == EXPECTED


def test_someone_with_only_a_name_is_still_a_student():
    found = people("name,email,year\nCher,\nAnn Ash,ann@example.edu,2\nBo Birch,,3\nAverage,,2.5")
    assert [name for name, *_ in found] == ["Cher", "Ann Ash", "Bo Birch"]


@pytest.mark.parametrize("name", ["雕辆涟竣雕辆涟竣雕", "한국 학생", "Ученик", "Żółć Ñ", "تلميذ"])
def test_a_name_in_any_script_arrives_whole(name):
    assert people(CLEAN.replace("Pupil Één", name))[0][0] == name


@pytest.mark.parametrize(
    ("file", "encoding", "name"),
    [
        ("excel-cp1250.csv", "windows-1250", "Łukasz Wiśniewski"),
        ("excel-cp1251.csv", "windows-1251", "Анна Иванова"),
        ("excel-gbk.csv", "gbk", "王小明"),
    ],
)
def test_the_right_names_are_one_choice_away(file, encoding, name):
    assert read(file).encoding == "windows-1252"
    assert people(file, encoding=encoding)[0][0] == name


def test_a_chinese_family_name_comes_first():
    assert people("姓,名,学号\n王,小明,2024001.0") == [("王小明", "", "2024001", "")]


def test_groups_under_an_unknown_header_are_offered():
    rows = "".join(f"{n}@example.org,{group}\n" for n, group in enumerate(["Sovy", "Lišky"] * 2))
    groups = read(f"Adresa,Skupiny\n{rows}").groups
    assert [(each.name, each.is_team) for each in groups] == [("Lišky", False), ("Sovy", False)]


def test_labs_do_not_become_teams():
    def teams(content, **corrections):
        return [team for *_, team in people(content, **corrections)]

    assert teams("moodle-two-groups.csv") == [""] * 4
    assert teams("moodle-two-groups.csv", teams={"Owls": True}) == ["Owls", "Owls", "", ""]
    assert teams("name,group\nAnn,Lab A\nBo,Owls") == ["", "Owls"]
    assert teams("email,group\n" + "".join(f"{n}@example.org,Monday\n" for n in range(9)))[0] == ""
    both = read("moodle-two-groups.csv", teams={"Owls": True, "Lab A": True})
    assert "two teams" in both.people[0].problem


def test_a_workbook_opens_at_its_roster_and_keeps_its_ids():
    listed = {"A2": "Name", "B2": "Student ID", "A3": "Ann Ash", "B3": 20240001}
    listed |= {"A4": "Bo Birch", "B4": "0042"}
    book = workbook(Notes={"A1": "Room 4"}, Class=listed, Other={"A1": "Name", "A2": "Cy"})
    assert people(book) == [("Ann Ash", "", "20240001", ""), ("Bo Birch", "", "0042", "")]
    assert people(book, sheet="Other") == [("Cy", "", "", "")]


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (b"PK\3\4", "CSV UTF-8"),
        (workbook(Far={"A1": "Name", "XFD1048576": "x"}), "million cells"),
        (CLEAN.encode("utf-16")[:-1], "CSV UTF-8"),
        (b"\x89PNG\0\0", "neither a CSV file nor a workbook"),
        (b"name,email\n", "nobody"),
        (b"name\n" + b"One\n" * 3000, "2,000 people"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_roster_is_refused_with_the_reason(saved, words):
    with pytest.raises(Refused, match=words):
        read(saved)


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        ("name,email\nOne,one at example.org", "not an e-mail address"),
        ("name,email\nOne,a@example.org\nTwo,A@example.org", "Lines 2 and 3"),
        ("first,last,email\nA,B,a@example.org\nC\x1b,,c@example.org", "control characters"),
        ("name\nOne\nOne", "Lines 2 and 3"),
        ("name,email\nOne, Pupil,a@example.org", "more cells"),
        ("name,email,team\nOne,a@example.org,Red, Blue", "more cells"),
        ("name,id\nOne,2.02401E+11", "rounded"),
        ('name,email\n"One,a@example.org\nTwo,b@example.org', "never closed"),
    ],
)
def test_an_unclear_row_says_why(saved, words):
    assert words in read(saved).people[-1].problem


@pytest.mark.parametrize(
    "row",
    [
        "ZZDemo,Student,demo,Student,Enrolled",
        "Tess,Tutt_PreviewUser,tutt_previewuser,Student,Enrolled",
        "Tess,Tutt,tutt,Non-editing teacher,Enrolled",
        "Tess,Tutt,tutt,TaEnrollment,Enrolled",
        "Tess,Tutt,tutt,Student,DROPPED",
    ],
)
def test_rows_that_are_not_students_start_unticked(row):
    header = "First Name,Last Name,Username,Role,Enrollment Status"
    assert people(f"{header}\n{row}\nAnn,Ta,ann,Student,Enrolled") == [("Ann Ta", "", "", "")]


def test_dutch_and_polish_headers():
    dutch = "Voornaam;Tussenvoegsel;Achternaam\nAnn;van der;Berg\nBo;;Smit"
    assert [each[0] for each in people(dutch)] == ["Ann van der Berg", "Bo Smit"]
    polish = "os_id;nazwisko;imie;nr_albumu\n88001;Nowak;Ola;412345\n88002;Kot;Jan;412346"
    assert [each[2] for each in people(polish)] == ["412345", "412346"]


def test_a_named_set_of_groups_is_offered():
    text = "Name,Lab Groups,Project Groups\nAnn Ash,A,Owls\nBo Birch,A,Owls\nCy Cox,B,Foxes"
    assert [(each.name, each.is_team) for each in read(text).groups] == [
        ("Foxes", False),
        ("Owls", False),
    ]
