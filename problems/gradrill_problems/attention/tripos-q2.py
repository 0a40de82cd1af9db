import re
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from gradrill_graders.answers import (
    Answer,
    Choice,
    Declaration,
    Expression,
    Matrix,
    Mistake,
    Number,
    Order,
    Shape,
    Step,
    Symbol,
    false,
    true,
)
from gradrill_graders.authoring import Figure, Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references.recurrent import rnn_parameter_count
from gradrill_graders.references.softmax import softmax

problem = Problem(
    "Tripos question 2: classifying sequences",
    topic="attention",
    summary="Summarise a review with an RNN, a bidirectional RNN or attention, and classify it.",
    minutes=30,
    difficulty="hard",
    kind="derive",
    source="Cambridge 4F10 Tripos 2019, question 2, with prompts reconstructed from the published "
    "solutions",
    related=[
        "tripos-q2-written",
        "code-birnn",
        "code-attention-pooling",
        "rnn-gradient",
        "code-softmax-ce",
    ],
)

CLASSIFIER = [
    true(
        "A softmax over $K$ outputs gives a distribution over the classes.",
        "Its outputs are positive and sum to 1.",
    ),
    true(
        "Non-linear hidden layers allow class boundaries that are curved in $h$.",
        "The last layer is linear in the hidden units, which are not linear in $h$.",
    ),
    true(
        "The class with the largest logit always has the largest probability.",
        "The softmax keeps the order of its inputs.",
    ),
    true(
        "Adding one constant to all $K$ logits leaves the probabilities unchanged.",
        "It cancels between the softmax's numerator and denominator.",
    ),
    true(
        "The classifier and the summary can be trained together on one criterion.",
        "The gradient passes back through $h$ to whatever computed it.",
    ),
    true(
        "Minimising the cross-entropy maximises the likelihood of the labels.",
        "It is their negative log-likelihood.",
    ),
    false(
        "A sigmoid on each of $K$ outputs gives a distribution over the classes.",
        "They need not sum to 1. That suits labels that can hold together.",
        "k-sigmoids",
    ),
    false(
        "The output layer needs one unit for each word of the review.",
        "It has one for each class. The words are already summarised in $h$.",
        "size-grows-with-length",
    ),
    false(
        "The number of misclassified reviews is a good criterion for gradient descent.",
        "It is piecewise constant, so its gradient is zero almost everywhere.",
        "error-count-as-loss",
    ),
    false(
        "The cross-entropy is convex in the weights of the hidden layers.",
        "Hidden units can be permuted, for one thing, which gives many separate minima.",
        "convex",
    ),
    false(
        "The cross-entropy is zero once every review is classified correctly.",
        "It stays positive until each true class has probability 1.",
        "loss-for-error",
    ),
    false(
        "Training needs a target value of $h$ for each of the reviews.",
        "The class labels are enough: $h$ is an internal quantity.",
        "summary-supervised",
    ),
]
RECURRENT = [
    true(
        "The last state is a summary of fixed length that can depend on every word.",
        "It has $H$ entries, and each state passes information to the next.",
    ),
    true(
        "Passing each word through a non-linear layer first can give the RNN better features.",
        "That layer is shared by all the words, and is trained with the rest.",
    ),
    true(
        "Reordering the words of a review can change its states.",
        "Each word acts on the state that the earlier ones left.",
    ),
    true(
        "The time taken to summarise a review is proportional to its length.",
        "Each word takes one update, and all the updates cost the same.",
    ),
    true(
        "Two reviews that open with the same five words share their first five states.",
        "A state depends on the words read so far, and on nothing else.",
    ),
    false(
        "The state at one word can depend on the words that come after it.",
        "Those have not been read yet. That takes a second RNN, which starts from the end.",
        "future-leaks",
    ),
    false(
        "With no activation, the last state can still be quadratic in the word vectors.",
        "Each update would be affine, and so would any number of them in a row.",
        "activation-lost",
    ),
    false(
        "A word that occurs twice in a review leaves the same state both times.",
        "The new state depends on the old one too.",
        "recurrence-lost",
    ),
    false(
        "The first state is a summary of fixed length that can depend on every word.",
        "It has seen only the first word.",
        "first-state",
    ),
    false(
        "Stacking all the states gives a summary of the same length for every review.",
        "That has $LH$ entries, and $L$ varies.",
        "size-grows-with-length",
    ),
    false(
        "A longer review needs a network with more recurrent parameters.",
        "Every step uses the same ones.",
        "size-grows-with-length",
    ),
    false(
        "The state has to have as many entries as a word vector has.",
        "The input weights map $d$ entries to any number $H$.",
        "width-tied",
    ),
]
POOLING = [
    Step(r"For each word, compute $u_j = \tanh(W x_j + a)$.", "The scores come from these."),
    Step(
        r"Compute the scores $e_j = v^\top u_j$.",
        "Each word needs a single number as its score.",
        "vector-scores",
    ),
    Step("Exponentiate the scores.", "Scores can be negative, and weights cannot.", "no-softmax"),
    Step(
        r"Divide by the sum over the words, giving $\alpha_j$.",
        "The weights have to sum to 1.",
        "unnormalised",
    ),
    Step(r"Form $h = \sum_j \alpha_j x_j$."),
]
NOT_POOLING = [
    Step(
        "Take the scores to be $e_j = u_j$.",
        "That is a vector, and each word needs one number.",
        "vector-scores",
    ),
    Step(
        r"Divide by the sum over the features, giving $\alpha_j$.",
        "It is the words that compete for weight.",
        "wrong-axis",
    ),
    Step(r"Form $h = \sum_j e_j x_j$.", "The raw scores are not a distribution.", "no-softmax"),
    Step(
        r"Stack $\alpha_1 x_1, \dots, \alpha_L x_L$ to form $h$.",
        "Its length would depend on the review's.",
        "size-grows-with-length",
    ),
]
COMPARISON = [
    true(
        "The forward RNN's summary tends to favour the end of a long review.",
        "An early word's influence has to survive many updates.",
    ),
    true(
        "The bidirectional summary tends to neglect the middle of a long review.",
        "Each half favours the words that it read last, which are at the two ends.",
    ),
    true(
        "At the same width, going bidirectional doubles the number of recurrent parameters.",
        "Each direction has its own weights and bias.",
    ),
    true(
        "The attention score of a word depends only on that word.",
        "It is computed from $x_j$ alone. The other words enter when the scores are normalised.",
    ),
    true(
        "LSTM or GRU units help the recurrent summaries to cope with long reviews.",
        "Their gates can carry a state, and its gradient, over many steps.",
    ),
    true(
        "Two copies of a word in one review always get the same attention weight.",
        "They have the same vector, and so the same score.",
    ),
    true(
        "Attention over an RNN's states, in place of the words, could use context.",
        "A state depends on all the words that its RNN has read, and on their order.",
    ),
    false(
        'The attention summary can tell "good, not bad" from "bad, not good".',
        "They have the same words, hence the same weights and the same sum.",
        "attention-sees-order",
    ),
    false(
        "The cost of the attention summary grows with the square of the review's length.",
        "It scores each word once. It is self-attention that scores every pair.",
        "pooling-as-self-attention",
    ),
    false(
        "The bidirectional RNN can compute its states at all the positions at once.",
        "The two directions can run together, but within each a state needs the one before.",
        "rnn-is-parallel",
    ),
    false(
        "The backward RNN needs the forward RNN's states as its input.",
        "It reads the words themselves. The two meet only in the summary.",
        "directions-chained",
    ),
    false(
        "Attention has to learn a separate weight for each position in a review.",
        "The weights are computed from the words, by one small network.",
        "weights-as-parameters",
    ),
    false(
        "The gradient through attention tends to vanish for the first words of a long review.",
        "Every word is joined directly to the summary, wherever it stands.",
        "attention-is-recurrent",
    ),
    false(
        "Gradient clipping helps the forward RNN when its gradients are vanishing.",
        "Clipping shortens gradients that explode. It does nothing for small ones.",
        "clipping-cures-vanishing",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    recurrent, incoming = [("W_r", "W_f"), ("U", "W"), ("A", "B")][rng.integers(3)]
    rows = [(1, 2, 7), (1, 3, 6), (1, 4, 5), (2, 3, 5), (1, 1, 8)]
    return {
        "R": recurrent,
        "F": incoming,
        "tenths": [rng.permutation(row) for row in rng.choice(rows, 3, replace=False)],
        "labels": rng.integers(1, 4, size=3),
        "d": rng.choice([50, 100, 200, 300]),
        "H": rng.choice([16, 20, 32, 40, 64]),
        "L": rng.choice([12, 15, 25, 30]),
        "words": rng.integers(-2, 6, size=(3, 2)),
        "odds": rng.choice(np.arange(1, 7), 3, replace=False),  # the scores are their logarithms
    }


def criterion(tenths: list[list[int]], labels: list[int]) -> list[Part]:
    T, y = np.array(tenths) / 10, np.array(labels) - 1
    symbols = {"T": Symbol(["N", "K"], "distribution"), "y": Symbol(["N"], classes="K")}
    loss = -np.log(T[np.arange(3), y]).sum()
    sign = "That is the log-likelihood, which is maximised."
    every_class = "Only the probability of each review's true class enters."

    def evaluated(own: str) -> Number | None:
        """The student's own formula on the data, unless it ignores the probabilities."""
        here, other = (Expression(own, symbols).at(T=at, y=labels) for at in (T, T**2))
        return None if np.isclose(here, other) else Number(float(here))

    formula = part(
        "(a).2",
        "The classifier gives review $i$ the probability $t_{ik}$, an entry of $T$, of being "
        "in class $k$. Write the cross-entropy that training minimises, summed over the "
        "reviews. Indices can be nested, as in `a_{b,c_d}`, and an indicator is `1[a_b = c]`.",
        Expression("-sum_i ln t_{i,y_i}", symbols),
        7,
        Mistake("loss-sign", "sum_i ln t_{i,y_i}", sign),
        Mistake("all-classes", "-sum_i sum_k ln t_ik", every_class),
        Mistake("entropy", "-sum_i sum_k t_ik ln t_ik", "That entropy does not use the labels."),
        Mistake("mean-for-sum", "-(1/N) sum_i ln t_{i,y_i}", "Give the sum, not the mean."),
        hints=["Write down the probability of all the labels, and take its logarithm."],
        solution=r"""
            Review $i$ gets its true label with probability $t_{i,y_i}$. The reviews are
            independent, so the likelihood is $\prod_i t_{i,y_i}$. Maximising that is minimising its
            negative logarithm, $-\sum_i \ln t_{i,y_i}$.

            **Where marks are lost.** Only the true class's probability enters, and the sign must
            make the loss positive.

            **The official solution** omits the minus sign, and the class index on the output.
        """,
    )
    return [
        part(
            "(a).1",
            "Which are true of a network that classifies $h$, and of its training?",
            Choice(CLASSIFIER, many=True, show=4),
            8,
            hints=[
                "What must be true of $K$ outputs if they are to be the probabilities of "
                "exclusive classes?"
            ],
            solution=r"""
                Non-linear hidden layers act on $h$, and a linear layer then gives $K$ logits $z_k$.
                The softmax $e^{z_k} / \sum_j e^{z_j}$ makes these positive with a sum of 1, and
                keeps their order. Training needs a smooth criterion, whose gradient passes back
                through $h$ to the summariser.

                **Where marks are lost.** Separate sigmoids do not sum to 1, and a count of errors
                has no useful gradient.
            """,
        ),
        formula,
        part(
            "(a).3",
            "Evaluate it for three reviews with the labels $y = <<y>>$ and $T = <<T>>$.",
            Number(loss, called=["total", "loss"]),
            5,
            Mistake("loss-sign", -loss, sign),
            Mistake("all-classes", -np.log(T).sum(), every_class),
            Mistake("mean-for-sum", loss / 3, "Give the sum, not the mean."),
            Mistake("log-base", loss / np.log(10), "Use natural logarithms."),
            uses=[formula],
            carry=evaluated,
            hints=["Each label picks one entry from its row of $T$."],
            solution="""
                Entry $y_i$ of row $i$ gives the probabilities $<<chosen>>$. Their product is
                $<<likelihood>>$, and minus its logarithm is $<<loss>>$.

                **Where marks are lost.** The logarithms are natural, and are summed rather than
                averaged.
            """,
        ),
    ]


def tilde(name: str) -> str:
    """The backward network's twin of a parameter: Wtilde_r for W_r."""
    return f"{name[0]}tilde{name[1:]}"


def recurrences(R: str, F: str, d: int, H: int, L: int) -> list[Part]:
    formula = partial(Expression, functions={"phi": "activation"})
    forward: dict[str, Declaration] = {R: ["H", "H"], F: ["H", "d"], "b": ["H"]}
    backward = {tilde(name): shape for name, shape in forward.items()}
    neighbours = {"x_t": ["d"], "htilde_{t-1}": ["H"], "htilde_{t+1}": ["H"]}
    ends = {name: ["H"] for name in ("h_1", "h_L", "htilde_1", "htilde_L")}
    previous = Symbol(["H"], aliases=["h_prev", "h_{prev}"])
    count = rnn_parameter_count(d, H)

    def reverse(state: str) -> str:
        return f"phi({tilde(R)} {state} + {tilde(F)} x_t + btilde)"

    return [
        part(
            "(b)(i).1",
            r"A simple RNN reads the words in order, from $h_0 = 0$. It has $H$ units with the "
            r"activation $\phi$, recurrent weights $<<R>>$, input weights $<<F>>$ and one bias "
            "vector $b$. Write its state $h_t$.",
            formula(
                f"phi({R} h_{{t-1}} + {F} x_t + b)", forward | {"x_t": ["d"], "h_{t-1}": previous}
            ),
            8,
            Mistake("activation-lost", f"{R} h_{{t-1}} + {F} x_t + b", r"$\phi$ is missing."),
            Mistake("bias-lost", f"phi({R} h_{{t-1}} + {F} x_t)", "The bias is missing."),
            Mistake(
                "bias-outside",
                f"phi({R} h_{{t-1}} + {F} x_t) + b",
                "The bias is added before the activation.",
            ),
            hints=["It is an ordinary layer with two inputs: the last state and the new word."],
            solution=r"""
                The last state contributes $<<R>> h_{t-1}$, and the word contributes $<<F>> x_t$.
                Adding the bias and applying the activation gives
                $h_t = \phi(<<R>> h_{t-1} + <<F>> x_t + b)$.

                **Where marks are lost.** The bias goes inside $\phi$.
            """,
        ),
        part(
            "(b)(i).2",
            "How many parameters has that RNN, if $d = <<d>>$, $H = <<H>>$ and the longest review "
            "has <<L>> words? Leave out the classifier and the word vectors.",
            Number(count, count=True, called=["total", "parameters"]),
            7,
            Mistake("size-grows-with-length", L * count, "Every step uses the same parameters."),
            Mistake("bias-lost", count - H, "Count the bias too."),
            Mistake("two-biases", count + H, "This network has one bias vector, not two."),
            Mistake("recurrence-lost", count - H * H, "Count the recurrent weights too."),
            hints=["Write down the shape of each parameter. Does a later step have any new ones?"],
            solution=r"""
                $<<R>>$ is $<<H>> \times <<H>>$, $<<F>>$ is $<<H>> \times <<d>>$ and $b$ has <<H>>
                entries. That makes $<<H>> \times (<<H>> + <<d>> + 1) = <<count>>$.

                **Where marks are lost.** Every step uses the same parameters, so the length of a
                review does not enter.
            """,
        ),
        part(
            "(b)(i).3",
            "Which is true of that RNN?",
            Choice(RECURRENT, show=4),
            5,
            hints=["Unroll the RNN over three words. Which words has each state seen?"],
            solution="""
                $h_t$ depends on the first $t$ words, in their order, and on no others. So only
                $h_L$ has seen them all. It has $H$ entries for any $L$, and serves as the summary.
                A non-linear layer on each word, before the recurrence, may help.

                **Where marks are lost.** Stacking all the states will not do, as their number
                varies.
            """,
        ),
        part(
            "(b)(ii).1",
            r"A second RNN of the same form makes the model bidirectional. A tilde marks what "
            r"belongs to it, and $\tilde h_t$ is its state just after reading $x_t$. Write "
            r"$\tilde h_t$. You can type `htilde` for $\tilde h$.",
            formula(reverse("htilde_{t+1}"), forward | backward | neighbours),
            6,
            Mistake(
                "not-reversed",
                reverse("htilde_{t-1}"),
                "The second RNN starts from the end. Which word did it read just before $x_t$?",
            ),
            Mistake(
                "shared-weights",
                f"phi({R} htilde_{{t+1}} + {F} x_t + b)",
                "Each direction has parameters of its own.",
            ),
            hints=[
                "The second RNN starts from the last word. Which state does it hold just before "
                "$x_t$?"
            ],
            solution=r"""
                Just before $x_t$ it has read $x_{t+1}$, so its last state is $\tilde h_{t+1}$. With
                its own parameters, $\tilde h_t = \phi(\tilde <<R>> \tilde h_{t+1} + \tilde <<F>>
                x_t + \tilde b)$.

                **Where marks are lost.** The index is $t + 1$. The two networks share nothing but
                the words.
            """,
        ),
        part(
            "(b)(ii).2",
            "Write the bidirectional summary $h$, as one state of each RNN stacked in the form "
            "`[forward; backward]`.",
            Expression("[h_L; htilde_1]", ends),
            5,
            Mistake(
                "backward-state-at-end",
                "[h_L; htilde_L]",
                "At position $L$ the backward RNN has read only one word.",
            ),
            Mistake("first-state", "[h_1; htilde_1]", "$h_1$ has seen only the first word."),
            Mistake("first-state", "[h_1; htilde_L]", "Each of those has seen only one word."),
            Mistake("halves-swapped", "[htilde_1; h_L]", "Put the forward state first."),
            hints=["At which position has each RNN seen every word?"],
            solution=r"""
                The forward RNN finishes at position $L$, and the backward one at position 1. So
                $h = [h_L; \tilde h_1]$.

                **Where marks are lost.** $\tilde h_L$ has seen only the last word.
            """,
        ),
        part(
            "(b)(ii).3",
            "The classifier's first layer computes $Gh + g$, and has $M$ units. What is the shape "
            "of $G$ for the bidirectional summary, in terms of the symbols listed?",
            Shape(["M", "2H"], symbols=["M", "H", "L", "d"]),
            4,
            Mistake("one-direction", ["M", "H"], "The summary holds a state of each RNN."),
            Mistake("size-grows-with-length", ["M", "2 H L"], "Only two states are kept."),
            hints=["How long is the summary? $G$ needs a column for each of its entries."],
            solution=r"""
                The summary holds two states, and so has $2H$ entries. $G$ has a row for each unit
                and a column for each input, so it is $M \times 2H$.

                **Where marks are lost.** Only two states are kept, so $L$ does not appear.
            """,
        ),
    ]


def attention(words: list[list[int]], odds: list[int]) -> list[Part]:
    X, e = np.array(words), np.log(odds)
    alpha = softmax(e)
    weights = part(
        "(c).3",
        "A review of three words gets the scores $<<scores>>$. Find its attention weights.",
        Matrix(alpha, called=["α", "weights"]),
        6,
        Mistake("no-softmax", e / e.sum(), "Exponentiate the scores before you normalise."),
        Mistake("unnormalised", odds, "The weights must sum to 1."),
        hints=[r"Note that $e^{\ln r} = r$."],
        solution=r"""
            The exponentials of the scores are $<<exponentials>>$. Dividing each by their sum gives
            $\alpha = <<alpha>>$.

            **Where marks are lost.** The scores must be exponentiated before they are normalised. A
            score of 0 still gets some weight.
        """,
    )
    return [
        part(
            "(c).1",
            r"Attention summarises the words directly, with no RNN. Its scoring network has $m$ "
            "hidden units. Put its steps in order, and leave out those that do not belong.",
            Order(POOLING, NOT_POOLING, show=3),
            9,
            hints=[
                "Attention takes a weighted average. What must be true of the weights of an "
                "average?"
            ],
            solution=r"""
                A hidden layer gives $u_j = \tanh(W x_j + a)$, and $e_j = v^\top u_j$ reduces that
                to one number. Exponentiating makes the scores positive, and dividing by their sum
                over the words gives weights $\alpha_j$ that sum to 1. The summary is
                $h = \sum_j \alpha_j x_j$.

                **Where marks are lost.** It is the words that compete for weight, and not the
                features.

                **The official solution** takes $\phi(W x_j + b)$ as the score. That is a vector
                unless $W$ has one row.
            """,
        ),
        part(
            "(c).2",
            "All $N$ reviews are padded to $L$ words. What is the shape of the array of all their "
            "attention weights, with the reviews along the first axis and no axis of length 1?",
            Shape(["N", "L"], symbols=["N", "L", "d", "m"]),
            4,
            Mistake("vector-scores", ["N", "L", "m"], "A word has one weight, not one per unit."),
            Mistake("vector-scores", ["N", "L", "d"], "A word's features all share one weight."),
            Mistake("wrong-axis", ["N", "d"], "The weights are spread over words, not features."),
            Mistake(
                "pooling-as-self-attention",
                ["N", "L", "L"],
                "Words are scored singly here, not against one another.",
            ),
            hints=["How many weights does one word get?"],
            solution=r"""
                Each word gets one weight, so a review has $L$ and the array is $N \times L$.

                **Where marks are lost.** The $m$ hidden units have been summed away, and words are
                not scored in pairs.
            """,
        ),
        weights,
        part(
            "(c).4",
            "Its words are $x_1 = <<x1>>$, $x_2 = <<x2>>$ and $x_3 = <<x3>>$. Find its summary.",
            Matrix(alpha @ X, called=["h", "summary"]),
            6,
            Mistake("no-softmax", e @ X, "Mix the words by their weights, not by the raw scores."),
            Mistake("weights-ignored", X.mean(axis=0), "That is the plain mean of the words."),
            Mistake("averaged-twice", alpha @ X / 3, "The weights sum to 1: do not divide by 3."),
            uses=[weights],
            carry=lambda own: Matrix(own @ X) if np.count_nonzero(own) > 1 else None,
            hints=["The summary is a weighted average of the three vectors."],
            solution=r"""
                With $\alpha = <<alpha>>$, the summary is $\alpha_1 <<x1>> + \alpha_2 <<x2>> +
                \alpha_3 <<x3>> = <<summary>>$.

                **Where marks are lost.** The weights already sum to 1, so there is no division by
                3.
            """,
        ),
    ]


def pipeline() -> Figure:
    words, chain = np.c_[np.zeros(4), [3, 2, 1, 0]], np.c_[[1.2, 2.2, 3.2, 4.6], np.full(4, 1.5)]
    return plot.figure(
        "The word vectors all feed a summariser. It gives the vector h, from which a classifier "
        "gives K probabilities.",
        plot.boxes(words, ["word 1", "word 2", "…", "word L"]),
        plot.boxes(chain, ["summariser", "h", "classifier", "K probabilities"]),
        plot.arrows(np.r_[words, chain[:-1]], chain[[0, 0, 0, 0, 1, 2, 3]]),
        axes=False,
    )


@problem.ask
def ask(
    R: str,
    F: str,
    tenths: list[list[int]],
    labels: list[int],
    d: int,
    H: int,
    L: int,
    words: list[list[int]],
    odds: list[int],
) -> Question:
    T, alpha = np.array(tenths) / 10, [Fraction(odd, sum(odds)) for odd in odds]
    chosen = T[np.arange(3), np.array(labels) - 1]
    comparison = part(
        "(d)",
        "Compare the forward RNN, the bidirectional RNN and the attention of (c). Which are true?",
        Choice(COMPARISON, many=True, show=6),
        20,
        hints=["Put the key word in the middle of a long review. Then shuffle the words."],
        solution="""
            The forward RNN favours the end of a review. The bidirectional one covers both ends,
            with twice the parameters, but can still lose the middle. LSTM or GRU units help both.
            Attention reaches every word directly, at a cost linear in $L$, but it scores words
            singly and so ignores their order.

            **Where marks are lost.** This is not a transformer's self-attention, which scores every
            pair of words.
        """,
    )
    return Question(
        statement=r"""
            Each of $N$ film reviews is to be put in one of $K$ sentiment classes. Review $i$ has
            the label $y_i \in \{1, \dots, K\}$. A review is a sequence of word vectors
            $x_1, \dots, x_L \in \mathbb R^d$, which say nothing of position, and its length $L$
            varies. It is first reduced to a **summary** $h$ of fixed length, and a network then
            classifies $h$.

            Vectors are columns, a layer multiplies its input by its weights on the left, and
            logarithms are natural. The prompts are reconstructed from the published solutions.
        """,
        parts=[
            *criterion(tenths, labels),
            *recurrences(R, F, d, H, L),
            *attention(words, odds),
            comparison,
        ],
        hints=["For each design, check that the size of the summary does not depend on $L$."],
        solution="""
            All three summaries cope with any length by using the same parameters on every word.
            They differ in how far a word is from the summary, and in whether its position matters.
        """,
        values={
            "T": T,
            "y": tuple(labels),
            "chosen": tuple(chosen),
            "likelihood": chosen.prod(),
            "loss": -np.log(chosen).sum(),
            "count": rnn_parameter_count(d, H),
            "scores": tuple(rf"\ln {odd}" if odd > 1 else "0" for odd in odds),
            **{f"x{j}": tuple(word) for j, word in enumerate(words, 1)},
            "exponentials": tuple(odds),
            "alpha": tuple(alpha),
            "summary": tuple(np.array(alpha) @ words),
        },
        figures=[pipeline()],
    )


def part(
    label: str, prompt: str, answer: Answer, marks: int, *mistakes: Mistake, **following: Any
) -> Part:
    """The part labelled (b)(ii).1 has the id q2-b-ii-1."""
    id = "-".join(["q2", *re.findall(r"\w+", label)])
    return Part(prompt, answer, marks, id=id, label=label, mistakes=mistakes, **following)
