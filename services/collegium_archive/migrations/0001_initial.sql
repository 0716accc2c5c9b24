CREATE TABLE campaigns (
    uid TEXT PRIMARY KEY,
    namespace TEXT NOT NULL,
    desired TEXT NOT NULL,
    state TEXT NOT NULL,
    active INTEGER NOT NULL,
    seconds REAL NOT NULL DEFAULT 0
);
CREATE INDEX campaigns_active ON campaigns (active) WHERE active;

CREATE TABLE tasks (
    namespace TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (namespace, digest)
) WITHOUT ROWID;

CREATE TABLE item_uses (
    namespace TEXT NOT NULL,
    library TEXT NOT NULL,
    item TEXT NOT NULL,
    developed INTEGER NOT NULL DEFAULT 0,
    sealed INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (namespace, library, item)
) WITHOUT ROWID;

CREATE TABLE agents (
    campaign TEXT NOT NULL,
    name TEXT NOT NULL,
    state TEXT NOT NULL,
    checkpoint TEXT,
    PRIMARY KEY (campaign, name)
);

CREATE TABLE replies (
    campaign TEXT NOT NULL,
    author TEXT NOT NULL,
    key TEXT NOT NULL,
    reply TEXT NOT NULL,
    PRIMARY KEY (campaign, author, key)
) WITHOUT ROWID;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    campaign TEXT NOT NULL,
    kind TEXT NOT NULL,
    pool TEXT NOT NULL,
    agent TEXT,
    seed INTEGER NOT NULL,
    fingerprint TEXT,
    submission TEXT,
    subject TEXT,
    keep_outputs INTEGER NOT NULL DEFAULT 0,
    state TEXT NOT NULL DEFAULT 'queued',
    epoch INTEGER NOT NULL DEFAULT 0,
    errors INTEGER NOT NULL DEFAULT 0,
    lapses INTEGER NOT NULL DEFAULT 0,
    lease_key TEXT,
    leased_at REAL,
    wall_seconds REAL,
    outcome TEXT,
    report TEXT,
    result TEXT
);
CREATE INDEX runs_open ON runs (campaign, pool) WHERE state != 'done';
CREATE INDEX runs_equal ON runs (campaign, fingerprint);
CREATE INDEX runs_sealed ON runs (campaign, subject) WHERE kind = 'sealed';

CREATE TABLE outputs (
    run INTEGER NOT NULL,
    path TEXT NOT NULL,
    blob TEXT NOT NULL,
    size INTEGER NOT NULL,
    PRIMARY KEY (run, path)
);

CREATE TABLE pending_commits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    campaign TEXT NOT NULL,
    contribution TEXT NOT NULL,
    merit REAL,
    objects TEXT NOT NULL
);

CREATE TABLE pending_blobs (
    digest TEXT NOT NULL UNIQUE,
    content BLOB NOT NULL
);

CREATE TABLE calls (
    id TEXT PRIMARY KEY,
    campaign TEXT NOT NULL,
    namespace TEXT NOT NULL,
    month TEXT NOT NULL,
    provider TEXT NOT NULL,
    model TEXT NOT NULL,
    lab TEXT NOT NULL,
    stage TEXT NOT NULL,
    agent TEXT,
    run INTEGER,
    epoch INTEGER,
    priced INTEGER NOT NULL,
    reserved INTEGER NOT NULL,
    granted_tokens INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'open',
    cost INTEGER NOT NULL DEFAULT 0,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    transcript TEXT,
    contribution TEXT
);
CREATE INDEX calls_open ON calls (campaign) WHERE state = 'open';
CREATE INDEX calls_of_run ON calls (run, epoch) WHERE run IS NOT NULL;
CREATE INDEX calls_of_contribution ON calls (campaign, contribution, agent);

CREATE TABLE totals (
    campaign TEXT NOT NULL,
    namespace TEXT NOT NULL,
    month TEXT NOT NULL,
    provider TEXT NOT NULL,
    model TEXT NOT NULL,
    lab TEXT NOT NULL,
    stage TEXT NOT NULL,
    cost INTEGER NOT NULL,
    estimated INTEGER NOT NULL,
    unpriced INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    PRIMARY KEY (campaign, month, model, lab, stage)
);
CREATE INDEX totals_of_month ON totals (namespace, provider, month);

CREATE TABLE papers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    namespace TEXT NOT NULL,
    library TEXT NOT NULL,
    campaign TEXT,
    author TEXT NOT NULL,
    filename TEXT,
    listing TEXT NOT NULL,
    text TEXT NOT NULL,
    source TEXT NOT NULL
);
CREATE INDEX papers_of_campaign ON papers (campaign);
CREATE INDEX papers_by_source ON papers (namespace, library, source);
CREATE UNIQUE INDEX papers_by_filename ON papers (namespace, filename);

CREATE TABLE readings (
    campaign TEXT NOT NULL,
    agent TEXT NOT NULL,
    key TEXT NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (campaign, agent, key)
);

CREATE TABLE approvals (
    id INTEGER PRIMARY KEY,
    campaign TEXT NOT NULL,
    agent TEXT NOT NULL,
    key TEXT NOT NULL,
    approval TEXT NOT NULL,
    open INTEGER NOT NULL DEFAULT 1,
    UNIQUE (campaign, agent, key)
);

CREATE TABLE marks (
    campaign TEXT NOT NULL,
    owner TEXT NOT NULL,
    mark TEXT NOT NULL,
    PRIMARY KEY (campaign, owner, mark)
) WITHOUT ROWID;

CREATE TABLE frontiers (
    campaign TEXT NOT NULL,
    owner TEXT NOT NULL,
    best TEXT NOT NULL,
    PRIMARY KEY (campaign, owner)
);
