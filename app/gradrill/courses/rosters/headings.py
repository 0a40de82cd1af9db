"""What the columns of a roster are called, by people, Canvas, Moodle and our own export."""

import unicodedata
from collections.abc import Sequence

# Where a file has two headings for one field, the earlier here is used. Moodle's are in English,
# German, French, Spanish, Italian, Portuguese and Dutch.
SYNONYMS = {
    "name": "full name, student name, student full name, user full name, display name, name, "
    "student, participant, vollständiger name, nom complet, nombre completo, nome completo, "
    "volledige naam, nom, nombre, nome, naam",
    "first_name": "first name, first names, given name, given names, forename, forenames, first, "
    "student first name, vorname, prénom, voornaam",
    "last_name": "last name, surname, family name, last, student last name, nachname, "
    "nom de famille, apellido, apellidos, cognome, sobrenome, apelido, achternaam",
    "email": "email, email address, student email, student email address, university email, "
    "school email, email id, mail, e-mail-adresse, adresse de courriel, adresse e-mail, courriel, "
    "dirección de correo, dirección email, correo electrónico, correo, indirizzo email, "
    "endereço de email, e-mailadres",
    "canvas_id": "canvas id, canvas user id",
    "sis_user_id": "sis user id",
    "sis_login_id": "sis login id",
    "integration_id": "integration id",
    "root_account": "root account",
    "section": "section, sections, section name, groups, gruppen, groupes, grupos, gruppi, groepen",
    "role": "role, roles, course role, user role, role1, enrollment type, enrolment type, rolle, "
    "rollen, rol, ruolo, ruoli, papel, papéis",
    "id_number": "id number, student id, student number, student no, student id number, sid, "
    "matriculation number, id-nummer, matrikelnummer, numéro d'identification, número de id, "
    "codice identificativo, número de identificação, id",
    "username": "username, anmeldename, nom d'utilisateur, nombre de usuario, gebruikersnaam",
}
BARE_NAME = {"name", "nom", "nombre", "nome", "naam"}


def plain(text: str) -> str:
    """Without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text[:200]).casefold()))


FIELDS = {plain(name): field for field, names in SYNONYMS.items() for name in names.split(",")}


def is_heading(text: str) -> bool:
    return plain(text) in FIELDS


def columns(cells: Sequence[str], canvas: bool = False) -> dict[str, int]:
    """The position of each field that this row names."""
    headings = [cell and plain(cell) for cell in cells]
    present = set(headings)
    canvas = canvas or "sisuserid" in present or "sisloginid" in present
    found: dict[str, int] = {}
    for heading, field in FIELDS.items():
        if heading in present:
            meant = "canvas_id" if canvas and heading == "id" else field
            found.setdefault(meant, headings.index(heading))
    # Beside "Surname" or "Vorname", a bare "Name" may be the other half.
    halves = {"first_name", "last_name"} - found.keys()
    if len(halves) == 1 and "name" in found and headings[found["name"]] in BARE_NAME:
        found[halves.pop()] = found["name"]
    # Our export repeats the column, with the address as it was typed.
    if headings.count("email") > 1:
        found["typed_email"] = headings.index("email", found["email"] + 1)
    return found
