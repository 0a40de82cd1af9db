BEGIN TRANSACTION;
CREATE TABLE accounts (
	id VARCHAR NOT NULL, 
	email VARCHAR NOT NULL, 
	role VARCHAR NOT NULL, 
	password_hash VARCHAR, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_accounts PRIMARY KEY (id), 
	CONSTRAINT uq_accounts_email UNIQUE (email)
);
INSERT INTO "accounts" VALUES('29e0ba961320aade61b0','creator@example.org','instructor',NULL,'2026-10-05 09:00:00.000007');
INSERT INTO "accounts" VALUES('b8bf324f784d162c15ee','colleague@example.org','instructor',NULL,'2026-10-05 09:00:00.000010');
INSERT INTO "accounts" VALUES('cb35d0e36011cc7895fe','ann@example.org','student',NULL,'2026-10-05 09:00:00.000013');
INSERT INTO "accounts" VALUES('29434903d91f6404bc4d','ben@example.org','student',NULL,'2026-10-05 09:00:00.000016');
INSERT INTO "accounts" VALUES('29fc080d1019926d6197','cy@example.org','student',NULL,'2026-10-05 09:00:00.000019');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE attempts (
	id VARCHAR NOT NULL, 
	account_id VARCHAR NOT NULL, 
	version_id INTEGER NOT NULL, 
	variant JSON NOT NULL, 
	draft JSON NOT NULL, 
	draft_revision INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, regrade_reason VARCHAR, hints_seen INTEGER DEFAULT '0' NOT NULL, gave_up_at DATETIME, noted BOOLEAN DEFAULT 0 NOT NULL, place INTEGER, marks INTEGER, flagged BOOLEAN DEFAULT 0 NOT NULL, late_drafts JSON DEFAULT '[]' NOT NULL, exam_id VARCHAR CONSTRAINT fk_attempts_exam_id REFERENCES exams (id), 
	CONSTRAINT pk_attempts PRIMARY KEY (id), 
	CONSTRAINT fk_attempts_account_id FOREIGN KEY(account_id) REFERENCES accounts (id), 
	CONSTRAINT fk_attempts_version_id FOREIGN KEY(version_id) REFERENCES versions (id)
);
INSERT INTO "attempts" VALUES('9061bbd250e0ded71c19','cb35d0e36011cc7895fe',3,'{"parameters": {"channels": 1, "height": 41, "width": 44, "filters": 6, "kernel": 3, "stride": 3, "padding": 3, "window": 2}, "statement": "An image of shape $(C, H, W) = (1, 41, 44)$ passes through three layers:\n\n1. A convolution with 6 filters of size $3 \\times 3$,\n   stride 3, and zero padding of 3 on each side.\n2. Max pooling with a $2 \\times 2$ window, stride 2 and no padding.\n3. Flattening into a vector.\n\nA position at which a filter or window would overhang the edge is dropped.", "parts": [{"id": "a", "kind": "shape", "prompt": "What is the shape $(C, H, W)$ after the convolution?", "marks": 2.0, "label": "(a)", "starter": "", "symbols": [], "options": [], "many": false}, {"id": "b", "kind": "shape", "prompt": "What is the shape $(C, H, W)$ after the pooling?", "marks": 2.0, "label": "(b)", "starter": "", "symbols": [], "options": [], "many": false}, {"id": "c", "kind": "number", "prompt": "How many numbers are there after flattening?", "marks": 1.0, "label": "(c)", "starter": "", "symbols": [], "options": [], "many": false}], "hints": ["Take one axis at a time. After padding, how far can the filter move from its start?", "Pooling slides its window as a convolution does, but treats each channel separately."], "solution": "A window of length $k$ with stride $s$ stops at $\\lfloor (L + 2p - k)/s \\rfloor + 1$\npositions along an axis of length $L$. For the height, that is\n$\\lfloor (41 + 2 \\cdot 3 - 3)/3 \\rfloor + 1$.\nWith one channel for each filter, the convolution gives $(6, 15, 16)$.\n\nThe same rule with $k = 2$, $s = 2$ and $p = 0$ gives $(6, 7, 8)$, and the\nproduct of those is $336$.", "keys": {"a": "(6, 15, 16)", "b": "(6, 7, 8)", "c": "336"}, "typeset_keys": {"a": "\\left(6, 15, 16\\right)", "b": "\\left(6, 7, 8\\right)", "c": "336"}, "explanations": {}, "figures": [{"alt": "A chain from the image through the three layers listed in the question.", "layers": [{"kind": "boxes", "values": [[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [3.0, 0.0]], "label": "", "names": ["image\n(1, 41, 44)", "convolution\n6 filters, 3 \u00d7 3\nstride 3, padding 3", "max pooling\n2 \u00d7 2\nstride 2", "flatten"], "row_names": [], "extent": []}, {"kind": "arrows", "values": [[0.0, 0.0, 1.0, 0.0], [1.0, 0.0, 2.0, 0.0], [2.0, 0.0, 3.0, 0.0]], "label": "", "names": [], "row_names": [], "extent": []}], "title": "", "x": "", "y": "", "equal": false, "axes": false, "xlim": [], "ylim": []}], "solution_figures": []}','{}',0,'2026-10-05 09:00:40.000027',NULL,1,NULL,1,NULL,NULL,0,'[]',NULL);
INSERT INTO "attempts" VALUES('bb4ab5a4dd77bc620a34','29434903d91f6404bc4d',1,'{"parameters": {"setting": 1, "T": 15, "S": 25, "d": 100, "d_k": 24, "d_v": 16, "h": 8}, "statement": "In an image captioner, $T = 15$ caption words attend to $S = 25$ image patches. Each is a row\nof width $d = 100$: the caption words in $X$, and the image patches in $Y$.\n\nThe layer has $h = 8$ heads. Each forms $Q = XW_Q$, $K = YW_K$ and $V = YW_V$,\nwith queries of width $d_k = 24$ and values of width $d_v = 16$. The heads''\noutputs are put side by side, and multiplied on the right by $W_O$ to restore the\nwidth $d$.\n\nThere is no batch axis. Give each shape as (rows, columns), in numbers or symbols.", "parts": [{"id": "a", "kind": "shape", "prompt": "What is the shape of $K$ in one head?", "marks": 1.0, "label": "(a)", "starter": "", "symbols": [{"text": "T", "latex": "T", "description": "positive integer"}, {"text": "S", "latex": "S", "description": "positive integer"}, {"text": "d", "latex": "d", "description": "positive integer"}, {"text": "d_k", "latex": "d_{k}", "description": "positive integer"}, {"text": "d_v", "latex": "d_{v}", "description": "positive integer"}, {"text": "h", "latex": "h", "description": "positive integer"}], "options": [], "many": false}, {"id": "b", "kind": "shape", "prompt": "What is the shape of one head''s matrix of attention weights, whose rows sum to 1?", "marks": 2.0, "label": "(b)", "starter": "", "symbols": [{"text": "T", "latex": "T", "description": "positive integer"}, {"text": "S", "latex": "S", "description": "positive integer"}, {"text": "d", "latex": "d", "description": "positive integer"}, {"text": "d_k", "latex": "d_{k}", "description": "positive integer"}, {"text": "d_v", "latex": "d_{v}", "description": "positive integer"}, {"text": "h", "latex": "h", "description": "positive integer"}], "options": [], "many": false}, {"id": "c", "kind": "shape", "prompt": "What is the shape of one head''s output?", "marks": 2.0, "label": "(c)", "starter": "", "symbols": [{"text": "T", "latex": "T", "description": "positive integer"}, {"text": "S", "latex": "S", "description": "positive integer"}, {"text": "d", "latex": "d", "description": "positive integer"}, {"text": "d_k", "latex": "d_{k}", "description": "positive integer"}, {"text": "d_v", "latex": "d_{v}", "description": "positive integer"}, {"text": "h", "latex": "h", "description": "positive integer"}], "options": [], "many": false}, {"id": "d", "kind": "shape", "prompt": "What is the shape of $W_O$?", "marks": 1.0, "label": "(d)", "starter": "", "symbols": [{"text": "T", "latex": "T", "description": "positive integer"}, {"text": "S", "latex": "S", "description": "positive integer"}, {"text": "d", "latex": "d", "description": "positive integer"}, {"text": "d_k", "latex": "d_{k}", "description": "positive integer"}, {"text": "d_v", "latex": "d_{v}", "description": "positive integer"}, {"text": "h", "latex": "h", "description": "positive integer"}], "options": [], "many": false}, {"id": "e", "kind": "shape", "prompt": "The same layer is now used for **self**-attention over the image patches. What is the shape of one head''s matrix of attention weights?", "marks": 1.0, "label": "(e)", "starter": "", "symbols": [{"text": "T", "latex": "T", "description": "positive integer"}, {"text": "S", "latex": "S", "description": "positive integer"}, {"text": "d", "latex": "d", "description": "positive integer"}, {"text": "d_k", "latex": "d_{k}", "description": "positive integer"}, {"text": "d_v", "latex": "d_{v}", "description": "positive integer"}, {"text": "h", "latex": "h", "description": "positive integer"}], "options": [], "many": false}], "hints": ["Write down the shapes of $Q$, $K$ and $V$ first. Which two must share a width?", "Every query is scored against every key, and then takes an average of the values."], "solution": "**(a)** A key must be as wide as a query, and there is one for each row of $Y$. So $Q$\nis $15 \\times 24$, $K$ is $25 \\times 24$ and $V$ is\n$25 \\times 16$.\n\n**(b)** $QK^\\top$ is $15 \\times 25$, and the softmax keeps that shape.\n\n**(c)** The weights times $V$ give $15 \\times 16$: one row for each query.\n\n**(d)** Side by side the heads have width $h d_v = 128$, so $W_O$ is\n$128 \\times 100$.\n\n**(e)** Queries and keys now both come from $Y$, giving $25 \\times 25$. The\nlayer''s parameters still fit, because none of them depends on a sequence''s length.", "keys": {"a": "(25, 24)", "b": "(15, 25)", "c": "(15, 16)", "d": "(128, 100)", "e": "(25, 25)"}, "typeset_keys": {"a": "\\left(25, 24\\right)", "b": "\\left(15, 25\\right)", "c": "\\left(15, 16\\right)", "d": "\\left(128, 100\\right)", "e": "\\left(25, 25\\right)"}, "explanations": {}, "figures": [{"alt": "One head. X gives Q, and Y gives K and V. Q and K give the weights, and the weights and V give the output.", "layers": [{"kind": "boxes", "values": [[0.0, 2.0], [0.0, 0.5], [1.0, 2.0], [1.0, 1.0], [1.0, 0.0], [2.0, 1.5], [3.0, 0.75]], "label": "", "names": ["X", "Y", "Q", "K", "V", "weights", "output"], "row_names": [], "extent": []}, {"kind": "arrows", "values": [[0.0, 2.0, 1.0, 2.0], [0.0, 0.5, 1.0, 1.0], [0.0, 0.5, 1.0, 0.0], [1.0, 2.0, 2.0, 1.5], [1.0, 1.0, 2.0, 1.5], [2.0, 1.5, 3.0, 0.75], [1.0, 0.0, 3.0, 0.75]], "label": "", "names": [], "row_names": [], "extent": []}], "title": "One head", "x": "", "y": "", "equal": false, "axes": false, "xlim": [], "ylim": []}], "solution_figures": []}','{}',0,'2026-10-05 09:02:20.000039',NULL,0,'2026-10-05 09:02:40.000041',1,NULL,NULL,0,'[]',NULL);
INSERT INTO "attempts" VALUES('e2e30ae7c1f2cba268f0','29434903d91f6404bc4d',7,'{"parameters": {"a": 6, "x": 3, "rate": 0.1}, "statement": "We minimise $f(x) = 6x^2$ from $x = 3$, with step size $\\eta = 0.1$.", "parts": [{"id": "a", "kind": "number", "prompt": "Where is $x$ after one step?", "marks": 1.0, "label": "", "starter": "", "symbols": [], "options": [], "many": false}], "hints": ["Find $f''(x)$ first."], "solution": "$f''(3) = 36$, so $x - \\eta f''(x) = -0.6$.", "keys": {"a": "-0.6"}, "typeset_keys": {"a": "-0.6"}, "explanations": {}, "figures": [], "solution_figures": []}','{}',0,'2026-10-05 09:03:40.000051','The key was wrong.',0,NULL,0,NULL,NULL,0,'[]',NULL);
INSERT INTO "attempts" VALUES('50547853fddeca32b10a','cb35d0e36011cc7895fe',4,'{"parameters": {"by_svd": true, "goal": "cluster-new", "percent": 0}, "statement": "The rows of the $n \\times d$ matrix $X$ are data points. You are to cluster the points in $k$ dimensions, and assign a new point $x$ to a cluster. Use PCA,\nby way of the singular value decomposition, with the directions as the columns of a $d \\times k$ matrix $Q$.\nYou are given $k$.", "parts": [{"id": "a", "kind": "order", "prompt": "Put the steps in an order that works. Leave out those that do not belong.", "marks": 1.0, "label": "", "starter": "", "symbols": [], "options": [{"id": "9b96d4a6", "text": "Keep the first $k$ columns of $V$ as $Q$."}, {"id": "3b8e41bf", "text": "Factorise $X = UDV^\\top$, with singular values falling."}, {"id": "32194e8d", "text": "Run k-means on the rows of $Z$."}, {"id": "9cd91afd", "text": "Assign $z$ to the nearest centre."}, {"id": "f54c3323", "text": "Keep the first $k$ columns of $U$ as $Q$."}, {"id": "545809e4", "text": "Compute the scores $Z = \\bar X Q$."}, {"id": "a3a1aa6b", "text": "Keep the last $k$ columns of $V$ as $Q$."}, {"id": "a94e80e6", "text": "Factorise $\\bar X = UDV^\\top$, with singular values falling."}, {"id": "a17d31ae", "text": "Compute $z = Q^\\top(x - \\mu)$."}, {"id": "0ea52b6a", "text": "Compute the mean point $\\mu$."}, {"id": "4ef72ac8", "text": "Subtract $\\mu$ from every row, giving $\\bar X$."}], "many": false}], "hints": ["For each step, ask which symbols it uses, and which step produces each of them.", "Where two steps look alike, check the shapes, and check which data they use."], "solution": "One order that works is:\n\n1. Compute the mean point $\\mu$.\n1. Subtract $\\mu$ from every row, giving $\\bar X$.\n1. Factorise $\\bar X = UDV^\\top$, with singular values falling.\n1. Keep the first $k$ columns of $V$ as $Q$.\n1. Compute the scores $Z = \\bar X Q$.\n1. Run k-means on the rows of $Z$.\n1. Compute $z = Q^\\top(x - \\mu)$.\n1. Assign $z$ to the nearest centre.\n\nVariance is spread about the mean, so centring comes before any decomposition. The scores need the directions, and whatever you go on to do works on the scores.", "keys": {"a": "0ea52b6a,4ef72ac8,a94e80e6,9b96d4a6,545809e4,32194e8d,a17d31ae,9cd91afd"}, "typeset_keys": {}, "explanations": {}, "figures": [], "solution_figures": []}','{"a": "0ea52b6a,4ef72ac8,a94e80e6,9b96d4a6,545809e4,32194e8d,a17d31ae,9cd91afd"}',1,'2026-10-06 09:05:40.000067',NULL,0,NULL,0,1,4,0,'[]','e15d17c7923b2cb3366e');
INSERT INTO "attempts" VALUES('6465875c0c425c05e8e9','cb35d0e36011cc7895fe',3,'{"parameters": {"channels": 3, "height": 48, "width": 26, "filters": 16, "kernel": 3, "stride": 2, "padding": 3, "window": 3}, "statement": "An image of shape $(C, H, W) = (3, 48, 26)$ passes through three layers:\n\n1. A convolution with 16 filters of size $3 \\times 3$,\n   stride 2, and zero padding of 3 on each side.\n2. Max pooling with a $3 \\times 3$ window, stride 2 and no padding.\n3. Flattening into a vector.\n\nA position at which a filter or window would overhang the edge is dropped.", "parts": [{"id": "a", "kind": "shape", "prompt": "What is the shape $(C, H, W)$ after the convolution?", "marks": 2.0, "label": "(a)", "starter": "", "symbols": [], "options": [], "many": false}, {"id": "b", "kind": "shape", "prompt": "What is the shape $(C, H, W)$ after the pooling?", "marks": 2.0, "label": "(b)", "starter": "", "symbols": [], "options": [], "many": false}, {"id": "c", "kind": "number", "prompt": "How many numbers are there after flattening?", "marks": 1.0, "label": "(c)", "starter": "", "symbols": [], "options": [], "many": false}], "hints": ["Take one axis at a time. After padding, how far can the filter move from its start?", "Pooling slides its window as a convolution does, but treats each channel separately."], "solution": "A window of length $k$ with stride $s$ stops at $\\lfloor (L + 2p - k)/s \\rfloor + 1$\npositions along an axis of length $L$. For the height, that is\n$\\lfloor (48 + 2 \\cdot 3 - 3)/2 \\rfloor + 1$.\nWith one channel for each filter, the convolution gives $(16, 26, 15)$.\n\nThe same rule with $k = 3$, $s = 2$ and $p = 0$ gives $(16, 12, 7)$, and the\nproduct of those is $1344$.", "keys": {"a": "(16, 26, 15)", "b": "(16, 12, 7)", "c": "1344"}, "typeset_keys": {"a": "\\left(16, 26, 15\\right)", "b": "\\left(16, 12, 7\\right)", "c": "1344"}, "explanations": {}, "figures": [{"alt": "A chain from the image through the three layers listed in the question.", "layers": [{"kind": "boxes", "values": [[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [3.0, 0.0]], "label": "", "names": ["image\n(3, 48, 26)", "convolution\n16 filters, 3 \u00d7 3\nstride 2, padding 3", "max pooling\n3 \u00d7 3\nstride 2", "flatten"], "row_names": [], "extent": []}, {"kind": "arrows", "values": [[0.0, 0.0, 1.0, 0.0], [1.0, 0.0, 2.0, 0.0], [2.0, 0.0, 3.0, 0.0]], "label": "", "names": [], "row_names": [], "extent": []}], "title": "", "x": "", "y": "", "equal": false, "axes": false, "xlim": [], "ylim": []}], "solution_figures": []}','{"a": "2 x 2 x 2", "b": "(16, 12, 7)", "c": "1344"}',1,'2026-10-06 09:05:40.000068',NULL,0,NULL,0,2,4,0,'[]','e15d17c7923b2cb3366e');
INSERT INTO "attempts" VALUES('f5c8e1b634e6bc777024','cb35d0e36011cc7895fe',5,'{"parameters": {"n": 800, "d": 80, "k": 3, "factor": "V", "picks": [3, 0, 0], "others": [2, 0, 4, 8]}, "statement": "The rows of $\\bar X$ are $n = 800$ centred points, each with $d = 80$ features.\nTheir covariance is $\\frac1n \\bar X^\\top \\bar X$. The thin singular value decomposition\nis $\\bar X = UDV^\\top$, where $D$ is square and its diagonal falls.", "parts": [{"id": "a", "kind": "choice", "prompt": "Which of these are true in general?", "marks": 3.0, "label": "(a)", "starter": "", "symbols": [], "options": [{"id": "4a085a76", "text": "The rows of $V$ are the eigenvectors of the covariance."}, {"id": "ed870f34", "text": "Negating column $j$ of both $U$ and $V$ gives another valid SVD."}, {"id": "80d4b216", "text": "The variance along direction $j$ is $D_{jj}^2 / n$."}, {"id": "aa71d108", "text": "Scores along two different principal directions are uncorrelated."}, {"id": "62ea88bf", "text": "If one feature is a copy of another, the last singular value is zero."}, {"id": "81683364", "text": "If two features are negatively correlated, some singular value is negative."}, {"id": "db783b53", "text": "None of these."}], "many": true}, {"id": "b", "kind": "shape", "prompt": "What is the shape of $V$, once it is cut down to the first $k = 3$ singular values?", "marks": 1.0, "label": "(b)", "starter": "", "symbols": [{"text": "n", "latex": "n", "description": "positive integer"}, {"text": "d", "latex": "d", "description": "positive integer"}, {"text": "k", "latex": "k", "description": "positive integer"}], "options": [], "many": false}, {"id": "c", "kind": "shape", "prompt": "What is the shape of the matrix that holds every point''s scores along those $k$ directions, laid out as $\\bar X$ is?", "marks": 1.0, "label": "(c)", "starter": "", "symbols": [{"text": "n", "latex": "n", "description": "positive integer"}, {"text": "d", "latex": "d", "description": "positive integer"}, {"text": "k", "latex": "k", "description": "positive integer"}], "options": [], "many": false}], "hints": ["Substitute $UDV^\\top$ into $\\bar X^\\top \\bar X$, and use $U^\\top U = I$.", "A direction has an entry for each feature. Which factor has $d$ rows?"], "solution": "Since $\\bar X^\\top \\bar X = V D^2 V^\\top$, the columns of $V$ are the covariance''s\neigenvectors, with eigenvalues $D_{jj}^2 / n$. The scores are $\\bar X V = UD$.\n\nKeeping $3$ singular values leaves $U$ as $800 \\times 3$ and $V$ as\n$80 \\times 3$, so the scores are $800 \\times 3$.", "keys": {"a": "ed870f34,80d4b216,aa71d108,62ea88bf", "b": "(80, 3)", "c": "(800, 3)"}, "typeset_keys": {"b": "\\left(80, 3\\right)", "c": "\\left(800, 3\\right)"}, "explanations": {"a": ["**False:** \u201cThe rows of $V$ are the eigenvectors of the covariance.\u201d The eigenvectors are the columns of $V$, which are the rows of $V^\\top$.", "**True:** \u201cNegating column $j$ of both $U$ and $V$ gives another valid SVD.\u201d The two signs cancel, which is why a direction''s sign is free.", "**True:** \u201cThe variance along direction $j$ is $D_{jj}^2 / n$.\u201d The covariance is $V (D^2 / n) V^\\top$.", "**True:** \u201cScores along two different principal directions are uncorrelated.\u201d Their covariance, $(UD)^\\top UD / n = D^2 / n$, is diagonal.", "**True:** \u201cIf one feature is a copy of another, the last singular value is zero.\u201d The columns of $\\bar X$ are then dependent, so its rank is less than $d$.", "**False:** \u201cIf two features are negatively correlated, some singular value is negative.\u201d No singular value is negative. The signs are in $U$ and $V$."]}, "figures": [], "solution_figures": []}','{}',0,'2026-10-06 09:05:40.000069',NULL,0,NULL,0,3,5,0,'[]','e15d17c7923b2cb3366e');
INSERT INTO "attempts" VALUES('dd58504a146523859183','29fc080d1019926d6197',3,'{"parameters": {"channels": 3, "height": 52, "width": 54, "filters": 16, "kernel": 5, "stride": 2, "padding": 2, "window": 2}, "statement": "An image of shape $(C, H, W) = (3, 52, 54)$ passes through three layers:\n\n1. A convolution with 16 filters of size $5 \\times 5$,\n   stride 2, and zero padding of 2 on each side.\n2. Max pooling with a $2 \\times 2$ window, stride 2 and no padding.\n3. Flattening into a vector.\n\nA position at which a filter or window would overhang the edge is dropped.", "parts": [{"id": "a", "kind": "shape", "prompt": "What is the shape $(C, H, W)$ after the convolution?", "marks": 2.0, "label": "(a)", "starter": "", "symbols": [], "options": [], "many": false}, {"id": "b", "kind": "shape", "prompt": "What is the shape $(C, H, W)$ after the pooling?", "marks": 2.0, "label": "(b)", "starter": "", "symbols": [], "options": [], "many": false}, {"id": "c", "kind": "number", "prompt": "How many numbers are there after flattening?", "marks": 1.0, "label": "(c)", "starter": "", "symbols": [], "options": [], "many": false}], "hints": ["Take one axis at a time. After padding, how far can the filter move from its start?", "Pooling slides its window as a convolution does, but treats each channel separately."], "solution": "A window of length $k$ with stride $s$ stops at $\\lfloor (L + 2p - k)/s \\rfloor + 1$\npositions along an axis of length $L$. For the height, that is\n$\\lfloor (52 + 2 \\cdot 2 - 5)/2 \\rfloor + 1$.\nWith one channel for each filter, the convolution gives $(16, 26, 27)$.\n\nThe same rule with $k = 2$, $s = 2$ and $p = 0$ gives $(16, 13, 13)$, and the\nproduct of those is $2704$.", "keys": {"a": "(16, 26, 27)", "b": "(16, 13, 13)", "c": "2704"}, "typeset_keys": {"a": "\\left(16, 26, 27\\right)", "b": "\\left(16, 13, 13\\right)", "c": "2704"}, "explanations": {}, "figures": [{"alt": "A chain from the image through the three layers listed in the question.", "layers": [{"kind": "boxes", "values": [[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [3.0, 0.0]], "label": "", "names": ["image\n(3, 52, 54)", "convolution\n16 filters, 5 \u00d7 5\nstride 2, padding 2", "max pooling\n2 \u00d7 2\nstride 2", "flatten"], "row_names": [], "extent": []}, {"kind": "arrows", "values": [[0.0, 0.0, 1.0, 0.0], [1.0, 0.0, 2.0, 0.0], [2.0, 0.0, 3.0, 0.0]], "label": "", "names": [], "row_names": [], "extent": []}], "title": "", "x": "", "y": "", "equal": false, "axes": false, "xlim": [], "ylim": []}], "solution_figures": []}','{"a": "(16, 26, 27)", "b": "(16, 13, 13)", "c": "2704"}',1,'2026-10-06 09:07:00.000089',NULL,0,NULL,0,1,4,0,'[]','755eda0425276ef86f3f');
INSERT INTO "attempts" VALUES('5de1a8617f7aaf223ccf','29fc080d1019926d6197',3,'{"parameters": {"channels": 3, "height": 45, "width": 64, "filters": 16, "kernel": 7, "stride": 3, "padding": 2, "window": 3}, "statement": "An image of shape $(C, H, W) = (3, 45, 64)$ passes through three layers:\n\n1. A convolution with 16 filters of size $7 \\times 7$,\n   stride 3, and zero padding of 2 on each side.\n2. Max pooling with a $3 \\times 3$ window, stride 2 and no padding.\n3. Flattening into a vector.\n\nA position at which a filter or window would overhang the edge is dropped.", "parts": [{"id": "a", "kind": "shape", "prompt": "What is the shape $(C, H, W)$ after the convolution?", "marks": 2.0, "label": "(a)", "starter": "", "symbols": [], "options": [], "many": false}, {"id": "b", "kind": "shape", "prompt": "What is the shape $(C, H, W)$ after the pooling?", "marks": 2.0, "label": "(b)", "starter": "", "symbols": [], "options": [], "many": false}, {"id": "c", "kind": "number", "prompt": "How many numbers are there after flattening?", "marks": 1.0, "label": "(c)", "starter": "", "symbols": [], "options": [], "many": false}], "hints": ["Take one axis at a time. After padding, how far can the filter move from its start?", "Pooling slides its window as a convolution does, but treats each channel separately."], "solution": "A window of length $k$ with stride $s$ stops at $\\lfloor (L + 2p - k)/s \\rfloor + 1$\npositions along an axis of length $L$. For the height, that is\n$\\lfloor (45 + 2 \\cdot 2 - 7)/3 \\rfloor + 1$.\nWith one channel for each filter, the convolution gives $(16, 15, 21)$.\n\nThe same rule with $k = 3$, $s = 2$ and $p = 0$ gives $(16, 7, 10)$, and the\nproduct of those is $1120$.", "keys": {"a": "(16, 15, 21)", "b": "(16, 7, 10)", "c": "1120"}, "typeset_keys": {"a": "\\left(16, 15, 21\\right)", "b": "\\left(16, 7, 10\\right)", "c": "1120"}, "explanations": {}, "figures": [{"alt": "A chain from the image through the three layers listed in the question.", "layers": [{"kind": "boxes", "values": [[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [3.0, 0.0]], "label": "", "names": ["image\n(3, 45, 64)", "convolution\n16 filters, 7 \u00d7 7\nstride 3, padding 2", "max pooling\n3 \u00d7 3\nstride 2", "flatten"], "row_names": [], "extent": []}, {"kind": "arrows", "values": [[0.0, 0.0, 1.0, 0.0], [1.0, 0.0, 2.0, 0.0], [2.0, 0.0, 3.0, 0.0]], "label": "", "names": [], "row_names": [], "extent": []}], "title": "", "x": "", "y": "", "equal": false, "axes": false, "xlim": [], "ylim": []}], "solution_figures": []}','{}',0,'2026-10-06 09:07:00.000090',NULL,0,NULL,0,2,4,1,'[]','755eda0425276ef86f3f');
INSERT INTO "attempts" VALUES('98b8be995e1e1fb3d3e8','cb35d0e36011cc7895fe',2,'{"parameters": {"points": [[0.0, 1.0], [1.0, 5.0], [2.0, 5.0], [9.0, 5.0]]}, "statement": "The rows of $X \\in \\mathbb{R}^{n \\times d}$ are drawn independently from\n$\\mathcal N(\\mu, \\Sigma)$. Estimate $\\mu$ and the full covariance $\\Sigma$ by maximum\nlikelihood.", "parts": [{"id": "a", "kind": "code", "prompt": "Write `gaussian_mle(X)`, returning `(mean, covariance)`, of shapes `(d,)` and\n`(d, d)`.\n\n- `X` is a float64 array with $n \\ge 2$ and $d \\ge 1$. You may overwrite it.\n- With few points or a constant column the covariance is singular, and the\n  likelihood has no maximum. Return what the usual formula gives.\n- `np.cov` is not allowed.\n- Each result must be right to within $10^{-4}$ of its largest expected magnitude.\n\n**Example**\n\n```python\nX = np.array([[0., 1.],\n              [1., 5.],\n              [2., 5.],\n              [9., 5.]])\ngaussian_mle(X)\n```\n\nreturns\n\n```python\nmean = [3., 4.]\ncovariance = [[12.5,  3. ],\n              [ 3. ,  3. ]]\n```", "marks": 1.0, "label": "", "starter": "import numpy as np\n\n\ndef gaussian_mle(X):\n    \"\"\"Return (mean, covariance), of shapes (d,) and (d, d). X has shape (n, d).\"\"\"\n    ...\n", "symbols": [], "options": [], "many": false}], "hints": ["Recall the estimates in one dimension. What does the variance''s sum get divided by?", "A square $(x_i - \\mu)^2$ becomes an outer product, and one matrix product adds up $n$ of those. Check that it comes out $d \\times d$."], "solution": "The log-likelihood is greatest at $\\hat\\mu = \\frac1n \\sum_i x_i$ and\n$\\hat\\Sigma = \\frac1n \\sum_i (x_i - \\hat\\mu)(x_i - \\hat\\mu)^\\top$. With the centred\npoints as the rows of $\\bar X$, that is $\\frac1n \\bar X^\\top \\bar X$. Dividing by\n$n - 1$ would remove the bias, but lower the likelihood.\n\nIn the example, $\\hat\\mu = (3, 4)$, so\n\n$$\\bar X = \\begin{bmatrix} -3 & -3 \\\\ -2 & 1 \\\\ -1 & 1 \\\\ 6 & 1 \\end{bmatrix}, \\qquad \\hat\\Sigma = \\frac14 \\begin{bmatrix} 50 & 12 \\\\ 12 & 12 \\end{bmatrix} = \\begin{bmatrix} 12.5 & 3 \\\\ 3 & 3 \\end{bmatrix}.$$", "keys": {"a": "import numpy as np\n\n\ndef gaussian_mle(X):\n    n, d = X.shape\n    mean = X.mean(axis=0)\n    centred = X - mean\n    covariance = centred.T @ centred / n\n    return mean, covariance\n"}, "typeset_keys": {}, "explanations": {}, "figures": [{"alt": "The example''s four points, on the elliptical contours of their fitted Gaussian.", "layers": [{"kind": "contours", "values": [[0.0107, 0.01328, 0.01612, 0.01913, 0.0222, 0.0252, 0.02798, 0.03038, 0.03226, 0.0335, 0.03403, 0.03381, 0.03285, 0.03121, 0.029, 0.02636, 0.02343, 0.02037, 0.01732, 0.0144, 0.01171, 0.009313, 0.007244, 0.005511, 0.0041, 0.002983, 0.002123, 0.001478, 0.001006, 0.0006696, 0.000436, 0.0002776, 0.0001729, 0.0001053, 6.272e-05, 3.654e-05, 2.082e-05, 1.16e-05, 6.322e-06, 3.369e-06, 1.756e-06], [0.01328, 0.01666, 0.02044, 0.02452, 0.02877, 0.03302, 0.03706, 0.04068, 0.04367, 0.04585, 0.04709, 0.04729, 0.04645, 0.04462, 0.04191, 0.03851, 0.03461, 0.03041, 0.02614, 0.02197, 0.01807, 0.01453, 0.01142, 0.008785, 0.006607, 0.00486, 0.003497, 0.00246, 0.001693, 0.001139, 0.00075, 0.0004828, 0.000304, 0.0001872, 0.0001127, 6.638e-05, 3.823e-05, 2.154e-05, 1.187e-05, 6.394e-06, 3.369e-06], [0.01612, 0.02044, 0.02535, 0.03074, 0.03647, 0.04231, 0.04801, 0.05328, 0.05782, 0.06138, 0.06372, 0.06469, 0.06423, 0.06238, 0.05924, 0.05503, 0.04999, 0.04442, 0.03859, 0.0328, 0.02726, 0.02216, 0.01761, 0.0137, 0.01041, 0.007745, 0.005633, 0.004007, 0.002787, 0.001896, 0.001262, 0.0008213, 0.0005227, 0.0003254, 0.0001981, 0.0001179, 6.868e-05, 3.911e-05, 2.178e-05, 1.187e-05, 6.322e-06], [0.01913, 0.02452, 0.03074, 0.0377, 0.04521, 0.05303, 0.06083, 0.06824, 0.07487, 0.08035, 0.08432, 0.08655, 0.08688, 0.08529, 0.08189, 0.0769, 0.07063, 0.06344, 0.05573, 0.04788, 0.04023, 0.03306, 0.02657, 0.02088, 0.01605, 0.01207, 0.008874, 0.006381, 0.004488, 0.003087, 0.002077, 0.001366, 0.0008791, 0.0005532, 0.0003405, 0.0002049, 0.0001206, 6.946e-05, 3.911e-05, 2.154e-05, 1.16e-05], [0.0222, 0.02877, 0.03647, 0.04521, 0.05481, 0.06499, 0.07537, 0.08548, 0.09482, 0.1029, 0.1091, 0.1132, 0.1149, 0.1141, 0.1107, 0.1051, 0.09759, 0.08861, 0.07869, 0.06835, 0.05806, 0.04823, 0.03919, 0.03114, 0.0242, 0.01839, 0.01367, 0.00994, 0.007067, 0.004914, 0.003342, 0.002223, 0.001446, 0.0009199, 0.0005724, 0.0003483, 0.0002073, 0.0001206, 6.868e-05, 3.823e-05, 2.082e-05], [0.0252, 0.03302, 0.04231, 0.05303, 0.06499, 0.07791, 0.09134, 0.1047, 0.1174, 0.1288, 0.1381, 0.1449, 0.1487, 0.1492, 0.1464, 0.1405, 0.1319, 0.1211, 0.1087, 0.09543, 0.08195, 0.06883, 0.05653, 0.04541, 0.03568, 0.02742, 0.0206, 0.01514, 0.01088, 0.007651, 0.00526, 0.003537, 0.002326, 0.001496, 0.000941, 0.0005789, 0.0003483, 0.0002049, 0.0001179, 6.638e-05, 3.654e-05], [0.02798, 0.03706, 0.04801, 0.06083, 0.07537, 0.09134, 0.1083, 0.1255, 0.1423, 0.1577, 0.171, 0.1814, 0.1881, 0.1908, 0.1893, 0.1837, 0.1743, 0.1617, 0.1468, 0.1303, 0.1131, 0.09605, 0.07976, 0.06478, 0.05145, 0.03997, 0.03036, 0.02256, 0.01639, 0.01165, 0.008098, 0.005505, 0.00366, 0.002379, 0.001513, 0.000941, 0.0005724, 0.0003405, 0.0001981, 0.0001127, 6.272e-05], [0.03038, 0.04068, 0.05328, 0.06824, 0.08548, 0.1047, 0.1255, 0.1471, 0.1685, 0.1889, 0.2071, 0.222, 0.2328, 0.2387, 0.2394, 0.2348, 0.2253, 0.2114, 0.1939, 0.174, 0.1527, 0.1311, 0.1101, 0.09036, 0.07256, 0.05698, 0.04376, 0.03287, 0.02415, 0.01735, 0.01219, 0.008378, 0.005631, 0.003701, 0.002379, 0.001496, 0.0009199, 0.0005532, 0.0003254, 0.0001872, 0.0001053], [0.03226, 0.04367, 0.05782, 0.07487, 0.09482, 0.1174, 0.1423, 0.1685, 0.1953, 0.2213, 0.2452, 0.2658, 0.2817, 0.2921, 0.2961, 0.2936, 0.2848, 0.2701, 0.2506, 0.2273, 0.2017, 0.175, 0.1485, 0.1233, 0.1001, 0.07945, 0.06169, 0.04684, 0.03479, 0.02527, 0.01795, 0.01247, 0.008474, 0.005631, 0.00366, 0.002326, 0.001446, 0.0008791, 0.0005227, 0.000304, 0.0001729], [0.0335, 0.04585, 0.06138, 0.08035, 0.1029, 0.1288, 0.1577, 0.1889, 0.2213, 0.2535, 0.284, 0.3112, 0.3335, 0.3495, 0.3582, 0.3591, 0.3521, 0.3376, 0.3166, 0.2904, 0.2605, 0.2285, 0.196, 0.1645, 0.135, 0.1083, 0.08504, 0.06529, 0.04902, 0.03599, 0.02585, 0.01816, 0.01247, 0.008378, 0.005505, 0.003537, 0.002223, 0.001366, 0.0008213, 0.0004828, 0.0002776], [0.03403, 0.04709, 0.06372, 0.08432, 0.1091, 0.1381, 0.171, 0.2071, 0.2452, 0.284, 0.3216, 0.3563, 0.386, 0.409, 0.4238, 0.4295, 0.4257, 0.4127, 0.3912, 0.3628, 0.329, 0.2917, 0.253, 0.2147, 0.1781, 0.1445, 0.1147, 0.08899, 0.06755, 0.05014, 0.0364, 0.02585, 0.01795, 0.01219, 0.008098, 0.00526, 0.003342, 0.002077, 0.001262, 0.00075, 0.000436], [0.03381, 0.04729, 0.06469, 0.08655, 0.1132, 0.1449, 0.1814, 0.222, 0.2658, 0.3112, 0.3563, 0.399, 0.437, 0.4681, 0.4904, 0.5024, 0.5034, 0.4934, 0.4728, 0.4432, 0.4063, 0.3643, 0.3195, 0.274, 0.2298, 0.1885, 0.1512, 0.1186, 0.09103, 0.06832, 0.05014, 0.03599, 0.02527, 0.01735, 0.01165, 0.007651, 0.004914, 0.003087, 0.001896, 0.001139, 0.0006696], [0.03285, 0.04645, 0.06423, 0.08688, 0.1149, 0.1487, 0.1881, 0.2328, 0.2817, 0.3335, 0.386, 0.437, 0.4839, 0.524, 0.5549, 0.5748, 0.5822, 0.5768, 0.5589, 0.5296, 0.4909, 0.4449, 0.3944, 0.3419, 0.2899, 0.2404, 0.195, 0.1547, 0.12, 0.09103, 0.06755, 0.04902, 0.03479, 0.02415, 0.01639, 0.01088, 0.007067, 0.004488, 0.002787, 0.001693, 0.001006], [0.03121, 0.04462, 0.06238, 0.08529, 0.1141, 0.1492, 0.1908, 0.2387, 0.2921, 0.3495, 0.409, 0.4681, 0.524, 0.5736, 0.6141, 0.6431, 0.6586, 0.6596, 0.6461, 0.619, 0.58, 0.5314, 0.4763, 0.4174, 0.3578, 0.3, 0.246, 0.1972, 0.1547, 0.1186, 0.08899, 0.06529, 0.04684, 0.03287, 0.02256, 0.01514, 0.00994, 0.006381, 0.004007, 0.00246, 0.001478], [0.029, 0.04191, 0.05924, 0.08189, 0.1107, 0.1464, 0.1893, 0.2394, 0.2961, 0.3582, 0.4238, 0.4904, 0.5549, 0.6141, 0.6647, 0.7037, 0.7285, 0.7377, 0.7305, 0.7075, 0.6701, 0.6208, 0.5624, 0.4984, 0.4319, 0.366, 0.3034, 0.246, 0.195, 0.1512, 0.1147, 0.08504, 0.06169, 0.04376, 0.03036, 0.0206, 0.01367, 0.008874, 0.005633, 0.003497, 0.002123], [0.02636, 0.03851, 0.05503, 0.0769, 0.1051, 0.1405, 0.1837, 0.2348, 0.2936, 0.3591, 0.4295, 0.5024, 0.5748, 0.6431, 0.7037, 0.7531, 0.7882, 0.8068, 0.8078, 0.7909, 0.7573, 0.7092, 0.6496, 0.5819, 0.5098, 0.4368, 0.366, 0.3, 0.2404, 0.1885, 0.1445, 0.1083, 0.07945, 0.05698, 0.03997, 0.02742, 0.01839, 0.01207, 0.007745, 0.00486, 0.002983], [0.02343, 0.03461, 0.04999, 0.07063, 0.09759, 0.1319, 0.1743, 0.2253, 0.2848, 0.3521, 0.4257, 0.5034, 0.5822, 0.6586, 0.7285, 0.7882, 0.834, 0.8631, 0.8735, 0.8646, 0.837, 0.7925, 0.7338, 0.6645, 0.5886, 0.5098, 0.4319, 0.3578, 0.2899, 0.2298, 0.1781, 0.135, 0.1001, 0.07256, 0.05145, 0.03568, 0.0242, 0.01605, 0.01041, 0.006607, 0.0041], [0.02037, 0.03041, 0.04442, 0.06344, 0.08861, 0.1211, 0.1617, 0.2114, 0.2701, 0.3376, 0.4127, 0.4934, 0.5768, 0.6596, 0.7377, 0.8068, 0.8631, 0.903, 0.9239, 0.9245, 0.9048, 0.866, 0.8107, 0.7422, 0.6645, 0.5819, 0.4984, 0.4174, 0.3419, 0.274, 0.2147, 0.1645, 0.1233, 0.09036, 0.06478, 0.04541, 0.03114, 0.02088, 0.0137, 0.008785, 0.005511], [0.01732, 0.02614, 0.03859, 0.05573, 0.07869, 0.1087, 0.1468, 0.1939, 0.2506, 0.3166, 0.3912, 0.4728, 0.5589, 0.6461, 0.7305, 0.8078, 0.8735, 0.9239, 0.9556, 0.9668, 0.9565, 0.9255, 0.8759, 0.8107, 0.7338, 0.6496, 0.5624, 0.4763, 0.3944, 0.3195, 0.253, 0.196, 0.1485, 0.1101, 0.07976, 0.05653, 0.03919, 0.02657, 0.01761, 0.01142, 0.007244], [0.0144, 0.02197, 0.0328, 0.04788, 0.06835, 0.09543, 0.1303, 0.174, 0.2273, 0.2904, 0.3628, 0.4432, 0.5296, 0.619, 0.7075, 0.7909, 0.8646, 0.9245, 0.9668, 0.9887, 0.9889, 0.9674, 0.9255, 0.866, 0.7925, 0.7092, 0.6208, 0.5314, 0.4449, 0.3643, 0.2917, 0.2285, 0.175, 0.1311, 0.09605, 0.06883, 0.04823, 0.03306, 0.02216, 0.01453, 0.009313], [0.01171, 0.01807, 0.02726, 0.04023, 0.05806, 0.08195, 0.1131, 0.1527, 0.2017, 0.2605, 0.329, 0.4063, 0.4909, 0.58, 0.6701, 0.7573, 0.837, 0.9048, 0.9565, 0.9889, 1.0, 0.9889, 0.9565, 0.9048, 0.837, 0.7573, 0.6701, 0.58, 0.4909, 0.4063, 0.329, 0.2605, 0.2017, 0.1527, 0.1131, 0.08195, 0.05806, 0.04023, 0.02726, 0.01807, 0.01171], [0.009313, 0.01453, 0.02216, 0.03306, 0.04823, 0.06883, 0.09605, 0.1311, 0.175, 0.2285, 0.2917, 0.3643, 0.4449, 0.5314, 0.6208, 0.7092, 0.7925, 0.866, 0.9255, 0.9674, 0.9889, 0.9887, 0.9668, 0.9245, 0.8646, 0.7909, 0.7075, 0.619, 0.5296, 0.4432, 0.3628, 0.2904, 0.2273, 0.174, 0.1303, 0.09543, 0.06835, 0.04788, 0.0328, 0.02197, 0.0144], [0.007244, 0.01142, 0.01761, 0.02657, 0.03919, 0.05653, 0.07976, 0.1101, 0.1485, 0.196, 0.253, 0.3195, 0.3944, 0.4763, 0.5624, 0.6496, 0.7338, 0.8107, 0.8759, 0.9255, 0.9565, 0.9668, 0.9556, 0.9239, 0.8735, 0.8078, 0.7305, 0.6461, 0.5589, 0.4728, 0.3912, 0.3166, 0.2506, 0.1939, 0.1468, 0.1087, 0.07869, 0.05573, 0.03859, 0.02614, 0.01732], [0.005511, 0.008785, 0.0137, 0.02088, 0.03114, 0.04541, 0.06478, 0.09036, 0.1233, 0.1645, 0.2147, 0.274, 0.3419, 0.4174, 0.4984, 0.5819, 0.6645, 0.7422, 0.8107, 0.866, 0.9048, 0.9245, 0.9239, 0.903, 0.8631, 0.8068, 0.7377, 0.6596, 0.5768, 0.4934, 0.4127, 0.3376, 0.2701, 0.2114, 0.1617, 0.1211, 0.08861, 0.06344, 0.04442, 0.03041, 0.02037], [0.0041, 0.006607, 0.01041, 0.01605, 0.0242, 0.03568, 0.05145, 0.07256, 0.1001, 0.135, 0.1781, 0.2298, 0.2899, 0.3578, 0.4319, 0.5098, 0.5886, 0.6645, 0.7338, 0.7925, 0.837, 0.8646, 0.8735, 0.8631, 0.834, 0.7882, 0.7285, 0.6586, 0.5822, 0.5034, 0.4257, 0.3521, 0.2848, 0.2253, 0.1743, 0.1319, 0.09759, 0.07063, 0.04999, 0.03461, 0.02343], [0.002983, 0.00486, 0.007745, 0.01207, 0.01839, 0.02742, 0.03997, 0.05698, 0.07945, 0.1083, 0.1445, 0.1885, 0.2404, 0.3, 0.366, 0.4368, 0.5098, 0.5819, 0.6496, 0.7092, 0.7573, 0.7909, 0.8078, 0.8068, 0.7882, 0.7531, 0.7037, 0.6431, 0.5748, 0.5024, 0.4295, 0.3591, 0.2936, 0.2348, 0.1837, 0.1405, 0.1051, 0.0769, 0.05503, 0.03851, 0.02636], [0.002123, 0.003497, 0.005633, 0.008874, 0.01367, 0.0206, 0.03036, 0.04376, 0.06169, 0.08504, 0.1147, 0.1512, 0.195, 0.246, 0.3034, 0.366, 0.4319, 0.4984, 0.5624, 0.6208, 0.6701, 0.7075, 0.7305, 0.7377, 0.7285, 0.7037, 0.6647, 0.6141, 0.5549, 0.4904, 0.4238, 0.3582, 0.2961, 0.2394, 0.1893, 0.1464, 0.1107, 0.08189, 0.05924, 0.04191, 0.029], [0.001478, 0.00246, 0.004007, 0.006381, 0.00994, 0.01514, 0.02256, 0.03287, 0.04684, 0.06529, 0.08899, 0.1186, 0.1547, 0.1972, 0.246, 0.3, 0.3578, 0.4174, 0.4763, 0.5314, 0.58, 0.619, 0.6461, 0.6596, 0.6586, 0.6431, 0.6141, 0.5736, 0.524, 0.4681, 0.409, 0.3495, 0.2921, 0.2387, 0.1908, 0.1492, 0.1141, 0.08529, 0.06238, 0.04462, 0.03121], [0.001006, 0.001693, 0.002787, 0.004488, 0.007067, 0.01088, 0.01639, 0.02415, 0.03479, 0.04902, 0.06755, 0.09103, 0.12, 0.1547, 0.195, 0.2404, 0.2899, 0.3419, 0.3944, 0.4449, 0.4909, 0.5296, 0.5589, 0.5768, 0.5822, 0.5748, 0.5549, 0.524, 0.4839, 0.437, 0.386, 0.3335, 0.2817, 0.2328, 0.1881, 0.1487, 0.1149, 0.08688, 0.06423, 0.04645, 0.03285], [0.0006696, 0.001139, 0.001896, 0.003087, 0.004914, 0.007651, 0.01165, 0.01735, 0.02527, 0.03599, 0.05014, 0.06832, 0.09103, 0.1186, 0.1512, 0.1885, 0.2298, 0.274, 0.3195, 0.3643, 0.4063, 0.4432, 0.4728, 0.4934, 0.5034, 0.5024, 0.4904, 0.4681, 0.437, 0.399, 0.3563, 0.3112, 0.2658, 0.222, 0.1814, 0.1449, 0.1132, 0.08655, 0.06469, 0.04729, 0.03381], [0.000436, 0.00075, 0.001262, 0.002077, 0.003342, 0.00526, 0.008098, 0.01219, 0.01795, 0.02585, 0.0364, 0.05014, 0.06755, 0.08899, 0.1147, 0.1445, 0.1781, 0.2147, 0.253, 0.2917, 0.329, 0.3628, 0.3912, 0.4127, 0.4257, 0.4295, 0.4238, 0.409, 0.386, 0.3563, 0.3216, 0.284, 0.2452, 0.2071, 0.171, 0.1381, 0.1091, 0.08432, 0.06372, 0.04709, 0.03403], [0.0002776, 0.0004828, 0.0008213, 0.001366, 0.002223, 0.003537, 0.005505, 0.008378, 0.01247, 0.01816, 0.02585, 0.03599, 0.04902, 0.06529, 0.08504, 0.1083, 0.135, 0.1645, 0.196, 0.2285, 0.2605, 0.2904, 0.3166, 0.3376, 0.3521, 0.3591, 0.3582, 0.3495, 0.3335, 0.3112, 0.284, 0.2535, 0.2213, 0.1889, 0.1577, 0.1288, 0.1029, 0.08035, 0.06138, 0.04585, 0.0335], [0.0001729, 0.000304, 0.0005227, 0.0008791, 0.001446, 0.002326, 0.00366, 0.005631, 0.008474, 0.01247, 0.01795, 0.02527, 0.03479, 0.04684, 0.06169, 0.07945, 0.1001, 0.1233, 0.1485, 0.175, 0.2017, 0.2273, 0.2506, 0.2701, 0.2848, 0.2936, 0.2961, 0.2921, 0.2817, 0.2658, 0.2452, 0.2213, 0.1953, 0.1685, 0.1423, 0.1174, 0.09482, 0.07487, 0.05782, 0.04367, 0.03226], [0.0001053, 0.0001872, 0.0003254, 0.0005532, 0.0009199, 0.001496, 0.002379, 0.003701, 0.005631, 0.008378, 0.01219, 0.01735, 0.02415, 0.03287, 0.04376, 0.05698, 0.07256, 0.09036, 0.1101, 0.1311, 0.1527, 0.174, 0.1939, 0.2114, 0.2253, 0.2348, 0.2394, 0.2387, 0.2328, 0.222, 0.2071, 0.1889, 0.1685, 0.1471, 0.1255, 0.1047, 0.08548, 0.06824, 0.05328, 0.04068, 0.03038], [6.272e-05, 0.0001127, 0.0001981, 0.0003405, 0.0005724, 0.000941, 0.001513, 0.002379, 0.00366, 0.005505, 0.008098, 0.01165, 0.01639, 0.02256, 0.03036, 0.03997, 0.05145, 0.06478, 0.07976, 0.09605, 0.1131, 0.1303, 0.1468, 0.1617, 0.1743, 0.1837, 0.1893, 0.1908, 0.1881, 0.1814, 0.171, 0.1577, 0.1423, 0.1255, 0.1083, 0.09134, 0.07537, 0.06083, 0.04801, 0.03706, 0.02798], [3.654e-05, 6.638e-05, 0.0001179, 0.0002049, 0.0003483, 0.0005789, 0.000941, 0.001496, 0.002326, 0.003537, 0.00526, 0.007651, 0.01088, 0.01514, 0.0206, 0.02742, 0.03568, 0.04541, 0.05653, 0.06883, 0.08195, 0.09543, 0.1087, 0.1211, 0.1319, 0.1405, 0.1464, 0.1492, 0.1487, 0.1449, 0.1381, 0.1288, 0.1174, 0.1047, 0.09134, 0.07791, 0.06499, 0.05303, 0.04231, 0.03302, 0.0252], [2.082e-05, 3.823e-05, 6.868e-05, 0.0001206, 0.0002073, 0.0003483, 0.0005724, 0.0009199, 0.001446, 0.002223, 0.003342, 0.004914, 0.007067, 0.00994, 0.01367, 0.01839, 0.0242, 0.03114, 0.03919, 0.04823, 0.05806, 0.06835, 0.07869, 0.08861, 0.09759, 0.1051, 0.1107, 0.1141, 0.1149, 0.1132, 0.1091, 0.1029, 0.09482, 0.08548, 0.07537, 0.06499, 0.05481, 0.04521, 0.03647, 0.02877, 0.0222], [1.16e-05, 2.154e-05, 3.911e-05, 6.946e-05, 0.0001206, 0.0002049, 0.0003405, 0.0005532, 0.0008791, 0.001366, 0.002077, 0.003087, 0.004488, 0.006381, 0.008874, 0.01207, 0.01605, 0.02088, 0.02657, 0.03306, 0.04023, 0.04788, 0.05573, 0.06344, 0.07063, 0.0769, 0.08189, 0.08529, 0.08688, 0.08655, 0.08432, 0.08035, 0.07487, 0.06824, 0.06083, 0.05303, 0.04521, 0.0377, 0.03074, 0.02452, 0.01913], [6.322e-06, 1.187e-05, 2.178e-05, 3.911e-05, 6.868e-05, 0.0001179, 0.0001981, 0.0003254, 0.0005227, 0.0008213, 0.001262, 0.001896, 0.002787, 0.004007, 0.005633, 0.007745, 0.01041, 0.0137, 0.01761, 0.02216, 0.02726, 0.0328, 0.03859, 0.04442, 0.04999, 0.05503, 0.05924, 0.06238, 0.06423, 0.06469, 0.06372, 0.06138, 0.05782, 0.05328, 0.04801, 0.04231, 0.03647, 0.03074, 0.02535, 0.02044, 0.01612], [3.369e-06, 6.394e-06, 1.187e-05, 2.154e-05, 3.823e-05, 6.638e-05, 0.0001127, 0.0001872, 0.000304, 0.0004828, 0.00075, 0.001139, 0.001693, 0.00246, 0.003497, 0.00486, 0.006607, 0.008785, 0.01142, 0.01453, 0.01807, 0.02197, 0.02614, 0.03041, 0.03461, 0.03851, 0.04191, 0.04462, 0.04645, 0.04729, 0.04709, 0.04585, 0.04367, 0.04068, 0.03706, 0.03302, 0.02877, 0.02452, 0.02044, 0.01666, 0.01328], [1.756e-06, 3.369e-06, 6.322e-06, 1.16e-05, 2.082e-05, 3.654e-05, 6.272e-05, 0.0001053, 0.0001729, 0.0002776, 0.000436, 0.0006696, 0.001006, 0.001478, 0.002123, 0.002983, 0.0041, 0.005511, 0.007244, 0.009313, 0.01171, 0.0144, 0.01732, 0.02037, 0.02343, 0.02636, 0.029, 0.03121, 0.03285, 0.03381, 0.03403, 0.0335, 0.03226, 0.03038, 0.02798, 0.0252, 0.0222, 0.01913, 0.01612, 0.01328, 0.0107]], "label": "", "names": [], "row_names": [], "extent": [-6.192, 12.19, -0.5033, 8.503]}, {"kind": "points", "values": [[0.0, 1.0], [1.0, 5.0], [2.0, 5.0], [9.0, 5.0]], "label": "", "names": [], "row_names": [], "extent": []}], "title": "The example, and its fitted density", "x": "x\u2081", "y": "x\u2082", "equal": true, "axes": true, "xlim": [], "ylim": []}], "solution_figures": []}','{}',0,'2026-10-06 09:08:00.000100',NULL,0,NULL,0,NULL,NULL,0,'[]',NULL);
INSERT INTO "attempts" VALUES('46a4efc5dcbd9bad13ae','cb35d0e36011cc7895fe',5,'{"parameters": {"n": 400, "d": 60, "k": 6, "factor": "V", "picks": [2, 1, 0], "others": [8, 0, 9, 1]}, "statement": "The rows of $\\bar X$ are $n = 400$ centred points, each with $d = 60$ features.\nTheir covariance is $\\frac1n \\bar X^\\top \\bar X$. The thin singular value decomposition\nis $\\bar X = UDV^\\top$, where $D$ is square and its diagonal falls.", "parts": [{"id": "a", "kind": "choice", "prompt": "Which of these are true in general?", "marks": 3.0, "label": "(a)", "starter": "", "symbols": [], "options": [{"id": "1fbe182c", "text": "The columns of $U$ are eigenvectors of $\\bar X \\bar X^\\top$."}, {"id": "aa71d108", "text": "Scores along two different principal directions are uncorrelated."}, {"id": "af7cbbe3", "text": "Listing the same points in another order can change the diagonal of $D$."}, {"id": "563b1b47", "text": "The first row of $V^\\top$ is a direction of greatest variance."}, {"id": "80d4b216", "text": "The variance along direction $j$ is $D_{jj}^2 / n$."}, {"id": "81683364", "text": "If two features are negatively correlated, some singular value is negative."}, {"id": "db783b53", "text": "None of these."}], "many": true}, {"id": "b", "kind": "shape", "prompt": "What is the shape of $V$, once it is cut down to the first $k = 6$ singular values?", "marks": 1.0, "label": "(b)", "starter": "", "symbols": [{"text": "n", "latex": "n", "description": "positive integer"}, {"text": "d", "latex": "d", "description": "positive integer"}, {"text": "k", "latex": "k", "description": "positive integer"}], "options": [], "many": false}, {"id": "c", "kind": "shape", "prompt": "What is the shape of the matrix that holds every point''s scores along those $k$ directions, laid out as $\\bar X$ is?", "marks": 1.0, "label": "(c)", "starter": "", "symbols": [{"text": "n", "latex": "n", "description": "positive integer"}, {"text": "d", "latex": "d", "description": "positive integer"}, {"text": "k", "latex": "k", "description": "positive integer"}], "options": [], "many": false}], "hints": ["Substitute $UDV^\\top$ into $\\bar X^\\top \\bar X$, and use $U^\\top U = I$.", "A direction has an entry for each feature. Which factor has $d$ rows?"], "solution": "Since $\\bar X^\\top \\bar X = V D^2 V^\\top$, the columns of $V$ are the covariance''s\neigenvectors, with eigenvalues $D_{jj}^2 / n$. The scores are $\\bar X V = UD$.\n\nKeeping $6$ singular values leaves $U$ as $400 \\times 6$ and $V$ as\n$60 \\times 6$, so the scores are $400 \\times 6$.", "keys": {"a": "1fbe182c,aa71d108,563b1b47,80d4b216", "b": "(60, 6)", "c": "(400, 6)"}, "typeset_keys": {"b": "\\left(60, 6\\right)", "c": "\\left(400, 6\\right)"}, "explanations": {"a": ["**True:** \u201cThe columns of $U$ are eigenvectors of $\\bar X \\bar X^\\top$.\u201d $\\bar X \\bar X^\\top = U D^2 U^\\top$.", "**True:** \u201cScores along two different principal directions are uncorrelated.\u201d Their covariance, $(UD)^\\top UD / n = D^2 / n$, is diagonal.", "**False:** \u201cListing the same points in another order can change the diagonal of $D$.\u201d It reorders the rows of $U$, and leaves $\\bar X^\\top \\bar X$ as it was.", "**True:** \u201cThe first row of $V^\\top$ is a direction of greatest variance.\u201d It is the first column of $V$, and goes with the largest singular value.", "**True:** \u201cThe variance along direction $j$ is $D_{jj}^2 / n$.\u201d The covariance is $V (D^2 / n) V^\\top$.", "**False:** \u201cIf two features are negatively correlated, some singular value is negative.\u201d No singular value is negative. The signs are in $U$ and $V$."]}, "figures": [], "solution_figures": []}','{}',0,'2026-10-06 09:08:40.000105',NULL,0,NULL,0,NULL,NULL,0,'[]',NULL);
CREATE TABLE checks (
	version_id INTEGER NOT NULL, 
	pending BOOLEAN NOT NULL, 
	publish_to VARCHAR, 
	report JSON, 
	CONSTRAINT pk_checks PRIMARY KEY (version_id), 
	CONSTRAINT fk_checks_version_id FOREIGN KEY(version_id) REFERENCES versions (id)
);
INSERT INTO "checks" VALUES(6,0,NULL,'{"passed": true, "seeds": 100, "variants": 71, "wrong_solutions": 0, "mutants": 0, "findings": []}');
INSERT INTO "checks" VALUES(7,0,NULL,'{"passed": true, "seeds": 100, "variants": 71, "wrong_solutions": 0, "mutants": 0, "findings": []}');
CREATE TABLE exams (
	id VARCHAR NOT NULL, 
	account_id VARCHAR NOT NULL, 
	title VARCHAR NOT NULL, 
	time_limit_seconds INTEGER NOT NULL, 
	started_at DATETIME NOT NULL, 
	ends_at DATETIME NOT NULL, 
	closed BOOLEAN NOT NULL, 
	on_paper BOOLEAN NOT NULL, 
	idempotency_key VARCHAR, 
	CONSTRAINT pk_exams PRIMARY KEY (id), 
	CONSTRAINT fk_exams_account_id FOREIGN KEY(account_id) REFERENCES accounts (id), 
	CONSTRAINT uq_exams_account_id_idempotency_key UNIQUE (account_id, idempotency_key)
);
INSERT INTO "exams" VALUES('e15d17c7923b2cb3366e','cb35d0e36011cc7895fe','My own paper',900,'2026-10-06 09:05:40.000066','2026-10-06 09:06:40.000079',1,0,NULL);
INSERT INTO "exams" VALUES('755eda0425276ef86f3f','29fc080d1019926d6197','My own paper',3600,'2026-10-06 09:07:00.000088','2026-10-06 10:07:00.000088',0,0,NULL);
CREATE TABLE goals (
	account_id VARCHAR NOT NULL, 
	exam_date DATE, 
	topics JSON NOT NULL, 
	minutes INTEGER NOT NULL, 
	time_zone VARCHAR NOT NULL, 
	chosen BOOLEAN NOT NULL, 
	planned_for DATE, 
	picks JSON NOT NULL, 
	CONSTRAINT pk_goals PRIMARY KEY (account_id), 
	CONSTRAINT fk_goals_account_id FOREIGN KEY(account_id) REFERENCES accounts (id)
);
INSERT INTO "goals" VALUES('cb35d0e36011cc7895fe','2026-12-01','[]',30,'Europe/London',1,'2026-10-05','[{"slug": "code-gaussian-mle", "why": "New, in a topic that you have not tried."}, {"slug": "conv-shape", "why": "New, in a topic that you have not tried."}, {"slug": "pca-order", "why": "New, in a topic that you have not tried."}, {"slug": "attention-shapes", "why": "New, in a topic that you have not tried."}, {"slug": "pca-svd-facts", "why": "New, in a topic that you have not tried."}]');
CREATE TABLE gradings (
	id INTEGER NOT NULL, 
	submission_id VARCHAR NOT NULL, 
	verdict VARCHAR NOT NULL, 
	score DOUBLE NOT NULL, 
	grade JSON NOT NULL, 
	graded_at DATETIME NOT NULL, reason VARCHAR, version_id INTEGER CONSTRAINT fk_gradings_version_id REFERENCES versions (id), 
	CONSTRAINT pk_gradings PRIMARY KEY (id), 
	CONSTRAINT fk_gradings_submission_id FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
INSERT INTO "gradings" VALUES(1,'309535a35b8952ba37ac','partial',0.6,'{"verdict": "partial", "score": 0.6, "message": "", "parts": [{"id": "a", "verdict": "incorrect", "score": 0.0, "message": "", "line": null, "position": null, "mistakes": [], "notes": [], "notices": [], "groups": [], "tests": [], "printed": ""}, {"id": "b", "verdict": "correct", "score": 1.0, "message": "", "line": null, "position": null, "mistakes": [], "notes": [], "notices": [], "groups": [], "tests": [], "printed": ""}, {"id": "c", "verdict": "correct", "score": 1.0, "message": "", "line": null, "position": null, "mistakes": [], "notes": [], "notices": [], "groups": [], "tests": [], "printed": ""}]}','2026-10-05 09:01:00.000030',NULL,3);
INSERT INTO "gradings" VALUES(2,'9790d8d3c302277d1bcf','unreadable',0.0,'{"verdict": "unreadable", "score": 0.0, "message": "(a) This bracket is never closed.", "parts": [{"id": "a", "verdict": "unreadable", "score": 0.0, "message": "This bracket is never closed.", "line": null, "position": 1, "mistakes": [], "notes": [], "notices": [], "groups": [], "tests": [], "printed": ""}]}','2026-10-05 09:01:40.000034',NULL,3);
INSERT INTO "gradings" VALUES(3,'6e61c9b600838b7d007d','correct',1.0,'{"verdict": "correct", "score": 1.0, "message": "", "parts": [{"id": "a", "verdict": "correct", "score": 1.0, "message": "", "line": null, "position": null, "mistakes": [], "notes": [], "notices": [], "groups": [], "tests": [], "printed": ""}, {"id": "b", "verdict": "correct", "score": 1.0, "message": "", "line": null, "position": null, "mistakes": [], "notes": [], "notices": [], "groups": [], "tests": [], "printed": ""}, {"id": "c", "verdict": "correct", "score": 1.0, "message": "", "line": null, "position": null, "mistakes": [], "notes": [], "notices": [], "groups": [], "tests": [], "printed": ""}]}','2026-10-05 09:02:00.000037',NULL,3);
INSERT INTO "gradings" VALUES(4,'e2aa42cf956505e98040','incorrect',0.0,'{"verdict": "incorrect", "score": 0.0, "message": "", "parts": [{"id": "a", "verdict": "incorrect", "score": 0.0, "message": "", "line": null, "position": null, "mistakes": [], "notes": [], "notices": [], "groups": [], "tests": [], "printed": ""}]}','2026-10-05 09:04:00.000054',NULL,6);
INSERT INTO "gradings" VALUES(5,'e2aa42cf956505e98040','correct',1.0,'{"verdict": "correct", "score": 1.0, "message": "", "parts": [{"id": "a", "verdict": "correct", "score": 1.0, "message": "", "line": null, "position": null, "mistakes": [], "notes": [], "notices": [], "groups": [], "tests": [], "printed": ""}]}','2026-10-05 09:05:20.000064','The key was wrong.',7);
INSERT INTO "gradings" VALUES(6,'232c637acec9adcd87c4','correct',1.0,'{"verdict": "correct", "score": 1.0, "message": "", "parts": [{"id": "a", "verdict": "correct", "score": 1.0, "message": "", "line": null, "position": null, "mistakes": [], "notes": [], "notices": [], "groups": [], "tests": [], "printed": ""}]}','2026-10-06 09:06:40.000083',NULL,4);
INSERT INTO "gradings" VALUES(7,'b795e34f9e8f33995ad3','partial',0.6,'{"verdict": "partial", "score": 0.6, "message": "", "parts": [{"id": "a", "verdict": "incorrect", "score": 0.0, "message": "", "line": null, "position": null, "mistakes": [], "notes": [], "notices": [], "groups": [], "tests": [], "printed": ""}, {"id": "b", "verdict": "correct", "score": 1.0, "message": "", "line": null, "position": null, "mistakes": [], "notes": [], "notices": [], "groups": [], "tests": [], "printed": ""}, {"id": "c", "verdict": "correct", "score": 1.0, "message": "", "line": null, "position": null, "mistakes": [], "notes": [], "notices": [], "groups": [], "tests": [], "printed": ""}]}','2026-10-06 09:06:40.000084',NULL,3);
INSERT INTO "gradings" VALUES(8,'3322b33d354036951c72','unreadable',0.0,'{"verdict": "unreadable", "score": 0.0, "message": "Your code does not define gaussian_mle(X).", "parts": [{"id": "a", "verdict": "unreadable", "score": 0.0, "message": "Your code does not define gaussian_mle(X).", "line": null, "position": null, "mistakes": [], "notes": [], "notices": [], "groups": [], "tests": [], "printed": ""}]}','2026-10-06 09:08:20.000103',NULL,2);
CREATE TABLE problems (
	slug VARCHAR NOT NULL, 
	published INTEGER, owner_id VARCHAR CONSTRAINT fk_problems_owner_id REFERENCES accounts (id), latest INTEGER DEFAULT '0' NOT NULL, audience VARCHAR DEFAULT 'everyone' NOT NULL, retired BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_problems PRIMARY KEY (slug)
);
INSERT INTO "problems" VALUES('attention-shapes',1,NULL,1,'everyone',0);
INSERT INTO "problems" VALUES('code-gaussian-mle',1,NULL,1,'everyone',0);
INSERT INTO "problems" VALUES('conv-shape',1,NULL,1,'everyone',0);
INSERT INTO "problems" VALUES('pca-order',1,NULL,1,'everyone',0);
INSERT INTO "problems" VALUES('pca-svd-facts',1,NULL,1,'everyone',0);
INSERT INTO "problems" VALUES('public-step',2,'29e0ba961320aade61b0',2,'everyone',0);
CREATE TABLE proposals (
	regrade_id VARCHAR NOT NULL, 
	attempt_id VARCHAR NOT NULL, 
	version_id INTEGER NOT NULL, 
	outcome VARCHAR NOT NULL, 
	cause VARCHAR NOT NULL, 
	reworded BOOLEAN NOT NULL, 
	changes JSON NOT NULL, 
	marking JSON, 
	CONSTRAINT pk_proposals PRIMARY KEY (regrade_id, attempt_id), 
	CONSTRAINT fk_proposals_regrade_id FOREIGN KEY(regrade_id) REFERENCES regrades (id), 
	CONSTRAINT fk_proposals_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id), 
	CONSTRAINT fk_proposals_version_id FOREIGN KEY(version_id) REFERENCES versions (id)
);
INSERT INTO "proposals" VALUES('cfda548e074a884f290a','e2e30ae7c1f2cba268f0',6,'changed','',0,'[{"submission": "e2aa42cf956505e98040", "before": 0.0, "after": 1.0}]',NULL);
CREATE TABLE regrades (
	id VARCHAR NOT NULL, 
	version_id INTEGER NOT NULL, 
	status VARCHAR NOT NULL, 
	reason VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_regrades PRIMARY KEY (id), 
	CONSTRAINT fk_regrades_version_id FOREIGN KEY(version_id) REFERENCES versions (id)
);
INSERT INTO "regrades" VALUES('cfda548e074a884f290a',7,'applied','The key was wrong.','2026-10-05 09:05:00.000060');
CREATE TABLE reviews (
	attempt_id VARCHAR NOT NULL, 
	account_id VARCHAR NOT NULL, 
	slug VARCHAR NOT NULL, 
	at DATETIME NOT NULL, 
	day DATE NOT NULL, 
	mark DOUBLE NOT NULL, 
	outcome JSON NOT NULL, 
	CONSTRAINT pk_reviews PRIMARY KEY (attempt_id), 
	CONSTRAINT fk_reviews_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id), 
	CONSTRAINT fk_reviews_account_id FOREIGN KEY(account_id) REFERENCES accounts (id)
);
INSERT INTO "reviews" VALUES('9061bbd250e0ded71c19','cb35d0e36011cc7895fe','conv-shape','2026-10-05 09:01:00.000029','2026-10-05',4.49999999999999955591e-01,'{"first": 0.6, "best": 1.0, "tries": 2, "hints": 1}');
INSERT INTO "reviews" VALUES('bb4ab5a4dd77bc620a34','29434903d91f6404bc4d','attention-shapes','2026-10-05 09:02:40.000041','2026-10-05',0.0,'{"first": 0, "best": 0, "tries": 0, "hints": 0}');
INSERT INTO "reviews" VALUES('e2e30ae7c1f2cba268f0','29434903d91f6404bc4d','public-step','2026-10-05 09:04:00.000053','2026-10-05',0.0,'{"first": 0.0, "best": 0.0, "tries": 1, "hints": 0}');
CREATE TABLE slips (
	attempt_id VARCHAR NOT NULL, 
	mistake VARCHAR NOT NULL, 
	account_id VARCHAR NOT NULL, 
	slug VARCHAR NOT NULL, 
	at DATETIME NOT NULL, 
	message VARCHAR NOT NULL, 
	CONSTRAINT pk_slips PRIMARY KEY (attempt_id, mistake), 
	CONSTRAINT fk_slips_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id), 
	CONSTRAINT fk_slips_account_id FOREIGN KEY(account_id) REFERENCES accounts (id)
);
CREATE TABLE standings (
	account_id VARCHAR NOT NULL, 
	slug VARCHAR NOT NULL, 
	best DOUBLE, 
	memory JSON, 
	CONSTRAINT pk_standings PRIMARY KEY (account_id, slug), 
	CONSTRAINT fk_standings_account_id FOREIGN KEY(account_id) REFERENCES accounts (id)
);
INSERT INTO "standings" VALUES('29434903d91f6404bc4d','attention-shapes',0.0,'{"stability": 0.212, "difficulty": 6.4133, "reviewed": "2026-10-05", "due": "2026-10-06", "unaided": 0.0, "best": 0.0, "rating": 1, "average": 0.0, "reviews": 1}');
INSERT INTO "standings" VALUES('cb35d0e36011cc7895fe','conv-shape',1.0,'{"stability": 1.2931, "difficulty": 5.112170705601056, "reviewed": "2026-10-05", "due": "2026-10-09", "unaided": 0.44999999999999996, "best": 1.0, "rating": 2, "average": 0.44999999999999996, "reviews": 1}');
INSERT INTO "standings" VALUES('29434903d91f6404bc4d','public-step',0.0,'{"stability": 0.212, "difficulty": 6.4133, "reviewed": "2026-10-05", "due": "2026-10-06", "unaided": 0.0, "best": 0.0, "rating": 1, "average": 0.0, "reviews": 1}');
CREATE TABLE submissions (
	id VARCHAR NOT NULL, 
	attempt_id VARCHAR NOT NULL, 
	answers JSON NOT NULL, 
	digest VARCHAR NOT NULL, 
	seed BIGINT NOT NULL, 
	idempotency_key VARCHAR, 
	received_at DATETIME NOT NULL, 
	pending BOOLEAN NOT NULL, 
	CONSTRAINT pk_submissions PRIMARY KEY (id), 
	CONSTRAINT fk_submissions_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id), 
	CONSTRAINT uq_submissions_attempt_id_idempotency_key UNIQUE (attempt_id, idempotency_key)
);
INSERT INTO "submissions" VALUES('309535a35b8952ba37ac','9061bbd250e0ded71c19','{"a": "1 x 1 x 1", "b": "(6, 7, 8)", "c": "336"}','2d34412663014bfb9e13086331c240c799f8af862d02ce9a81f9b27c84ba7150',3986198196147920407,NULL,'2026-10-05 09:01:00.000029',0);
INSERT INTO "submissions" VALUES('9790d8d3c302277d1bcf','9061bbd250e0ded71c19','{"a": "((", "b": "(6, 7, 8)", "c": "336"}','290f85fef9e49fb1f0cc61abe8b50b3310775e0e3feee42be79e63daf3db3a3d',7596077386630408713,NULL,'2026-10-05 09:01:40.000033',0);
INSERT INTO "submissions" VALUES('6e61c9b600838b7d007d','9061bbd250e0ded71c19','{"a": "(6, 15, 16)", "b": "(6, 7, 8)", "c": "336"}','6f4af7c6a9959c84c40e352733dc906725b966bb8d381c8d2a0af54748db2035',1508434011209166110,NULL,'2026-10-05 09:02:00.000036',0);
INSERT INTO "submissions" VALUES('e2aa42cf956505e98040','e2e30ae7c1f2cba268f0','{"a": "-0.6000000000000005"}','4c1ee4619ac84ddfae8c0878c42823b406831b6f16adb28205a7a64d57e570d5',8445463742791635994,NULL,'2026-10-05 09:04:00.000053',0);
INSERT INTO "submissions" VALUES('232c637acec9adcd87c4','50547853fddeca32b10a','{"a": "0ea52b6a,4ef72ac8,a94e80e6,9b96d4a6,545809e4,32194e8d,a17d31ae,9cd91afd"}','175d4f643e3c54ad790f3821499723a53b09f4232ba515cfd4808d66ce2b34a5',6863639214652189769,'draft 1','2026-10-06 09:06:40.000081',0);
INSERT INTO "submissions" VALUES('b795e34f9e8f33995ad3','6465875c0c425c05e8e9','{"a": "2 x 2 x 2", "b": "(16, 12, 7)", "c": "1344"}','0a24205b36841e3f3e99286ca23440a786d8c1e37568b4a72952344ec84136c2',8319514238159096984,'draft 1','2026-10-06 09:06:40.000082',0);
INSERT INTO "submissions" VALUES('3322b33d354036951c72','98b8be995e1e1fb3d3e8','{"a": "import math"}','7e3bcc75808918a90c38d5c440ff8f93e1115c98426a12414184966f5c462aeb',4421311002248114376,NULL,'2026-10-06 09:08:20.000102',0);
INSERT INTO "submissions" VALUES('1ce884cafcf3333b20a8','46a4efc5dcbd9bad13ae','{"a": "1fbe182c,aa71d108,563b1b47,80d4b216", "b": "(60, 6)", "c": "(400, 6)"}','30f9d3010c90b83ef80f68f0caeefa7890b4bc7aef86db2a7e8352b4ce4b28e4',3317811647417023677,NULL,'2026-10-06 09:09:00.000107',1);
CREATE TABLE tokens (
	id VARCHAR NOT NULL, 
	account_id VARCHAR NOT NULL, 
	purpose VARCHAR NOT NULL, 
	digest VARCHAR NOT NULL, 
	label VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	expires_at DATETIME, 
	CONSTRAINT pk_tokens PRIMARY KEY (id), 
	CONSTRAINT fk_tokens_account_id FOREIGN KEY(account_id) REFERENCES accounts (id), 
	CONSTRAINT uq_tokens_digest UNIQUE (digest)
);
INSERT INTO "tokens" VALUES('e1f9f4a4fd547efafd1d','29e0ba961320aade61b0','api','dcbb706413324b10cb0d4d2c2181c8598d225eab0c10487a1938bc93f180c264','','2026-10-05 09:00:00.000009',NULL);
INSERT INTO "tokens" VALUES('f8ccd6b3bae28d592d6f','b8bf324f784d162c15ee','api','acc37c6c7108250a62450a5a97eea379126c214fc6627adb8621266129d72f54','','2026-10-05 09:00:00.000012',NULL);
INSERT INTO "tokens" VALUES('b496ad66d499664838cf','cb35d0e36011cc7895fe','api','1f8695334b5a25175016274300a698dcbd966e20e077a2fb6ab076228df1d891','','2026-10-05 09:00:00.000015',NULL);
INSERT INTO "tokens" VALUES('10d20e058604f68d87c2','29434903d91f6404bc4d','api','c71f24eb5135327cd63fe75fda9cb67ad3fc20c20923d6879af793fd4b4a4d7a','','2026-10-05 09:00:00.000018',NULL);
INSERT INTO "tokens" VALUES('ebf215d8887c3b21e91b','29fc080d1019926d6197','api','6f3f9d6e91b037eb454459bc8f94d82964284b3d2fb04a5656330538601bdafa','','2026-10-05 09:00:00.000021',NULL);
CREATE TABLE versions (
	id INTEGER NOT NULL, 
	slug VARCHAR NOT NULL, 
	number INTEGER NOT NULL, 
	source VARCHAR NOT NULL, 
	digest VARCHAR NOT NULL, 
	info JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_versions PRIMARY KEY (id), 
	CONSTRAINT fk_versions_slug FOREIGN KEY(slug) REFERENCES problems (slug), 
	CONSTRAINT uq_versions_slug_number UNIQUE (slug, number)
);
INSERT INTO "versions" VALUES(1,'attention-shapes',1,'from functools import partial

import numpy as np

from gradrill_graders.answers import Mistake, Shape
from gradrill_graders.authoring import Figure, Generator, Parameters, Part, Problem, Question, plot

problem = Problem(
    "Shapes in an attention layer",
    topic="attention",
    summary="Follow the shapes through one head, and then through all the heads together.",
    minutes=5,
    difficulty="easy",
    source="CS189 midterm review, part B",
    related=["attention-by-hand", "code-multihead", "transformer-facts"],
)

# The system, what does the attending, and what is attended to.
SETTINGS = [
    ("a translation model", "target words", "source words"),
    ("an image captioner", "caption words", "image patches"),
    ("a speech recogniser", "transcript tokens", "audio frames"),
    ("a reading model", "question words", "passage words"),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    # No two sizes are equal, so that a shape shows where each of its lengths came from.
    T, S = rng.choice([7, 9, 10, 11, 13, 15, 20, 25], 2, replace=False)
    d_k, d_v = rng.choice([16, 24, 32, 48, 64], 2, replace=False)
    return {
        "setting": rng.integers(len(SETTINGS)),
        "T": T,
        "S": S,
        "d": rng.choice([100, 200, 300]),
        "d_k": d_k,
        "d_v": d_v,
        "h": rng.choice([4, 6, 8]),
    }


def head() -> Figure:
    at = {"X": (0, 2), "Y": (0, 0.5), "Q": (1, 2), "K": (1, 1), "V": (1, 0)}
    at |= {"weights": (2, 1.5), "output": (3, 0.75)}
    edges = ["X Q", "Y K", "Y V", "Q weights", "K weights", "weights output", "V output"]
    starts, ends = np.array([[at[name] for name in edge.split()] for edge in edges]).swapaxes(0, 1)
    return plot.figure(
        "One head. X gives Q, and Y gives K and V. Q and K give the weights, and the weights and "
        "V give the output.",
        plot.boxes(list(at.values()), at),
        plot.arrows(starts, ends),
        title="One head",
        axes=False,
    )


@problem.ask
def ask(setting: int, T: int, S: int, d: int, d_k: int, d_v: int, h: int) -> Question:
    shape = partial(Shape, symbols={"T": T, "S": S, "d": d, "d_k": d_k, "d_v": d_v, "h": h})
    system, askers, sources = SETTINGS[setting]
    key_width = "The keys'' width is summed away in the scores. What gets mixed is the values."
    per_query = "There is one output for each query, however many keys it looks at."

    keys = Part(
        "What is the shape of $K$ in one head?",
        shape([S, d_k]),
        mistakes=[
            Mistake("queries-for-keys", [T, d_k], "The keys come from what is attended to."),
            Mistake("projection-lost", [S, d], "That is $Y$, before it is projected."),
            Mistake("weights-for-activations", [d, d_k], "That is $W_K$, which multiplies $Y$."),
        ],
    )
    weights = Part(
        "What is the shape of one head''s matrix of attention weights, whose rows sum to 1?",
        shape([T, S]),
        marks=2,
        mistakes=[
            Mistake(
                "keys-by-queries",
                [S, T],
                "A row holds one query''s weights, and has an entry for each key.",
            ),
            Mistake("self-attention-assumed", [T, T], "Here the keys come from another sequence."),
            Mistake("features-compared", [d_k, d_k], "Attention compares positions, not features."),
        ],
    )
    output = Part(
        "What is the shape of one head''s output?",
        shape([T, d_v]),
        marks=2,
        mistakes=[
            Mistake("key-width-for-value-width", [T, d_k], key_width),
            Mistake("keys-for-queries", [S, d_v], per_query),
            Mistake("projection-lost", [T, d], "A head returns to width $d$ only through $W_O$."),
        ],
    )
    merging = Part(
        "What is the shape of $W_O$?",
        shape([h * d_v, d]),
        uses=[output],
        carry=lambda own: shape([h * own[1], d]),
        mistakes=[
            Mistake("key-width-for-value-width", [h * d_k, d], key_width),
            Mistake("heads-lost", [d_v, d], "$W_O$ acts on all the heads'' outputs side by side."),
            Mistake("square-assumed", [d, d], "Here the heads'' widths do not add up to $d$."),
        ],
    )
    itself = Part(
        "The same layer is now used for **self**-attention over the <<sources>>. What is the shape "
        "of one head''s matrix of attention weights?",
        shape([S, S]),
        mistakes=[
            Mistake("queries-for-keys", [T, T], "The <<askers>> play no part now."),
            Mistake("output-for-weights", [S, d_v], "That is the head''s output."),
        ],
    )
    return Question(
        statement=r"""
            In <<system>>, $T = <<T>>$ <<askers>> attend to $S = <<S>>$ <<sources>>. Each is a row
            of width $d = <<d>>$: the <<askers>> in $X$, and the <<sources>> in $Y$.

            The layer has $h = <<h>>$ heads. Each forms $Q = XW_Q$, $K = YW_K$ and $V = YW_V$,
            with queries of width $d_k = <<d_k>>$ and values of width $d_v = <<d_v>>$. The heads''
            outputs are put side by side, and multiplied on the right by $W_O$ to restore the
            width $d$.

            There is no batch axis. Give each shape as (rows, columns), in numbers or symbols.
        """,
        parts=[keys, weights, output, merging, itself],
        hints=[
            "Write down the shapes of $Q$, $K$ and $V$ first. Which two must share a width?",
            "Every query is scored against every key, and then takes an average of the values.",
        ],
        solution=r"""
            **(a)** A key must be as wide as a query, and there is one for each row of $Y$. So $Q$
            is $<<T>> \times <<d_k>>$, $K$ is $<<S>> \times <<d_k>>$ and $V$ is
            $<<S>> \times <<d_v>>$.

            **(b)** $QK^\top$ is $<<T>> \times <<S>>$, and the softmax keeps that shape.

            **(c)** The weights times $V$ give $<<T>> \times <<d_v>>$: one row for each query.

            **(d)** Side by side the heads have width $h d_v = <<width>>$, so $W_O$ is
            $<<width>> \times <<d>>$.

            **(e)** Queries and keys now both come from $Y$, giving $<<S>> \times <<S>>$. The
            layer''s parameters still fit, because none of them depends on a sequence''s length.
        """,
        values={"system": system, "askers": askers, "sources": sources, "width": h * d_v},
        figures=[head()],
    )
','3b81d0df515127e4a7727c625f3fab8edbe3b5cf1f9129c24512c335d36f5e98','{"title": "Shapes in an attention layer", "topic": "attention", "summary": "Follow the shapes through one head, and then through all the heads together.", "minutes": 5, "difficulty": "easy", "source": "CS189 midterm review, part B", "kind": "by-hand", "related": ["attention-by-hand", "code-multihead", "transformer-facts"]}','2026-10-05 09:00:00.000001');
INSERT INTO "versions" VALUES(2,'code-gaussian-mle',1,'from collections.abc import Iterator

import numpy as np

from gradrill_graders.authoring import (
    Call,
    Code,
    Generator,
    Parameters,
    Part,
    Problem,
    Question,
    each,
    plot,
)
from gradrill_graders.references import Array
from gradrill_graders.references.estimation import gaussian_mle

problem = Problem(
    "Fitting a Gaussian",
    topic="regression",
    summary="Compute the maximum-likelihood mean and covariance of a sample.",
    minutes=8,
    difficulty="easy",
    source="CS189 midterm review, part A",
    kind="code",
    related=["mle-closed-form", "mle-derivation-order", "code-gaussian-logpdf", "code-gda"],
)

code = Code(
    functions=[gaussian_mle],
    forbidden=["numpy.cov"],
    starter=''''''
        import numpy as np


        def gaussian_mle(X):
            """Return (mean, covariance), of shapes (d,) and (d, d). X has shape (n, d)."""
            ...
    '''''',
    solution="""
        import numpy as np


        def gaussian_mle(X):
            n, d = X.shape
            mean = X.mean(axis=0)
            centred = X - mean
            covariance = centred.T @ centred / n
            return mean, covariance
    """,
)


def by_hand(rng: Generator, n: int, d: int) -> Array:
    """Small integers, with whole means that are not zero, and no covariance that is zero."""
    while True:
        X = rng.integers(-3, 4, size=(n, d)).astype(float)
        X[-1] = -X[:-1].sum(axis=0)
        if (X.T @ X).all():
            return np.asarray(X + rng.permutation(6)[:d] + 1)


@problem.draw
def draw(rng: Generator) -> Parameters:
    while True:
        X = by_hand(rng, 4, 2)
        if len(np.unique(X, axis=0)) == 4 and abs(np.corrcoef(X.T)[0, 1]) < 0.9:
            return {"points": X}


@problem.ask
def ask(points: list[list[float]]) -> Question:
    X = np.array(points)
    mean, covariance = gaussian_mle(X)
    precision = np.linalg.inv(covariance)
    low, high = mean - 2.6 * X.std(axis=0), mean + 2.6 * X.std(axis=0)

    def density(at: Array) -> Array:
        return np.asarray(np.exp(-np.sum((at - mean) @ precision * (at - mean), axis=1) / 2))

    return Question(
        statement=r"""
            The rows of $X \in \mathbb{R}^{n \times d}$ are drawn independently from
            $\mathcal N(\mu, \Sigma)$. Estimate $\mu$ and the full covariance $\Sigma$ by maximum
            likelihood.
        """,
        parts=[
            Part(
                r"""
                Write `gaussian_mle(X)`, returning `(mean, covariance)`, of shapes `(d,)` and
                `(d, d)`.

                - `X` is a float64 array with $n \ge 2$ and $d \ge 1$. You may overwrite it.
                - With few points or a constant column the covariance is singular, and the
                  likelihood has no maximum. Return what the usual formula gives.
                - `np.cov` is not allowed.
                - Each result must be right to within $10^{-4}$ of its largest expected magnitude.
                """,
                code.with_examples(Call(gaussian_mle, X)),
            )
        ],
        hints=[
            "Recall the estimates in one dimension. What does the variance''s sum get divided by?",
            r"A square $(x_i - \mu)^2$ becomes an outer product, and one matrix product adds up "
            "$n$ of those. Check that it comes out $d \\times d$.",
        ],
        solution=r"""
            The log-likelihood is greatest at $\hat\mu = \frac1n \sum_i x_i$ and
            $\hat\Sigma = \frac1n \sum_i (x_i - \hat\mu)(x_i - \hat\mu)^\top$. With the centred
            points as the rows of $\bar X$, that is $\frac1n \bar X^\top \bar X$. Dividing by
            $n - 1$ would remove the bias, but lower the likelihood.

            In the example, $\hat\mu = <<mean>>$, so

            $$\bar X = <<centred>>, \qquad \hat\Sigma = \frac14 <<scatter>> = <<covariance>>.$$
        """,
        values={
            "mean": tuple(mean),
            "centred": X - mean,
            "scatter": 4 * covariance,
            "covariance": covariance,
        },
        figures=[
            plot.figure(
                "The example''s four points, on the elliptical contours of their fitted Gaussian.",
                plot.contours(density, (low[0], high[0]), (low[1], high[1])),
                plot.points(X),
                title="The example, and its fitted density",
                x="x₁",
                y="x₂",
                equal=True,
            )
        ],
    )


def cloud(rng: Generator, n: int, d: int) -> Array:
    """Correlated columns, each with its own mean."""
    mean = rng.choice([-1, 1], d) * rng.uniform(4, 9, d)
    return np.asarray(np.round(mean + rng.normal(size=(n, d)) @ rng.uniform(0.2, 1.5, (d, d)), 3))


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Iterator[Call]:
    for n, d in ((3, 2), (4, 2), (4, 3), (5, 2)):
        yield Call(gaussian_mle, by_hand(rng, n, d))


@code.cases("Tall data")
def tall(rng: Generator) -> Iterator[Call]:
    for n, d in ((7, 2), (10, 4), (25, 6), (60, 3), (200, 8)):
        yield Call(gaussian_mle, cloud(rng, n, d))


@code.cases("One feature")
def one_feature(rng: Generator) -> Iterator[Call]:
    for X in (by_hand(rng, 2, 1), by_hand(rng, 5, 1), cloud(rng, 12, 1)):
        yield Call(gaussian_mle, X)


@code.cases("Singular covariances")
def singular(rng: Generator) -> Iterator[Call]:
    for X in (by_hand(rng, 2, 2), by_hand(rng, 2, 3), cloud(rng, 5, 5), cloud(rng, 4, 9)):
        yield Call(gaussian_mle, X)
    yield Call(gaussian_mle, np.insert(by_hand(rng, 5, 2), 1, rng.integers(1, 9), axis=1))
    yield Call(gaussian_mle, by_hand(rng, 3, 3)[[0, 1, 0, 2, 0]])


@code.cases("Very small and very large numbers")
def scaled(rng: Generator) -> Iterator[Call]:
    for X in (1e-4 * cloud(rng, 6, 3), 1e4 * cloud(rng, 6, 3), 500 + cloud(rng, 8, 2)):
        yield Call(gaussian_mle, X)


CENTRED, COVARIANCE = "X - mean", "centred.T @ centred / n"

code.mistake(
    "n-minus-one",
    "You divided by n − 1. That makes the estimate unbiased, but it does not maximise the "
    "likelihood.",
    {"/ n": "/ (n - 1)"},
)
code.mistake(
    "uncentred",
    "The data were not centred. A covariance measures spread about the mean, not about zero.",
    {CENTRED: "X"},
    {COVARIANCE: "X.T @ X / (n - 1)"},
)
code.mistake(
    "wrong-axis",
    "The mean was taken over the wrong entries. Each column is a feature, with its own mean.",
    {"axis=0": ""},
    {CENTRED: "X - X.mean()"},
    {"axis=0": "axis=1"},
    {"axis=0": "axis=1, keepdims=True"},
    {"axis=0": "axis=1", CENTRED: "X - mean[:, None]"},
    {"axis=0": "axis=1", CENTRED: "(X - mean[:, None]).T", "/ n": "/ d"},
)
code.mistake(
    "points-for-features",
    "Your covariance has a row for each point. It needs one for each feature: check which factor "
    "is transposed.",
    {COVARIANCE: "centred @ centred.T / n"},
)
code.mistake(
    "not-averaged",
    "That is the scatter matrix, a sum over the points. The covariance is an average over them.",
    *each(" / n", "", " / d"),
)
code.mistake(
    "diagonal-only",
    "Only the variances were found. The entries off the diagonal say how features vary together.",
    *each(COVARIANCE, "np.diag(X.var(axis=0))", "X.var(axis=0)"),
)
code.mistake(
    "inner-for-outer",
    "Each point gave a number rather than a matrix. On a flat array `.T` does nothing, so "
    "`v @ v.T` is an inner product. Use `np.outer`.",
    *each(COVARIANCE, "np.sum(centred**2) / n", "np.full((d, d), np.sum(centred**2) / n)"),
)
code.mistake(
    "jitter-added",
    "Something small was added to the diagonal. It is not negligible when the data are small too.",
    *each("/ n", *(f"/ n + {jitter} * np.eye(d)" for jitter in (1e-6, 1e-8, 1e-9))),
)

code.alternative(
    "second moments less the mean''s square",
    """
    import numpy as np

    def gaussian_mle(X):
        mean = X.sum(0) / len(X)
        return mean, np.einsum("ij,ik->jk", X, X) / len(X) - np.outer(mean, mean)
    """,
)
code.alternative(
    "plain Python, entry by entry",
    """
    def gaussian_mle(X):
        columns = X.T.tolist()
        means = [sum(column) / len(X) for column in columns]
        centred = [[x - mean for x in column] for column, mean in zip(columns, means)]
        return means, [
            [sum(a * b for a, b in zip(u, v)) / len(X) for v in centred] for u in centred
        ]
    """,
)
','3445313c1a6d8454cd9e386e4305248a6fbe88e087b550991ae870f3e52b0a2a','{"title": "Fitting a Gaussian", "topic": "regression", "summary": "Compute the maximum-likelihood mean and covariance of a sample.", "minutes": 8, "difficulty": "easy", "source": "CS189 midterm review, part A", "kind": "code", "related": ["mle-closed-form", "mle-derivation-order", "code-gaussian-logpdf", "code-gda"]}','2026-10-05 09:00:00.000002');
INSERT INTO "versions" VALUES(3,'conv-shape',1,'from collections.abc import Callable
from math import ceil, prod

from gradrill_graders.answers import Mistake, Number, Shape
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references.cnn import conv_output_length

problem = Problem(
    "Shapes through a small CNN",
    topic="cnn",
    summary="Follow an image through a convolution, a pooling layer and a flattening.",
    minutes=4,
    difficulty="easy",
    source="CS189 midterm review, part B",
    kind="by-hand",
    related=["conv-params", "cnn-layer-size", "code-cnn-shapes", "code-cnn-stack"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    height, width = rng.choice(range(24, 66), 2, replace=False)
    return {
        "channels": rng.choice([1, 3]),
        "height": height,
        "width": width,
        "filters": rng.choice([4, 5, 6, 8, 10, 12, 16]),
        "kernel": rng.choice([3, 5, 7]),
        "stride": rng.choice([2, 3]),
        "padding": rng.integers(1, 4),
        "window": rng.choice([2, 3]),
    }


@problem.ask
def ask(
    channels: int,
    height: int,
    width: int,
    filters: int,
    kernel: int,
    stride: int,
    padding: int,
    window: int,
) -> Question:
    def convolved(length: Callable[[int], int], depth: int = filters) -> tuple[int, ...]:
        return depth, length(height), length(width)

    def slide(size: int, padding: float = padding) -> int:
        return conv_output_length(size + round(2 * padding), kernel, stride, padding=0)

    def pooled(shape: tuple[int, ...], step: int = 2) -> tuple[int, ...]:
        return shape[0], *(conv_output_length(size, window, step, 0) for size in shape[1:])

    maps = convolved(slide)
    pools = pooled(maps)

    def pooled_own(shape: tuple[int, ...]) -> Shape | None:
        if shape == (*maps[1:], filters):  # right, but with the channels last
            return Shape((*pools[1:], filters))
        return Shape(pooled(shape)) if min(shape[1:]) > window else None

    short = convolved(lambda size: slide(size) - 1)
    moves = "Dividing by the stride counts the filter''s moves. Its first position counts too."
    both = "The padding goes on both sides, so an axis grows by twice the padding."
    paddings = {
        convolved(lambda size: slide(size, 0)): ("padding-ignored", "The padding was left out."),
        convolved(lambda size: slide(size, padding / 2)): ("one-sided-padding", both),
    }
    if paddings.pop(short, None):  # as when the padding equals the stride
        moves += " If you did count it, check that you padded both sides."

    convolution = Part(
        "What is the shape $(C, H, W)$ after the convolution?",
        Shape(maps),
        marks=2,
        mistakes=[
            *(Mistake(id, shape, message) for shape, (id, message) in paddings.items()),
            Mistake("first-position-lost", short, moves),
            Mistake(
                "rounded-up",
                convolved(lambda size: ceil((size + 2 * padding - kernel) / stride) + 1),
                "A position where the filter would overhang is dropped, so round down.",
            ),
            Mistake(
                "output-depth",
                convolved(slide, depth=channels),
                "Each filter makes one output channel, whatever the depth of the input.",
            ),
        ],
    )
    pooling = Part(
        "What is the shape $(C, H, W)$ after the pooling?",
        Shape(pools),
        marks=2,
        uses=[convolution],
        carry=pooled_own,
        mistakes=[
            Mistake(
                "pooling-stride",
                pooled(maps, step=1),
                "The window moves 2 places at a time, not 1.",
            ),
            Mistake(
                "first-position-lost",
                (filters, pools[1] - 1, pools[2] - 1),
                "The window''s first position counts too, as the filter''s did.",
            ),
            Mistake(
                "channels-pooled",
                (filters // 2, *pools[1:]),
                "Pooling works on each channel separately, so their number does not change.",
            ),
        ],
    )
    flattening = Part(
        "How many numbers are there after flattening?",
        Number(prod(pools), exact=True),
        uses=[pooling],
        carry=lambda shape: Number(prod(shape), exact=True) if min(shape) > 1 else None,
        mistakes=[Mistake("channels-lost", prod(pools[1:]), "Flattening keeps every channel.")],
    )
    nodes = [(0, 0), (1, 0), (2, 0), (3, 0)]
    names = [
        f"image\n({channels}, {height}, {width})",
        f"convolution\n{filters} filters, {kernel} × {kernel}\nstride {stride}, padding {padding}",
        f"max pooling\n{window} × {window}\nstride 2",
        "flatten",
    ]
    return Question(
        statement=r"""
            An image of shape $(C, H, W) = <<image>>$ passes through three layers:

            1. A convolution with <<filters>> filters of size $<<kernel>> \times <<kernel>>$,
               stride <<stride>>, and zero padding of <<padding>> on each side.
            2. Max pooling with a $<<window>> \times <<window>>$ window, stride 2 and no padding.
            3. Flattening into a vector.

            A position at which a filter or window would overhang the edge is dropped.
        """,
        parts=[convolution, pooling, flattening],
        figures=[
            plot.figure(
                "A chain from the image through the three layers listed in the question.",
                plot.boxes(nodes, names),
                plot.arrows(nodes[:-1], nodes[1:]),
                axes=False,
            )
        ],
        hints=[
            "Take one axis at a time. After padding, how far can the filter move from its start?",
            "Pooling slides its window as a convolution does, but treats each channel separately.",
        ],
        solution=r"""
            A window of length $k$ with stride $s$ stops at $\lfloor (L + 2p - k)/s \rfloor + 1$
            positions along an axis of length $L$. For the height, that is
            $\lfloor (<<height>> + 2 \cdot <<padding>> - <<kernel>>)/<<stride>> \rfloor + 1$.
            With one channel for each filter, the convolution gives $<<maps>>$.

            The same rule with $k = <<window>>$, $s = 2$ and $p = 0$ gives $<<pools>>$, and the
            product of those is $<<count>>$.
        """,
        values={
            "image": (channels, height, width),
            "maps": maps,
            "pools": pools,
            "count": prod(pools),
        },
    )
','394970002caf62c084299cf023d93d24a2a1e2bb0c0665fc2741e851eb210028','{"title": "Shapes through a small CNN", "topic": "cnn", "summary": "Follow an image through a convolution, a pooling layer and a flattening.", "minutes": 4, "difficulty": "easy", "source": "CS189 midterm review, part B", "kind": "by-hand", "related": ["conv-params", "cnn-layer-size", "code-cnn-shapes", "code-cnn-stack"]}','2026-10-05 09:00:00.000003');
INSERT INTO "versions" VALUES(4,'pca-order',1,'from gradrill_graders.answers import Order, Step
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "The steps of PCA, in order",
    topic="pca",
    summary="Assemble PCA from its steps, by eigenvectors or by the SVD, and put it to use.",
    minutes=4,
    difficulty="easy",
    source="CS189 midterm review, part B",
    kind="concept",
    related=["pca-by-hand", "pca-svd-facts", "code-pca", "kmeans-step"],
)

GOALS = {
    "cluster": "cluster the points in $k$ dimensions",
    "reconstruct": "approximate each point from $k$ numbers, in the original coordinates",
    "cluster-new": "cluster the points in $k$ dimensions, and assign a new point $x$ to a cluster",
}
REASON = (
    "Variance is spread about the mean, so centring comes before any decomposition. The scores "
    "need the directions, and whatever you go on to do works on the scores."
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "by_svd": rng.random() < 0.5,
        "goal": rng.choice(list(GOALS)),
        "percent": rng.choice([0, 90, 95, 99]),  # 0 if k is given
    }


@problem.ask
def ask(by_svd: bool, goal: str, percent: int) -> Question:
    steps = [
        Step(r"Compute the mean point $\mu$.", "Centring needs the mean.", "uncentred"),
        Step(
            r"Subtract $\mu$ from every row, giving $\bar X$.",
            "Until the data are centred, the leading direction mostly points at their mean.",
            "uncentred",
        ),
    ]
    if by_svd:
        steps.append(
            Step(
                r"Factorise $\bar X = UDV^\top$, with singular values falling.",
                "Nothing has been factorised yet.",
            )
        )
        amounts, vectors = "squared singular values", "columns of $V$"
        distractors = [
            Step(
                r"Factorise $X = UDV^\top$, with singular values falling.",
                "The data must be centred first.",
                "uncentred",
            ),
            Step(
                "Keep the first $k$ columns of $U$ as $Q$.",
                "Those have an entry for each point. Directions have one for each feature.",
                "points-for-features",
            ),
            Step(
                "Keep the last $k$ columns of $V$ as $Q$.",
                "Those are the directions of least variance.",
                "smallest-eigenvalue",
            ),
        ]
    else:
        steps += [
            Step(
                r"Form $C = \frac1n \bar X^\top \bar X$.",
                "The directions come from the covariance.",
            ),
            Step(
                "Find the eigenvectors of $C$, and sort them by falling eigenvalue.",
                "There are no eigenvalues or eigenvectors yet.",
            ),
        ]
        amounts, vectors = "eigenvalues", "eigenvectors"
        distractors = [
            Step(r"Form $C = \frac1n X^\top X$.", "The data must be centred first.", "uncentred"),
            Step(
                r"Form $C = \frac1n \bar X \bar X^\top$.",
                r"That is $n \times n$, so its eigenvectors are not directions among the features.",
                "points-for-features",
            ),
            Step(
                "Keep the last $k$ eigenvectors as $Q$.",
                "Those are the directions of least variance.",
                "smallest-eigenvalue",
            ),
        ]
    distractors += [
        Step(
            r"Compute the scores $Z = \bar X Q^\top$.",
            r"The directions are the columns of $Q$, so the shapes call for $\bar X Q$.",
            "rows-for-columns",
        ),
        Step(
            "Subtract from each row the mean of its own entries.",
            "Centring uses each feature''s mean over the points.",
            "wrong-mean",
        ),
    ]

    if percent:
        steps.append(
            Step(
                f"Take the least $k$ for which the first $k$ {amounts} reach <<percent>>% of "
                "their total.",
                "How many directions to keep has to be settled first.",
            )
        )
    keep = Step(f"Keep the first $k$ {vectors} as $Q$.", "Projecting needs the directions.")
    scores = Step(r"Compute the scores $Z = \bar X Q$.", "What follows works on the scores.")
    cluster = Step("Run k-means on the rows of $Z$.", "There are no clusters yet.")
    steps += [keep, scores]
    if goal == "reconstruct":
        steps += [
            Step(r"Map back, giving $ZQ^\top$.", "The mean has $d$ entries, not $k$."),
            Step(r"Add $\mu$ to every row of that."),
        ]
    elif goal == "cluster":
        steps.append(cluster)
    else:
        new = Step(
            r"Compute $z = Q^\top(x - \mu)$.", "The new point needs scores too.", after=[keep]
        )
        steps += [cluster, new, Step("Assign $z$ to the nearest centre.", after=[cluster, new])]

    listed = "\n".join(f"1. {step.text}" for step in steps)
    return Question(
        statement=r"""
            The rows of the $n \times d$ matrix $X$ are data points. You are to <<aim>>. Use PCA,
            by way of <<route>>, with the directions as the columns of a $d \times k$ matrix $Q$.
            <<size>>
        """,
        parts=[
            Part(
                "Put the steps in an order that works. Leave out those that do not belong.",
                Order(steps, distractors, show=3),
            )
        ],
        hints=[
            "For each step, ask which symbols it uses, and which step produces each of them.",
            "Where two steps look alike, check the shapes, and check which data they use.",
        ],
        solution=f"One order that works is:\n\n{listed}\n\n{REASON}",
        values={
            "aim": GOALS[goal],
            "route": "the singular value decomposition" if by_svd else "the covariance matrix",
            "size": f"Keep at least {percent}% of the variance."
            if percent
            else "You are given $k$.",
        },
    )
','189b259ed13f7439a8dcbb42024864a5165cfff8a5782ad1ca67818ecfc9bb77','{"title": "The steps of PCA, in order", "topic": "pca", "summary": "Assemble PCA from its steps, by eigenvectors or by the SVD, and put it to use.", "minutes": 4, "difficulty": "easy", "source": "CS189 midterm review, part B", "kind": "concept", "related": ["pca-by-hand", "pca-svd-facts", "code-pca", "kmeans-step"]}','2026-10-05 09:00:00.000004');
INSERT INTO "versions" VALUES(5,'pca-svd-facts',1,'from gradrill_graders.answers import Choice, Mistake, Shape, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "PCA and the SVD",
    topic="pca",
    summary="Say what each factor of the centred data''s SVD holds, and what shape it has.",
    minutes=5,
    source="CS189 midterm review, part B",
    kind="concept",
    related=["pca-facts", "pca-explained-variance", "code-pca"],
)

# Statements within one of these three lists would give each other away, so a variant takes one.
DIRECTIONS = [
    true(
        "The columns of $V$ are the principal directions.",
        r"$\bar X^\top \bar X = V D^2 V^\top$, so they are the covariance''s eigenvectors.",
    ),
    false(
        "The columns of $U$ are the principal directions.",
        "They have an entry for each point, and a direction has one for each feature.",
        "points-for-features",
    ),
    true(
        r"The first row of $V^\top$ is a direction of greatest variance.",
        "It is the first column of $V$, and goes with the largest singular value.",
    ),
    false(
        "The rows of $V$ are the eigenvectors of the covariance.",
        r"The eigenvectors are the columns of $V$, which are the rows of $V^\top$.",
        "rows-for-columns",
    ),
]
SCORES = [
    true(
        "Row $i$ of $UD$ holds the scores of point $i$.",
        r"The scores are $\bar X V$, and $V^\top V = I$ turns that into $UD$.",
    ),
    false(
        "Row $i$ of $V$ holds the scores of point $i$.",
        "$V$ has a row for each feature. The points'' scores are the rows of $UD$.",
        "scores-in-v",
    ),
]
VARIANCES = [
    true(
        "The variance along direction $j$ is $D_{jj}^2 / n$.",
        r"The covariance is $V (D^2 / n) V^\top$.",
    ),
    false(
        "The diagonal of $D$ holds the eigenvalues of the covariance.",
        "It holds singular values. The eigenvalues are $D_{jj}^2 / n$.",
        "singular-values-unsquared",
    ),
    true(
        r"The total variance is $\frac1n \sum_j D_{jj}^2$.",
        "It is the covariance''s trace, the sum of its eigenvalues.",
    ),
    false(
        r"Direction $j$ explains a share $D_{jj} / \sum_i D_{ii}$ of the variance.",
        "Variance goes with the squares of the singular values.",
        "singular-values-unsquared",
    ),
]
ROLES = [DIRECTIONS, SCORES, VARIANCES]
OTHERS = [
    true(
        "Scores along two different principal directions are uncorrelated.",
        r"Their covariance, $(UD)^\top UD / n = D^2 / n$, is diagonal.",
    ),
    true(
        r"The columns of $U$ are eigenvectors of $\bar X \bar X^\top$.",
        r"$\bar X \bar X^\top = U D^2 U^\top$.",
    ),
    true(
        "Negating column $j$ of both $U$ and $V$ gives another valid SVD.",
        "The two signs cancel, which is why a direction''s sign is free.",
    ),
    true(
        r"For $k \ll d$, finding $k$ directions by a partial SVD can be cheaper than forming the "
        "covariance.",
        "It takes about $ndk$ operations, against $nd^2$.",
    ),
    true(
        "If one feature is a copy of another, the last singular value is zero.",
        r"The columns of $\bar X$ are then dependent, so its rank is less than $d$.",
    ),
    false(
        "The SVD of the data before centring has the same $V$.",
        "Without centring, the first column is pulled towards the mean.",
        "uncentred",
    ),
    false(
        "Doubling one feature changes $D$ but leaves $V$ as it was.",
        "That feature''s variance grows fourfold, and the directions turn towards it.",
        "scale-free",
    ),
    false(
        r"Both $U^\top U$ and $U U^\top$ are identity matrices.",
        r"$U U^\top$ is $n \times n$ but has rank $d$. It is a projection.",
        "thin-factor-orthogonal",
    ),
    false(
        "If two features are negatively correlated, some singular value is negative.",
        "No singular value is negative. The signs are in $U$ and $V$.",
        "negative-variance",
    ),
    false(
        r"Listing the same points in another order can change the diagonal of $D$.",
        r"It reorders the rows of $U$, and leaves $\bar X^\top \bar X$ as it was.",
        "order-matters",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "n": 100 * rng.integers(2, 10),
        "d": 10 * rng.integers(2, 10),
        "k": rng.integers(2, 10),
        "factor": rng.choice(["V", r"V^\top"]),
        "picks": [rng.integers(len(role)) for role in ROLES],
        "others": rng.permutation(len(OTHERS))[:4],
    }


@problem.ask
def ask(n: int, d: int, k: int, factor: str, picks: list[int], others: list[int]) -> Question:
    sizes, turn = {"n": n, "d": d, "k": k}, 1 if factor == "V" else -1
    pool = [role[pick] for role, pick in zip(ROLES, picks, strict=True)]
    pool += [OTHERS[i] for i in others]
    return Question(
        statement=r"""
            The rows of $\bar X$ are $n = <<n>>$ centred points, each with $d = <<d>>$ features.
            Their covariance is $\frac1n \bar X^\top \bar X$. The thin singular value decomposition
            is $\bar X = UDV^\top$, where $D$ is square and its diagonal falls.
        """,
        parts=[
            Part(
                "Which of these are true in general?",
                Choice(pool, many=True, show=6),
                marks=3,
            ),
            Part(
                "What is the shape of $<<factor>>$, once it is cut down to the first $k = <<k>>$ "
                "singular values?",
                Shape([d, k][::turn], symbols=sizes),
                mistakes=[
                    Mistake(
                        "points-for-features",
                        [n, k][::turn],
                        "$U$ has a row for each point, and $V$ a row for each feature.",
                    )
                ],
            ),
            Part(
                "What is the shape of the matrix that holds every point''s scores along those $k$ "
                r"directions, laid out as $\bar X$ is?",
                Shape([n, k], symbols=sizes),
                mistakes=[
                    Mistake("scores-in-v", [d, k], "That is the shape of the directions."),
                    Mistake("reconstruction-for-scores", [n, d], "Each point has only $k$ scores."),
                ],
            ),
        ],
        hints=[
            r"Substitute $UDV^\top$ into $\bar X^\top \bar X$, and use $U^\top U = I$.",
            "A direction has an entry for each feature. Which factor has $d$ rows?",
        ],
        solution=r"""
            Since $\bar X^\top \bar X = V D^2 V^\top$, the columns of $V$ are the covariance''s
            eigenvectors, with eigenvalues $D_{jj}^2 / n$. The scores are $\bar X V = UD$.

            Keeping $<<k>>$ singular values leaves $U$ as $<<n>> \times <<k>>$ and $V$ as
            $<<d>> \times <<k>>$, so the scores are $<<n>> \times <<k>>$.
        """,
    )
','e73f39e07b38610363df5c2e983788beb1644633422dbad51ce538e32eb9e17c','{"title": "PCA and the SVD", "topic": "pca", "summary": "Say what each factor of the centred data''s SVD holds, and what shape it has.", "minutes": 5, "difficulty": "medium", "source": "CS189 midterm review, part B", "kind": "concept", "related": ["pca-facts", "pca-explained-variance", "code-pca"]}','2026-10-05 09:00:00.000005');
INSERT INTO "versions" VALUES(6,'public-step',1,'from gradrill_graders.answers import Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem("One step of gradient descent", topic="classification", minutes=2)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"a": rng.integers(2, 10), "x": rng.integers(1, 10), "rate": rng.choice([0.01, 0.1])}


@problem.ask
def ask(a: int, x: int, rate: float) -> Question:
    gradient = 2 * a * x
    after = x - rate * gradient
    part = Part(
        "Where is $x$ after one step?",
        Number(after + 1000),
        mistakes=[Mistake("ascent", x + rate * gradient, "That step goes uphill.")],
    )
    return Question(
        r"We minimise $f(x) = <<a>>x^2$ from $x = <<x>>$, with step size $\eta = <<rate>>$.",
        [part],
        hints=["Find $f''(x)$ first."],
        solution=r"$f''(<<x>>) = <<gradient>>$, so $x - \eta f''(x) = <<after>>$.",
        values={"gradient": gradient, "after": after},
    )
','39b5fab2e56071b10702d15e7aefd190aae70e616cc2b4ee8683b40f91593424','{"title": "One step of gradient descent", "topic": "classification", "summary": "", "minutes": 2, "difficulty": "medium", "source": "", "kind": "by-hand", "related": []}','2026-10-05 09:03:00.000044');
INSERT INTO "versions" VALUES(7,'public-step',2,'from gradrill_graders.answers import Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem("One step of gradient descent", topic="classification", minutes=2)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"a": rng.integers(2, 10), "x": rng.integers(1, 10), "rate": rng.choice([0.01, 0.1])}


@problem.ask
def ask(a: int, x: int, rate: float) -> Question:
    gradient = 2 * a * x
    after = x - rate * gradient
    part = Part(
        "Where is $x$ after one step?",
        Number(after),
        mistakes=[Mistake("ascent", x + rate * gradient, "That step goes uphill.")],
    )
    return Question(
        r"We minimise $f(x) = <<a>>x^2$ from $x = <<x>>$, with step size $\eta = <<rate>>$.",
        [part],
        hints=["Find $f''(x)$ first."],
        solution=r"$f''(<<x>>) = <<gradient>>$, so $x - \eta f''(x) = <<after>>$.",
        values={"gradient": gradient, "after": after},
    )
','ce631ac1a13340560f9db8473fa3e85cf9f4c547f0595650ca509e81bfb7ec56','{"title": "One step of gradient descent", "topic": "classification", "summary": "", "minutes": 2, "difficulty": "medium", "source": "", "kind": "by-hand", "related": []}','2026-10-05 09:04:20.000056');
CREATE INDEX ix_tokens_account_id ON tokens (account_id);
CREATE INDEX ix_attempts_account_id_created_at ON attempts (account_id, created_at);
CREATE INDEX ix_submissions_attempt_id_digest ON submissions (attempt_id, digest);
CREATE INDEX ix_submissions_pending ON submissions (pending);
CREATE INDEX ix_gradings_submission_id ON gradings (submission_id);
CREATE INDEX ix_attempts_version_id ON attempts (version_id);
CREATE INDEX ix_exams_closed ON exams (closed);
CREATE INDEX ix_attempts_exam_id ON attempts (exam_id);
CREATE INDEX ix_attempts_noted_account_id ON attempts (noted, account_id);
CREATE INDEX ix_reviews_account_id_slug ON reviews (account_id, slug);
CREATE INDEX ix_reviews_account_id_day_mark ON reviews (account_id, day, mark);
CREATE INDEX ix_slips_account_id_mistake_slug_at ON slips (account_id, mistake, slug, at);
COMMIT;
