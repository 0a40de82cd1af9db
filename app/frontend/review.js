// An exam's review. Whatever this browser could not send in time is sent now, to be kept unmarked.
import { Draft } from "./draft.js";

const questions = [...document.querySelectorAll("[data-attempt]")];
questions.find(({ id }) => `#${id}` === location.hash)?.setAttribute("open", "");

const delivered = await Promise.all(questions.map(async ({ dataset }) => {
  let late = false;
  const draft = new Draft(dataset.attempt, 0, {}, (state) => (late = state === "late"));
  draft.recover();
  await draft.flush();
  return late;
}));
if (delivered.includes(true)) location.reload();
