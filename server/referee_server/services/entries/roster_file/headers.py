"""What a column can be used for, and the headers that say so."""

import re
from enum import StrEnum
from functools import lru_cache

from referee_server.services.entries.roster_file.cells import bare_letters


class Use(StrEnum):
    IGNORED = "ignored"
    NAME = "name"
    FIRST = "first_name"
    PREFERRED = "preferred_name"
    MIDDLE = "middle_part"
    LAST = "last_name"
    EMAIL = "email"
    ID = "id"
    TEAM = "team"
    GROUPS = "groups"
    SECTION = "section"
    USERNAME = "username"
    CANVAS_ID = "canvas_id"
    SIS_USER_ID = "sis_user_id"
    SIS_LOGIN_ID = "sis_login_id"
    ORG_DEFINED_ID = "org_defined_id"


IDS = (Use.ID, Use.SIS_USER_ID, Use.ORG_DEFINED_ID)
LOGINS = (Use.SIS_LOGIN_ID, Use.USERNAME)

# Only a first guess. The cells settle the rest, and the teacher has the last word.
_WORDS = {
    Use.EMAIL: r"(student|school|work|primary)?(e?mail)(address|adresse|id)?",
    Use.FIRST: r"(student)?(first|given|fore)names?|first|vorname|prenom|voornaam|fornamn|imie"
    r"|имя|名",
    Use.PREFERRED: r"(preferred|chosen)(first)?name",
    Use.MIDDLE: r"tussenvoegsels?|voorvoegsels?|tussenv|tv(oegsel|g)|(sur|last)nameprefix",
    Use.LAST: r"(student)?(last|family|sur)name|last|nachname|familienname|nomdefamille"
    r"|apellidos?|cognome|sobrenome|achternaam|efternamn|nazwisko|фамилия|姓",
    Use.NAME: r"(full|student|students|real|display|pupil)?name|student|pupil|participant"
    r"|nom|nome|nombre|naam|姓名|氏名",
    Use.ID: r"(student|campus|university)?id(number|nummer|no)?|student(number|nummer|no)|sid"
    r"|matri[ck]\w*|numero(d|de)?(identifica\w+|id|etudiant)|学号"
    r"|(nr|numer)(albumu|indeksu)|indeks",
    Use.TEAM: r"(team|equip[eo])s?(name|number|id|no)?|groupname",
    Use.GROUPS: r"(group|groupe|gruppe|grupo|grupp[oi]|groep|grup[ay]|групп[аы])(s|e?n)?"
    r"(number|id|no|\d+)?",
    Use.SECTION: r"sections?",
    Use.USERNAME: r"username|login(id)?|netid|anmeldename|nomdutilisateur|nombredeusuario",
    Use.CANVAS_ID: r"canvas(user)?id",
    Use.SIS_USER_ID: r"sis(user)?id",
    Use.SIS_LOGIN_ID: r"sisloginid",
    Use.ORG_DEFINED_ID: r"orgdefinedid",
}


@lru_cache(maxsize=4096)
def use_named_by(header: str) -> Use | None:
    word = bare_letters(re.sub(r"\(.*?\)", "", header[:100]))
    return next((use for use, words in _WORDS.items() if re.fullmatch(words, word)), None)
