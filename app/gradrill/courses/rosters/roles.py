"""What a roster's Role column says, in the words of Canvas, Moodle, Gradescope and people."""

import re
from typing import Literal

from gradrill.accounts.permissions import CourseRole
from gradrill.base.errors import Invalid
from gradrill.courses.rosters.headings import plain

# A guest neither does the work nor marks it, and so has no place.
ListedRole = Literal[CourseRole, "guest"]

# From the least power to the most.
_WORDS: dict[ListedRole, str] = {
    "guest": "guest, observer, designer, course designer, course builder, librarian, manager, "
    "no roles, gast, invité, invitado, ospite, visitante",
    "student": "student, learner, participant, pupil, auditor, audit, undergraduate, graduate, "
    "postgraduate, teilnehmer/in, teilnehmer, student/in, étudiant, étudiante, estudiante, alumno, "
    "alumna, studente, estudante, aluno, leerling",
    "assistant": "assistant, ta, gta, uta, gsi, teaching assistant, course assistant, tutor, "
    "grader, marker, reader, demonstrator, non-editing teacher, tutor/in, "
    "trainer/in ohne bearbeitungsrecht, enseignant non éditeur, profesor sin permiso de edición, "
    "docente non editor, moderador, leraar zonder bewerken",
    "instructor": "instructor, teacher, editing teacher, lecturer, professor, faculty, trainer/in, "
    "dozent/in, enseignant, profesor, docente, leraar, docent",
}
_ROLES = {plain(word): role for role, words in _WORDS.items() for word in words.split(",")}


def role_in(cell: str) -> ListedRole:
    """A cell may name several roles. An empty one means a student."""
    named = set()
    for word in filter(plain, re.split("[,;|\n]", cell)):
        if not (role := _ROLES.get(plain(word).removesuffix("enrollment"))):
            raise Invalid(
                f"The role “{word.strip()}” is not known. Write student, assistant, instructor or "
                "guest, or delete the column if everyone is a student."
            )
        named.add(role)
    if "student" in named and named - {"student", "guest"}:
        raise Invalid(f"“{cell}” is both a student and staff. Keep one of those roles.")
    return max(named, key=list(_WORDS).index, default="student")
