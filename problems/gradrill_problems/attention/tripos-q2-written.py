from gradrill_graders.answers import Point, Prose
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Tripos question 2, written: classifying sequences",
    topic="attention",
    summary="Design a classifier and three ways to summarise a sequence, and compare them.",
    minutes=30,
    difficulty="hard",
    kind="concept",
    source="Cambridge 4F10 Tripos 2019, question 2",
    related=["tripos-q2", "derive-attention-gradient", "code-birnn"],
)

STATEMENT = r"""
    Each of $N$ labelled reviews belongs to one of <<K>> sentiment classes. A review is a sequence
    of word vectors $x_1, \dots, x_L$, each of length <<d>>, and $L$ varies from review to review.
    A network first reduces it to a **summary** $h$ of fixed length, and then classifies $h$.

    Give equations, and define your symbols. You may add sketches. The prompts are reconstructed
    from the published solutions.
"""


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "K": rng.integers(3, 8),
        "d": rng.choice([50, 100, 200, 300]),
        "H": rng.choice([32, 64, 128]),
    }


@problem.ask
def ask(K: int, d: int, H: int) -> Question:
    parts = [
        Part(
            "Describe a suitable network for classifying $h$, and a criterion for training it.",
            Prose(
                r"""
                Pass $h$ through one or more hidden layers, such as $u = \phi(Wh + b)$, where $\phi$
                is a non-linear activation such as ReLU. A linear layer gives <<K>> logits,
                $z = Vu + c$, and a softmax turns them into probabilities,
                $t_k = e^{z_k} / \sum_j e^{z_j}$. The largest gives the class.

                Let $t_{ik}$ be output $k$ for review $i$, whose label is $y_i$. Minimise the
                cross-entropy $-\sum_i \ln t_{i,y_i}$, which is minus the log-likelihood of the
                labels. Backpropagation gives its gradient for the classifier and the summariser
                together.
                """,
                [
                    Point("Uses hidden layers with a non-linear activation.", 5),
                    Point("Has <<K>> outputs with a softmax, and gives its formula.", 6),
                    Point("Chooses cross-entropy, or the likelihood of the labels.", 3),
                    Point(r"Writes it correctly, as in minimising $-\sum_i \ln t_{i,y_i}$.", 4),
                    Point("Trains by gradient descent with backpropagation.", 2),
                ],
            ),
            marks=20,
            id="a",
            label="(a)",
            hints=["The outputs must form a distribution. How probable does it make the labels?"],
            solution="""
                **Where marks are lost.** Separate sigmoids do not sum to 1. The criterion needs a
                formula, and must say whether it is minimised or maximised.

                **The official solution** omits the minus sign, and the class index on the output.
            """,
        ),
        Part(
            "Describe how a recurrent network with <<H>> units can produce the summary.",
            Prose(
                r"""
                Read the words in order, from $h_0 = 0$, with
                $h_t = \phi(W_r h_{t-1} + W_f x_t + b)$. Here $W_r$ is $<<H>> \times <<H>>$, $W_f$
                is $<<H>> \times <<d>>$, and $\phi$ is an activation such as $\tanh$. The same
                parameters are used at every step, so the network takes a review of any length.

                Each $h_t$ depends on all the words so far, so take $h = h_L$. It has <<H>> entries,
                whatever $L$ is. Passing each word through a non-linear layer first may help.
                """,
                [
                    Point("Gives a non-linear update from the previous state and the word.", 8),
                    Point("Defines its parameters, with their sizes or roles.", 3),
                    Point("The parameters are shared between steps, so any length is allowed.", 4),
                    Point(
                        "The summary is $h_L$, which has seen every word and has length <<H>>.", 5
                    ),
                ],
            ),
            marks=20,
            id="b-i",
            label="(b)(i)",
            hints=["Write one step of the recurrence. Which state has seen every word?"],
            solution="""
                **Where marks are lost.** It is easy to describe an RNN and never say what the
                summary is. Stacking all the states will not do, as their number varies.
            """,
        ),
        Part(
            "How is that network made bidirectional, and what is the summary then?",
            Prose(
                r"""
                Add a second RNN, with parameters of its own, that reads from the last word to the
                first: $\tilde h_t = \phi(\tilde W_r \tilde h_{t+1} + \tilde W_f x_t + \tilde b)$,
                from $\tilde h_{L+1} = 0$. The states that have seen every word are $h_L$ and
                $\tilde h_1$. Stack them to get $h = [h_L; \tilde h_1]$, of length <<both>>.
                """,
                [
                    Point(r"Gives a backward recurrence, from $\tilde h_{t+1}$ and $x_t$.", 6),
                    Point("It has its own parameters.", 3),
                    Point(r"The summary joins $h_L$ and $\tilde h_1$, and has length <<both>>.", 6),
                ],
            ),
            marks=15,
            id="b-ii",
            label="(b)(ii)",
            hints=["At which position has a network that starts from the end seen every word?"],
            solution=r"""
                **Where marks are lost.** Taking both states at position $L$ is wrong, because
                $\tilde h_L$ has seen one word. The two networks do not feed each other.
            """,
        ),
        Part(
            "Describe how attention can produce the summary from the words, with no recurrence.",
            Prose(
                r"""
                A small network, shared by all the words, gives each one a scalar score,
                $e_j = v^\top \tanh(W x_j + a)$. A softmax over the words gives the weights
                $\alpha_j = e^{e_j} / \sum_{l=1}^L e^{e_l}$, which are positive and sum to 1. The
                summary is the weighted mean $h = \sum_j \alpha_j x_j$, of length <<d>> for any $L$.

                The weights say how relevant each word is. They need no labels of their own, since
                $v$, $W$ and $a$ are trained with the classifier on its criterion.
                """,
                [
                    Point("Gives each word one score, from a learnt function that all share.", 7),
                    Point("Normalises the scores by a softmax over the words.", 6),
                    Point("The weights form a distribution, which shows each word's relevance.", 3),
                    Point(r"The summary is $\sum_j \alpha_j x_j$, of length <<d>> for any $L$.", 6),
                    Point("The scoring network is trained together with the classifier.", 3),
                ],
            ),
            marks=25,
            id="c",
            label="(c)",
            hints=["Attention is a weighted mean. Where do the weights come from?"],
            solution=r"""
                **Where marks are lost.** The softmax runs over the words, not the features. The
                weights are computed from the words, and are not parameters for each position.

                **The official solution** takes $\phi(W x_j + b)$ as the score. That is a vector
                unless $W$ has one row, so we reduce it to a number with $v$.
            """,
        ),
        Part(
            "Compare the three summaries for this task, and suggest how they could be improved.",
            Prose(
                """
                The forward RNN uses word order, but an early word's effect must survive many
                updates, and its gradient tends to vanish. So it favours the end of a review. The
                bidirectional one covers both ends, for twice the recurrent parameters, but can
                still neglect the middle of a long review.

                Attention joins every word directly to the summary, wherever it stands, and can be
                computed in parallel. But it scores words singly and ignores their order, so it
                cannot tell "good, not bad" from "bad, not good".

                LSTM or GRU units help the RNNs to remember. Attention over an RNN's states, in
                place of the words, has the merits of both.
                """,
                [
                    Point("The forward RNN favours the end, as early words fade.", 4),
                    Point("The bidirectional one covers both ends, but can neglect the middle.", 4),
                    Point(
                        "Compares their costs, such as the doubled recurrent parameters, or "
                        "attention's being computed in parallel.",
                        2,
                    ),
                    Point("Attention reaches a relevant word at any position.", 3),
                    Point("This attention ignores order and context, which the RNNs use.", 4),
                    Point(
                        "Suggests an improvement, such as gated units, attention over recurrent "
                        "states, positional encodings or several heads.",
                        3,
                    ),
                ],
            ),
            marks=20,
            id="d",
            label="(d)",
            hints=["Put the key word in the middle of a long review. Then shuffle the words."],
            solution="""
                **Where marks are lost.** Describing the three again is not comparing them. Nor is
                attention simply the best: shuffling a review leaves its summary as it was.
            """,
        ),
    ]
    return Question(
        STATEMENT,
        parts,
        hints=["For each design, check that no size in it depends on $L$."],
        solution="""
            All three summaries cope with any length by using the same parameters on every word.
            They differ in how far a word is from the summary, and in whether its position matters.
        """,
        values={"both": 2 * H},
    )
