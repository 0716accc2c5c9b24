-- The tables of format version 2, for SQLite. A test checks that they equal those that the stores declare.

CREATE TABLE agents (
    campaign TEXT NOT NULL,
    name TEXT NOT NULL,
    revision TEXT NOT NULL,
    started BOOLEAN NOT NULL,
    stage TEXT,
    turn INTEGER NOT NULL,
    experiments INTEGER NOT NULL,
    duplicates_in_a_row INTEGER NOT NULL,
    finished BOOLEAN NOT NULL,
    failure TEXT,
    PRIMARY KEY (campaign, name)
);

CREATE TABLE approvals (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    campaign TEXT NOT NULL,
    agent TEXT NOT NULL,
    "key" TEXT NOT NULL,
    approval TEXT NOT NULL,
    open BOOLEAN NOT NULL,
    UNIQUE (campaign, agent, "key")
);

CREATE TABLE calls (
    number INTEGER NOT NULL,
    id TEXT NOT NULL,
    campaign TEXT NOT NULL,
    namespace TEXT NOT NULL,
    month TEXT NOT NULL,
    provider TEXT NOT NULL,
    model TEXT NOT NULL,
    lab TEXT NOT NULL,
    stage TEXT NOT NULL,
    agent TEXT,
    run BIGINT,
    epoch INTEGER,
    priced BOOLEAN NOT NULL,
    reserved BIGINT NOT NULL,
    prompt_bound BIGINT NOT NULL,
    granted_tokens BIGINT NOT NULL,
    expires_at DOUBLE,
    state TEXT NOT NULL,
    cost BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    cached_tokens BIGINT NOT NULL,
    reasoning_tokens BIGINT NOT NULL,
    transcript TEXT,
    failure TEXT,
    contribution TEXT,
    gain DOUBLE NOT NULL,
    PRIMARY KEY (number),
    UNIQUE (id)
);
CREATE INDEX calls_of_contribution ON calls (campaign, contribution, agent);
CREATE INDEX calls_of_lab ON calls (campaign, lab) WHERE agent IS NOT NULL;
CREATE INDEX calls_of_run ON calls (run, epoch) WHERE run IS NOT NULL;
CREATE INDEX calls_open ON calls (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE campaign_states (
    campaign TEXT NOT NULL,
    stamp TEXT NOT NULL,
    active BOOLEAN NOT NULL,
    task TEXT,
    loaded TEXT,
    task_rules TEXT,
    solution_fingerprint TEXT,
    task_trouble TEXT,
    baseline TEXT,
    packages TEXT,
    allowance TEXT,
    detectable DOUBLE,
    baseline_again TEXT,
    best TEXT,
    behaviours TEXT NOT NULL,
    outages TEXT NOT NULL,
    notices TEXT NOT NULL,
    scored_runs INTEGER NOT NULL,
    invalid_runs INTEGER NOT NULL,
    crashed_runs INTEGER NOT NULL,
    timeout_runs INTEGER NOT NULL,
    error_runs INTEGER NOT NULL,
    duplicates INTEGER NOT NULL,
    papers INTEGER NOT NULL,
    seconds DOUBLE NOT NULL,
    gpu_seconds DOUBLE NOT NULL,
    spent_nano BIGINT NOT NULL,
    held_nano BIGINT NOT NULL,
    open_calls INTEGER NOT NULL,
    attended_at DOUBLE NOT NULL,
    agents_heard_at DOUBLE NOT NULL,
    closing TEXT,
    ended TEXT,
    finalists TEXT,
    finding TEXT,
    failure TEXT,
    report BIGINT,
    PRIMARY KEY (campaign)
);
CREATE INDEX campaigns_active ON campaign_states (active);

CREATE TABLE campaigns (
    number INTEGER NOT NULL,
    uid TEXT NOT NULL,
    namespace TEXT NOT NULL,
    desired TEXT NOT NULL,
    PRIMARY KEY (number),
    UNIQUE (uid)
);

CREATE TABLE checkpoints (
    campaign TEXT NOT NULL,
    agent TEXT NOT NULL,
    checkpoint TEXT NOT NULL,
    PRIMARY KEY (campaign, agent)
);

CREATE TABLE citations (
    cited BIGINT NOT NULL,
    citing BIGINT NOT NULL,
    PRIMARY KEY (cited, citing)
);

CREATE TABLE clusters (
    campaign TEXT NOT NULL,
    cluster INTEGER NOT NULL,
    size INTEGER NOT NULL,
    description TEXT NOT NULL,
    PRIMARY KEY (campaign, cluster)
);

CREATE TABLE contributions (
    campaign TEXT NOT NULL,
    number INTEGER NOT NULL,
    sha TEXT NOT NULL,
    kind TEXT NOT NULL,
    author TEXT NOT NULL,
    hypothesis TEXT,
    outcome TEXT,
    score DOUBLE,
    merit DOUBLE,
    was_best BOOLEAN NOT NULL,
    published BOOLEAN NOT NULL,
    evidence INTEGER NOT NULL,
    follow_ups INTEGER NOT NULL,
    fruitful INTEGER NOT NULL,
    confirmations INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    standing TEXT,
    cluster INTEGER,
    facts TEXT NOT NULL,
    PRIMARY KEY (campaign, number)
);
CREATE INDEX by_author ON contributions (campaign, author, kind, number);
CREATE UNIQUE INDEX by_commit ON contributions (campaign, sha);
CREATE INDEX by_hypothesis ON contributions (campaign, hypothesis, number) WHERE hypothesis IS NOT NULL;
CREATE INDEX by_kind ON contributions (campaign, kind, number);
CREATE INDEX by_merit ON contributions (campaign, merit DESC, number) WHERE merit IS NOT NULL;

CREATE TABLE edges (
    campaign TEXT NOT NULL,
    parent TEXT NOT NULL,
    kind TEXT NOT NULL,
    child INTEGER NOT NULL,
    PRIMARY KEY (campaign, parent, kind, child)
) WITHOUT ROWID;

CREATE TABLE frontiers (
    campaign TEXT NOT NULL,
    owner TEXT NOT NULL,
    best TEXT NOT NULL,
    PRIMARY KEY (campaign, owner)
);

CREATE TABLE git_objects (
    campaign TEXT NOT NULL,
    sha TEXT NOT NULL,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (campaign, sha)
);
CREATE INDEX git_objects_in_order ON git_objects (campaign, number);

CREATE TABLE item_uses (
    namespace TEXT NOT NULL,
    library TEXT NOT NULL,
    item TEXT NOT NULL,
    developed BOOLEAN NOT NULL,
    sealed INTEGER NOT NULL,
    PRIMARY KEY (namespace, library, item)
) WITHOUT ROWID;

CREATE TABLE marks (
    campaign TEXT NOT NULL,
    owner TEXT NOT NULL,
    mark TEXT NOT NULL,
    PRIMARY KEY (campaign, owner, mark)
) WITHOUT ROWID;

CREATE TABLE meanings (
    campaign TEXT NOT NULL,
    number INTEGER NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (campaign, number)
);

CREATE TABLE outputs (
    run BIGINT NOT NULL,
    path TEXT NOT NULL,
    blob TEXT NOT NULL,
    size BIGINT NOT NULL,
    PRIMARY KEY (run, path)
);

CREATE TABLE overruns (
    model TEXT NOT NULL,
    input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    seen DOUBLE NOT NULL,
    PRIMARY KEY (model)
);

CREATE TABLE papers (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    namespace TEXT NOT NULL,
    library TEXT NOT NULL,
    campaign TEXT,
    author TEXT NOT NULL,
    filename TEXT,
    listing TEXT NOT NULL,
    text TEXT NOT NULL,
    source TEXT NOT NULL
);
CREATE UNIQUE INDEX papers_by_filename ON papers (namespace, filename);
CREATE INDEX papers_by_source ON papers (namespace, library, source);
CREATE INDEX papers_of_campaign ON papers (campaign);

CREATE TABLE pending_blobs (
    number INTEGER NOT NULL,
    digest TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (number),
    UNIQUE (digest)
);

CREATE TABLE readings (
    campaign TEXT NOT NULL,
    agent TEXT NOT NULL,
    "key" TEXT NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (campaign, agent, "key")
);

CREATE TABLE replies (
    campaign TEXT NOT NULL,
    author TEXT NOT NULL,
    "key" TEXT NOT NULL,
    reply TEXT NOT NULL,
    PRIMARY KEY (campaign, author, "key")
) WITHOUT ROWID;

CREATE TABLE runs (
    id INTEGER NOT NULL,
    campaign TEXT NOT NULL,
    kind TEXT NOT NULL,
    seed BIGINT NOT NULL,
    agent TEXT,
    submission TEXT,
    fingerprint TEXT,
    subject TEXT,
    keep_outputs BOOLEAN NOT NULL,
    state TEXT NOT NULL,
    epoch INTEGER NOT NULL,
    errors INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    lease_key TEXT,
    leased_at DOUBLE,
    expires_at DOUBLE,
    wall_seconds DOUBLE,
    made_way_at DOUBLE,
    outcome TEXT,
    report TEXT,
    result TEXT,
    PRIMARY KEY (id)
);
CREATE INDEX runs_by_fingerprint ON runs (campaign, fingerprint);
CREATE INDEX runs_by_state ON runs (campaign, state, kind);

CREATE TABLE tags (
    campaign TEXT NOT NULL,
    number INTEGER NOT NULL,
    tag TEXT NOT NULL,
    PRIMARY KEY (campaign, number, tag)
) WITHOUT ROWID;

CREATE TABLE tasks (
    namespace TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (namespace, digest)
);

CREATE TABLE totals (
    campaign TEXT NOT NULL,
    month TEXT NOT NULL,
    model TEXT NOT NULL,
    lab TEXT NOT NULL,
    stage TEXT NOT NULL,
    namespace TEXT NOT NULL,
    provider TEXT NOT NULL,
    cost BIGINT NOT NULL,
    estimated BIGINT NOT NULL,
    unpriced BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    shortest_reply BIGINT,
    longest_reply BIGINT NOT NULL,
    experiments BIGINT NOT NULL,
    improvements BIGINT NOT NULL,
    gain DOUBLE NOT NULL,
    PRIMARY KEY (campaign, month, model, lab, stage)
);
CREATE INDEX totals_of_month ON totals (namespace, provider, month);
