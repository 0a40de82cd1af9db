"""Ranks problems by how well they fit a few typed words.

Words are compared by their stems. A word also matches what it abbreviates, what abbreviates it and
what it is the start of, and counts for most in a title. A rare word counts for more than a common.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

import snowballstemmer

from gradrill.catalogue.models import Version
from gradrill_graders.reports import ProblemInfo
from gradrill_problems import TOPICS, built_in

_TITLE, _TOPIC, _SUMMARY, _SOURCE, _TEXT = 10, 6, 4, 2, 1.5
_START = 0.4  # what the start of a word is worth, beside the whole
_FEW = 3  # with fewer problems described by the words, their whole text is searched too
_MOST_WORDS = 12
_LONGEST_PHRASE = 5
_FILLERS = {"a", "an", "and", "for", "how", "in", "is", "of", "on", "or", "the", "to", "vs", "with"}
_FILLERS |= {"about", "algorithm", "exercise", "problem", "problems", "versus", "what"}
# Names for one thing that neither a stem nor initials can join.
_ALIKE = (
    ("network", "neural network", "neural", "net", "neural net", "nn", "deep learning"),
    ("cnn", "convnet", "convolutional network", "convolutional neural network"),
    ("backpropagation", "backprop", "back propagation"),
    ("batch normalisation", "batch norm", "batchnorm", "bn"),
    ("code", "programming", "implement", "python", "numpy"),
    ("derive", "derivation", "proof", "prove"),
    ("em", "expectation maximisation"),
    ("gda", "lda", "discriminant analysis"),
    ("gaussian", "normal distribution", "multivariate normal", "mvn"),
    ("mixture", "gmm", "gaussian mixture", "mixture model"),
    ("mle", "maximum likelihood"),
    ("mlp", "multilayer perceptron", "multi layer perceptron", "feedforward"),
    ("ols", "least squares", "linear regression"),
    ("pytorch", "torch"),
    ("step size", "learning rate"),
    ("residual", "resnet", "skip connection"),
    ("ridge", "l2", "weight decay"),
    ("lasso", "l1"),
    ("penalty", "penalised", "regularisation"),
    ("rnn", "recurrent"),
    ("gradient descent", "sgd"),
    ("kl", "kullback leibler", "kl divergence"),
    ("pca", "principal component analysis", "dimensionality reduction"),
)

Words = tuple[str, ...]
Term = list[Words]  # what was typed, and then its other names


@dataclass(frozen=True)
class Ranking:
    versions: list[Version]
    partial: bool = False  # no problem has all of the words, so these have some


@dataclass(frozen=True)
class _Field:
    weight: float
    words: str  # this and the next have a space on both sides of each
    stems: str
    capitals: frozenset[str]  # the words that are written as abbreviations
    initials: frozenset[str]  # of each run of three or more words


@dataclass(frozen=True)
class _Entry:
    fields: tuple[_Field, ...]
    text: str


def rank(query: str, versions: Sequence[Version]) -> Ranking:
    """The best first."""
    entries = {v: _entry(v.slug, v.info, v.problem.owner_id is None) for v in versions}
    words = _words(query)[:_MOST_WORDS]
    terms = list(_terms(words, list(entries.values())))
    scores = dict.fromkeys(versions, 0.0)
    described, found = Counter[Version](), Counter[Version]()  # how many of the terms
    for term in terms:
        in_fields = {version: _described(term, entry) for version, entry in entries.items()}
        in_all = {v: in_fields[v] + _mentioned(term, entry) for v, entry in entries.items()}
        described.update(version for version in versions if in_fields[version])
        found.update(having := [version for version in versions if in_all[version]])
        for version in having:
            scores[version] += in_all[version] * math.log(1 + len(versions) / len(having))
    order = sorted(found, key=lambda v: (described[v] < len(terms), -scores[v]))
    best = [version for version in order if described[version] == len(terms)]
    others = [version for version in order[len(best) :] if found[version] == len(terms)]
    if len(best) >= _FEW:
        others = [v for v in others if len(terms) > 1 and _mentioned([words], entries[v])]
    if best or others:
        return Ranking([*best, *others])
    some = [version for version in order if described[version]] or order
    return Ranking(some, partial=bool(some))


def _words(text: str) -> Words:
    """Without case or accents, and with -ise for -ize. A lone letter joins on, as in t-SNE."""
    plain = re.sub(r"[\u0300-\u036f]|['’]s?\b", "", unicodedata.normalize("NFKD", text).casefold())
    joined = re.sub(r"\b([kt])[- ](?=means|sne)", r"\1", plain.replace("iz", "is"))
    return tuple(re.findall(r"[^\W_]+", joined))


@lru_cache(20_000)
def _stem(word: str) -> str:
    return str(snowballstemmer.stemmer("english").stemWord(word))  # one cannot serve two threads


def _spaced(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "


def _stems(words: Words) -> str:
    return _spaced([_stem(word) for word in words])


def _initials(words: Words) -> str:
    return "".join(word[0] for word in words)


@lru_cache(1)
def _alike() -> dict[str, Term]:
    groups = ([_words(name) for name in group] for group in _ALIKE)
    return {_stems(name): group for group in groups for name in group}


def _field(weight: float, text: str) -> _Field:
    words = tuple(word for word in _words(text) if word not in _FILLERS)
    capitals = frozenset(name.casefold() for name in re.findall(r"\b[A-Z]{2,}", text))
    runs = (words[start : start + n] for n in (3, 4) for start in range(len(words) - n + 1))
    initials = frozenset(map(_initials, runs) if weight == _TITLE else ())
    return _Field(weight, _spaced(words), _stems(words), capitals, initials)


@lru_cache(4096)
def _entry(slug: str, info: ProblemInfo, is_built_in: bool) -> _Entry:
    topic = f"{TOPICS.get(info.topic, '')} {info.topic} {info.kind}"
    fields = (
        _field(_TITLE, info.title),
        _field(_TOPIC + 1, slug),
        _field(_TOPIC, topic),
        _field(_SUMMARY, info.summary),
        _field(_SOURCE, f"{info.source} {info.difficulty}"),
    )
    # An instructor's text is not searched, since that would tell of its keys.
    file = _files().get(slug) if is_built_in else None
    return _Entry(fields, _spaced(_words(file.read_text("utf-8"))) if file else "")


_files = lru_cache(1)(built_in)


def _terms(words: Words, entries: Sequence[_Entry]) -> Iterator[Term]:
    """Each word alone, but for a phrase that has another name."""
    capitals = {name for entry in entries for field in entry.fields for name in field.capitals}
    fillers = set() if _FILLERS.issuperset(words) else _FILLERS

    def other_names(phrase: Words) -> Term:
        short = len(phrase) > 2 and _initials(phrase) in capitals
        return _alike().get(_stems(phrase)) or [(_initials(phrase),)] * short

    while words:
        phrases = (words[:n] for n in range(min(len(words), _LONGEST_PHRASE), 1, -1))
        phrase = next(filter(other_names, phrases), words[:1])
        words = words[len(phrase) :]
        if len(phrase) > 1 or phrase[0] not in fillers:
            phrase = phrase if other_names(phrase) else _corrected(phrase[0], entries)
            yield [phrase, *other_names(phrase)]


def _corrected(word: str, entries: Sequence[_Entry]) -> Words:
    """A word that is found nowhere is taken for a slip of the keys."""
    if any(_described([(word,)], entry) or _mentioned([(word,)], entry) for entry in entries):
        return (word,)
    known = {word for entry in entries for field in entry.fields for word in field.words.split()}
    return tuple(get_close_matches(word, sorted(known), n=1, cutoff=0.8)) or (word,)


def _described(term: Term, entry: _Entry) -> float:
    """The best place in which it is found, and a little for each of the others."""
    found = [field.weight * _fit(term, field) for field in entry.fields]
    return max(found) + sum(found) / 4


def _fit(term: Term, field: _Field) -> float:
    typed = " ".join(term[0])
    singular = typed.removesuffix("s")
    if singular in field.capitals:
        return 1.2  # MAP, and not a map
    if f" {singular} " in field.words or f" {singular}s " in field.words:
        return 1
    if typed in field.initials or any(_stems(name) in field.stems for name in term):
        return 0.8
    return _START * (len(typed) > 2 and f" {typed}" in field.words)


def _mentioned(term: Term, entry: _Entry) -> float:
    count = 0
    for *first, last in term:
        root = _stem(last).removesuffix("i")  # the stem of "entropy" is "entropi"
        sought = _spaced([*first, root]).rstrip() if len(root) > 4 else _spaced([*first, last])
        count += entry.text.count(sought)
    return _TEXT * count / (count + 3)
