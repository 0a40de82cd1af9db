// Marking by hand: the panel under a student's own answer, and the desk for staff.
import "./marking/own.js";
import "./marking/sheet.js";
