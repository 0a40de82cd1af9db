from dataclasses import dataclass

from gradrill.base.context import Context
from gradrill.work.grading.explaining import Explainer
from gradrill.work.grading.queue import GradingQueue


@dataclass(frozen=True)
class WorkContext(Context):
    grading: GradingQueue
    explainer: Explainer
