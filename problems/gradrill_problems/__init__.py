"""The built-in problems, one file each at <topic>/<slug>.py.

They are read as text and run only in the sandbox, like any instructor's problem.
"""

from pathlib import Path

# In the order of the syllabus.
TOPICS = {
    "foundations": "Foundations and Gaussians",
    "regression": "MLE, regression and MAP",
    "classification": "Classification and optimisation",
    "networks": "Networks and backpropagation",
    "cnn": "Convolutional networks",
    "attention": "Sequences and attention",
    "pca": "PCA and clustering",
    "sne": "SNE and t-SNE",
    "mixtures": "Mixtures and EM",
    "kernels": "Kernels and margins",
}


def built_in() -> dict[str, Path]:
    """The file of each built-in problem, by slug."""
    files = sorted(Path(__file__).parent.glob("*/*.py"))
    return {file.stem: file for file in files}


def notes(topic: str) -> str:
    """The topic's revision note, in Markdown with LaTeX."""
    return (Path(__file__).parent / topic / "notes.md").read_text("utf-8")
