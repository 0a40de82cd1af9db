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
INSERT INTO "accounts" VALUES('caa8da73d3672d4535a2','creator@example.org','instructor',NULL,'2026-10-05 09:00:00.000012');
INSERT INTO "accounts" VALUES('9bdf5a875bb3f1fc46f7','colleague@example.org','instructor',NULL,'2026-10-05 09:00:00.000015');
INSERT INTO "accounts" VALUES('8e5b9b76c424004e761a','ann@example.org','student',NULL,'2026-10-05 09:00:00.000018');
INSERT INTO "accounts" VALUES('0fd74b655545eef1a911','ben@example.org','student',NULL,'2026-10-05 09:00:00.000021');
INSERT INTO "accounts" VALUES('8ea4dd95d61dad5c2412','cy@example.org','student',NULL,'2026-10-05 09:00:00.000024');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0005');
CREATE TABLE assignments (
	id VARCHAR NOT NULL, 
	course_id VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	title VARCHAR NOT NULL, 
	opens_at DATETIME NOT NULL, 
	closes_at DATETIME NOT NULL, 
	over_at DATETIME NOT NULL, 
	show_marks VARCHAR NOT NULL, 
	show_solutions VARCHAR NOT NULL, 
	time_limit_seconds INTEGER, 
	tries INTEGER, 
	retry_penalty DOUBLE NOT NULL, 
	late_until DATETIME, 
	late_credit DOUBLE NOT NULL, 
	CONSTRAINT pk_assignments PRIMARY KEY (id), 
	CONSTRAINT fk_assignments_course_id FOREIGN KEY(course_id) REFERENCES courses (id)
);
INSERT INTO "assignments" VALUES('aa3d52cfafd71c4331be','2374e173b1a6e2776d44','homework','homework','2026-10-06 09:12:00.000000','2026-10-07 09:12:20.000193','2026-11-08 09:12:20.000193','immediately','after_close',NULL,3,0.25,'2026-11-05 09:12:20.000193',0.5);
INSERT INTO "assignments" VALUES('a252ce4f9890c99798d8','2374e173b1a6e2776d44','exam','midterm','2026-10-08 09:22:00.000000','2026-10-08 10:21:40.000392','2026-10-08 10:26:40.000392','after_close','after_close',600,NULL,0.0,NULL,0.5);
INSERT INTO "assignments" VALUES('9a60d2524292795694c3','2374e173b1a6e2776d44','exam','final','2026-10-09 09:26:00.000000','2026-10-09 11:25:40.000512','2026-10-09 11:55:40.000512','after_close','after_close',3600,NULL,0.0,NULL,0.5);
CREATE TABLE attempts (
	id VARCHAR NOT NULL, 
	account_id VARCHAR NOT NULL, 
	version_id INTEGER NOT NULL, 
	variant JSON NOT NULL, 
	draft JSON NOT NULL, 
	draft_revision INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, regrade_reason VARCHAR, hints_seen INTEGER DEFAULT '0' NOT NULL, gave_up_at DATETIME, noted BOOLEAN DEFAULT 0 NOT NULL, place INTEGER, marks INTEGER, flagged BOOLEAN DEFAULT 0 NOT NULL, late_drafts JSON DEFAULT '[]' NOT NULL, exam_id VARCHAR CONSTRAINT fk_attempts_exam_id REFERENCES exams (id), withheld BOOLEAN DEFAULT 0 NOT NULL, assignment_id VARCHAR CONSTRAINT fk_attempts_assignment_id REFERENCES assignments (id), 
	CONSTRAINT pk_attempts PRIMARY KEY (id), 
	CONSTRAINT fk_attempts_account_id FOREIGN KEY(account_id) REFERENCES accounts (id), 
	CONSTRAINT fk_attempts_version_id FOREIGN KEY(version_id) REFERENCES versions (id)
);
INSERT INTO "attempts" VALUES('9812d1d744ddf3db760e','8e5b9b76c424004e761a',3,'{"parameters":{"channels":3,"height":24,"width":37,"filters":12,"kernel":5,"stride":2,"padding":3,"window":3},"statement":"An image of shape $(C, H, W) = (3, 24, 37)$ passes through three layers:\n\n1. A convolution with 12 filters of size $5 \\times 5$,\n   stride 2, and zero padding of 3 on each side.\n2. Max pooling with a $3 \\times 3$ window, stride 2 and no padding.\n3. Flattening into a vector.\n\nA position at which a filter or window would overhang the edge is dropped.","parts":[{"id":"a","kind":"shape","prompt":"What is the shape $(C, H, W)$ after the convolution?","marks":2.0,"label":"(a)","starter":"","symbols":[],"options":[],"many":false},{"id":"b","kind":"shape","prompt":"What is the shape $(C, H, W)$ after the pooling?","marks":2.0,"label":"(b)","starter":"","symbols":[],"options":[],"many":false},{"id":"c","kind":"number","prompt":"How many numbers are there after flattening?","marks":1.0,"label":"(c)","starter":"","symbols":[],"options":[],"many":false}],"hints":["Take one axis at a time. After padding, how far can the filter move from its start?","Pooling slides its window as a convolution does, but treats each channel separately."],"solution":"A window of length $k$ with stride $s$ stops at $\\lfloor (L + 2p - k)/s \\rfloor + 1$\npositions along an axis of length $L$. For the height, that is\n$\\lfloor (24 + 2 \\cdot 3 - 5)/2 \\rfloor + 1$.\nWith one channel for each filter, the convolution gives $(12, 13, 20)$.\n\nThe same rule with $k = 3$, $s = 2$ and $p = 0$ gives $(12, 6, 9)$, and the\nproduct of those is $648$.","keys":{"a":"(12, 13, 20)","b":"(12, 6, 9)","c":"648"},"typeset_keys":{"a":"\\left(12, 13, 20\\right)","b":"\\left(12, 6, 9\\right)","c":"648"},"explanations":{},"figures":[{"alt":"A chain from the image through the three layers listed in the question.","layers":[{"kind":"boxes","values":[[0.0,0.0],[1.0,0.0],[2.0,0.0],[3.0,0.0]],"label":"","names":["image\n(3, 24, 37)","convolution\n12 filters, 5 × 5\nstride 2, padding 3","max pooling\n3 × 3\nstride 2","flatten"],"row_names":[],"extent":[]},{"kind":"arrows","values":[[0.0,0.0,1.0,0.0],[1.0,0.0,2.0,0.0],[2.0,0.0,3.0,0.0]],"label":"","names":[],"row_names":[],"extent":[]}],"title":"","x":"","y":"","equal":false,"axes":false,"xlim":[],"ylim":[]}],"solution_figures":[]}','{}',0,'2026-10-05 09:00:40.000032',NULL,1,NULL,1,NULL,NULL,0,'[]',NULL,0,NULL);
INSERT INTO "attempts" VALUES('93a313f1c5dc1d5ce900','0fd74b655545eef1a911',1,'{"parameters":{"setting":0,"T":20,"S":9,"d":300,"d_k":32,"d_v":64,"h":6},"statement":"In a translation model, $T = 20$ target words attend to $S = 9$ source words. Each is a row\nof width $d = 300$: the target words in $X$, and the source words in $Y$.\n\nThe layer has $h = 6$ heads. Each forms $Q = XW_Q$, $K = YW_K$ and $V = YW_V$,\nwith queries of width $d_k = 32$ and values of width $d_v = 64$. The heads''\noutputs are put side by side, and multiplied on the right by $W_O$ to restore the\nwidth $d$.\n\nThere is no batch axis. Give each shape as (rows, columns), in numbers or symbols.","parts":[{"id":"a","kind":"shape","prompt":"What is the shape of $K$ in one head?","marks":1.0,"label":"(a)","starter":"","symbols":[{"text":"T","latex":"T","description":"positive integer"},{"text":"S","latex":"S","description":"positive integer"},{"text":"d","latex":"d","description":"positive integer"},{"text":"d_k","latex":"d_{k}","description":"positive integer"},{"text":"d_v","latex":"d_{v}","description":"positive integer"},{"text":"h","latex":"h","description":"positive integer"}],"options":[],"many":false},{"id":"b","kind":"shape","prompt":"What is the shape of one head''s matrix of attention weights, whose rows sum to 1?","marks":2.0,"label":"(b)","starter":"","symbols":[{"text":"T","latex":"T","description":"positive integer"},{"text":"S","latex":"S","description":"positive integer"},{"text":"d","latex":"d","description":"positive integer"},{"text":"d_k","latex":"d_{k}","description":"positive integer"},{"text":"d_v","latex":"d_{v}","description":"positive integer"},{"text":"h","latex":"h","description":"positive integer"}],"options":[],"many":false},{"id":"c","kind":"shape","prompt":"What is the shape of one head''s output?","marks":2.0,"label":"(c)","starter":"","symbols":[{"text":"T","latex":"T","description":"positive integer"},{"text":"S","latex":"S","description":"positive integer"},{"text":"d","latex":"d","description":"positive integer"},{"text":"d_k","latex":"d_{k}","description":"positive integer"},{"text":"d_v","latex":"d_{v}","description":"positive integer"},{"text":"h","latex":"h","description":"positive integer"}],"options":[],"many":false},{"id":"d","kind":"shape","prompt":"What is the shape of $W_O$?","marks":1.0,"label":"(d)","starter":"","symbols":[{"text":"T","latex":"T","description":"positive integer"},{"text":"S","latex":"S","description":"positive integer"},{"text":"d","latex":"d","description":"positive integer"},{"text":"d_k","latex":"d_{k}","description":"positive integer"},{"text":"d_v","latex":"d_{v}","description":"positive integer"},{"text":"h","latex":"h","description":"positive integer"}],"options":[],"many":false},{"id":"e","kind":"shape","prompt":"The same layer is now used for **self**-attention over the source words. What is the shape of one head''s matrix of attention weights?","marks":1.0,"label":"(e)","starter":"","symbols":[{"text":"T","latex":"T","description":"positive integer"},{"text":"S","latex":"S","description":"positive integer"},{"text":"d","latex":"d","description":"positive integer"},{"text":"d_k","latex":"d_{k}","description":"positive integer"},{"text":"d_v","latex":"d_{v}","description":"positive integer"},{"text":"h","latex":"h","description":"positive integer"}],"options":[],"many":false}],"hints":["Write down the shapes of $Q$, $K$ and $V$ first. Which two must share a width?","Every query is scored against every key, and then takes an average of the values."],"solution":"**(a)** A key must be as wide as a query, and there is one for each row of $Y$. So $Q$\nis $20 \\times 32$, $K$ is $9 \\times 32$ and $V$ is\n$9 \\times 64$.\n\n**(b)** $QK^\\top$ is $20 \\times 9$, and the softmax keeps that shape.\n\n**(c)** The weights times $V$ give $20 \\times 64$: one row for each query.\n\n**(d)** Side by side the heads have width $h d_v = 384$, so $W_O$ is\n$384 \\times 300$.\n\n**(e)** Queries and keys now both come from $Y$, giving $9 \\times 9$. The\nlayer''s parameters still fit, because none of them depends on a sequence''s length.","keys":{"a":"(9, 32)","b":"(20, 9)","c":"(20, 64)","d":"(384, 300)","e":"(9, 9)"},"typeset_keys":{"a":"\\left(9, 32\\right)","b":"\\left(20, 9\\right)","c":"\\left(20, 64\\right)","d":"\\left(384, 300\\right)","e":"\\left(9, 9\\right)"},"explanations":{},"figures":[{"alt":"One head. X gives Q, and Y gives K and V. Q and K give the weights, and the weights and V give the output.","layers":[{"kind":"boxes","values":[[0.0,2.0],[0.0,0.5],[1.0,2.0],[1.0,1.0],[1.0,0.0],[2.0,1.5],[3.0,0.75]],"label":"","names":["X","Y","Q","K","V","weights","output"],"row_names":[],"extent":[]},{"kind":"arrows","values":[[0.0,2.0,1.0,2.0],[0.0,0.5,1.0,1.0],[0.0,0.5,1.0,0.0],[1.0,2.0,2.0,1.5],[1.0,1.0,2.0,1.5],[2.0,1.5,3.0,0.75],[1.0,0.0,3.0,0.75]],"label":"","names":[],"row_names":[],"extent":[]}],"title":"One head","x":"","y":"","equal":false,"axes":false,"xlim":[],"ylim":[]}],"solution_figures":[]}','{}',0,'2026-10-05 09:02:20.000052',NULL,0,'2026-10-05 09:02:40.000056',1,NULL,NULL,0,'[]',NULL,0,NULL);
INSERT INTO "attempts" VALUES('cd60c1d688285bab8809','0fd74b655545eef1a911',7,'{"parameters":{"a":4,"x":2,"rate":0.1},"statement":"We minimise $f(x) = 4x^2$ from $x = 2$, with step size $\\eta = 0.1$.","parts":[{"id":"a","kind":"number","prompt":"Where is $x$ after one step?","marks":1.0,"label":"","starter":"","symbols":[],"options":[],"many":false}],"hints":["Find $f''(x)$ first."],"solution":"$f''(2) = 16$, so $x - \\eta f''(x) = 0.4$.","keys":{"a":"0.4"},"typeset_keys":{"a":"0.4"},"explanations":{},"figures":[],"solution_figures":[]}','{}',0,'2026-10-05 09:03:40.000073','The key was wrong.',0,NULL,1,NULL,NULL,0,'[]',NULL,0,NULL);
INSERT INTO "attempts" VALUES('3b21580c52b428416d45','8e5b9b76c424004e761a',4,'{"parameters":{"by_svd":true,"goal":"reconstruct","percent":95},"statement":"The rows of the $n \\times d$ matrix $X$ are data points. You are to approximate each point from $k$ numbers, in the original coordinates. Use PCA,\nby way of the singular value decomposition, with the directions as the columns of a $d \\times k$ matrix $Q$.\nKeep at least 95% of the variance.","parts":[{"id":"a","kind":"order","prompt":"Put the steps in an order that works. Leave out those that do not belong.","marks":1.0,"label":"","starter":"","symbols":[],"options":[{"id":"13434adc","text":"Compute the scores $Z = \\bar X Q^\\top$."},{"id":"28b6c350","text":"Subtract from each row the mean of its own entries."},{"id":"be71ddb3","text":"Add $\\mu$ to every row of that."},{"id":"9b96d4a6","text":"Keep the first $k$ columns of $V$ as $Q$."},{"id":"4ef72ac8","text":"Subtract $\\mu$ from every row, giving $\\bar X$."},{"id":"b7674aa1","text":"Map back, giving $ZQ^\\top$."},{"id":"0ea52b6a","text":"Compute the mean point $\\mu$."},{"id":"3b8e41bf","text":"Factorise $X = UDV^\\top$, with singular values falling."},{"id":"a94e80e6","text":"Factorise $\\bar X = UDV^\\top$, with singular values falling."},{"id":"545809e4","text":"Compute the scores $Z = \\bar X Q$."},{"id":"b6edfed3","text":"Take the least $k$ for which the first $k$ squared singular values reach 95% of their total."}],"many":false}],"hints":["For each step, ask which symbols it uses, and which step produces each of them.","Where two steps look alike, check the shapes, and check which data they use."],"solution":"One order that works is:\n\n1. Compute the mean point $\\mu$.\n1. Subtract $\\mu$ from every row, giving $\\bar X$.\n1. Factorise $\\bar X = UDV^\\top$, with singular values falling.\n1. Take the least $k$ for which the first $k$ squared singular values reach 95% of their total.\n1. Keep the first $k$ columns of $V$ as $Q$.\n1. Compute the scores $Z = \\bar X Q$.\n1. Map back, giving $ZQ^\\top$.\n1. Add $\\mu$ to every row of that.\n\nVariance is spread about the mean, so centring comes before any decomposition. The scores need the directions, and whatever you go on to do works on the scores.","keys":{"a":"0ea52b6a,4ef72ac8,a94e80e6,b6edfed3,9b96d4a6,545809e4,b7674aa1,be71ddb3"},"typeset_keys":{},"explanations":{},"figures":[],"solution_figures":[]}','{"a":"0ea52b6a,4ef72ac8,a94e80e6,b6edfed3,9b96d4a6,545809e4,b7674aa1,be71ddb3"}',1,'2026-10-06 09:05:40.000100',NULL,0,NULL,1,1,4,0,'[]','730e25348641cf2d3dd2',0,NULL);
INSERT INTO "attempts" VALUES('ae1574a9150a19c87f10','8e5b9b76c424004e761a',3,'{"parameters":{"channels":1,"height":31,"width":60,"filters":16,"kernel":7,"stride":3,"padding":3,"window":2},"statement":"An image of shape $(C, H, W) = (1, 31, 60)$ passes through three layers:\n\n1. A convolution with 16 filters of size $7 \\times 7$,\n   stride 3, and zero padding of 3 on each side.\n2. Max pooling with a $2 \\times 2$ window, stride 2 and no padding.\n3. Flattening into a vector.\n\nA position at which a filter or window would overhang the edge is dropped.","parts":[{"id":"a","kind":"shape","prompt":"What is the shape $(C, H, W)$ after the convolution?","marks":2.0,"label":"(a)","starter":"","symbols":[],"options":[],"many":false},{"id":"b","kind":"shape","prompt":"What is the shape $(C, H, W)$ after the pooling?","marks":2.0,"label":"(b)","starter":"","symbols":[],"options":[],"many":false},{"id":"c","kind":"number","prompt":"How many numbers are there after flattening?","marks":1.0,"label":"(c)","starter":"","symbols":[],"options":[],"many":false}],"hints":["Take one axis at a time. After padding, how far can the filter move from its start?","Pooling slides its window as a convolution does, but treats each channel separately."],"solution":"A window of length $k$ with stride $s$ stops at $\\lfloor (L + 2p - k)/s \\rfloor + 1$\npositions along an axis of length $L$. For the height, that is\n$\\lfloor (31 + 2 \\cdot 3 - 7)/3 \\rfloor + 1$.\nWith one channel for each filter, the convolution gives $(16, 11, 20)$.\n\nThe same rule with $k = 2$, $s = 2$ and $p = 0$ gives $(16, 5, 10)$, and the\nproduct of those is $800$.","keys":{"a":"(16, 11, 20)","b":"(16, 5, 10)","c":"800"},"typeset_keys":{"a":"\\left(16, 11, 20\\right)","b":"\\left(16, 5, 10\\right)","c":"800"},"explanations":{},"figures":[{"alt":"A chain from the image through the three layers listed in the question.","layers":[{"kind":"boxes","values":[[0.0,0.0],[1.0,0.0],[2.0,0.0],[3.0,0.0]],"label":"","names":["image\n(1, 31, 60)","convolution\n16 filters, 7 × 7\nstride 3, padding 3","max pooling\n2 × 2\nstride 2","flatten"],"row_names":[],"extent":[]},{"kind":"arrows","values":[[0.0,0.0,1.0,0.0],[1.0,0.0,2.0,0.0],[2.0,0.0,3.0,0.0]],"label":"","names":[],"row_names":[],"extent":[]}],"title":"","x":"","y":"","equal":false,"axes":false,"xlim":[],"ylim":[]}],"solution_figures":[]}','{"a":"2 x 2 x 2","b":"(16, 5, 10)","c":"800"}',1,'2026-10-06 09:05:40.000101',NULL,0,NULL,1,2,4,0,'[]','730e25348641cf2d3dd2',0,NULL);
INSERT INTO "attempts" VALUES('c0e361f666594b5d8c0f','8e5b9b76c424004e761a',5,'{"parameters":{"n":300,"d":50,"k":5,"factor":"V","picks":[1,1,1],"others":[4,3,9,5]},"statement":"The rows of $\\bar X$ are $n = 300$ centred points, each with $d = 50$ features.\nTheir covariance is $\\frac1n \\bar X^\\top \\bar X$. The thin singular value decomposition\nis $\\bar X = UDV^\\top$, where $D$ is square and its diagonal falls.","parts":[{"id":"a","kind":"choice","prompt":"Which of these are true in general?","marks":3.0,"label":"(a)","starter":"","symbols":[],"options":[{"id":"affe5443","text":"Row $i$ of $V$ holds the scores of point $i$."},{"id":"62ea88bf","text":"If one feature is a copy of another, the last singular value is zero."},{"id":"e4f41d44","text":"The columns of $U$ are the principal directions."},{"id":"af7cbbe3","text":"Listing the same points in another order can change the diagonal of $D$."},{"id":"ad57d055","text":"The SVD of the data before centring has the same $V$."},{"id":"2f9d4d50","text":"The diagonal of $D$ holds the eigenvalues of the covariance."},{"id":"db783b53","text":"None of these."}],"many":true},{"id":"b","kind":"shape","prompt":"What is the shape of $V$, once it is cut down to the first $k = 5$ singular values?","marks":1.0,"label":"(b)","starter":"","symbols":[{"text":"n","latex":"n","description":"positive integer"},{"text":"d","latex":"d","description":"positive integer"},{"text":"k","latex":"k","description":"positive integer"}],"options":[],"many":false},{"id":"c","kind":"shape","prompt":"What is the shape of the matrix that holds every point''s scores along those $k$ directions, laid out as $\\bar X$ is?","marks":1.0,"label":"(c)","starter":"","symbols":[{"text":"n","latex":"n","description":"positive integer"},{"text":"d","latex":"d","description":"positive integer"},{"text":"k","latex":"k","description":"positive integer"}],"options":[],"many":false}],"hints":["Substitute $UDV^\\top$ into $\\bar X^\\top \\bar X$, and use $U^\\top U = I$.","A direction has an entry for each feature. Which factor has $d$ rows?"],"solution":"Since $\\bar X^\\top \\bar X = V D^2 V^\\top$, the columns of $V$ are the covariance''s\neigenvectors, with eigenvalues $D_{jj}^2 / n$. The scores are $\\bar X V = UD$.\n\nKeeping $5$ singular values leaves $U$ as $300 \\times 5$ and $V$ as\n$50 \\times 5$, so the scores are $300 \\times 5$.","keys":{"a":"62ea88bf","b":"(50, 5)","c":"(300, 5)"},"typeset_keys":{"b":"\\left(50, 5\\right)","c":"\\left(300, 5\\right)"},"explanations":{"a":["**False:** “Row $i$ of $V$ holds the scores of point $i$.” $V$ has a row for each feature. The points'' scores are the rows of $UD$.","**True:** “If one feature is a copy of another, the last singular value is zero.” The columns of $\\bar X$ are then dependent, so its rank is less than $d$.","**False:** “The columns of $U$ are the principal directions.” They have an entry for each point, and a direction has one for each feature.","**False:** “Listing the same points in another order can change the diagonal of $D$.” It reorders the rows of $U$, and leaves $\\bar X^\\top \\bar X$ as it was.","**False:** “The SVD of the data before centring has the same $V$.” Without centring, the first column is pulled towards the mean.","**False:** “The diagonal of $D$ holds the eigenvalues of the covariance.” It holds singular values. The eigenvalues are $D_{jj}^2 / n$."]},"figures":[],"solution_figures":[]}','{}',0,'2026-10-06 09:05:40.000102',NULL,0,NULL,1,3,5,0,'[]','730e25348641cf2d3dd2',0,NULL);
INSERT INTO "attempts" VALUES('524f34df50fa1b6f670c','8e5b9b76c424004e761a',8,'{"parameters":{"x":[8,7,8,1]},"statement":"A sample is $(8, 7, 8, 1)$.","parts":[{"id":"a","kind":"number","prompt":"What is the mean?","marks":1.0,"label":"(a)","starter":"","symbols":[],"options":[],"many":false},{"id":"b","kind":"number","prompt":"What is the variance, dividing by $n$?","marks":2.0,"label":"(b)","starter":"","symbols":[],"options":[],"many":false}],"hints":["The variance is the mean of the squared distances from the mean."],"solution":"The mean is $6$, and the variance about it is $8.5$.","keys":{"a":"6","b":"8.5"},"typeset_keys":{"a":"6","b":"8.5"},"explanations":{},"figures":[],"solution_figures":[]}','{}',0,'2026-10-06 09:13:20.000205',NULL,0,NULL,1,1,10,0,'[]',NULL,0,'aa3d52cfafd71c4331be');
INSERT INTO "attempts" VALUES('52ff7722742f16417958','8e5b9b76c424004e761a',9,'{"parameters":{"a":8,"x":3,"rate":0.01},"statement":"We minimise $f(x) = 8x^2$ from $x = 3$, with step size $\\eta = 0.01$.","parts":[{"id":"a","kind":"number","prompt":"Where is $x$ after one step?","marks":1.0,"label":"","starter":"","symbols":[],"options":[],"many":false}],"hints":["Find $f''(x)$ first."],"solution":"$f''(3) = 48$, so $x - \\eta f''(x) = 2.52$.","keys":{"a":"2.52"},"typeset_keys":{"a":"2.52"},"explanations":{},"figures":[],"solution_figures":[]}','{}',0,'2026-10-06 09:13:20.000206',NULL,0,NULL,1,2,10,0,'[]',NULL,0,'aa3d52cfafd71c4331be');
INSERT INTO "attempts" VALUES('163889211cabd88b757b','8e5b9b76c424004e761a',15,'{"parameters":{"a":9,"x":1,"rate":0.1},"statement":"We minimise $f(x) = 9x^2$ from $x = 1$, with step size $\\eta = 0.1$.","parts":[{"id":"a","kind":"number","prompt":"Where is $x$ after one step?","marks":1.0,"label":"","starter":"","symbols":[],"options":[],"many":false}],"hints":["Find $f''(x)$ first."],"solution":"$f''(1) = 18$, so $x - \\eta f''(x) = -0.8$.","keys":{"a":"-0.8"},"typeset_keys":{"a":"-0.8"},"explanations":{},"figures":[],"solution_figures":[]}','{}',0,'2026-10-06 09:13:20.000207','The key was wrong.',0,NULL,1,3,10,0,'[]',NULL,0,'aa3d52cfafd71c4331be');
INSERT INTO "attempts" VALUES('f4358a62c49dc9d18f7e','0fd74b655545eef1a911',13,'{"parameters":{"x":[5,3,1,3]},"statement":"The data are $(5, 3, 1, 3)$.","parts":[{"id":"a","kind":"number","prompt":"What is the mean?","marks":1.0,"label":"(a)","starter":"","symbols":[],"options":[],"many":false},{"id":"b","kind":"number","prompt":"What is the variance, dividing by $n$?","marks":2.0,"label":"(b)","starter":"","symbols":[],"options":[],"many":false}],"hints":["The variance is the mean of the squared distances from the mean."],"solution":"The mean is $3$, and the variance about it is $2$.","keys":{"a":"3","b":"2"},"typeset_keys":{"a":"3","b":"2"},"explanations":{},"figures":[],"solution_figures":[]}','{}',0,'2026-10-08 09:16:40.000270',NULL,0,NULL,1,1,10,0,'[]',NULL,0,'aa3d52cfafd71c4331be');
INSERT INTO "attempts" VALUES('2870a780c2738fcbc267','0fd74b655545eef1a911',9,'{"parameters":{"a":7,"x":7,"rate":0.1},"statement":"We minimise $f(x) = 7x^2$ from $x = 7$, with step size $\\eta = 0.1$.","parts":[{"id":"a","kind":"number","prompt":"Where is $x$ after one step?","marks":1.0,"label":"","starter":"","symbols":[],"options":[],"many":false}],"hints":["Find $f''(x)$ first."],"solution":"$f''(7) = 98$, so $x - \\eta f''(x) = -2.8$.","keys":{"a":"-2.8"},"typeset_keys":{"a":"-2.8"},"explanations":{},"figures":[],"solution_figures":[]}','{}',0,'2026-10-08 09:16:40.000271',NULL,0,NULL,1,2,10,0,'[]',NULL,0,'aa3d52cfafd71c4331be');
INSERT INTO "attempts" VALUES('1af154f45814ef19a850','0fd74b655545eef1a911',15,'{"parameters":{"a":6,"x":5,"rate":0.01},"statement":"We minimise $f(x) = 6x^2$ from $x = 5$, with step size $\\eta = 0.01$.","parts":[{"id":"a","kind":"number","prompt":"Where is $x$ after one step?","marks":1.0,"label":"","starter":"","symbols":[],"options":[],"many":false}],"hints":["Find $f''(x)$ first."],"solution":"$f''(5) = 60$, so $x - \\eta f''(x) = 4.4$.","keys":{"a":"4.4"},"typeset_keys":{"a":"4.4"},"explanations":{},"figures":[],"solution_figures":[]}','{}',0,'2026-10-08 09:16:40.000272','The key was wrong.',0,NULL,1,3,10,0,'[]',NULL,0,'aa3d52cfafd71c4331be');
INSERT INTO "attempts" VALUES('afa8fab643d82d8415d9','8ea4dd95d61dad5c2412',13,'{"parameters":{"x":[4,7,5,7]},"statement":"The data are $(4, 7, 5, 7)$.","parts":[{"id":"a","kind":"number","prompt":"What is the mean?","marks":1.0,"label":"(a)","starter":"","symbols":[],"options":[],"many":false},{"id":"b","kind":"number","prompt":"What is the variance, dividing by $n$?","marks":2.0,"label":"(b)","starter":"","symbols":[],"options":[],"many":false}],"hints":["The variance is the mean of the squared distances from the mean."],"solution":"The mean is $5.75$, and the variance about it is $1.6875$.","keys":{"a":"5.75","b":"1.6875"},"typeset_keys":{"a":"5.75","b":"1.6875"},"explanations":{},"figures":[],"solution_figures":[]}','{}',0,'2026-10-08 09:19:00.000327',NULL,0,NULL,0,1,10,0,'[]',NULL,0,'aa3d52cfafd71c4331be');
INSERT INTO "attempts" VALUES('4ff8b2bdb372a984f5fc','8ea4dd95d61dad5c2412',9,'{"parameters":{"a":7,"x":6,"rate":0.01},"statement":"We minimise $f(x) = 7x^2$ from $x = 6$, with step size $\\eta = 0.01$.","parts":[{"id":"a","kind":"number","prompt":"Where is $x$ after one step?","marks":1.0,"label":"","starter":"","symbols":[],"options":[],"many":false}],"hints":["Find $f''(x)$ first."],"solution":"$f''(6) = 84$, so $x - \\eta f''(x) = 5.16$.","keys":{"a":"5.16"},"typeset_keys":{"a":"5.16"},"explanations":{},"figures":[],"solution_figures":[]}','{}',0,'2026-10-08 09:19:00.000328',NULL,0,NULL,1,2,10,0,'[]',NULL,0,'aa3d52cfafd71c4331be');
INSERT INTO "attempts" VALUES('a33bde1697a2b46e4265','8ea4dd95d61dad5c2412',15,'{"parameters":{"a":8,"x":8,"rate":0.01},"statement":"We minimise $f(x) = 8x^2$ from $x = 8$, with step size $\\eta = 0.01$.","parts":[{"id":"a","kind":"number","prompt":"Where is $x$ after one step?","marks":1.0,"label":"","starter":"","symbols":[],"options":[],"many":false}],"hints":["Find $f''(x)$ first."],"solution":"$f''(8) = 128$, so $x - \\eta f''(x) = 6.72$.","keys":{"a":"6.72"},"typeset_keys":{"a":"6.72"},"explanations":{},"figures":[],"solution_figures":[]}','{}',0,'2026-10-08 09:19:00.000329','The key was wrong.',0,NULL,0,3,10,0,'[]',NULL,0,'aa3d52cfafd71c4331be');
INSERT INTO "attempts" VALUES('07476bccee02e50b4bd1','8e5b9b76c424004e761a',11,'{"parameters":{"a":7,"x":6,"rate":0.1},"statement":"We minimise $f(x) = 7x^2$ from $x = 6$, with step size $\\eta = 0.1$.","parts":[{"id":"a","kind":"number","prompt":"Where is $x$ after one step?","marks":1.0,"label":"","starter":"","symbols":[],"options":[],"many":false}],"hints":["Find $f''(x)$ first."],"solution":"$f''(6) = 84$, so $x - \\eta f''(x) = -2.4$.","keys":{"a":"997.6"},"typeset_keys":{"a":"997.6"},"explanations":{},"figures":[],"solution_figures":[]}','{"a":"-2.4000000000000004"}',1,'2026-10-08 09:22:20.000403',NULL,0,NULL,1,1,10,0,'[]','0cbb0c2e251a7525a249',0,'a252ce4f9890c99798d8');
INSERT INTO "attempts" VALUES('cd9e25f60871220851db','8e5b9b76c424004e761a',13,'{"parameters":{"x":[6,3,3,5]},"statement":"The data are $(6, 3, 3, 5)$.","parts":[{"id":"a","kind":"number","prompt":"What is the mean?","marks":1.0,"label":"(a)","starter":"","symbols":[],"options":[],"many":false},{"id":"b","kind":"number","prompt":"What is the variance, dividing by $n$?","marks":2.0,"label":"(b)","starter":"","symbols":[],"options":[],"many":false}],"hints":["The variance is the mean of the squared distances from the mean."],"solution":"The mean is $4.25$, and the variance about it is $1.6875$.","keys":{"a":"4.25","b":"1.6875"},"typeset_keys":{"a":"4.25","b":"1.6875"},"explanations":{},"figures":[],"solution_figures":[]}','{"a":"4.25","b":"1.6875"}',1,'2026-10-08 09:22:20.000404',NULL,0,NULL,1,2,10,0,'[]','0cbb0c2e251a7525a249',0,'a252ce4f9890c99798d8');
INSERT INTO "attempts" VALUES('d7e99e5937c55246f235','0fd74b655545eef1a911',11,'{"parameters":{"a":2,"x":9,"rate":0.1},"statement":"We minimise $f(x) = 2x^2$ from $x = 9$, with step size $\\eta = 0.1$.","parts":[{"id":"a","kind":"number","prompt":"Where is $x$ after one step?","marks":1.0,"label":"","starter":"","symbols":[],"options":[],"many":false}],"hints":["Find $f''(x)$ first."],"solution":"$f''(9) = 36$, so $x - \\eta f''(x) = 5.4$.","keys":{"a":"1005.4"},"typeset_keys":{"a":"1005.4"},"explanations":{},"figures":[],"solution_figures":[]}','{}',0,'2026-10-08 09:23:40.000447',NULL,0,NULL,1,1,10,0,'[]','dea7f5b72a67525109f9',0,'a252ce4f9890c99798d8');
INSERT INTO "attempts" VALUES('76b205b752b96eab9408','0fd74b655545eef1a911',13,'{"parameters":{"x":[8,2,7,4]},"statement":"The data are $(8, 2, 7, 4)$.","parts":[{"id":"a","kind":"number","prompt":"What is the mean?","marks":1.0,"label":"(a)","starter":"","symbols":[],"options":[],"many":false},{"id":"b","kind":"number","prompt":"What is the variance, dividing by $n$?","marks":2.0,"label":"(b)","starter":"","symbols":[],"options":[],"many":false}],"hints":["The variance is the mean of the squared distances from the mean."],"solution":"The mean is $5.25$, and the variance about it is $5.6875$.","keys":{"a":"5.25","b":"5.6875"},"typeset_keys":{"a":"5.25","b":"5.6875"},"explanations":{},"figures":[],"solution_figures":[]}','{"a":"5.25","b":"1000"}',1,'2026-10-08 09:23:40.000448',NULL,0,NULL,1,2,10,0,'[]','dea7f5b72a67525109f9',0,'a252ce4f9890c99798d8');
INSERT INTO "attempts" VALUES('2d56c101536d9709bc30','8e5b9b76c424004e761a',12,'{"parameters":{"x":[5,7,4,7]},"statement":"A sample is $(5, 7, 4, 7)$.","parts":[{"id":"a","kind":"number","prompt":"What is the mean?","marks":1.0,"label":"(a)","starter":"","symbols":[],"options":[],"many":false},{"id":"b","kind":"number","prompt":"What is the variance, dividing by $n$?","marks":2.0,"label":"(b)","starter":"","symbols":[],"options":[],"many":false}],"hints":["The variance is the mean of the squared distances from the mean."],"solution":"The mean is $5.75$, and the variance about it is $1.6875$.","keys":{"a":"5.75","b":"1.6875"},"typeset_keys":{"a":"5.75","b":"1.6875"},"explanations":{},"figures":[],"solution_figures":[]}','{"a":"5.75","b":"1.6875"}',1,'2026-10-09 09:26:20.000523',NULL,0,NULL,1,1,10,0,'[]','d1b5383dffb28039287c',0,'9a60d2524292795694c3');
INSERT INTO "attempts" VALUES('7473f2992ad772a5b47a','8e5b9b76c424004e761a',16,'{"parameters":{"a":2,"x":5,"rate":0.01},"statement":"We minimise $f(x) = 2x^2$ from $x = 5$, with step size $\\eta = 0.01$.","parts":[{"id":"a","kind":"number","prompt":"Where is $x$ after one step?","marks":1.0,"label":"","starter":"","symbols":[],"options":[],"many":false}],"hints":["Find $f''(x)$ first."],"solution":"$f''(5) = 20$, so $x - \\eta f''(x) = 4.8$.","keys":{"a":"4.8"},"typeset_keys":{"a":"4.8"},"explanations":{},"figures":[],"solution_figures":[]}','{}',0,'2026-10-09 09:26:20.000524',NULL,0,NULL,1,2,10,0,'[]','d1b5383dffb28039287c',0,'9a60d2524292795694c3');
INSERT INTO "attempts" VALUES('045f108acbd46d327f46','0fd74b655545eef1a911',12,'{"parameters":{"x":[6,4,6,8]},"statement":"A sample is $(6, 4, 6, 8)$.","parts":[{"id":"a","kind":"number","prompt":"What is the mean?","marks":1.0,"label":"(a)","starter":"","symbols":[],"options":[],"many":false},{"id":"b","kind":"number","prompt":"What is the variance, dividing by $n$?","marks":2.0,"label":"(b)","starter":"","symbols":[],"options":[],"many":false}],"hints":["The variance is the mean of the squared distances from the mean."],"solution":"The mean is $6$, and the variance about it is $2$.","keys":{"a":"6","b":"2"},"typeset_keys":{"a":"6","b":"2"},"explanations":{},"figures":[],"solution_figures":[]}','{"a":"6","b":"1000"}',1,'2026-10-09 09:27:00.000536',NULL,0,NULL,1,1,10,0,'[]','647b55b03f453bff44df',0,'9a60d2524292795694c3');
INSERT INTO "attempts" VALUES('6e53df1bdd1ea1ea8d58','0fd74b655545eef1a911',16,'{"parameters":{"a":9,"x":1,"rate":0.1},"statement":"We minimise $f(x) = 9x^2$ from $x = 1$, with step size $\\eta = 0.1$.","parts":[{"id":"a","kind":"number","prompt":"Where is $x$ after one step?","marks":1.0,"label":"","starter":"","symbols":[],"options":[],"many":false}],"hints":["Find $f''(x)$ first."],"solution":"$f''(1) = 18$, so $x - \\eta f''(x) = -0.8$.","keys":{"a":"-0.8"},"typeset_keys":{"a":"-0.8"},"explanations":{},"figures":[],"solution_figures":[]}','{}',0,'2026-10-09 09:27:00.000537',NULL,0,NULL,1,2,10,0,'[]','647b55b03f453bff44df',0,'9a60d2524292795694c3');
INSERT INTO "attempts" VALUES('5f75d1c5f63cf0977c39','8ea4dd95d61dad5c2412',3,'{"parameters":{"channels":3,"height":30,"width":27,"filters":4,"kernel":3,"stride":2,"padding":1,"window":2},"statement":"An image of shape $(C, H, W) = (3, 30, 27)$ passes through three layers:\n\n1. A convolution with 4 filters of size $3 \\times 3$,\n   stride 2, and zero padding of 1 on each side.\n2. Max pooling with a $2 \\times 2$ window, stride 2 and no padding.\n3. Flattening into a vector.\n\nA position at which a filter or window would overhang the edge is dropped.","parts":[{"id":"a","kind":"shape","prompt":"What is the shape $(C, H, W)$ after the convolution?","marks":2.0,"label":"(a)","starter":"","symbols":[],"options":[],"many":false},{"id":"b","kind":"shape","prompt":"What is the shape $(C, H, W)$ after the pooling?","marks":2.0,"label":"(b)","starter":"","symbols":[],"options":[],"many":false},{"id":"c","kind":"number","prompt":"How many numbers are there after flattening?","marks":1.0,"label":"(c)","starter":"","symbols":[],"options":[],"many":false}],"hints":["Take one axis at a time. After padding, how far can the filter move from its start?","Pooling slides its window as a convolution does, but treats each channel separately."],"solution":"A window of length $k$ with stride $s$ stops at $\\lfloor (L + 2p - k)/s \\rfloor + 1$\npositions along an axis of length $L$. For the height, that is\n$\\lfloor (30 + 2 \\cdot 1 - 3)/2 \\rfloor + 1$.\nWith one channel for each filter, the convolution gives $(4, 15, 14)$.\n\nThe same rule with $k = 2$, $s = 2$ and $p = 0$ gives $(4, 7, 7)$, and the\nproduct of those is $196$.","keys":{"a":"(4, 15, 14)","b":"(4, 7, 7)","c":"196"},"typeset_keys":{"a":"\\left(4, 15, 14\\right)","b":"\\left(4, 7, 7\\right)","c":"196"},"explanations":{},"figures":[{"alt":"A chain from the image through the three layers listed in the question.","layers":[{"kind":"boxes","values":[[0.0,0.0],[1.0,0.0],[2.0,0.0],[3.0,0.0]],"label":"","names":["image\n(3, 30, 27)","convolution\n4 filters, 3 × 3\nstride 2, padding 1","max pooling\n2 × 2\nstride 2","flatten"],"row_names":[],"extent":[]},{"kind":"arrows","values":[[0.0,0.0,1.0,0.0],[1.0,0.0,2.0,0.0],[2.0,0.0,3.0,0.0]],"label":"","names":[],"row_names":[],"extent":[]}],"title":"","x":"","y":"","equal":false,"axes":false,"xlim":[],"ylim":[]}],"solution_figures":[]}','{"a":"(4, 15, 14)","b":"(4, 7, 7)","c":"196"}',1,'2026-10-09 09:28:00.000554',NULL,0,NULL,1,1,4,0,'[]','628aa230e9340bbba83b',0,NULL);
INSERT INTO "attempts" VALUES('b2c325a187412ec92f38','8ea4dd95d61dad5c2412',3,'{"parameters":{"channels":1,"height":57,"width":58,"filters":16,"kernel":7,"stride":3,"padding":3,"window":2},"statement":"An image of shape $(C, H, W) = (1, 57, 58)$ passes through three layers:\n\n1. A convolution with 16 filters of size $7 \\times 7$,\n   stride 3, and zero padding of 3 on each side.\n2. Max pooling with a $2 \\times 2$ window, stride 2 and no padding.\n3. Flattening into a vector.\n\nA position at which a filter or window would overhang the edge is dropped.","parts":[{"id":"a","kind":"shape","prompt":"What is the shape $(C, H, W)$ after the convolution?","marks":2.0,"label":"(a)","starter":"","symbols":[],"options":[],"many":false},{"id":"b","kind":"shape","prompt":"What is the shape $(C, H, W)$ after the pooling?","marks":2.0,"label":"(b)","starter":"","symbols":[],"options":[],"many":false},{"id":"c","kind":"number","prompt":"How many numbers are there after flattening?","marks":1.0,"label":"(c)","starter":"","symbols":[],"options":[],"many":false}],"hints":["Take one axis at a time. After padding, how far can the filter move from its start?","Pooling slides its window as a convolution does, but treats each channel separately."],"solution":"A window of length $k$ with stride $s$ stops at $\\lfloor (L + 2p - k)/s \\rfloor + 1$\npositions along an axis of length $L$. For the height, that is\n$\\lfloor (57 + 2 \\cdot 3 - 7)/3 \\rfloor + 1$.\nWith one channel for each filter, the convolution gives $(16, 19, 20)$.\n\nThe same rule with $k = 2$, $s = 2$ and $p = 0$ gives $(16, 9, 10)$, and the\nproduct of those is $1440$.","keys":{"a":"(16, 19, 20)","b":"(16, 9, 10)","c":"1440"},"typeset_keys":{"a":"\\left(16, 19, 20\\right)","b":"\\left(16, 9, 10\\right)","c":"1440"},"explanations":{},"figures":[{"alt":"A chain from the image through the three layers listed in the question.","layers":[{"kind":"boxes","values":[[0.0,0.0],[1.0,0.0],[2.0,0.0],[3.0,0.0]],"label":"","names":["image\n(1, 57, 58)","convolution\n16 filters, 7 × 7\nstride 3, padding 3","max pooling\n2 × 2\nstride 2","flatten"],"row_names":[],"extent":[]},{"kind":"arrows","values":[[0.0,0.0,1.0,0.0],[1.0,0.0,2.0,0.0],[2.0,0.0,3.0,0.0]],"label":"","names":[],"row_names":[],"extent":[]}],"title":"","x":"","y":"","equal":false,"axes":false,"xlim":[],"ylim":[]}],"solution_figures":[]}','{}',0,'2026-10-09 09:28:00.000555',NULL,0,NULL,1,2,4,1,'[]','628aa230e9340bbba83b',0,NULL);
INSERT INTO "attempts" VALUES('1c3058be4721f0cfa027','8e5b9b76c424004e761a',2,'{"parameters":{"points":[[4.0,4.0],[2.0,5.0],[3.0,1.0],[3.0,-2.0]]},"statement":"The rows of $X \\in \\mathbb{R}^{n \\times d}$ are drawn independently from\n$\\mathcal N(\\mu, \\Sigma)$. Estimate $\\mu$ and the full covariance $\\Sigma$ by maximum\nlikelihood.","parts":[{"id":"a","kind":"code","prompt":"Write `gaussian_mle(X)`, returning `(mean, covariance)`, of shapes `(d,)` and\n`(d, d)`.\n\n- `X` is a float64 array with $n \\ge 2$ and $d \\ge 1$. You may overwrite it.\n- With few points or a constant column the covariance is singular, and the\n  likelihood has no maximum. Return what the usual formula gives.\n- `np.cov` is not allowed.\n- Each result must be right to within $10^{-4}$ of its largest expected magnitude.\n\n**Example**\n\n```python\nX = np.array([[ 4.,  4.],\n              [ 2.,  5.],\n              [ 3.,  1.],\n              [ 3., -2.]])\ngaussian_mle(X)\n```\n\nreturns\n\n```python\nmean = [3., 2.]\ncovariance = [[ 0.5 , -0.25],\n              [-0.25,  7.5 ]]\n```","marks":1.0,"label":"","starter":"import numpy as np\n\n\ndef gaussian_mle(X):\n    \"\"\"Return (mean, covariance), of shapes (d,) and (d, d). X has shape (n, d).\"\"\"\n    ...\n","symbols":[],"options":[],"many":false}],"hints":["Recall the estimates in one dimension. What does the variance''s sum get divided by?","A square $(x_i - \\mu)^2$ becomes an outer product, and one matrix product adds up $n$ of those. Check that it comes out $d \\times d$."],"solution":"The log-likelihood is greatest at $\\hat\\mu = \\frac1n \\sum_i x_i$ and\n$\\hat\\Sigma = \\frac1n \\sum_i (x_i - \\hat\\mu)(x_i - \\hat\\mu)^\\top$. With the centred\npoints as the rows of $\\bar X$, that is $\\frac1n \\bar X^\\top \\bar X$. Dividing by\n$n - 1$ would remove the bias, but lower the likelihood.\n\nIn the example, $\\hat\\mu = (3, 2)$, so\n\n$$\\bar X = \\begin{bmatrix} 1 & 2 \\\\ -1 & 3 \\\\ 0 & -1 \\\\ 0 & -4 \\end{bmatrix}, \\qquad \\hat\\Sigma = \\frac14 \\begin{bmatrix} 2 & -1 \\\\ -1 & 30 \\end{bmatrix} = \\begin{bmatrix} 0.5 & -0.25 \\\\ -0.25 & 7.5 \\end{bmatrix}.$$","keys":{"a":"import numpy as np\n\n\ndef gaussian_mle(X):\n    n, d = X.shape\n    mean = X.mean(axis=0)\n    centred = X - mean\n    covariance = centred.T @ centred / n\n    return mean, covariance\n"},"typeset_keys":{},"explanations":{},"figures":[{"alt":"The example''s four points, on the elliptical contours of their fitted Gaussian.","layers":[{"kind":"contours","values":[[0.0004256,0.000622,0.0008936,0.001262,0.001752,0.00239,0.003206,0.004226,0.005477,0.006977,0.008735,0.01075,0.01301,0.01547,0.01808,0.02078,0.02346,0.02605,0.02843,0.03049,0.03215,0.03332,0.03395,0.034,0.03346,0.03238,0.0308,0.02879,0.02646,0.0239,0.02122,0.01852,0.01589,0.0134,0.01111,0.009049,0.007247,0.005705,0.004415,0.003358,0.002511],[0.000622,0.0009071,0.0013,0.001832,0.002538,0.003455,0.004623,0.006082,0.007864,0.009995,0.01249,0.01534,0.01851,0.02196,0.02562,0.02937,0.0331,0.03666,0.03992,0.04273,0.04495,0.04649,0.04725,0.04722,0.04637,0.04477,0.04249,0.03963,0.03634,0.03275,0.02902,0.02527,0.02163,0.0182,0.01505,0.01224,0.009779,0.007682,0.005931,0.004502,0.003358],[0.0008936,0.0013,0.00186,0.002615,0.003614,0.004909,0.006555,0.008603,0.0111,0.01408,0.01755,0.0215,0.0259,0.03066,0.03568,0.04081,0.04589,0.05072,0.05511,0.05885,0.06178,0.06375,0.06465,0.06446,0.06317,0.06085,0.05762,0.05363,0.04906,0.04412,0.039,0.03389,0.02894,0.0243,0.02005,0.01627,0.01297,0.01017,0.007832,0.005931,0.004415],[0.001262,0.001832,0.002615,0.003668,0.005058,0.006856,0.009134,0.01196,0.0154,0.01948,0.02424,0.02963,0.03561,0.04206,0.04884,0.05575,0.06255,0.06898,0.07478,0.07968,0.08346,0.08592,0.08695,0.0865,0.08458,0.08129,0.07681,0.07133,0.06511,0.05842,0.05153,0.04468,0.03807,0.03189,0.02626,0.02126,0.01691,0.01322,0.01017,0.007682,0.005705],[0.001752,0.002538,0.003614,0.005058,0.006959,0.009411,0.01251,0.01635,0.021,0.02651,0.0329,0.04014,0.04813,0.05673,0.06573,0.07486,0.0838,0.09221,0.09974,0.106,0.1108,0.1138,0.115,0.1141,0.1113,0.1068,0.1006,0.09325,0.08494,0.07605,0.06692,0.05789,0.04923,0.04115,0.03381,0.0273,0.02167,0.01691,0.01297,0.009779,0.007247],[0.00239,0.003455,0.004909,0.006856,0.009411,0.0127,0.01685,0.02196,0.02815,0.03546,0.04391,0.05345,0.06395,0.07521,0.08694,0.09879,0.1104,0.1212,0.1308,0.1387,0.1446,0.1483,0.1494,0.1479,0.144,0.1378,0.1296,0.1198,0.1089,0.0973,0.08544,0.07374,0.06257,0.05218,0.04277,0.03447,0.0273,0.02126,0.01627,0.01224,0.009049],[0.003206,0.004623,0.006555,0.009134,0.01251,0.01685,0.02229,0.029,0.03709,0.04662,0.0576,0.06996,0.08351,0.098,0.113,0.1282,0.1428,0.1565,0.1685,0.1784,0.1856,0.1898,0.1908,0.1885,0.1831,0.1749,0.1641,0.1514,0.1373,0.1224,0.1072,0.09233,0.07816,0.06504,0.0532,0.04277,0.03381,0.02626,0.02005,0.01505,0.01111],[0.004226,0.006082,0.008603,0.01196,0.01635,0.02196,0.029,0.03765,0.04804,0.06025,0.07427,0.09,0.1072,0.1255,0.1445,0.1634,0.1818,0.1987,0.2135,0.2254,0.234,0.2388,0.2396,0.2362,0.2289,0.2181,0.2042,0.188,0.1701,0.1513,0.1322,0.1136,0.09599,0.0797,0.06504,0.05218,0.04115,0.03189,0.0243,0.0182,0.0134],[0.005477,0.007864,0.0111,0.0154,0.021,0.02815,0.03709,0.04804,0.06115,0.07653,0.09414,0.1138,0.1353,0.158,0.1815,0.2049,0.2273,0.2479,0.2658,0.2801,0.2901,0.2954,0.2957,0.2909,0.2813,0.2674,0.2498,0.2294,0.2071,0.1838,0.1603,0.1375,0.1159,0.09599,0.07816,0.06257,0.04923,0.03807,0.02894,0.02163,0.01589],[0.006977,0.009995,0.01408,0.01948,0.02651,0.03546,0.04662,0.06025,0.07653,0.09556,0.1173,0.1415,0.1678,0.1956,0.2241,0.2524,0.2795,0.3041,0.3253,0.3421,0.3535,0.3592,0.3587,0.3521,0.3397,0.3222,0.3004,0.2753,0.248,0.2196,0.1911,0.1635,0.1375,0.1136,0.09233,0.07374,0.05789,0.04468,0.03389,0.02527,0.01852],[0.008735,0.01249,0.01755,0.02424,0.0329,0.04391,0.0576,0.07427,0.09414,0.1173,0.1436,0.1729,0.2046,0.2379,0.272,0.3057,0.3377,0.3667,0.3914,0.4106,0.4234,0.4292,0.4277,0.4189,0.4033,0.3817,0.355,0.3246,0.2918,0.2578,0.2239,0.1911,0.1603,0.1322,0.1072,0.08544,0.06692,0.05153,0.039,0.02902,0.02122],[0.01075,0.01534,0.0215,0.02963,0.04014,0.05345,0.06996,0.09,0.1138,0.1415,0.1729,0.2077,0.2452,0.2845,0.3246,0.364,0.4012,0.4346,0.4628,0.4845,0.4986,0.5043,0.5013,0.4899,0.4706,0.4444,0.4125,0.3763,0.3375,0.2975,0.2578,0.2196,0.1838,0.1513,0.1224,0.0973,0.07605,0.05842,0.04412,0.03275,0.0239],[0.01301,0.01851,0.0259,0.03561,0.04813,0.06395,0.08351,0.1072,0.1353,0.1678,0.2046,0.2452,0.2888,0.3344,0.3807,0.4259,0.4684,0.5063,0.538,0.562,0.577,0.5823,0.5776,0.5632,0.5399,0.5086,0.471,0.4288,0.3837,0.3375,0.2918,0.248,0.2071,0.1701,0.1373,0.1089,0.08494,0.06511,0.04906,0.03634,0.02646],[0.01547,0.02196,0.03066,0.04206,0.05673,0.07521,0.098,0.1255,0.158,0.1956,0.2379,0.2845,0.3344,0.3864,0.4388,0.4899,0.5376,0.5798,0.6148,0.6407,0.6563,0.6609,0.6542,0.6365,0.6087,0.5722,0.5288,0.4803,0.4288,0.3763,0.3246,0.2753,0.2294,0.188,0.1514,0.1198,0.09325,0.07133,0.05363,0.03963,0.02879],[0.01808,0.02562,0.03568,0.04884,0.06573,0.08694,0.113,0.1445,0.1815,0.2241,0.272,0.3246,0.3807,0.4388,0.4973,0.5539,0.6065,0.6527,0.6905,0.718,0.7339,0.7374,0.7283,0.707,0.6746,0.6328,0.5834,0.5288,0.471,0.4125,0.355,0.3004,0.2498,0.2042,0.1641,0.1296,0.1006,0.07681,0.05762,0.04249,0.0308],[0.02078,0.02937,0.04081,0.05575,0.07486,0.09879,0.1282,0.1634,0.2049,0.2524,0.3057,0.364,0.4259,0.4899,0.5539,0.6156,0.6725,0.7222,0.7623,0.791,0.8067,0.8087,0.7969,0.7719,0.735,0.6878,0.6328,0.5722,0.5086,0.4444,0.3817,0.3222,0.2674,0.2181,0.1749,0.1378,0.1068,0.08129,0.06085,0.04477,0.03238],[0.02346,0.0331,0.04589,0.06255,0.0838,0.1104,0.1428,0.1818,0.2273,0.2795,0.3377,0.4012,0.4684,0.5376,0.6065,0.6725,0.7331,0.7855,0.8273,0.8564,0.8715,0.8718,0.8572,0.8284,0.787,0.735,0.6746,0.6087,0.5399,0.4706,0.4033,0.3397,0.2813,0.2289,0.1831,0.144,0.1113,0.08458,0.06317,0.04637,0.03346],[0.02605,0.03666,0.05072,0.06898,0.09221,0.1212,0.1565,0.1987,0.2479,0.3041,0.3667,0.4346,0.5063,0.5798,0.6527,0.7222,0.7855,0.8398,0.8825,0.9116,0.9256,0.9238,0.9063,0.874,0.8284,0.7719,0.707,0.6365,0.5632,0.4899,0.4189,0.3521,0.2909,0.2362,0.1885,0.1479,0.1141,0.0865,0.06446,0.04722,0.034],[0.02843,0.03992,0.05511,0.07478,0.09974,0.1308,0.1685,0.2135,0.2658,0.3253,0.3914,0.4628,0.538,0.6148,0.6905,0.7623,0.8273,0.8825,0.9253,0.9537,0.9662,0.9622,0.9419,0.9063,0.8572,0.7969,0.7283,0.6542,0.5776,0.5013,0.4277,0.3587,0.2957,0.2396,0.1908,0.1494,0.115,0.08695,0.06465,0.04725,0.03395],[0.03049,0.04273,0.05885,0.07968,0.106,0.1387,0.1784,0.2254,0.2801,0.3421,0.4106,0.4845,0.562,0.6407,0.718,0.791,0.8564,0.9116,0.9537,0.9808,0.9914,0.9851,0.9622,0.9238,0.8718,0.8087,0.7374,0.6609,0.5823,0.5043,0.4292,0.3592,0.2954,0.2388,0.1898,0.1483,0.1138,0.08592,0.06375,0.04649,0.03332],[0.03215,0.04495,0.06178,0.08346,0.1108,0.1446,0.1856,0.234,0.2901,0.3535,0.4234,0.4986,0.577,0.6563,0.7339,0.8067,0.8715,0.9256,0.9662,0.9914,1.0,0.9914,0.9662,0.9256,0.8715,0.8067,0.7339,0.6563,0.577,0.4986,0.4234,0.3535,0.2901,0.234,0.1856,0.1446,0.1108,0.08346,0.06178,0.04495,0.03215],[0.03332,0.04649,0.06375,0.08592,0.1138,0.1483,0.1898,0.2388,0.2954,0.3592,0.4292,0.5043,0.5823,0.6609,0.7374,0.8087,0.8718,0.9238,0.9622,0.9851,0.9914,0.9808,0.9537,0.9116,0.8564,0.791,0.718,0.6407,0.562,0.4845,0.4106,0.3421,0.2801,0.2254,0.1784,0.1387,0.106,0.07968,0.05885,0.04273,0.03049],[0.03395,0.04725,0.06465,0.08695,0.115,0.1494,0.1908,0.2396,0.2957,0.3587,0.4277,0.5013,0.5776,0.6542,0.7283,0.7969,0.8572,0.9063,0.9419,0.9622,0.9662,0.9537,0.9253,0.8825,0.8273,0.7623,0.6905,0.6148,0.538,0.4628,0.3914,0.3253,0.2658,0.2135,0.1685,0.1308,0.09974,0.07478,0.05511,0.03992,0.02843],[0.034,0.04722,0.06446,0.0865,0.1141,0.1479,0.1885,0.2362,0.2909,0.3521,0.4189,0.4899,0.5632,0.6365,0.707,0.7719,0.8284,0.874,0.9063,0.9238,0.9256,0.9116,0.8825,0.8398,0.7855,0.7222,0.6527,0.5798,0.5063,0.4346,0.3667,0.3041,0.2479,0.1987,0.1565,0.1212,0.09221,0.06898,0.05072,0.03666,0.02605],[0.03346,0.04637,0.06317,0.08458,0.1113,0.144,0.1831,0.2289,0.2813,0.3397,0.4033,0.4706,0.5399,0.6087,0.6746,0.735,0.787,0.8284,0.8572,0.8718,0.8715,0.8564,0.8273,0.7855,0.7331,0.6725,0.6065,0.5376,0.4684,0.4012,0.3377,0.2795,0.2273,0.1818,0.1428,0.1104,0.0838,0.06255,0.04589,0.0331,0.02346],[0.03238,0.04477,0.06085,0.08129,0.1068,0.1378,0.1749,0.2181,0.2674,0.3222,0.3817,0.4444,0.5086,0.5722,0.6328,0.6878,0.735,0.7719,0.7969,0.8087,0.8067,0.791,0.7623,0.7222,0.6725,0.6156,0.5539,0.4899,0.4259,0.364,0.3057,0.2524,0.2049,0.1634,0.1282,0.09879,0.07486,0.05575,0.04081,0.02937,0.02078],[0.0308,0.04249,0.05762,0.07681,0.1006,0.1296,0.1641,0.2042,0.2498,0.3004,0.355,0.4125,0.471,0.5288,0.5834,0.6328,0.6746,0.707,0.7283,0.7374,0.7339,0.718,0.6905,0.6527,0.6065,0.5539,0.4973,0.4388,0.3807,0.3246,0.272,0.2241,0.1815,0.1445,0.113,0.08694,0.06573,0.04884,0.03568,0.02562,0.01808],[0.02879,0.03963,0.05363,0.07133,0.09325,0.1198,0.1514,0.188,0.2294,0.2753,0.3246,0.3763,0.4288,0.4803,0.5288,0.5722,0.6087,0.6365,0.6542,0.6609,0.6563,0.6407,0.6148,0.5798,0.5376,0.4899,0.4388,0.3864,0.3344,0.2845,0.2379,0.1956,0.158,0.1255,0.098,0.07521,0.05673,0.04206,0.03066,0.02196,0.01547],[0.02646,0.03634,0.04906,0.06511,0.08494,0.1089,0.1373,0.1701,0.2071,0.248,0.2918,0.3375,0.3837,0.4288,0.471,0.5086,0.5399,0.5632,0.5776,0.5823,0.577,0.562,0.538,0.5063,0.4684,0.4259,0.3807,0.3344,0.2888,0.2452,0.2046,0.1678,0.1353,0.1072,0.08351,0.06395,0.04813,0.03561,0.0259,0.01851,0.01301],[0.0239,0.03275,0.04412,0.05842,0.07605,0.0973,0.1224,0.1513,0.1838,0.2196,0.2578,0.2975,0.3375,0.3763,0.4125,0.4444,0.4706,0.4899,0.5013,0.5043,0.4986,0.4845,0.4628,0.4346,0.4012,0.364,0.3246,0.2845,0.2452,0.2077,0.1729,0.1415,0.1138,0.09,0.06996,0.05345,0.04014,0.02963,0.0215,0.01534,0.01075],[0.02122,0.02902,0.039,0.05153,0.06692,0.08544,0.1072,0.1322,0.1603,0.1911,0.2239,0.2578,0.2918,0.3246,0.355,0.3817,0.4033,0.4189,0.4277,0.4292,0.4234,0.4106,0.3914,0.3667,0.3377,0.3057,0.272,0.2379,0.2046,0.1729,0.1436,0.1173,0.09414,0.07427,0.0576,0.04391,0.0329,0.02424,0.01755,0.01249,0.008735],[0.01852,0.02527,0.03389,0.04468,0.05789,0.07374,0.09233,0.1136,0.1375,0.1635,0.1911,0.2196,0.248,0.2753,0.3004,0.3222,0.3397,0.3521,0.3587,0.3592,0.3535,0.3421,0.3253,0.3041,0.2795,0.2524,0.2241,0.1956,0.1678,0.1415,0.1173,0.09556,0.07653,0.06025,0.04662,0.03546,0.02651,0.01948,0.01408,0.009995,0.006977],[0.01589,0.02163,0.02894,0.03807,0.04923,0.06257,0.07816,0.09599,0.1159,0.1375,0.1603,0.1838,0.2071,0.2294,0.2498,0.2674,0.2813,0.2909,0.2957,0.2954,0.2901,0.2801,0.2658,0.2479,0.2273,0.2049,0.1815,0.158,0.1353,0.1138,0.09414,0.07653,0.06115,0.04804,0.03709,0.02815,0.021,0.0154,0.0111,0.007864,0.005477],[0.0134,0.0182,0.0243,0.03189,0.04115,0.05218,0.06504,0.0797,0.09599,0.1136,0.1322,0.1513,0.1701,0.188,0.2042,0.2181,0.2289,0.2362,0.2396,0.2388,0.234,0.2254,0.2135,0.1987,0.1818,0.1634,0.1445,0.1255,0.1072,0.09,0.07427,0.06025,0.04804,0.03765,0.029,0.02196,0.01635,0.01196,0.008603,0.006082,0.004226],[0.01111,0.01505,0.02005,0.02626,0.03381,0.04277,0.0532,0.06504,0.07816,0.09233,0.1072,0.1224,0.1373,0.1514,0.1641,0.1749,0.1831,0.1885,0.1908,0.1898,0.1856,0.1784,0.1685,0.1565,0.1428,0.1282,0.113,0.098,0.08351,0.06996,0.0576,0.04662,0.03709,0.029,0.02229,0.01685,0.01251,0.009134,0.006555,0.004623,0.003206],[0.009049,0.01224,0.01627,0.02126,0.0273,0.03447,0.04277,0.05218,0.06257,0.07374,0.08544,0.0973,0.1089,0.1198,0.1296,0.1378,0.144,0.1479,0.1494,0.1483,0.1446,0.1387,0.1308,0.1212,0.1104,0.09879,0.08694,0.07521,0.06395,0.05345,0.04391,0.03546,0.02815,0.02196,0.01685,0.0127,0.009411,0.006856,0.004909,0.003455,0.00239],[0.007247,0.009779,0.01297,0.01691,0.02167,0.0273,0.03381,0.04115,0.04923,0.05789,0.06692,0.07605,0.08494,0.09325,0.1006,0.1068,0.1113,0.1141,0.115,0.1138,0.1108,0.106,0.09974,0.09221,0.0838,0.07486,0.06573,0.05673,0.04813,0.04014,0.0329,0.02651,0.021,0.01635,0.01251,0.009411,0.006959,0.005058,0.003614,0.002538,0.001752],[0.005705,0.007682,0.01017,0.01322,0.01691,0.02126,0.02626,0.03189,0.03807,0.04468,0.05153,0.05842,0.06511,0.07133,0.07681,0.08129,0.08458,0.0865,0.08695,0.08592,0.08346,0.07968,0.07478,0.06898,0.06255,0.05575,0.04884,0.04206,0.03561,0.02963,0.02424,0.01948,0.0154,0.01196,0.009134,0.006856,0.005058,0.003668,0.002615,0.001832,0.001262],[0.004415,0.005931,0.007832,0.01017,0.01297,0.01627,0.02005,0.0243,0.02894,0.03389,0.039,0.04412,0.04906,0.05363,0.05762,0.06085,0.06317,0.06446,0.06465,0.06375,0.06178,0.05885,0.05511,0.05072,0.04589,0.04081,0.03568,0.03066,0.0259,0.0215,0.01755,0.01408,0.0111,0.008603,0.006555,0.004909,0.003614,0.002615,0.00186,0.0013,0.0008936],[0.003358,0.004502,0.005931,0.007682,0.009779,0.01224,0.01505,0.0182,0.02163,0.02527,0.02902,0.03275,0.03634,0.03963,0.04249,0.04477,0.04637,0.04722,0.04725,0.04649,0.04495,0.04273,0.03992,0.03666,0.0331,0.02937,0.02562,0.02196,0.01851,0.01534,0.01249,0.009995,0.007864,0.006082,0.004623,0.003455,0.002538,0.001832,0.0013,0.0009071,0.000622],[0.002511,0.003358,0.004415,0.005705,0.007247,0.009049,0.01111,0.0134,0.01589,0.01852,0.02122,0.0239,0.02646,0.02879,0.0308,0.03238,0.03346,0.034,0.03395,0.03332,0.03215,0.03049,0.02843,0.02605,0.02346,0.02078,0.01808,0.01547,0.01301,0.01075,0.008735,0.006977,0.005477,0.004226,0.003206,0.00239,0.001752,0.001262,0.0008936,0.000622,0.0004256]],"label":"","names":[],"row_names":[],"extent":[1.162,4.838,-5.12,9.12]},{"kind":"points","values":[[4.0,4.0],[2.0,5.0],[3.0,1.0],[3.0,-2.0]],"label":"","names":[],"row_names":[],"extent":[]}],"title":"The example, and its fitted density","x":"x₁","y":"x₂","equal":true,"axes":true,"xlim":[],"ylim":[]}],"solution_figures":[]}','{}',0,'2026-10-09 09:29:00.000567',NULL,0,NULL,0,NULL,NULL,0,'[]',NULL,0,NULL);
INSERT INTO "attempts" VALUES('d25ee45da99e1c4c6222','8e5b9b76c424004e761a',5,'{"parameters":{"n":500,"d":90,"k":4,"factor":"V^\\top","picks":[1,1,1],"others":[6,3,0,2]},"statement":"The rows of $\\bar X$ are $n = 500$ centred points, each with $d = 90$ features.\nTheir covariance is $\\frac1n \\bar X^\\top \\bar X$. The thin singular value decomposition\nis $\\bar X = UDV^\\top$, where $D$ is square and its diagonal falls.","parts":[{"id":"a","kind":"choice","prompt":"Which of these are true in general?","marks":3.0,"label":"(a)","starter":"","symbols":[],"options":[{"id":"2f9d4d50","text":"The diagonal of $D$ holds the eigenvalues of the covariance."},{"id":"affe5443","text":"Row $i$ of $V$ holds the scores of point $i$."},{"id":"ed870f34","text":"Negating column $j$ of both $U$ and $V$ gives another valid SVD."},{"id":"aa71d108","text":"Scores along two different principal directions are uncorrelated."},{"id":"c40cc98d","text":"Doubling one feature changes $D$ but leaves $V$ as it was."},{"id":"e4f41d44","text":"The columns of $U$ are the principal directions."},{"id":"db783b53","text":"None of these."}],"many":true},{"id":"b","kind":"shape","prompt":"What is the shape of $V^\\top$, once it is cut down to the first $k = 4$ singular values?","marks":1.0,"label":"(b)","starter":"","symbols":[{"text":"n","latex":"n","description":"positive integer"},{"text":"d","latex":"d","description":"positive integer"},{"text":"k","latex":"k","description":"positive integer"}],"options":[],"many":false},{"id":"c","kind":"shape","prompt":"What is the shape of the matrix that holds every point''s scores along those $k$ directions, laid out as $\\bar X$ is?","marks":1.0,"label":"(c)","starter":"","symbols":[{"text":"n","latex":"n","description":"positive integer"},{"text":"d","latex":"d","description":"positive integer"},{"text":"k","latex":"k","description":"positive integer"}],"options":[],"many":false}],"hints":["Substitute $UDV^\\top$ into $\\bar X^\\top \\bar X$, and use $U^\\top U = I$.","A direction has an entry for each feature. Which factor has $d$ rows?"],"solution":"Since $\\bar X^\\top \\bar X = V D^2 V^\\top$, the columns of $V$ are the covariance''s\neigenvectors, with eigenvalues $D_{jj}^2 / n$. The scores are $\\bar X V = UD$.\n\nKeeping $4$ singular values leaves $U$ as $500 \\times 4$ and $V$ as\n$90 \\times 4$, so the scores are $500 \\times 4$.","keys":{"a":"ed870f34,aa71d108","b":"(4, 90)","c":"(500, 4)"},"typeset_keys":{"b":"\\left(4, 90\\right)","c":"\\left(500, 4\\right)"},"explanations":{"a":["**False:** “The diagonal of $D$ holds the eigenvalues of the covariance.” It holds singular values. The eigenvalues are $D_{jj}^2 / n$.","**False:** “Row $i$ of $V$ holds the scores of point $i$.” $V$ has a row for each feature. The points'' scores are the rows of $UD$.","**True:** “Negating column $j$ of both $U$ and $V$ gives another valid SVD.” The two signs cancel, which is why a direction''s sign is free.","**True:** “Scores along two different principal directions are uncorrelated.” Their covariance, $(UD)^\\top UD / n = D^2 / n$, is diagonal.","**False:** “Doubling one feature changes $D$ but leaves $V$ as it was.” That feature''s variance grows fourfold, and the directions turn towards it.","**False:** “The columns of $U$ are the principal directions.” They have an entry for each point, and a direction has one for each feature."]},"figures":[],"solution_figures":[]}','{}',0,'2026-10-09 09:29:40.000576',NULL,0,NULL,0,NULL,NULL,0,'[]',NULL,0,NULL);
CREATE TABLE checks (
	version_id INTEGER NOT NULL, 
	pending BOOLEAN NOT NULL, 
	publish_to VARCHAR, 
	report JSON, 
	CONSTRAINT pk_checks PRIMARY KEY (version_id), 
	CONSTRAINT fk_checks_version_id FOREIGN KEY(version_id) REFERENCES versions (id)
);
INSERT INTO "checks" VALUES(6,0,NULL,'{"passed":true,"seeds":100,"variants":71,"wrong_solutions":0,"mutants":0,"findings":[]}');
INSERT INTO "checks" VALUES(7,0,NULL,'{"passed":true,"seeds":100,"variants":71,"wrong_solutions":0,"mutants":0,"findings":[]}');
INSERT INTO "checks" VALUES(8,0,NULL,'{"passed":true,"seeds":100,"variants":100,"wrong_solutions":0,"mutants":0,"findings":[]}');
INSERT INTO "checks" VALUES(9,0,NULL,'{"passed":true,"seeds":100,"variants":71,"wrong_solutions":0,"mutants":0,"findings":[]}');
INSERT INTO "checks" VALUES(10,0,NULL,'{"passed":true,"seeds":100,"variants":71,"wrong_solutions":0,"mutants":0,"findings":[]}');
INSERT INTO "checks" VALUES(11,0,NULL,'{"passed":true,"seeds":100,"variants":71,"wrong_solutions":0,"mutants":0,"findings":[]}');
INSERT INTO "checks" VALUES(12,0,NULL,'{"passed":true,"seeds":100,"variants":100,"wrong_solutions":0,"mutants":0,"findings":[]}');
INSERT INTO "checks" VALUES(13,0,NULL,'{"passed":true,"seeds":100,"variants":100,"wrong_solutions":0,"mutants":0,"findings":[]}');
INSERT INTO "checks" VALUES(15,0,NULL,'{"passed":true,"seeds":100,"variants":71,"wrong_solutions":0,"mutants":0,"findings":[]}');
INSERT INTO "checks" VALUES(16,0,NULL,'{"passed":true,"seeds":100,"variants":71,"wrong_solutions":0,"mutants":0,"findings":[]}');
CREATE TABLE courses (
	id VARCHAR NOT NULL, 
	title VARCHAR NOT NULL, 
	time_zone VARCHAR NOT NULL, 
	join_code VARCHAR, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_courses PRIMARY KEY (id), 
	CONSTRAINT uq_courses_join_code UNIQUE (join_code)
);
INSERT INTO "courses" VALUES('2374e173b1a6e2776d44','ML','Europe/London',NULL,'2026-10-06 09:07:00.000127');
CREATE TABLE exams (
	id VARCHAR NOT NULL, 
	account_id VARCHAR NOT NULL, 
	title VARCHAR NOT NULL, 
	time_limit_seconds INTEGER NOT NULL, 
	started_at DATETIME NOT NULL, 
	ends_at DATETIME NOT NULL, 
	closed BOOLEAN NOT NULL, 
	on_paper BOOLEAN NOT NULL, 
	idempotency_key VARCHAR, reopened BOOLEAN DEFAULT 0 NOT NULL, released BOOLEAN DEFAULT 0 NOT NULL, assignment_id VARCHAR CONSTRAINT fk_exams_assignment_id REFERENCES assignments (id), 
	CONSTRAINT pk_exams PRIMARY KEY (id), 
	CONSTRAINT fk_exams_account_id FOREIGN KEY(account_id) REFERENCES accounts (id), 
	CONSTRAINT uq_exams_account_id_idempotency_key UNIQUE (account_id, idempotency_key)
);
INSERT INTO "exams" VALUES('730e25348641cf2d3dd2','8e5b9b76c424004e761a','My own paper',900,'2026-10-06 09:05:40.000099','2026-10-06 09:06:40.000112',1,0,NULL,0,0,NULL);
INSERT INTO "exams" VALUES('0cbb0c2e251a7525a249','8e5b9b76c424004e761a','midterm',600,'2026-10-08 09:22:20.000402','2026-10-08 09:23:20.000424',1,0,NULL,0,0,'a252ce4f9890c99798d8');
INSERT INTO "exams" VALUES('dea7f5b72a67525109f9','0fd74b655545eef1a911','midterm',900,'2026-10-08 09:23:40.000446','2026-10-08 09:38:40.000446',1,0,NULL,0,0,'a252ce4f9890c99798d8');
INSERT INTO "exams" VALUES('d1b5383dffb28039287c','8e5b9b76c424004e761a','final',3600,'2026-10-09 09:26:20.000522','2026-10-09 10:26:20.000522',0,0,NULL,0,0,'9a60d2524292795694c3');
INSERT INTO "exams" VALUES('647b55b03f453bff44df','0fd74b655545eef1a911','final',5400,'2026-10-09 09:27:00.000535','2026-10-09 10:57:00.000535',0,0,NULL,0,0,'9a60d2524292795694c3');
INSERT INTO "exams" VALUES('628aa230e9340bbba83b','8ea4dd95d61dad5c2412','My own paper',3600,'2026-10-09 09:28:00.000553','2026-10-09 10:28:00.000553',0,0,NULL,0,0,NULL);
CREATE TABLE extensions (
	assignment_id VARCHAR NOT NULL, 
	member_id VARCHAR NOT NULL, 
	days INTEGER, 
	until DATETIME, 
	CONSTRAINT pk_extensions PRIMARY KEY (assignment_id, member_id), 
	CONSTRAINT fk_extensions_assignment_id FOREIGN KEY(assignment_id) REFERENCES assignments (id), 
	CONSTRAINT fk_extensions_member_id FOREIGN KEY(member_id) REFERENCES members (id)
);
INSERT INTO "extensions" VALUES('aa3d52cfafd71c4331be','a374d25e5a16dd636c26',3,NULL);
CREATE TABLE first_tries (
	attempt_id VARCHAR NOT NULL, 
	assignment_id VARCHAR NOT NULL, 
	account_id VARCHAR NOT NULL, 
	place INTEGER NOT NULL, 
	slug VARCHAR NOT NULL, 
	score DOUBLE NOT NULL, 
	parts VARCHAR NOT NULL, 
	traits VARCHAR NOT NULL, 
	CONSTRAINT pk_first_tries PRIMARY KEY (attempt_id), 
	CONSTRAINT fk_first_tries_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id)
);
INSERT INTO "first_tries" VALUES('163889211cabd88b757b','aa3d52cfafd71c4331be','8e5b9b76c424004e761a',3,'regraded',1.0,'{"a": 1.0}','{"a": 9, "x": 1, "rate": 0.1}');
INSERT INTO "first_tries" VALUES('1af154f45814ef19a850','aa3d52cfafd71c4331be','0fd74b655545eef1a911',3,'regraded',0.0,'{"a": 0.0}','{"a": 6, "x": 5, "rate": 0.01}');
INSERT INTO "first_tries" VALUES('2870a780c2738fcbc267','aa3d52cfafd71c4331be','0fd74b655545eef1a911',2,'retired',0.0,'{"a": 0.0}','{"a": 7, "x": 7, "rate": 0.1}');
INSERT INTO "first_tries" VALUES('524f34df50fa1b6f670c','aa3d52cfafd71c4331be','8e5b9b76c424004e761a',1,'spread',3.33333333333333314829e-01,'{"a": 1.0, "b": 0.0}','{"x": "[8, 7, 8, 1]", "length of x": 4}');
INSERT INTO "first_tries" VALUES('52ff7722742f16417958','aa3d52cfafd71c4331be','8e5b9b76c424004e761a',2,'retired',1.0,'{"a": 1.0}','{"a": 8, "x": 3, "rate": 0.01}');
INSERT INTO "first_tries" VALUES('afa8fab643d82d8415d9','aa3d52cfafd71c4331be','8ea4dd95d61dad5c2412',1,'spread',3.33333333333333314829e-01,'{"a": 1.0, "b": 0.0}','{"x": "[4, 7, 5, 7]", "length of x": 4}');
INSERT INTO "first_tries" VALUES('f4358a62c49dc9d18f7e','aa3d52cfafd71c4331be','0fd74b655545eef1a911',1,'spread',1.0,'{"a": 1.0, "b": 1.0}','{"x": "[5, 3, 1, 3]", "length of x": 4}');
INSERT INTO "first_tries" VALUES('07476bccee02e50b4bd1','a252ce4f9890c99798d8','8e5b9b76c424004e761a',1,'miskeyed',0.0,'{"a": 0.0}','{"a": 7, "x": 6, "rate": 0.1}');
INSERT INTO "first_tries" VALUES('76b205b752b96eab9408','a252ce4f9890c99798d8','0fd74b655545eef1a911',2,'spread',3.33333333333333314829e-01,'{"a": 1.0, "b": 0.0}','{"x": "[8, 2, 7, 4]", "length of x": 4}');
INSERT INTO "first_tries" VALUES('cd9e25f60871220851db','a252ce4f9890c99798d8','8e5b9b76c424004e761a',2,'spread',1.0,'{"a": 1.0, "b": 1.0}','{"x": "[6, 3, 3, 5]", "length of x": 4}');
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
INSERT INTO "goals" VALUES('8e5b9b76c424004e761a','2026-12-01','[]',30,'Europe/London',1,'2026-10-05','[{"slug":"code-gaussian-mle","why":"New, in a topic that you have not tried."},{"slug":"conv-shape","why":"New, in a topic that you have not tried."},{"slug":"pca-order","why":"New, in a topic that you have not tried."},{"slug":"attention-shapes","why":"New, in a topic that you have not tried."},{"slug":"pca-svd-facts","why":"New, in a topic that you have not tried."}]');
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
INSERT INTO "gradings" VALUES(1,'b044bc1c46bea750e2c2','partial',0.6,'{"verdict":"partial","score":0.6,"message":"","parts":[{"id":"a","verdict":"incorrect","score":0.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""},{"id":"b","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""},{"id":"c","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-05 09:01:00.000037',NULL,3);
INSERT INTO "gradings" VALUES(2,'2f5f4bb7bde9071e7d08','unreadable',0.0,'{"verdict":"unreadable","score":0.0,"message":"(a) This bracket is never closed.","parts":[{"id":"a","verdict":"unreadable","score":0.0,"message":"This bracket is never closed.","line":null,"position":1,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-05 09:01:40.000045',NULL,3);
INSERT INTO "gradings" VALUES(3,'c6695574b078fe48b1bc','correct',1.0,'{"verdict":"correct","score":1.0,"message":"","parts":[{"id":"a","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""},{"id":"b","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""},{"id":"c","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-05 09:02:00.000050',NULL,3);
INSERT INTO "gradings" VALUES(4,'3b839109ef2c048de87a','incorrect',0.0,'{"verdict":"incorrect","score":0.0,"message":"","parts":[{"id":"a","verdict":"incorrect","score":0.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-05 09:04:00.000078',NULL,6);
INSERT INTO "gradings" VALUES(5,'3b839109ef2c048de87a','correct',1.0,'{"verdict":"correct","score":1.0,"message":"","parts":[{"id":"a","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-05 09:05:20.000097','The key was wrong.',7);
INSERT INTO "gradings" VALUES(6,'58d6169e78d0940c98f6','partial',0.6,'{"verdict":"partial","score":0.6,"message":"","parts":[{"id":"a","verdict":"incorrect","score":0.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""},{"id":"b","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""},{"id":"c","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-06 09:06:40.000121',NULL,3);
INSERT INTO "gradings" VALUES(7,'c5c4b883350ca6f6dd74','correct',1.0,'{"verdict":"correct","score":1.0,"message":"","parts":[{"id":"a","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-06 09:06:40.000123',NULL,4);
INSERT INTO "gradings" VALUES(8,'7a4058e8c3592dfb61a1','partial',3.33333333333333314829e-01,'{"verdict":"partial","score":0.3333333333333333,"message":"","parts":[{"id":"a","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""},{"id":"b","verdict":"incorrect","score":0.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-06 09:13:40.000221',NULL,8);
INSERT INTO "gradings" VALUES(9,'cbe3ba39e7b30cce2b1d','unreadable',0.0,'{"verdict":"unreadable","score":0.0,"message":"(b) This bracket is never closed.","parts":[{"id":"b","verdict":"unreadable","score":0.0,"message":"This bracket is never closed.","line":null,"position":1,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-06 09:14:00.000228',NULL,8);
INSERT INTO "gradings" VALUES(10,'83d1b3a0f64783760030','correct',1.0,'{"verdict":"correct","score":1.0,"message":"","parts":[{"id":"a","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""},{"id":"b","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-06 09:14:20.000235',NULL,8);
INSERT INTO "gradings" VALUES(11,'a87afff29b3404de07ac','correct',1.0,'{"verdict":"correct","score":1.0,"message":"","parts":[{"id":"a","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-06 09:14:40.000242',NULL,9);
INSERT INTO "gradings" VALUES(12,'efc192fee1e3c91232f7','incorrect',0.0,'{"verdict":"incorrect","score":0.0,"message":"","parts":[{"id":"a","verdict":"incorrect","score":0.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-06 09:15:00.000249',NULL,10);
INSERT INTO "gradings" VALUES(13,'6408d8c39edc78089ac4','incorrect',0.0,'{"verdict":"incorrect","score":0.0,"message":"","parts":[{"id":"a","verdict":"incorrect","score":0.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-08 09:17:00.000286',NULL,9);
INSERT INTO "gradings" VALUES(14,'c6de15d244bac4ce8716','incorrect',0.0,'{"verdict":"incorrect","score":0.0,"message":"","parts":[{"id":"a","verdict":"incorrect","score":0.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-08 09:17:20.000293',NULL,9);
INSERT INTO "gradings" VALUES(15,'158a151ce38944d9ef30','incorrect',0.0,'{"verdict":"incorrect","score":0.0,"message":"","parts":[{"id":"a","verdict":"incorrect","score":0.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-08 09:17:40.000300',NULL,9);
INSERT INTO "gradings" VALUES(16,'7a3e622ea6983ce98b62','correct',1.0,'{"verdict":"correct","score":1.0,"message":"","parts":[{"id":"a","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""},{"id":"b","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-08 09:18:00.000307',NULL,13);
INSERT INTO "gradings" VALUES(17,'6214c686fdbcb6e3cbf9','incorrect',0.0,'{"verdict":"incorrect","score":0.0,"message":"","parts":[{"id":"a","verdict":"incorrect","score":0.0,"message":"","line":null,"position":null,"mistakes":[{"id":"wrong-sign","message":"The sign is wrong."}],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-08 09:18:20.000314',NULL,10);
INSERT INTO "gradings" VALUES(18,'7577cf2ac54faeff8ad6','incorrect',0.0,'{"verdict":"incorrect","score":0.0,"message":"","parts":[{"id":"a","verdict":"incorrect","score":0.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-08 09:18:40.000321',NULL,10);
INSERT INTO "gradings" VALUES(19,'2a15da1e89cc46bad5cf','partial',3.33333333333333314829e-01,'{"verdict":"partial","score":0.3333333333333333,"message":"","parts":[{"id":"a","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""},{"id":"b","verdict":"incorrect","score":0.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-08 09:19:20.000343',NULL,13);
INSERT INTO "gradings" VALUES(20,'efc192fee1e3c91232f7','correct',1.0,'{"verdict":"correct","score":1.0,"message":"","parts":[{"id":"a","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-08 09:20:40.000359','The key was wrong.',15);
INSERT INTO "gradings" VALUES(21,'7577cf2ac54faeff8ad6','correct',1.0,'{"verdict":"correct","score":1.0,"message":"","parts":[{"id":"a","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-08 09:20:40.000360','The key was wrong.',15);
INSERT INTO "gradings" VALUES(22,'6214c686fdbcb6e3cbf9','incorrect',0.0,'{"verdict":"incorrect","score":0.0,"message":"","parts":[{"id":"a","verdict":"incorrect","score":0.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-08 09:20:40.000361','The key was wrong.',15);
INSERT INTO "gradings" VALUES(23,'c93e7d295f6957d3ce89','incorrect',0.0,'{"verdict":"incorrect","score":0.0,"message":"","parts":[{"id":"a","verdict":"incorrect","score":0.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-08 09:23:20.000430',NULL,11);
INSERT INTO "gradings" VALUES(24,'de10c9dc3d126f243e4c','correct',1.0,'{"verdict":"correct","score":1.0,"message":"","parts":[{"id":"a","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""},{"id":"b","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-08 09:23:20.000431',NULL,13);
INSERT INTO "gradings" VALUES(25,'b3e8be4874f952c2960c','partial',3.33333333333333314829e-01,'{"verdict":"partial","score":0.3333333333333333,"message":"","parts":[{"id":"a","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""},{"id":"b","verdict":"incorrect","score":0.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-09 09:24:00.000476',NULL,13);
INSERT INTO "gradings" VALUES(26,'bfb0bbbfef84a6c633d5','correct',1.0,'{"verdict":"correct","score":1.0,"message":"","parts":[{"id":"a","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-09 09:27:40.000550',NULL,15);
INSERT INTO "gradings" VALUES(27,'554a929f1cb38008cb2f','unreadable',0.0,'{"verdict":"unreadable","score":0.0,"message":"Your code does not define gaussian_mle(X).","parts":[{"id":"a","verdict":"unreadable","score":0.0,"message":"Your code does not define gaussian_mle(X).","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}','2026-10-09 09:29:20.000574',NULL,2);
CREATE TABLE invitations (
	digest VARCHAR NOT NULL, 
	member_id VARCHAR NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_invitations PRIMARY KEY (digest), 
	CONSTRAINT fk_invitations_member_id FOREIGN KEY(member_id) REFERENCES members (id)
);
INSERT INTO "invitations" VALUES('32bd60e10731d11365b016c23c5a6c21391b1a53365e24c6ff03a4e3366e03d9','f06abf9642f8a656cfd1','2026-11-05 09:07:00.000133');
CREATE TABLE members (
	id VARCHAR NOT NULL, 
	course_id VARCHAR NOT NULL, 
	account_id VARCHAR, 
	role VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	email VARCHAR, 
	identifiers JSON NOT NULL, 
	listed BOOLEAN NOT NULL, 
	removed BOOLEAN NOT NULL, 
	extra_time DOUBLE NOT NULL, 
	mail_due DATETIME, 
	mail_outcome VARCHAR NOT NULL, 
	CONSTRAINT pk_members PRIMARY KEY (id), 
	CONSTRAINT fk_members_account_id FOREIGN KEY(account_id) REFERENCES accounts (id), 
	CONSTRAINT fk_members_course_id FOREIGN KEY(course_id) REFERENCES courses (id), 
	CONSTRAINT uq_members_course_id_account_id UNIQUE (course_id, account_id)
);
INSERT INTO "members" VALUES('069d0e02eef816080fe9','2374e173b1a6e2776d44','caa8da73d3672d4535a2','instructor','','creator@example.org','{}',1,0,1.0,NULL,'');
INSERT INTO "members" VALUES('27c03484caeb4097c45d','2374e173b1a6e2776d44','8e5b9b76c424004e761a','student','Student, Ann','ann@example.org','{"sis_user_id":"0011","sis_login_id":"ann@example.org","section":"ML 1","canvas_id":"11","email":"ann@example.org"}',1,0,1.0,NULL,'');
INSERT INTO "members" VALUES('a374d25e5a16dd636c26','2374e173b1a6e2776d44','0fd74b655545eef1a911','student','Student, Ben','ben@example.org','{"sis_user_id":"0012","sis_login_id":"ben@example.org","section":"ML 1","canvas_id":"12","email":"ben@example.org"}',1,0,1.5,NULL,'');
INSERT INTO "members" VALUES('b9325c54d0619edd9054','2374e173b1a6e2776d44','8ea4dd95d61dad5c2412','student','Student, Cy','cy@example.org','{"sis_user_id":"0013","sis_login_id":"cy@example.org","section":"ML 1","canvas_id":"13","email":"cy@example.org"}',1,0,1.0,NULL,'');
INSERT INTO "members" VALUES('f06abf9642f8a656cfd1','2374e173b1a6e2776d44',NULL,'student','Student, Absent','absent@example.org','{"sis_user_id":"0014","sis_login_id":"absent@example.org","section":"ML 1","canvas_id":"14","email":"absent@example.org"}',1,0,1.0,NULL,'');
INSERT INTO "members" VALUES('7f66ec11e7a13bb81f10','2374e173b1a6e2776d44','9bdf5a875bb3f1fc46f7','instructor','Colleague','colleague@example.org','{"email":"colleague@example.org"}',1,0,1.0,NULL,'');
CREATE TABLE misses (
	attempt_id VARCHAR NOT NULL, 
	part VARCHAR NOT NULL, 
	named BOOLEAN NOT NULL, 
	label VARCHAR NOT NULL, 
	assignment_id VARCHAR NOT NULL, 
	account_id VARCHAR NOT NULL, 
	slug VARCHAR NOT NULL, 
	submission_id VARCHAR NOT NULL, 
	CONSTRAINT pk_misses PRIMARY KEY (attempt_id, part, named, label), 
	CONSTRAINT fk_misses_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id)
);
INSERT INTO "misses" VALUES('1af154f45814ef19a850','a',0,'The answer -1000','aa3d52cfafd71c4331be','0fd74b655545eef1a911','regraded','6214c686fdbcb6e3cbf9');
INSERT INTO "misses" VALUES('2870a780c2738fcbc267','a',0,'The answer 1000','aa3d52cfafd71c4331be','0fd74b655545eef1a911','retired','6408d8c39edc78089ac4');
INSERT INTO "misses" VALUES('524f34df50fa1b6f670c','b',0,'The answer 1000','aa3d52cfafd71c4331be','8e5b9b76c424004e761a','spread','7a4058e8c3592dfb61a1');
INSERT INTO "misses" VALUES('afa8fab643d82d8415d9','b',0,'The answer 1000','aa3d52cfafd71c4331be','8ea4dd95d61dad5c2412','spread','2a15da1e89cc46bad5cf');
INSERT INTO "misses" VALUES('07476bccee02e50b4bd1','a',0,'The answer -2.4000000000000004','a252ce4f9890c99798d8','8e5b9b76c424004e761a','miskeyed','c93e7d295f6957d3ce89');
INSERT INTO "misses" VALUES('76b205b752b96eab9408','b',0,'The answer 1000','a252ce4f9890c99798d8','0fd74b655545eef1a911','spread','b3e8be4874f952c2960c');
CREATE TABLE overrides (
	id INTEGER NOT NULL, 
	assignment_id VARCHAR NOT NULL, 
	member_id VARCHAR NOT NULL, 
	place INTEGER, 
	points DOUBLE, 
	reason VARCHAR NOT NULL, 
	by_id VARCHAR, 
	at DATETIME NOT NULL, 
	CONSTRAINT pk_overrides PRIMARY KEY (id), 
	CONSTRAINT fk_overrides_assignment_id FOREIGN KEY(assignment_id) REFERENCES assignments (id), 
	CONSTRAINT fk_overrides_by_id FOREIGN KEY(by_id) REFERENCES accounts (id), 
	CONSTRAINT fk_overrides_member_id FOREIGN KEY(member_id) REFERENCES members (id)
);
INSERT INTO "overrides" VALUES(1,'aa3d52cfafd71c4331be','a374d25e5a16dd636c26',2,4.5,'The method was right.','9bdf5a875bb3f1fc46f7','2026-10-08 09:21:00.000363');
INSERT INTO "overrides" VALUES(2,'aa3d52cfafd71c4331be','27c03484caeb4097c45d',1,1.0,'Copied.','caa8da73d3672d4535a2','2026-10-08 09:21:20.000390');
INSERT INTO "overrides" VALUES(3,'aa3d52cfafd71c4331be','27c03484caeb4097c45d',1,NULL,'Not copied after all.','caa8da73d3672d4535a2','2026-10-08 09:21:40.000392');
INSERT INTO "overrides" VALUES(4,'a252ce4f9890c99798d8','a374d25e5a16dd636c26',NULL,12.0,'A fire alarm went off.','9bdf5a875bb3f1fc46f7','2026-10-09 09:24:20.000486');
INSERT INTO "overrides" VALUES(5,'a252ce4f9890c99798d8','b9325c54d0619edd9054',NULL,15.0,'Sat on paper.','caa8da73d3672d4535a2','2026-10-09 09:24:40.000501');
CREATE TABLE practice_problems (
	course_id VARCHAR NOT NULL, 
	slug VARCHAR NOT NULL, 
	CONSTRAINT pk_practice_problems PRIMARY KEY (course_id, slug), 
	CONSTRAINT fk_practice_problems_course_id FOREIGN KEY(course_id) REFERENCES courses (id), 
	CONSTRAINT fk_practice_problems_slug FOREIGN KEY(slug) REFERENCES problems (slug)
);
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
INSERT INTO "problems" VALUES('public-step',2,'caa8da73d3672d4535a2',2,'everyone',0);
INSERT INTO "problems" VALUES('spread',2,'caa8da73d3672d4535a2',3,'courses',0);
INSERT INTO "problems" VALUES('retired',NULL,'caa8da73d3672d4535a2',1,'courses',1);
INSERT INTO "problems" VALUES('regraded',2,'caa8da73d3672d4535a2',2,'courses',0);
INSERT INTO "problems" VALUES('miskeyed',2,'caa8da73d3672d4535a2',2,'courses',0);
INSERT INTO "problems" VALUES('unseen',1,'caa8da73d3672d4535a2',1,'courses',0);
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
INSERT INTO "proposals" VALUES('f2999de1e9faefc643ea','cd60c1d688285bab8809',6,'changed','',0,'[{"submission":"3b839109ef2c048de87a","before":0.0,"after":1.0}]',NULL);
INSERT INTO "proposals" VALUES('063ff4ca34f688f1927c','1af154f45814ef19a850',10,'changed','',0,'[{"submission":"7577cf2ac54faeff8ad6","before":0.0,"after":1.0}]',NULL);
INSERT INTO "proposals" VALUES('063ff4ca34f688f1927c','163889211cabd88b757b',10,'changed','',0,'[{"submission":"efc192fee1e3c91232f7","before":0.0,"after":1.0}]',NULL);
INSERT INTO "proposals" VALUES('063ff4ca34f688f1927c','a33bde1697a2b46e4265',10,'unchanged','',0,'[]',NULL);
INSERT INTO "proposals" VALUES('37bddae91affc6498337','d7e99e5937c55246f235',11,'unchanged','',0,'[]','{"variant":{"parameters":{"a":2,"x":9,"rate":0.1},"statement":"We minimise $f(x) = 2x^2$ from $x = 9$, with step size $\\eta = 0.1$.","parts":[{"id":"a","kind":"number","prompt":"Where is $x$ after one step?","marks":1.0,"label":"","starter":"","symbols":[],"options":[],"many":false}],"hints":["Find $f''(x)$ first."],"solution":"$f''(9) = 36$, so $x - \\eta f''(x) = 5.4$.","keys":{"a":"5.4"},"typeset_keys":{"a":"5.4"},"explanations":{},"figures":[],"solution_figures":[]},"grades":{}}');
INSERT INTO "proposals" VALUES('37bddae91affc6498337','07476bccee02e50b4bd1',11,'changed','',0,'[{"submission":"c93e7d295f6957d3ce89","before":0.0,"after":1.0}]','{"variant":{"parameters":{"a":7,"x":6,"rate":0.1},"statement":"We minimise $f(x) = 7x^2$ from $x = 6$, with step size $\\eta = 0.1$.","parts":[{"id":"a","kind":"number","prompt":"Where is $x$ after one step?","marks":1.0,"label":"","starter":"","symbols":[],"options":[],"many":false}],"hints":["Find $f''(x)$ first."],"solution":"$f''(6) = 84$, so $x - \\eta f''(x) = -2.4$.","keys":{"a":"-2.4"},"typeset_keys":{"a":"-2.4"},"explanations":{},"figures":[],"solution_figures":[]},"grades":{"c93e7d295f6957d3ce89":{"verdict":"correct","score":1.0,"message":"","parts":[{"id":"a","verdict":"correct","score":1.0,"message":"","line":null,"position":null,"mistakes":[],"notes":[],"notices":[],"groups":[],"tests":[],"printed":""}]}}}');
CREATE TABLE regrades (
	id VARCHAR NOT NULL, 
	version_id INTEGER NOT NULL, 
	status VARCHAR NOT NULL, 
	reason VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, assignment_id VARCHAR CONSTRAINT fk_regrades_assignment_id REFERENCES assignments (id), 
	CONSTRAINT pk_regrades PRIMARY KEY (id), 
	CONSTRAINT fk_regrades_version_id FOREIGN KEY(version_id) REFERENCES versions (id)
);
INSERT INTO "regrades" VALUES('f2999de1e9faefc643ea',7,'applied','The key was wrong.','2026-10-05 09:05:00.000092',NULL);
INSERT INTO "regrades" VALUES('063ff4ca34f688f1927c',15,'applied','The key was wrong.','2026-10-08 09:20:20.000354','aa3d52cfafd71c4331be');
INSERT INTO "regrades" VALUES('37bddae91affc6498337',16,'ready','','2026-10-09 09:25:40.000509','a252ce4f9890c99798d8');
CREATE TABLE results (
	attempt_id VARCHAR NOT NULL, 
	assignment_id VARCHAR NOT NULL, 
	account_id VARCHAR NOT NULL, 
	place INTEGER NOT NULL, 
	points DOUBLE NOT NULL, 
	late BOOLEAN NOT NULL, 
	unsettled VARCHAR, 
	improvements JSON NOT NULL, 
	CONSTRAINT pk_results PRIMARY KEY (attempt_id), 
	CONSTRAINT fk_results_account_id FOREIGN KEY(account_id) REFERENCES accounts (id), 
	CONSTRAINT fk_results_assignment_id FOREIGN KEY(assignment_id) REFERENCES assignments (id), 
	CONSTRAINT fk_results_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id)
);
INSERT INTO "results" VALUES('163889211cabd88b757b','aa3d52cfafd71c4331be','8e5b9b76c424004e761a',3,10.0,0,NULL,'[{"at":"2026-10-06T09:15:00.000243Z","number":1,"score":1.0}]');
INSERT INTO "results" VALUES('1af154f45814ef19a850','aa3d52cfafd71c4331be','0fd74b655545eef1a911',3,7.5,0,NULL,'[{"at":"2026-10-08T09:18:40.000315Z","number":2,"score":1.0}]');
INSERT INTO "results" VALUES('2870a780c2738fcbc267','aa3d52cfafd71c4331be','0fd74b655545eef1a911',2,0.0,0,NULL,'[]');
INSERT INTO "results" VALUES('4ff8b2bdb372a984f5fc','aa3d52cfafd71c4331be','8ea4dd95d61dad5c2412',2,0.0,0,NULL,'[]');
INSERT INTO "results" VALUES('524f34df50fa1b6f670c','aa3d52cfafd71c4331be','8e5b9b76c424004e761a',1,8.33333333333333214909e+00,0,NULL,'[{"at":"2026-10-06T09:13:40.000215Z","number":1,"score":0.3333333333333333},{"at":"2026-10-06T09:14:20.000229Z","number":2,"score":1.0}]');
INSERT INTO "results" VALUES('52ff7722742f16417958','aa3d52cfafd71c4331be','8e5b9b76c424004e761a',2,10.0,0,NULL,'[{"at":"2026-10-06T09:14:40.000236Z","number":1,"score":1.0}]');
INSERT INTO "results" VALUES('a33bde1697a2b46e4265','aa3d52cfafd71c4331be','8ea4dd95d61dad5c2412',3,0.0,0,NULL,'[]');
INSERT INTO "results" VALUES('afa8fab643d82d8415d9','aa3d52cfafd71c4331be','8ea4dd95d61dad5c2412',1,1.66666666666666651863e+00,1,NULL,'[{"at":"2026-10-08T09:19:20.000337Z","number":1,"score":0.3333333333333333}]');
INSERT INTO "results" VALUES('f4358a62c49dc9d18f7e','aa3d52cfafd71c4331be','0fd74b655545eef1a911',1,10.0,0,NULL,'[{"at":"2026-10-08T09:18:00.000301Z","number":1,"score":1.0}]');
INSERT INTO "results" VALUES('07476bccee02e50b4bd1','a252ce4f9890c99798d8','8e5b9b76c424004e761a',1,0.0,0,NULL,'[]');
INSERT INTO "results" VALUES('76b205b752b96eab9408','a252ce4f9890c99798d8','0fd74b655545eef1a911',2,3.33333333333333303727e+00,0,NULL,'[{"at":"2026-10-09T09:24:00.000467Z","number":1,"score":0.3333333333333333}]');
INSERT INTO "results" VALUES('cd9e25f60871220851db','a252ce4f9890c99798d8','8e5b9b76c424004e761a',2,10.0,0,NULL,'[{"at":"2026-10-08T09:23:20.000427Z","number":1,"score":1.0}]');
INSERT INTO "results" VALUES('d7e99e5937c55246f235','a252ce4f9890c99798d8','0fd74b655545eef1a911',1,0.0,0,NULL,'[]');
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
INSERT INTO "reviews" VALUES('163889211cabd88b757b','8e5b9b76c424004e761a','regraded','2026-10-06 09:15:00.000243','2026-10-06',1.0,'{"first":1.0,"best":1.0,"tries":1,"hints":0}');
INSERT INTO "reviews" VALUES('1af154f45814ef19a850','0fd74b655545eef1a911','regraded','2026-10-08 09:18:20.000308','2026-10-08',0.0,'{"first":0.0,"best":1.0,"tries":2,"hints":0}');
INSERT INTO "reviews" VALUES('2870a780c2738fcbc267','0fd74b655545eef1a911','retired','2026-10-08 09:17:00.000280','2026-10-08',0.0,'{"first":0.0,"best":0.0,"tries":1,"hints":0}');
INSERT INTO "reviews" VALUES('524f34df50fa1b6f670c','8e5b9b76c424004e761a','spread','2026-10-06 09:13:40.000215','2026-10-06',3.33333333333333314829e-01,'{"first":0.3333333333333333,"best":1.0,"tries":2,"hints":0}');
INSERT INTO "reviews" VALUES('52ff7722742f16417958','8e5b9b76c424004e761a','retired','2026-10-06 09:14:40.000236','2026-10-06',1.0,'{"first":1.0,"best":1.0,"tries":1,"hints":0}');
INSERT INTO "reviews" VALUES('afa8fab643d82d8415d9','8ea4dd95d61dad5c2412','spread','2026-10-08 09:19:20.000337','2026-10-08',3.33333333333333314829e-01,'{"first":0.3333333333333333,"best":0.3333333333333333,"tries":1,"hints":0}');
INSERT INTO "reviews" VALUES('f4358a62c49dc9d18f7e','0fd74b655545eef1a911','spread','2026-10-08 09:18:00.000301','2026-10-08',1.0,'{"first":1.0,"best":1.0,"tries":1,"hints":0}');
INSERT INTO "reviews" VALUES('3b21580c52b428416d45','8e5b9b76c424004e761a','pca-order','2026-10-06 09:06:40.000114','2026-10-06',1.0,'{"first":1.0,"best":1.0,"tries":1,"hints":0}');
INSERT INTO "reviews" VALUES('9812d1d744ddf3db760e','8e5b9b76c424004e761a','conv-shape','2026-10-05 09:01:00.000033','2026-10-05',4.49999999999999955591e-01,'{"first":0.6,"best":1.0,"tries":2,"hints":1}');
INSERT INTO "reviews" VALUES('ae1574a9150a19c87f10','8e5b9b76c424004e761a','conv-shape','2026-10-06 09:06:40.000115','2026-10-06',0.6,'{"first":0.6,"best":0.6,"tries":1,"hints":0}');
INSERT INTO "reviews" VALUES('93a313f1c5dc1d5ce900','0fd74b655545eef1a911','attention-shapes','2026-10-05 09:02:40.000056','2026-10-05',0.0,'{"first":0,"best":0,"tries":0,"hints":0}');
INSERT INTO "reviews" VALUES('cd60c1d688285bab8809','0fd74b655545eef1a911','public-step','2026-10-05 09:04:00.000074','2026-10-05',1.0,'{"first":1.0,"best":1.0,"tries":1,"hints":0}');
INSERT INTO "reviews" VALUES('07476bccee02e50b4bd1','8e5b9b76c424004e761a','miskeyed','2026-10-08 09:23:20.000426','2026-10-08',0.0,'{"first":0.0,"best":0.0,"tries":1,"hints":0}');
INSERT INTO "reviews" VALUES('76b205b752b96eab9408','0fd74b655545eef1a911','spread','2026-10-09 09:24:00.000467','2026-10-09',3.33333333333333314829e-01,'{"first":0.3333333333333333,"best":0.3333333333333333,"tries":1,"hints":0}');
INSERT INTO "reviews" VALUES('cd9e25f60871220851db','8e5b9b76c424004e761a','spread','2026-10-08 09:23:20.000427','2026-10-08',1.0,'{"first":1.0,"best":1.0,"tries":1,"hints":0}');
CREATE TABLE set_problems (
	assignment_id VARCHAR NOT NULL, 
	place INTEGER NOT NULL, 
	slug VARCHAR NOT NULL, 
	marks INTEGER NOT NULL, 
	version_id INTEGER NOT NULL, 
	CONSTRAINT pk_set_problems PRIMARY KEY (assignment_id, place, slug), 
	CONSTRAINT fk_set_problems_assignment_id FOREIGN KEY(assignment_id) REFERENCES assignments (id), 
	CONSTRAINT fk_set_problems_slug FOREIGN KEY(slug) REFERENCES problems (slug), 
	CONSTRAINT fk_set_problems_version_id FOREIGN KEY(version_id) REFERENCES versions (id)
);
INSERT INTO "set_problems" VALUES('aa3d52cfafd71c4331be',1,'spread',10,8);
INSERT INTO "set_problems" VALUES('aa3d52cfafd71c4331be',2,'retired',10,9);
INSERT INTO "set_problems" VALUES('aa3d52cfafd71c4331be',3,'regraded',10,10);
INSERT INTO "set_problems" VALUES('a252ce4f9890c99798d8',1,'miskeyed',10,11);
INSERT INTO "set_problems" VALUES('a252ce4f9890c99798d8',2,'spread',10,13);
INSERT INTO "set_problems" VALUES('9a60d2524292795694c3',1,'unseen',10,12);
INSERT INTO "set_problems" VALUES('9a60d2524292795694c3',2,'miskeyed',10,16);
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
INSERT INTO "standings" VALUES('8ea4dd95d61dad5c2412','spread',3.33333333333333314829e-01,'{"stability":0.212,"difficulty":6.4133,"reviewed":"2026-10-08","due":"2026-10-09","unaided":0.3333333333333333,"best":0.3333333333333333,"rating":1,"average":0.3333333333333333,"reviews":1}');
INSERT INTO "standings" VALUES('8e5b9b76c424004e761a','retired',1.0,'{"stability":8.2956,"difficulty":1.0,"reviewed":"2026-10-06","due":"2026-11-03","unaided":1.0,"best":1.0,"rating":4,"average":1.0,"reviews":1}');
INSERT INTO "standings" VALUES('8e5b9b76c424004e761a','spread',1.0,'{"stability":6.574701842817031,"difficulty":5.102286904192293,"reviewed":"2026-10-08","due":"2026-10-30","unaided":1.0,"best":1.0,"rating":3,"average":0.6666666666666666,"reviews":2}');
INSERT INTO "standings" VALUES('8e5b9b76c424004e761a','regraded',1.0,'{"stability":8.2956,"difficulty":1.0,"reviewed":"2026-10-06","due":"2026-11-03","unaided":1.0,"best":1.0,"rating":4,"average":1.0,"reviews":1}');
INSERT INTO "standings" VALUES('0fd74b655545eef1a911','retired',0.0,'{"stability":0.212,"difficulty":6.4133,"reviewed":"2026-10-08","due":"2026-10-09","unaided":0.0,"best":0.0,"rating":1,"average":0.0,"reviews":1}');
INSERT INTO "standings" VALUES('0fd74b655545eef1a911','spread',1.0,'{"stability":1.2161783702767177,"difficulty":7.0269895692968385,"reviewed":"2026-10-09","due":"2026-10-13","unaided":0.3333333333333333,"best":0.3333333333333333,"rating":1,"average":0.6666666666666666,"reviews":2}');
INSERT INTO "standings" VALUES('0fd74b655545eef1a911','regraded',1.0,'{"stability":1.2931,"difficulty":5.112170705601056,"reviewed":"2026-10-08","due":"2026-10-12","unaided":0.0,"best":1.0,"rating":2,"average":0.0,"reviews":1}');
INSERT INTO "standings" VALUES('8e5b9b76c424004e761a','conv-shape',1.0,'{"stability":0.3753949287873252,"difficulty":8.378632117467106,"reviewed":"2026-10-06","due":"2026-10-07","unaided":0.6,"best":0.6,"rating":1,"average":0.5249999999999999,"reviews":2}');
INSERT INTO "standings" VALUES('8e5b9b76c424004e761a','pca-order',1.0,'{"stability":8.2956,"difficulty":1.0,"reviewed":"2026-10-06","due":"2026-11-03","unaided":1.0,"best":1.0,"rating":4,"average":1.0,"reviews":1}');
INSERT INTO "standings" VALUES('0fd74b655545eef1a911','attention-shapes',0.0,'{"stability":0.212,"difficulty":6.4133,"reviewed":"2026-10-05","due":"2026-10-06","unaided":0.0,"best":0.0,"rating":1,"average":0.0,"reviews":1}');
INSERT INTO "standings" VALUES('0fd74b655545eef1a911','public-step',1.0,'{"stability":8.2956,"difficulty":1.0,"reviewed":"2026-10-05","due":"2026-11-02","unaided":1.0,"best":1.0,"rating":4,"average":1.0,"reviews":1}');
INSERT INTO "standings" VALUES('8e5b9b76c424004e761a','miskeyed',0.0,'{"stability":0.212,"difficulty":6.4133,"reviewed":"2026-10-08","due":"2026-10-09","unaided":0.0,"best":0.0,"rating":1,"average":0.0,"reviews":1}');
CREATE TABLE submissions (
	id VARCHAR NOT NULL, 
	attempt_id VARCHAR NOT NULL, 
	answers JSON NOT NULL, 
	digest VARCHAR NOT NULL, 
	seed BIGINT NOT NULL, 
	idempotency_key VARCHAR, 
	received_at DATETIME NOT NULL, 
	pending BOOLEAN NOT NULL, claimed_until DATETIME, setbacks INTEGER DEFAULT '0' NOT NULL, 
	CONSTRAINT pk_submissions PRIMARY KEY (id), 
	CONSTRAINT fk_submissions_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id), 
	CONSTRAINT uq_submissions_attempt_id_idempotency_key UNIQUE (attempt_id, idempotency_key)
);
INSERT INTO "submissions" VALUES('b044bc1c46bea750e2c2','9812d1d744ddf3db760e','{"a":"1 x 1 x 1","b":"(12, 6, 9)","c":"648"}','5d3c4333be9b5430294fe5648cfb89133ffc402ff4693877fa469adf94acb57b',6831469642003931968,NULL,'2026-10-05 09:01:00.000033',0,'2026-10-05 09:01:15.000036',0);
INSERT INTO "submissions" VALUES('2f5f4bb7bde9071e7d08','9812d1d744ddf3db760e','{"a":"((","b":"(12, 6, 9)","c":"648"}','05e4e193460be1c4c40620db32f9ad9d2427ffb0b20997bf24edacc70ef567b3',3882301074734451584,NULL,'2026-10-05 09:01:40.000041',0,'2026-10-05 09:01:55.000044',0);
INSERT INTO "submissions" VALUES('c6695574b078fe48b1bc','9812d1d744ddf3db760e','{"a":"(12, 13, 20)","b":"(12, 6, 9)","c":"648"}','63a704f26f0c0d76bb0a0c4d0c776942832d98512c08a7aae6ee9f836690a370',4733061567066573158,NULL,'2026-10-05 09:02:00.000046',0,'2026-10-05 09:02:15.000049',0);
INSERT INTO "submissions" VALUES('3b839109ef2c048de87a','cd60c1d688285bab8809','{"a":"0.3999999999999999"}','e241a0f3c285f111c0fafbb527c7800b9c91fafdecd9191fc488edd5c97116d6',551846984277085765,NULL,'2026-10-05 09:04:00.000074',0,'2026-10-05 09:04:15.000077',0);
INSERT INTO "submissions" VALUES('c5c4b883350ca6f6dd74','3b21580c52b428416d45','{"a":"0ea52b6a,4ef72ac8,a94e80e6,b6edfed3,9b96d4a6,545809e4,b7674aa1,be71ddb3"}','4fea90a2e412db6b043968084dedb24d3450c7f5ec710c1d0caa075b9841b89e',7983406199439993853,'draft 1','2026-10-06 09:06:40.000114',0,'2026-10-06 09:06:55.000118',0);
INSERT INTO "submissions" VALUES('58d6169e78d0940c98f6','ae1574a9150a19c87f10','{"a":"2 x 2 x 2","b":"(16, 5, 10)","c":"800"}','11945f74fb2a2f10811d83ba2ff2ce95614fe61f260c5b0d48669237d20ce346',4452217500631932900,'draft 1','2026-10-06 09:06:40.000115',0,'2026-10-06 09:06:55.000118',0);
INSERT INTO "submissions" VALUES('7a4058e8c3592dfb61a1','524f34df50fa1b6f670c','{"a":"6","b":"1000"}','19f9f36c31af44796356ae02b5d16d4a4e1251a5a72016b18522411742890045',8806438899234762349,NULL,'2026-10-06 09:13:40.000215',0,'2026-10-06 09:13:55.000220',0);
INSERT INTO "submissions" VALUES('cbe3ba39e7b30cce2b1d','524f34df50fa1b6f670c','{"a":"6","b":"(("}','a890062373505b01b2e116a33e35ece08e341008ddf6616445a3bd30bb9c7087',2776288727617398695,NULL,'2026-10-06 09:14:00.000222',0,'2026-10-06 09:14:15.000227',0);
INSERT INTO "submissions" VALUES('83d1b3a0f64783760030','524f34df50fa1b6f670c','{"a":"6","b":"8.5"}','4200edc5a7676b728cc2cd86f74fdce3783ffcb6bf350ccbb5365b1d45f9d7f4',4032081661340907931,NULL,'2026-10-06 09:14:20.000229',0,'2026-10-06 09:14:35.000234',0);
INSERT INTO "submissions" VALUES('a87afff29b3404de07ac','52ff7722742f16417958','{"a":"2.52"}','23ef7886c51edd4e87a826f6449e309cc1719311534a7d9fd0c72f22f29e1a1b',4628522910155460841,NULL,'2026-10-06 09:14:40.000236',0,'2026-10-06 09:14:55.000241',0);
INSERT INTO "submissions" VALUES('efc192fee1e3c91232f7','163889211cabd88b757b','{"a":"-0.8"}','4dff3b26e8b3c65b0c11ba435a5f84f5f600a9f896c6f2ccccbe51b1aa0fb022',6214168186818638436,NULL,'2026-10-06 09:15:00.000243',0,'2026-10-06 09:15:15.000248',0);
INSERT INTO "submissions" VALUES('6408d8c39edc78089ac4','2870a780c2738fcbc267','{"a":"1000"}','111c2a2031d2316e53551bc41c81dbfd73dd9f1ca7d6c4d334e98af3506b7a66',1327837970596631959,NULL,'2026-10-08 09:17:00.000280',0,'2026-10-08 09:17:15.000285',0);
INSERT INTO "submissions" VALUES('c6de15d244bac4ce8716','2870a780c2738fcbc267','{"a":"1000"}','111c2a2031d2316e53551bc41c81dbfd73dd9f1ca7d6c4d334e98af3506b7a66',1327837970596631959,NULL,'2026-10-08 09:17:20.000287',0,'2026-10-08 09:17:35.000292',0);
INSERT INTO "submissions" VALUES('158a151ce38944d9ef30','2870a780c2738fcbc267','{"a":"1000"}','111c2a2031d2316e53551bc41c81dbfd73dd9f1ca7d6c4d334e98af3506b7a66',1327837970596631959,NULL,'2026-10-08 09:17:40.000294',0,'2026-10-08 09:17:55.000299',0);
INSERT INTO "submissions" VALUES('7a3e622ea6983ce98b62','f4358a62c49dc9d18f7e','{"a":"3","b":"2"}','7efa59f0871b1c3c8b675bf89f44c9c094b35e77e1720f9c411e4cf2f1088bdc',1485848292174230722,NULL,'2026-10-08 09:18:00.000301',0,'2026-10-08 09:18:15.000306',0);
INSERT INTO "submissions" VALUES('6214c686fdbcb6e3cbf9','1af154f45814ef19a850','{"a":"-1000"}','510557dd424d1f74710bee8b54cfeb9589dd3f77e5e57067f31abb9215a6e238',5090399709485790988,NULL,'2026-10-08 09:18:20.000308',0,'2026-10-08 09:18:35.000313',0);
INSERT INTO "submissions" VALUES('7577cf2ac54faeff8ad6','1af154f45814ef19a850','{"a":"4.4"}','9fe9d41938576ab5ec2b99bee6b3444ddf45d20429c6909fa2ac8cf78294d9ee',436839026175714297,NULL,'2026-10-08 09:18:40.000315',0,'2026-10-08 09:18:55.000320',0);
INSERT INTO "submissions" VALUES('2a15da1e89cc46bad5cf','afa8fab643d82d8415d9','{"a":"5.75","b":"1000"}','85f11a49611997ce405a858263782542af77a6a6db8381e4d0e002851f2e7897',6046810298476120080,NULL,'2026-10-08 09:19:20.000337',0,'2026-10-08 09:19:35.000342',0);
INSERT INTO "submissions" VALUES('c93e7d295f6957d3ce89','07476bccee02e50b4bd1','{"a":"-2.4000000000000004"}','99e94a097477ed2e36cb83b7bb6a911f786eb78f1727000c3bc5a6a39306764c',6713608716521383685,'draft 1','2026-10-08 09:23:20.000426',0,'2026-10-08 09:23:35.000429',0);
INSERT INTO "submissions" VALUES('de10c9dc3d126f243e4c','cd9e25f60871220851db','{"a":"4.25","b":"1.6875"}','a3c92f7861d313ea33218c9fbe46d7ff05fd74a2d05ab1a69575e817bfcb8454',3659514717502902770,'draft 1','2026-10-08 09:23:20.000427',0,'2026-10-08 09:23:35.000429',0);
INSERT INTO "submissions" VALUES('b3e8be4874f952c2960c','76b205b752b96eab9408','{"a":"5.25","b":"1000"}','397a4bdb8f99b01d9813f136cd579c22d53a9cf276f42cca56370bafc6bb0427',5428188041564365208,'draft 1','2026-10-09 09:24:00.000467',0,'2026-10-09 09:24:15.000469',0);
INSERT INTO "submissions" VALUES('bfb0bbbfef84a6c633d5','a33bde1697a2b46e4265','{"a":"6.72"}','8bb09baa3e353007c7bb02b6231a3784b55e9097d723c4e8cf2ae37ca5403eb6',228780151504033208,NULL,'2026-10-09 09:27:40.000543',0,'2026-10-09 09:27:55.000549',0);
INSERT INTO "submissions" VALUES('554a929f1cb38008cb2f','1c3058be4721f0cfa027','{"a":"import math"}','7e3bcc75808918a90c38d5c440ff8f93e1115c98426a12414184966f5c462aeb',4148208449766598711,NULL,'2026-10-09 09:29:20.000568',0,'2026-10-09 09:29:35.000573',0);
INSERT INTO "submissions" VALUES('186d8425e5bacc0c7d47','d25ee45da99e1c4c6222','{"a":"ed870f34,aa71d108","b":"(4, 90)","c":"(500, 4)"}','f17b5a57f63cddae45d94be1805fcbd55205f9ce068440eba01f98d6e92aa2ba',7265045186857175431,NULL,'2026-10-09 09:30:00.000577',1,'2026-10-09 09:30:15.000582',0);
INSERT INTO "submissions" VALUES('4a91117f0bf3639157f4','afa8fab643d82d8415d9','{"a":"5.75","b":"1.6875"}','e4335d666062ccdffc63ec83f6caddc488fc59e904ee087570b8b55344d425b2',5797752246594282271,NULL,'2026-10-09 09:30:20.000586',1,'2026-10-09 09:30:35.000592',0);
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
INSERT INTO "tokens" VALUES('4d460ac33036114ed296','caa8da73d3672d4535a2','api','dcbb706413324b10cb0d4d2c2181c8598d225eab0c10487a1938bc93f180c264','','2026-10-05 09:00:00.000014',NULL);
INSERT INTO "tokens" VALUES('b8f3282da91fcc9bf98a','9bdf5a875bb3f1fc46f7','api','acc37c6c7108250a62450a5a97eea379126c214fc6627adb8621266129d72f54','','2026-10-05 09:00:00.000017',NULL);
INSERT INTO "tokens" VALUES('fae0574a89a865e7bcae','8e5b9b76c424004e761a','api','1f8695334b5a25175016274300a698dcbd966e20e077a2fb6ab076228df1d891','','2026-10-05 09:00:00.000020',NULL);
INSERT INTO "tokens" VALUES('d622f24537dc56521d81','0fd74b655545eef1a911','api','c71f24eb5135327cd63fe75fda9cb67ad3fc20c20923d6879af793fd4b4a4d7a','','2026-10-05 09:00:00.000023',NULL);
INSERT INTO "tokens" VALUES('7dfeb8b2466adc319445','8ea4dd95d61dad5c2412','api','6f3f9d6e91b037eb454459bc8f94d82964284b3d2fb04a5656330538601bdafa','','2026-10-05 09:00:00.000026',NULL);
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
','3b81d0df515127e4a7727c625f3fab8edbe3b5cf1f9129c24512c335d36f5e98','{"title":"Shapes in an attention layer","topic":"attention","summary":"Follow the shapes through one head, and then through all the heads together.","minutes":5,"difficulty":"easy","source":"CS189 midterm review, part B","kind":"by-hand","related":["attention-by-hand","code-multihead","transformer-facts"]}','2026-10-05 09:00:00.000001');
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
','3445313c1a6d8454cd9e386e4305248a6fbe88e087b550991ae870f3e52b0a2a','{"title":"Fitting a Gaussian","topic":"regression","summary":"Compute the maximum-likelihood mean and covariance of a sample.","minutes":8,"difficulty":"easy","source":"CS189 midterm review, part A","kind":"code","related":["mle-closed-form","mle-derivation-order","code-gaussian-logpdf","code-gda"]}','2026-10-05 09:00:00.000002');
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
','394970002caf62c084299cf023d93d24a2a1e2bb0c0665fc2741e851eb210028','{"title":"Shapes through a small CNN","topic":"cnn","summary":"Follow an image through a convolution, a pooling layer and a flattening.","minutes":4,"difficulty":"easy","source":"CS189 midterm review, part B","kind":"by-hand","related":["conv-params","cnn-layer-size","code-cnn-shapes","code-cnn-stack"]}','2026-10-05 09:00:00.000003');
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
','189b259ed13f7439a8dcbb42024864a5165cfff8a5782ad1ca67818ecfc9bb77','{"title":"The steps of PCA, in order","topic":"pca","summary":"Assemble PCA from its steps, by eigenvectors or by the SVD, and put it to use.","minutes":4,"difficulty":"easy","source":"CS189 midterm review, part B","kind":"concept","related":["pca-by-hand","pca-svd-facts","code-pca","kmeans-step"]}','2026-10-05 09:00:00.000004');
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
','e73f39e07b38610363df5c2e983788beb1644633422dbad51ce538e32eb9e17c','{"title":"PCA and the SVD","topic":"pca","summary":"Say what each factor of the centred data''s SVD holds, and what shape it has.","minutes":5,"difficulty":"medium","source":"CS189 midterm review, part B","kind":"concept","related":["pca-facts","pca-explained-variance","code-pca"]}','2026-10-05 09:00:00.000005');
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
','39b5fab2e56071b10702d15e7aefd190aae70e616cc2b4ee8683b40f91593424','{"title":"One step of gradient descent","topic":"classification","summary":"","minutes":2,"difficulty":"medium","source":"","kind":"by-hand","related":[]}','2026-10-05 09:03:00.000064');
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
','ce631ac1a13340560f9db8473fa3e85cf9f4c547f0595650ca509e81bfb7ec56','{"title":"One step of gradient descent","topic":"classification","summary":"","minutes":2,"difficulty":"medium","source":"","kind":"by-hand","related":[]}','2026-10-05 09:04:20.000080');
INSERT INTO "versions" VALUES(8,'spread',1,'import numpy as np

from gradrill_graders.answers import Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem("Mean and variance", topic="foundations", minutes=3)


@problem.draw
def draw(rng: Generator) -> Parameters:
    """What varies. It is stored with each attempt."""
    return {"x": rng.integers(1, 10, size=4)}


@problem.ask
def ask(x: list[int]) -> Question:
    """The question, from the parameters alone."""

    def spread(centre: float) -> float:
        return float(np.mean((np.array(x) - centre) ** 2))

    mean = Part("What is the mean?", Number(np.mean(x)))
    variance = Part(
        "What is the variance, dividing by $n$?",
        Number(np.var(x)),
        marks=2,
        mistakes=[Mistake("n-minus-one", np.var(x, ddof=1), "You divided by $n - 1$.")],
        # A slip in the mean costs marks only once.
        uses=[mean],
        carry=lambda own_mean: Number(spread(own_mean)),
    )
    return Question(
        "A sample is $<<sample>>$.",
        [mean, variance],
        hints=["The variance is the mean of the squared distances from the mean."],
        solution="The mean is $<<mean>>$, and the variance about it is $<<variance>>$.",
        values={"sample": tuple(x), "mean": np.mean(x), "variance": np.var(x)},
    )
','059d805619bf633594417f96703346b2948eb8550a1bd36800e4168d525ecc9a','{"title":"Mean and variance","topic":"foundations","summary":"","minutes":3,"difficulty":"medium","source":"","kind":"by-hand","related":[]}','2026-10-06 09:09:20.000147');
INSERT INTO "versions" VALUES(9,'retired',1,'from gradrill_graders.answers import Mistake, Number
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
','ce631ac1a13340560f9db8473fa3e85cf9f4c547f0595650ca509e81bfb7ec56','{"title":"One step of gradient descent","topic":"classification","summary":"","minutes":2,"difficulty":"medium","source":"","kind":"by-hand","related":[]}','2026-10-06 09:10:00.000158');
INSERT INTO "versions" VALUES(10,'regraded',1,'from gradrill_graders.answers import Mistake, Number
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
','39b5fab2e56071b10702d15e7aefd190aae70e616cc2b4ee8683b40f91593424','{"title":"One step of gradient descent","topic":"classification","summary":"","minutes":2,"difficulty":"medium","source":"","kind":"by-hand","related":[]}','2026-10-06 09:10:40.000168');
INSERT INTO "versions" VALUES(11,'miskeyed',1,'from gradrill_graders.answers import Mistake, Number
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
','39b5fab2e56071b10702d15e7aefd190aae70e616cc2b4ee8683b40f91593424','{"title":"One step of gradient descent","topic":"classification","summary":"","minutes":2,"difficulty":"medium","source":"","kind":"by-hand","related":[]}','2026-10-06 09:11:20.000175');
INSERT INTO "versions" VALUES(12,'unseen',1,'import numpy as np

from gradrill_graders.answers import Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem("Mean and variance", topic="foundations", minutes=3)


@problem.draw
def draw(rng: Generator) -> Parameters:
    """What varies. It is stored with each attempt."""
    return {"x": rng.integers(1, 10, size=4)}


@problem.ask
def ask(x: list[int]) -> Question:
    """The question, from the parameters alone."""

    def spread(centre: float) -> float:
        return float(np.mean((np.array(x) - centre) ** 2))

    mean = Part("What is the mean?", Number(np.mean(x)))
    variance = Part(
        "What is the variance, dividing by $n$?",
        Number(np.var(x)),
        marks=2,
        mistakes=[Mistake("n-minus-one", np.var(x, ddof=1), "You divided by $n - 1$.")],
        # A slip in the mean costs marks only once.
        uses=[mean],
        carry=lambda own_mean: Number(spread(own_mean)),
    )
    return Question(
        "A sample is $<<sample>>$.",
        [mean, variance],
        hints=["The variance is the mean of the squared distances from the mean."],
        solution="The mean is $<<mean>>$, and the variance about it is $<<variance>>$.",
        values={"sample": tuple(x), "mean": np.mean(x), "variance": np.var(x)},
    )
','059d805619bf633594417f96703346b2948eb8550a1bd36800e4168d525ecc9a','{"title":"Mean and variance","topic":"foundations","summary":"","minutes":3,"difficulty":"medium","source":"","kind":"by-hand","related":[]}','2026-10-06 09:12:00.000183');
INSERT INTO "versions" VALUES(13,'spread',2,'import numpy as np

from gradrill_graders.answers import Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem("Mean and variance", topic="foundations", minutes=3)


@problem.draw
def draw(rng: Generator) -> Parameters:
    """What varies. It is stored with each attempt."""
    return {"x": rng.integers(1, 10, size=4)}


@problem.ask
def ask(x: list[int]) -> Question:
    """The question, from the parameters alone."""

    def spread(centre: float) -> float:
        return float(np.mean((np.array(x) - centre) ** 2))

    mean = Part("What is the mean?", Number(np.mean(x)))
    variance = Part(
        "What is the variance, dividing by $n$?",
        Number(np.var(x)),
        marks=2,
        mistakes=[Mistake("n-minus-one", np.var(x, ddof=1), "You divided by $n - 1$.")],
        # A slip in the mean costs marks only once.
        uses=[mean],
        carry=lambda own_mean: Number(spread(own_mean)),
    )
    return Question(
        "The data are $<<sample>>$.",
        [mean, variance],
        hints=["The variance is the mean of the squared distances from the mean."],
        solution="The mean is $<<mean>>$, and the variance about it is $<<variance>>$.",
        values={"sample": tuple(x), "mean": np.mean(x), "variance": np.var(x)},
    )
','c0c5531e9d79b075a697cb6077db1fb52764e0f37fcf9e7b1920ca2bd4700d5e','{"title":"Mean and variance","topic":"foundations","summary":"","minutes":3,"difficulty":"medium","source":"","kind":"by-hand","related":[]}','2026-10-06 09:15:20.000251');
INSERT INTO "versions" VALUES(14,'spread',3,'import numpy as np

from gradrill_graders.answers import Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem("Mean and variance", topic="foundations", minutes=3)


@problem.draw
def draw(rng: Generator) -> Parameters:
    """What varies. It is stored with each attempt."""
    return {"x": rng.integers(1, 10, size=4)}


@problem.ask
def ask(x: list[int]) -> Question:
    """The question, from the parameters alone."""

    def spread(centre: float) -> float:
        return float(np.mean((np.array(x) - centre) ** 2))

    mean = Part("What is the mean?", Number(np.mean(x)))
    variance = Part(
        "What is the variance, dividing by $n$?",
        Number(np.var(x)),
        marks=2,
        mistakes=[Mistake("n-minus-one", np.var(x, ddof=1), "You divided by $n - 1$.")],
        # A slip in the mean costs marks only once.
        uses=[mean],
        carry=lambda own_mean: Number(spread(own_mean)),
    )
    return Question(
        "A draft is $<<sample>>$.",
        [mean, variance],
        hints=["The variance is the mean of the squared distances from the mean."],
        solution="The mean is $<<mean>>$, and the variance about it is $<<variance>>$.",
        values={"sample": tuple(x), "mean": np.mean(x), "variance": np.var(x)},
    )
','75ea6ffe37733bed16cc8bdd6e5a466ef58e2dcf44db8ed969bb5a59be8c8cd4','{"title":"Mean and variance","topic":"foundations","summary":"","minutes":3,"difficulty":"medium","source":"","kind":"by-hand","related":[]}','2026-10-06 09:16:00.000263');
INSERT INTO "versions" VALUES(15,'regraded',2,'from gradrill_graders.answers import Mistake, Number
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
','ce631ac1a13340560f9db8473fa3e85cf9f4c547f0595650ca509e81bfb7ec56','{"title":"One step of gradient descent","topic":"classification","summary":"","minutes":2,"difficulty":"medium","source":"","kind":"by-hand","related":[]}','2026-10-08 09:19:40.000345');
INSERT INTO "versions" VALUES(16,'miskeyed',2,'from gradrill_graders.answers import Mistake, Number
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
','ce631ac1a13340560f9db8473fa3e85cf9f4c547f0595650ca509e81bfb7ec56','{"title":"One step of gradient descent","topic":"classification","summary":"","minutes":2,"difficulty":"medium","source":"","kind":"by-hand","related":[]}','2026-10-09 09:25:00.000503');
CREATE INDEX ix_tokens_account_id ON tokens (account_id);
CREATE INDEX ix_attempts_account_id_created_at ON attempts (account_id, created_at);
CREATE INDEX ix_submissions_attempt_id_digest ON submissions (attempt_id, digest);
CREATE INDEX ix_submissions_pending ON submissions (pending);
CREATE INDEX ix_gradings_submission_id ON gradings (submission_id);
CREATE INDEX ix_attempts_version_id ON attempts (version_id);
CREATE INDEX ix_exams_closed ON exams (closed);
CREATE INDEX ix_attempts_exam_id ON attempts (exam_id);
CREATE INDEX ix_attempts_noted_account_id ON attempts (noted, account_id);
CREATE INDEX ix_reviews_account_id_day_mark ON reviews (account_id, day, mark);
CREATE INDEX ix_slips_account_id_mistake_slug_at ON slips (account_id, mistake, slug, at);
CREATE INDEX ix_assignments_course_id ON assignments (course_id);
CREATE INDEX ix_members_account_id ON members (account_id);
CREATE INDEX ix_members_mail_due ON members (mail_due);
CREATE INDEX ix_invitations_member_id ON invitations (member_id);
CREATE INDEX ix_overrides_assignment_id_member_id ON overrides (assignment_id, member_id);
CREATE INDEX ix_first_tries_assignment_id ON first_tries (assignment_id);
CREATE INDEX ix_misses_assignment_id_named_slug_part_label_account_id ON misses (assignment_id, named, slug, part, label, account_id);
CREATE INDEX ix_results_assignment_id_account_id ON results (assignment_id, account_id);
CREATE INDEX ix_exams_assignment_id ON exams (assignment_id);
CREATE UNIQUE INDEX ix_attempts_assignment_id_account_id_place ON attempts (assignment_id, account_id, place);
CREATE INDEX ix_reviews_account_id_slug_at ON reviews (account_id, slug, at);
COMMIT;
